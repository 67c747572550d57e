"""A call to a model, as it is asked and stored, and its reply."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from crossneedle.domain.forks import Fork
from crossneedle.domain.hashing import digest
from crossneedle.domain.templates import Stop
from crossneedle.domain.vocabulary import Status


class Message(NamedTuple):
    role: Literal["system", "user", "assistant"]
    content: str


def prompt_digest(lead: tuple[Message, ...], user_digest: str) -> str:
    """Of every message of a prompt. `user_digest` is the SHA-256 of the last one's text.

    Stored answers are found by this: never change it.
    """
    return digest([lead, user_digest]) if lead else user_digest


@dataclass(frozen=True, slots=True)
class Limits:
    """Recorded with an answer and not keyed, so that a change asks again only what it could mend."""

    answer_budget: int
    window: int | None  # as declared; None is the model's own


@dataclass(frozen=True, slots=True)
class Call:
    """One prompt: the messages of `lead`, and then a user message of `context` and `question`."""

    key: str
    # The opening that several requests share, in pieces, so that the texts are held in memory once.
    context: tuple[str, ...]
    question: str
    limits: Limits
    stop: Stop | None = None
    # What a back end needs beside the text: for a simulated reader, the facts that it cannot read.
    facts: Mapping[str, Any] = field(default_factory=dict)
    # For a margin: nothing is generated, and the reply is each one's log-probability.
    names: tuple[str, ...] = ()
    lead: tuple[Message, ...] = ()
    # Where a margin is read, if not at the answer's start. An answer that has one is followed by its margin.
    fork: Fork | None = None

    @property
    def messages(self) -> tuple[Message, ...]:
        return (*self.lead, Message("user", "".join(self.context) + self.question))

    @property
    def shared(self) -> tuple[tuple[Message, ...], tuple[str, ...]]:
        """Calls for which this is equal differ only from their question on."""
        return self.lead, self.context

    @property
    def opening(self) -> tuple[str, ...]:
        """The pieces of `text` before the question."""
        return (*(f"{message.content}\n\n" for message in self.lead), *self.context)

    @property
    def text(self) -> str:
        """What a base model is given: the messages' texts in order, with a blank line between them."""
        return "".join(self.opening) + self.question


@dataclass(frozen=True, slots=True)
class Reply:
    """What a back end made of one request. Token counts are None where it gives none."""

    status: Status
    text: str = ""
    prompt_tokens: int | None = None
    cached_tokens: int | None = None
    answer_tokens: int | None = None
    # Recorded and never keyed: what `auto` became, versions, cost.
    details: dict[str, Any] = field(default_factory=dict)
