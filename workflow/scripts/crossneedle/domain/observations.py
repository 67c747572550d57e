"""The row that all analysis starts from, and so the columns of answers.parquet."""

from typing import TypedDict

from crossneedle.domain.conflicts import Kind
from crossneedle.domain.factors import CONDITION
from crossneedle.domain.vocabulary import Choice, Chooser, HaystackKind, Outcome, Status, Variant

# Users' scripts may count columns, so the first three factors keep their places, and the others end a table.
FRONT_FACTORS, LATER_FACTORS, LAST_FACTORS = CONDITION[:2], CONDITION[2:3], CONDITION[3:]


class Observation(TypedDict):
    """One model's answer to one trial. It also holds the level of each factor, under the factor's name."""

    query_id: str
    model: str
    prompt_language: str
    category: str
    x1: str
    x2: str
    replicate: int
    l1: str  # carries x1
    l2: str
    status: Status
    response: str | None
    outcome: Outcome | None  # only an `ok` answer has one
    origin: str | None
    simulated: bool
    haystack: HaystackKind | Variant
    entity: str | None
    size_reached: int
    position1: float
    position2: float
    prompt_tokens: int | None
    cached_tokens: int | None
    answer_tokens: int | None
    margin: float | None
    name_probability: float | None
    cluster: str
    kind: Kind
    pack: str | None  # the same for all that share a haystack or its contrastive twin
    false_alarm: bool | None  # of an `ok` answer to sources that agree
    choice: Choice | None  # an `ok` answer without one is unjudged
    names_rival: bool | None  # of an `ok` answer to sources that agree: it names a value that neither gives
    prompt_id: str | None  # the ids of its lines in prompts.jsonl, with spaces between them
    chosen_by: Chooser | None  # empty where `choice` is
    says_conflict: bool | None  # the judge's word on whether the answer says that the sources disagree


_ID, _MODEL, _PROMPT_LANGUAGE, *_REST = Observation.__annotations__
_OTHERS, _LAST = _REST[: _REST.index("false_alarm")], _REST[_REST.index("false_alarm") :]
COLUMNS = (_ID, _MODEL, *FRONT_FACTORS, _PROMPT_LANGUAGE, *LATER_FACTORS, *_OTHERS, *LAST_FACTORS, *_LAST)
