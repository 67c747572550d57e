"""Define what the lines of each journal must hold. A line of another shape is damaged, and is skipped."""

from typing import Annotated, Any, Literal, NotRequired

from pydantic import ConfigDict, Field, Strict, TypeAdapter, with_config

# pydantic needs this one on Python 3.11.
from typing_extensions import TypedDict

from crossneedle.domain.vocabulary import Status, Stop

_Whole = Annotated[int, Field(ge=0, lt=2**63)]
_Amount = Annotated[float, Field(ge=0)]
_STRICT = ConfigDict(strict=True, allow_inf_nan=False)


@with_config(_STRICT | ConfigDict(extra="allow"))
class _StoredDetails(TypedDict, total=False):
    """The details of a reply that are read again. Any others are kept unchecked."""

    window: _Whole | None
    answer_budget: _Whole
    cost_usd: _Amount
    temperature: _Whole | _Amount | None
    reasoning_effort: str | None
    served_model: str | None
    reasoning: str
    provider: str
    endpoint: str
    engine: str | None
    device: str | None
    dtype: str | None
    error: str
    log_probabilities: Annotated[list[float], Field(min_length=2)]
    attention: Annotated[list[list[list[_Whole | _Amount]]], Field(min_length=2, max_length=2)]
    texts: Annotated[list[str], Field(min_length=3, max_length=3)]


class _StoredReply(TypedDict):
    """A reply as a line holds it."""

    status: Status
    text: NotRequired[str]
    prompt_tokens: NotRequired[_Whole | None]
    cached_tokens: NotRequired[_Whole | None]
    answer_tokens: NotRequired[_Whole | None]
    details: NotRequired[_StoredDetails]


class _StoredLimits(TypedDict):
    """The limits under which a stored reply was made."""

    answer_budget: _Whole
    window: NotRequired[_Whole | None]


@with_config(_STRICT)
class _AnswerLine(_StoredReply, _StoredLimits):
    """A line with one reply and its key."""

    key: str
    created_ns: _Whole


@with_config(_STRICT)
class _RevisionLine(TypedDict):
    """A line that says what a model's name resolved to."""

    name: str
    asked: str | None
    revision: Annotated[str, Field(min_length=1)]
    created_ns: _Whole


@with_config(_STRICT)
class _ImportLine(TypedDict):
    """A line with the digest of a file that a user's function loaded."""

    path: str
    digest: str
    created_ns: _Whole


@with_config(_STRICT)
class _CheckLine(TypedDict):
    """A line that adds some of these fields to the check with its id."""

    id: str
    study: NotRequired[str]
    begun_ns: NotRequired[_Whole]
    changed: NotRequired[bool]
    sampled: NotRequired[_Whole]
    decided_ns: NotRequired[_Whole]
    closed_ns: NotRequired[_Whole]


class _ReservedLine(TypedDict):
    """A line that reserves the most that a call can cost, in billionths of a dollar."""

    call: str
    reserved: _Whole
    writer: str


class _SpentLine(TypedDict):
    """A line with a call's bill, in billionths of a dollar."""

    call: str
    spent: _Whole


class _BegunLine(TypedDict):
    """A line that lists a batch's calls, before anything is sent."""

    id: str
    study: str
    items: list[Any]  # each is checked apart, so that a damaged one costs no other
    tokens: _Whole
    settings: dict[str, Any]


class _UploadedLine(TypedDict):
    """A line that says that a batch's file was uploaded."""

    id: str
    file_id: str
    sent: _Amount


class _CreatedLine(TypedDict):
    """A line with the provider's id for a batch."""

    id: str
    batch_id: str


class _ClosedLine(TypedDict):
    """A line that ends a batch, or releases a held reply."""

    id: str
    closed: Literal[True]


class _HeldLine(TypedDict):
    """A line with a reply that is held until its prompt is known to have been whole."""

    id: str
    key: str
    reply: _StoredReply
    limits: _StoredLimits
    context_cached: bool


def _shape(kind: Any) -> TypeAdapter[Any]:
    """Return a strict validator for a kind of line, which is built on first use."""
    return TypeAdapter(kind, config=_STRICT | ConfigDict(defer_build=True))


ANY = _shape(dict[str, Any])
ANSWER: TypeAdapter[Any] = TypeAdapter(_AnswerLine)
REVISION: TypeAdapter[Any] = TypeAdapter(_RevisionLine)
IMPORT: TypeAdapter[Any] = TypeAdapter(_ImportLine)
CHECK: TypeAdapter[Any] = TypeAdapter(_CheckLine)
SPENDING = _shape(_ReservedLine | _SpentLine)
BATCH = _shape(_BegunLine | _UploadedLine | _CreatedLine | _ClosedLine)
BATCH_ITEM = _shape(Annotated[tuple[str, _Whole, _Whole | None, Stop | None, _Whole, _Amount], Strict(False)])
UNCHECKED = _shape(_HeldLine | _ClosedLine)
