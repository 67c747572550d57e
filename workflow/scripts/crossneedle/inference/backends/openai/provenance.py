"""Tell which settings a server really applied to stored answers, which can differ from the entry's.

Earlier releases left a server's penalties on and did not record which server answered. Only the server can
tell whether it applied any, and such answers must not be mixed with new ones.
"""

from collections.abc import Sequence
from contextlib import closing, suppress
from typing import Any
from urllib.parse import urlsplit

from crossneedle.config.api import ApiEntry
from crossneedle.domain.calls import Reply
from crossneedle.domain.errors import UserError
from crossneedle.inference.backends.openai.servers import Server, recognise_server
from crossneedle.inference.protocol import Model
from crossneedle.inference.store.answers import Answers
from crossneedle.io.notices import notice

_OLLAMAS_PORT = 11434
# Each detail, with what its absence means where other replies have it.
_WHERE_ABSENT = {
    "reasoning_effort": "provider's default",
    "provider": "not recorded",
    "endpoint": "not recorded",
    "repeat_penalty": "as requested",
}


def applied_settings(entry: ApiEntry, replies: Sequence[Reply]) -> dict[str, set[Any]]:
    """Return every value that each setting took among the replies."""
    # Only a completion has a tier. A prompt that was never sent, or was rejected, was not sampled either.
    answered = [
        reply.details for reply in replies if "tier" in reply.details and "error" not in reply.details
    ]
    applied = {
        "temperature": {details.get("temperature", "provider's default sampling") for details in answered}
    }
    for name, absent in _WHERE_ABSENT.items():
        if any(name in details for details in answered):
            applied[name] = {details.get(name, absent) for details in answered}
    return applied | {name: {"ignored by the provider"} for name in entry.ignored_settings}


def refuse_incomparable_answers(model: Model, entry: ApiEntry, stored: Answers, server: Server) -> None:
    """Raise if stored answers were made under a penalty or a template that new ones would not have."""
    if server.wraps_base_prompts and (count := _count_without_engine(stored)):
        raise UserError(
            f"{count:,} stored answers of {model.id} were made while {server.engine} put their prompts into "
            "the model's chat template, in spite of `template: base`.\nAdd `revision: raw` to its entry to "
            "ask afresh, or `frozen: true` to use the stored answers as they are. None is deleted."
        )
    today = server.choices | entry.extra_body
    changed = [f"{name} {then:.3g}" for name, then in server.earlier_penalties.items() if then != today[name]]
    if changed and (count := _count_without_engine(stored)):
        raise UserError(
            f"{count:,} stored answers of {model.id} were made while {server.engine} applied "
            f"{', '.join(changed)}, which is now turned off. Penalties work against values near the "
            "prompt's end, and so differ by language.\nAdd `revision: no-penalties` to its entry to ask "
            "afresh, or `frozen: true` to use the stored answers as they are. None is deleted."
        )


def check_stored_answers(model: Model, stored: Answers) -> None:
    """Check the answers of an entry that looks like Ollama's, even if it has nothing left to ask."""
    entry = model.entry
    if not isinstance(entry, ApiEntry) or entry.base_url is None or entry.service:
        return
    at_ollamas_port = urlsplit(entry.base_url).port == _OLLAMAS_PORT
    if not (at_ollamas_port or (entry.is_local and ":" in entry.name)) or not _count_without_engine(stored):
        return
    # Imported here because the client takes a second to load, and most plans need none.
    from crossneedle.inference.backends.openai.connection import Connection

    server = None
    # Stored answers open without the server's key.
    with suppress(UserError), closing(Connection(model.id, entry)) as connection:
        server = recognise_server(connection, entry)
    if server and server.earlier_penalties:
        refuse_incomparable_answers(model, entry, stored, server)
    elif at_ollamas_port:
        notice(
            f"{model.id}: its stored answers may have been made under Ollama's penalties, and the server "
            "does not tell now. To ask afresh without any, add `revision: no-penalties` to its entry."
        )


def _count_without_engine(stored: Answers) -> int:
    """Return the number of stored answers that do not record which server made them."""
    generated = (record.reply for record in stored if record.reply.status in ("ok", "cut_off"))
    return sum("engine" not in reply.details for reply in generated)
