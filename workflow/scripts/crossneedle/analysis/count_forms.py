"""Declare the forms that an imported counts file may have, and check one of its rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, create_model

from crossneedle.analysis.schemas import PER_MODEL, TYPES
from crossneedle.config.base import Language
from crossneedle.domain.errors import UserError
from crossneedle.domain.factors import FACTORS
from crossneedle.domain.vocabulary import POOLED
from crossneedle.io.numbers import whole_number
from crossneedle.io.tsv import unguard
from crossneedle.io.validation import validate_row

Record = dict[str, Any]

MAX_COUNT = 10_000_000
DEFAULTS = {factor.name: factor.usual for factor in FACTORS if factor.usual is not None}


def _as_decimal(percent: str) -> str:
    """Strip a trailing percent sign, and turn a decimal comma into a point. The number is not scaled."""
    return percent.removesuffix("%").strip().replace(",", ".")


_Count = Annotated[int, BeforeValidator(whole_number), Field(ge=0, le=MAX_COUNT)]
_Positive = Annotated[int, BeforeValidator(whole_number), Field(ge=1, le=MAX_COUNT)]
_FIELD_BY_COLUMN: dict[str, object] = {
    **dict.fromkeys(("prompt_language", "l1", "l2", "winner", "loser", "language"), Language),
    **dict.fromkeys(("size", "prompt_languages", "conflicts_per_haystack"), _Positive),
    "haystacks": Annotated[Literal["bilingual", "monolingual"], BeforeValidator(str.casefold)],
    "percent": Annotated[float, BeforeValidator(_as_decimal), Field(ge=0, le=100)],
}
# For the other columns, by their type in the result tables.
_FIELD_BY_TYPE: dict[type, object] = {int: _Count, bool: bool, str: Annotated[str, AfterValidator(unguard)]}


@dataclass(frozen=True)
class Form:
    """A result table that users may import as counts.

    `keys` are the columns that tell one model's rows in one condition apart. `values` must be given, and
    `extras` may be.
    """

    table: str
    keys: tuple[str, ...]
    values: tuple[str, ...]
    extras: tuple[str, ...] = ()

    @property
    def required(self) -> tuple[str, ...]:
        """Return the columns that a file of this form must have."""
        return tuple(column for column in (*self.identity, *self.values) if column not in DEFAULTS)

    @property
    def optional(self) -> tuple[str, ...]:
        """Return the columns that a file of this form may have."""
        return (*DEFAULTS, "origin", "simulated", *self.extras)

    @property
    def identity(self) -> tuple[str, ...]:
        """Return the columns that together identify a row."""
        return (*PER_MODEL, *self.keys)

    @cached_property
    def row_model(self) -> type[BaseModel]:
        """Return the pydantic model that checks one row."""
        fields: dict[str, Any] = {}
        for column in (*self.required, *self.optional):
            # Our own tables leave a percent empty where no pair had a winner.
            is_needed = column in self.required and column != "percent"
            field = _FIELD_BY_COLUMN.get(column) or _FIELD_BY_TYPE[TYPES[column]]
            fields[column] = (field, ... if is_needed else DEFAULTS.get(column))
        return create_model("CountsRow", **fields)


CELLS = Form(
    "tables/cells.tsv",
    ("prompt_language", "l1", "l2"),
    ("l1_wins", "l2_wins"),
    ("same_surname", "both", "failure", "unanswered"),
)
WINS = Form("tables/wins.tsv", ("winner", "loser"), ("wins",), ("pairs", "prompt_languages", "confounded"))
OUTCOMES = Form(
    "tables/outcomes.tsv",
    ("haystacks",),
    ("both", "none", "one"),
    ("unanswered", "open", "with_value", "unjudged"),
)
CONTROLS = Form(
    "tables/control_retrieval.tsv", ("prompt_language", "language"), ("retrieved", "asked"), ("unanswered",)
)
PERCENTS = Form("tables/win_percent_by_prompt.tsv", ("language", "prompt_language"), ("percent",))
FORMS = (CELLS, WINS, OUTCOMES, CONTROLS, PERCENTS)


def read_record(form: Form, cells: dict[str, str]) -> Record:
    """Return the typed values of one row. In the form `CELLS`, l1 and l2 are put in sorted order.

    Raises a `UserError` that gives the cause. The caller adds the file and the line.
    """
    record = dict(validate_row(form.row_model, cells))
    _refuse_contradictions(form, record)
    if form is CELLS and record["l1"] > record["l2"]:
        record |= {"l1": record["l2"], "l2": record["l1"]}
        record |= {"l1_wins": record["l2_wins"], "l2_wins": record["l1_wins"]}
    return record


def _refuse_contradictions(form: Form, record: Record) -> None:
    """Refuse a row whose cells are each valid, but cannot hold together or use a reserved name."""
    if record["model"].casefold() == POOLED:
        raise UserError(f"'{POOLED}' stands for all models together. Give the model another name.")
    if form in (CELLS, WINS) and record[form.keys[-2]] == record[form.keys[-1]]:
        raise UserError(f"{record[form.keys[-1]]} is set against itself. Correct the row, or remove it.")
    if form is CONTROLS and record["retrieved"] > record["asked"]:
        raise UserError("retrieved is more than asked. Correct one of them.")
