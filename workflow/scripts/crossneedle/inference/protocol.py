"""The one protocol of every back end, for answers and translations alike."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Protocol

from crossneedle.config.base import Entry
from crossneedle.domain.calls import Call, Reply
from crossneedle.domain.vocabulary import MarginPlace
from crossneedle.inference.store.keys import Identity

_SAMPLING = ("temperature", "top_p", "seed")


@dataclass(frozen=True)
class Model:
    """A catalogue entry as one study uses it."""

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
        """How an answer is sampled does not change a log-probability."""
        settings = {name: value for name, value in self.identity.settings.items() if name not in _SAMPLING}
        return replace(self.identity, kind="margin", settings=settings)


# For an answer that has a fork, it returns the call for its margin.
Save = Callable[[Call, Reply], Call | None]


class Backend(Protocol):
    def answer(self, requests: Sequence[Call], save: Save) -> None:
        """Call `save` once for each request, as soon as its reply is known, or raise.

        Requests come in prefix order. A transient fault is no reply: retry it, or raise. A fault of one
        prompt alone is a reply with the status `failed`, and its reason as the detail `error`. A call that
        `save` returns is answered too, and at once, while its prompt is in the cache.
        """


def in_prefix_order(requests: Sequence[Call]) -> list[Call]:
    """Sorted by text, which walks the prefix tree depth first: each shared opening is computed once."""
    return sorted(requests, key=lambda request: (request.shared, request.question, request.continuations))
