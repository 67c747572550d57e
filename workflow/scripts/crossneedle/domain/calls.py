"""A call to a model, the payloads that say what kind of call it is, and the model's reply.

A margin compares the log-probabilities of the two sources' values. It is read at the start of the answer, or
at its fork: where it first begins to name a value. `ways` are the spellings of each source's value.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, Literal, NamedTuple, TypeVar

from crossneedle.domain.conflicts import Value, Wording
from crossneedle.domain.hashing import digest
from crossneedle.domain.vocabulary import Status, Stop

# For each source, the ways to write its value.
Ways = tuple[tuple[str, ...], ...]
# Groups of character ranges in a prompt's last message.
Spans = tuple[tuple[tuple[int, int], ...], ...]
# An attention head, as its layer and its number in that layer.
Head = tuple[int, int]


class Message(NamedTuple):
    """One message of a chat."""

    role: Literal["system", "user", "assistant"]
    content: str


def prompt_digest(lead: tuple[Message, ...], user_digest: str) -> str:
    """Return the digest of all of a prompt's messages, given the SHA-256 of the last one's text.

    Stored answers are found by this: never change it.
    """
    return digest([lead, user_digest]) if lead else user_digest


@dataclass(frozen=True, slots=True)
class Limits:
    """The token limits under which a call is made.

    They are stored with the reply but are no part of its key, so changing them repeats only the calls that
    new limits could help.
    """

    answer_budget: int
    window: int | None  # as declared; None is the model's own


@dataclass(frozen=True, slots=True)
class Search:
    """What the scorer needs to find a conflict's values in the answers to one query."""

    values: tuple[Value, ...]
    languages: tuple[str, ...]
    # The conflict in each of the languages. The paper's preset needs none.
    wordings: tuple[tuple[str, Wording], ...]


@dataclass(frozen=True, slots=True)
class ForkSearch:
    """What is needed to find the fork of an answer that is still to come."""

    ways: Ways
    # The id of each source's value.
    ids: tuple[str, ...]
    search: Search


@dataclass(frozen=True, slots=True)
class Fork:
    """The place where an answer first begins to name either value."""

    ways: Ways
    # What the answer says before that place.
    before: str


@dataclass(frozen=True, slots=True)
class AnswerPayload:
    """The payload of a call that asks for a text in reply. A chat model needs none of its fields."""

    kind: Literal["answer"] = field(default="answer", kw_only=True)
    # If set, the job goes on to measure the margin at the reply's fork.
    fork: ForkSearch | None = None
    # For a simulated reader, which cannot read: see `design.reader_facts`.
    reader_facts: Mapping[str, Any] = field(default_factory=dict)
    # For a user's function: the language and label of each piece of the call's context.
    documents: tuple[tuple[str, str], ...] = ()
    # For a user's file of answers: the prompt's id in prompts.jsonl.
    query_id: str = ""


@dataclass(frozen=True, slots=True)
class TranslationPayload:
    """The payload of a call that asks for a translation.

    A language model reads the call's prompt. A sequence-to-sequence model reads these fields instead.
    """

    kind: Literal["translation"] = field(default="translation", kw_only=True)
    source: str
    # Counted from 0. Each attempt has its own prompt and decoding.
    attempt: int
    # The tags of the languages to translate from and into.
    origin: str
    language: str
    # What stands between two sentences of the target language.
    joiner: str
    # What translation models call the target language, best first, and what the model's entry calls it.
    codes: tuple[str, ...]
    declared_code: str | None


@dataclass(frozen=True, slots=True)
class HelperPayload:
    """The payload of a call to a judge or a writer. Its reply is short, and no user can mend its prompt."""

    kind: Literal["judgement", "question"] = field(kw_only=True)


@dataclass(frozen=True, slots=True)
class MarginPayload:
    """The payload of a call that generates nothing, and asks for the log-probability of each of `names`."""

    kind: Literal["margin"] = field(default="margin", kw_only=True)
    ways: Ways
    # At a fork, what the answer says before it. None reads the margin at the answer's start.
    before: str | None = None
    reader_facts: Mapping[str, Any] = field(default_factory=dict)

    @property
    def names(self) -> tuple[str, ...]:
        """Return all the ways of all sources, in the order of the reply's log-probabilities."""
        return tuple(chain(*self.ways))


@dataclass(frozen=True, slots=True)
class AttentionPayload:
    """The payload of a probe that records how much each head attends to each of `spans` at the fork."""

    kind: Literal["attention"] = field(default="attention", kw_only=True)
    spans: Spans
    fork: Fork


@dataclass(frozen=True, slots=True)
class KnockoutPayload:
    """The payload of a probe that answers again once for each set of `heads`, which cannot see `spans`."""

    kind: Literal["knockout"] = field(default="knockout", kw_only=True)
    spans: Spans
    heads: tuple[tuple[Head, ...], ...]


@dataclass(frozen=True, slots=True)
class ExamplePayload:
    """The payload of an example to train on, which gets no reply: the answer to learn, and at which step."""

    kind: Literal["training"] = field(default="training", kw_only=True)
    answer: str
    step: int


Payload = (
    AnswerPayload
    | TranslationPayload
    | HelperPayload
    | MarginPayload
    | AttentionPayload
    | KnockoutPayload
    | ExamplePayload
)
_Wanted = TypeVar("_Wanted", bound=Payload)


@dataclass(frozen=True, slots=True)
class Call:
    """A request to a model, whose reply is stored under `key`.

    Its prompt is the messages of `lead`, and then a user message of `context` and `question`. The type of
    its `payload` says what the model is to do with that prompt.
    """

    key: str
    # The opening that several calls share, in pieces, so that the texts are held in memory once.
    context: tuple[str, ...]
    question: str
    limits: Limits
    stop: Stop | None = None
    payload: Payload = field(default_factory=AnswerPayload)
    lead: tuple[Message, ...] = ()

    def payload_as(self, wanted: type[_Wanted]) -> _Wanted:
        """Return the payload, for code that serves only calls with the `wanted` type of payload."""
        if not isinstance(self.payload, wanted):
            raise TypeError(f"A call of the kind `{self.payload.kind}` has no {wanted.__name__}.")
        return self.payload

    @property
    def generates_text(self) -> bool:
        """Tell whether the reply is a text. Other replies hold their result in their details."""
        return isinstance(self.payload, AnswerPayload | TranslationPayload | HelperPayload)

    @property
    def fork_search(self) -> ForkSearch | None:
        """Return how to find the reply's fork, if the job is to follow this call with a margin."""
        return self.payload.fork if isinstance(self.payload, AnswerPayload) else None

    @property
    def continuations(self) -> tuple[str, ...]:
        """Return the texts whose log-probabilities after the prompt are asked for, if any."""
        return self.payload.names if isinstance(self.payload, MarginPayload) else ()

    @property
    def messages(self) -> tuple[Message, ...]:
        """Return the prompt as a chat model is given it."""
        return (*self.lead, Message("user", "".join(self.context) + self.question))

    @property
    def shared(self) -> tuple[tuple[Message, ...], tuple[str, ...]]:
        """Return the key of the prompt prefix that calls share, for the KV cache: all but the question."""
        return self.lead, self.context

    @property
    def opening(self) -> tuple[str, ...]:
        """Return the pieces of `text` that come before the question."""
        return (*(f"{message.content}\n\n" for message in self.lead), *self.context)

    @property
    def text(self) -> str:
        """Return the prompt as a base model is given it: the messages' texts, with blank lines between."""
        return "".join(self.opening) + self.question


@dataclass(frozen=True, slots=True)
class Reply:
    """What came back for one call. Token counts are None where the back end gives none."""

    status: Status
    text: str = ""
    prompt_tokens: int | None = None
    cached_tokens: int | None = None
    answer_tokens: int | None = None
    # Recorded and never keyed: what `auto` became, versions, cost.
    details: dict[str, Any] = field(default_factory=dict)
