"""Answer a shard: ask what the store lacks, and store each reply as it comes."""

import sys
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import TextIO

from crossneedle.config.local import LocalEntry
from crossneedle.domain.calls import Call, Reply
from crossneedle.inference.cards import holding_cards
from crossneedle.inference.fork_calls import fork_call
from crossneedle.inference.protocol import Backend, Model, in_prefix_order
from crossneedle.inference.shards import Shard
from crossneedle.inference.store.answers import Answers, judged
from crossneedle.inference.store.keys import PROBES
from crossneedle.io.locks import locked
from crossneedle.io.notices import notice
from crossneedle.io.progress import progress_bar

# Each module has `open_backend(model)`. They are imported on first use, since each needs its own libraries.
_BACKEND_MODULES = {
    "file": "crossneedle.inference.backends.answer_file",
    "python": "crossneedle.inference.backends.function",
    "openai": "crossneedle.inference.backends.openai.backend",
    "simulated": "crossneedle.inference.backends.simulated",
    "transformers": "crossneedle.inference.backends.transformers",
    "vllm": "crossneedle.inference.backends.vllm",
}
_HEADS_MODULE = "crossneedle.inference.backends.heads"
_REASONS_SHOWN = 3


def open_backend(model: Model) -> Backend:
    module = _HEADS_MODULE if model.identity.kind in PROBES else _BACKEND_MODULES[model.entry.backend]
    backend: Backend = import_module(module).open_backend(model)
    return backend


def answer_shard(shard: Shard, terminal: TextIO | None = None, plans: Sequence[Path] = ()) -> int:
    """Returns how many requests the back end was given. With none missing, no model is loaded.

    With the `plans` of the study's models, a stop at the cap names a cap that finishes them all.
    """
    shard = replace(shard, model=replace(shard.model, plans=tuple(plans)))
    model = shard.model
    # Another run may be at work on the same requests. Waiting for it is cheaper than asking twice.
    held = model.identity.digest[:24] if model.entry.runs_as_one_job else shard.name

    def waiting_for(what: str) -> Callable[[], None]:
        return lambda: print(f"{shard.label}: waiting for {what}", file=terminal or sys.stderr)

    with (
        locked(model.store / "locks" / held, waiting_for("another run that asks the same")),
        closing(Answers(model.store, model.identity).refresh()) as answers,
        closing(Answers(model.store, model.margin_identity).refresh()) as margins,
    ):

        def records_of(request: Call) -> Answers:
            return margins if request.names else answers

        def still_to_ask(request: Call | None) -> Call | None:
            """The request itself, or else the margin at the fork of its stored answer."""
            reply = request and records_of(request).settled(request.key, request.limits)
            return still_to_ask(fork_call(model, request, reply)) if request and reply else request

        missing = list(filter(None, map(still_to_ask, shard.requests)))
        if missing:
            for records in {*map(records_of, missing), *(margins for one in missing if one.fork)}:
                records.prepare()
            with holding_cards(model.entry.gpus_needed, waiting_for("a free card")):
                _ask(shard, in_prefix_order(missing), records_of, still_to_ask, terminal)
    return len(missing)


def _ask(
    shard: Shard,
    requests: list[Call],
    records_of: Callable[[Call], Answers],
    still_to_ask: Callable[[Call | None], Call | None],
    terminal: TextIO | None,
) -> None:
    unanswered = {request.key for request in requests}
    failures: Counter[str] = Counter()
    label = shard.label + (" (simulated)" if shard.model.entry.backend == "simulated" else "")
    if isinstance(shard.model.entry, LocalEntry):
        print(f"{label}: loading {shard.model.entry.name}", file=terminal or sys.stderr)
    backend = open_backend(shard.model)
    own = "record" if shard.model.identity.kind in PROBES else shard.model.identity.kind
    kinds = {"margin" if request.names else own for request in requests}
    with progress_bar(
        label, len(requests), " and ".join(f"{kind}s" for kind in sorted(kinds)), terminal
    ) as bar:

        def save(request: Call, reply: Reply) -> Call | None:
            if not request.names and shard.model.identity.kind not in PROBES:
                reply = judged(reply)
            records_of(request).add(request.key, request.limits, reply)
            if reply.status == "failed":
                failures[reply.details["error"]] += 1
            unanswered.discard(request.key)
            if following := still_to_ask(fork_call(shard.model, request, reply)):
                unanswered.add(following.key)
            else:
                bar.update()
            return following

        backend.answer(requests, save)
    if failures and shard.model.identity.kind == "answer":
        _tell_of(failures, shard.label)
    if unanswered:
        raise RuntimeError(
            f"The {shard.model.entry.backend} back end left {len(unanswered)} requests unanswered."
        )


def _tell_of(failures: Counter[str], label: str) -> None:
    reasons = "".join(f"\n  {count:,}: {reason}" for reason, count in failures.most_common(_REASONS_SHOWN))
    notice(
        f"{label}: {failures.total():,} of its queries got no answer in this run, and have the status "
        f"`failed`. Run again to repeat only those. The commonest reasons:{reasons}"
    )
