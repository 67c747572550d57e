"""Answer a shard: ask what the store lacks, and store each reply as it comes."""

import sys
from collections.abc import Callable
from contextlib import closing
from importlib import import_module
from typing import TextIO

from crossneedle.config.local import LocalEntry
from crossneedle.core.cards import holding_cards
from crossneedle.core.locks import locked
from crossneedle.core.progress import progress_bar
from crossneedle.inference.protocol import Backend, Model, Request, in_prefix_order
from crossneedle.inference.shards import Shard
from crossneedle.store.answers import Answers, Reply

# Each module has `open_backend(model)`. They are imported on first use, since each needs its own libraries.
_BACKEND_MODULES = {
    "openai": "crossneedle.inference.api.backend",
    "simulated": "crossneedle.inference.backends.simulated",
    "transformers": "crossneedle.inference.backends.transformers",
    "vllm": "crossneedle.inference.backends.vllm",
}


def open_backend(model: Model) -> Backend:
    backend: Backend = import_module(_BACKEND_MODULES[model.entry.backend]).open_backend(model)
    return backend


def answer_shard(shard: Shard, terminal: TextIO | None = None) -> int:
    """Returns how many requests the back end was given. With none missing, no model is loaded."""
    model = shard.model
    # Another run may be at work on the same requests. Waiting for it is cheaper than asking twice.
    held = model.identity.digest[:24] if model.entry.backend == "openai" else shard.name

    def waiting_for(what: str) -> Callable[[], None]:
        return lambda: print(f"{shard.label}: waiting for {what}", file=terminal or sys.stderr)

    with (
        locked(model.store / "locks" / held, waiting_for("another run that asks the same")),
        closing(Answers(model.store, model.identity).refresh()) as answers,
        closing(Answers(model.store, model.margin_identity).refresh()) as margins,
    ):

        def records_of(request: Request) -> Answers:
            return margins if request.names else answers

        missing = [one for one in shard.requests if not records_of(one).settled(one.key, one.limits)]
        if missing:
            with holding_cards(model.entry.gpus_needed, waiting_for("a free card")):
                _ask(shard, in_prefix_order(missing), records_of, terminal)
    return len(missing)


def _ask(
    shard: Shard, requests: list[Request], records_of: Callable[[Request], Answers], terminal: TextIO | None
) -> None:
    unanswered = {request.key for request in requests}
    label = shard.label + (" (simulated)" if shard.model.entry.backend == "simulated" else "")
    if isinstance(shard.model.entry, LocalEntry):
        print(f"{label}: loading {shard.model.entry.name}", file=terminal or sys.stderr)
    backend = open_backend(shard.model)
    kinds = {"margin" if request.names else shard.model.identity.kind for request in requests}
    with progress_bar(
        label, len(requests), " and ".join(f"{kind}s" for kind in sorted(kinds)), terminal
    ) as bar:

        def save(request: Request, reply: Reply) -> None:
            records_of(request).add(request.key, request.limits, reply)
            unanswered.discard(request.key)
            bar.update()

        backend.answer(requests, save)
    if unanswered:
        raise RuntimeError(
            f"The {shard.model.entry.backend} back end left {len(unanswered)} requests unanswered."
        )
