"""Define what a job asks of every back end, and the order in which calls are handed over.

An identity is a model's name, revision and settings, under which its replies are stored. A margin is the
log-odds of one candidate answer against another.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Protocol

from crossneedle.config.base import Entry
from crossneedle.config.entries import refusal_of
from crossneedle.domain.calls import Call, Reply
from crossneedle.domain.errors import UserError
from crossneedle.domain.vocabulary import MarginPlace
from crossneedle.inference.store.keys import Identity

_SAMPLING = ("temperature", "top_p", "seed")


@dataclass(frozen=True)
class Model:
    """A catalogue entry as one study uses it, with the identity and store of its replies."""

    id: str
    entry: Entry
    identity: Identity
    store: Path
    study: str
    budget_usd: float | None = None
    records_margin: MarginPlace = False
    # The folders of the plans of the study's models, which share its cap.
    plans: tuple[Path, ...] = ()
    # It translates this model's documents under `translate_first`.
    translator: "Model | None" = None
    # The study's `spellings`, by which an answer's fork is found.
    spellings: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # While a sample is asked again: the identity whose stored answers it is compared with.
    compared_with: Identity | None = None

    @cached_property
    def margin_identity(self) -> Identity:
        """The identity of its margins, without the sampling settings, which change no log-probability."""
        settings = {name: value for name, value in self.identity.settings.items() if name not in _SAMPLING}
        return replace(self.identity, kind="margin", settings=settings)


# Stores a call's reply. For an answer that has a fork, it returns the call for its margin.
Save = Callable[[Call, Reply], Call | None]


class Backend(Protocol):
    """A loaded model, or a connection to one, that answers calls."""

    def answer(self, calls: Sequence[Call], save: Save) -> None:
        """Call `save` once for each call, as soon as its reply is known, or raise.

        Calls come in prefix order. A transient fault is no reply: retry it, or raise. A fault of one
        prompt alone is a reply with the status `failed`, and its reason as the detail `error`. A call that
        `save` returns is answered too, and at once, while its prompt is in the cache.
        """


def open_backend(model: Model, calls: Sequence[Call]) -> Backend:
    """Return the model's back end, ready for these calls. If it cannot serve one, raise before it loads."""
    kinds = {call.payload.kind for call in calls} | {"margin" for call in calls if call.fork_search}
    for kind in sorted(kinds):
        if refusal := refusal_of(model.id, model.entry, kind):
            raise UserError(refusal)
    module = import_module(f"crossneedle.inference.backends.{model.entry.module}")
    backend: Backend = module.open_backend(model)
    return backend


def in_prefix_order(calls: Sequence[Call]) -> list[Call]:
    """Return the calls sorted by prompt, so that each shared prefix is computed once.

    That order walks the tree of prefixes depth first.
    """
    return sorted(calls, key=lambda call: (call.shared, call.question, call.continuations))


def shared_length(one: Sequence[object], other: Sequence[object]) -> int:
    """Return the length of the common prefix of two sequences."""
    shorter = min(len(one), len(other))
    if one[:shorter] == other[:shorter]:  # far quicker, and what a growing answer always finds
        return shorter
    for index, (mine, theirs) in enumerate(zip(one, other, strict=False)):
        if mine != theirs:
            return index
    return shorter


def unshared_pieces(calls: Sequence[Call]) -> Iterator[str]:
    """Yield the texts that must be computed for these calls if each shared prefix is computed once.

    They are the pieces of each prompt before its question, and a margin's candidate answers.
    """
    before: tuple[str, ...] = ()
    for call in in_prefix_order(calls):
        if (opening := call.opening) != before:
            yield from opening[shared_length(before, opening) :]
            before = opening
        yield from call.continuations
