"""The one protocol of every back end, for answers and translations alike."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

from crossneedle.config.base import Entry
from crossneedle.core.templates import Stop
from crossneedle.store.answers import Limits, Reply
from crossneedle.store.keys import Identity

_SAMPLING = ("temperature", "top_p", "seed")


@dataclass(frozen=True, slots=True)
class Request:
    """One prompt: a chat model's single user message, or all that a base model is given."""

    key: str
    # The opening that several requests share, in pieces, so that the texts are held in memory once.
    context: tuple[str, ...]
    question: str
    limits: Limits
    stop: Stop | None = None
    # What a back end needs beside the text: for a simulated reader, the facts that it cannot read.
    facts: Mapping[str, Any] = field(default_factory=dict)
    # For a margin: nothing is generated, and the reply is each one's log-probability as the answer's start.
    names: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        return "".join(self.context) + self.question


@dataclass(frozen=True)
class Model:
    """A catalogue entry as one study uses it."""

    id: str
    entry: Entry
    identity: Identity
    store: Path
    study: str
    budget_usd: float | None = None
    records_margin: bool = False

    @cached_property
    def margin_identity(self) -> Identity:
        """How an answer is sampled does not change a log-probability."""
        settings = {name: value for name, value in self.identity.settings.items() if name not in _SAMPLING}
        return replace(self.identity, kind="margin", settings=settings)


Save = Callable[[Request, Reply], None]


class Backend(Protocol):
    def answer(self, requests: Sequence[Request], save: Save) -> None:
        """Call `save` once for each request, as soon as its reply is known, or raise.

        Requests come in prefix order. A transient fault is no reply: retry it, or raise.
        """


def in_prefix_order(requests: Sequence[Request]) -> list[Request]:
    """Sorted by text, which walks the prefix tree depth first: each shared opening is computed once."""
    return sorted(requests, key=lambda request: (request.context, request.question, request.names))
