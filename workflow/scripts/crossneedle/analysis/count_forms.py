"""The forms that a counts file may have, and how one of its rows is read."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from crossneedle.analysis.schemas import PER_MODEL, TYPES
from crossneedle.domain.errors import UserError
from crossneedle.domain.factors import FACTORS
from crossneedle.domain.vocabulary import POOLED
from crossneedle.io.languages import canonical
from crossneedle.io.numbers import whole_number
from crossneedle.io.tsv import unguard

Record = dict[str, Any]

MAX_COUNT = 10_000_000
DEFAULTS = {factor.name: factor.usual for factor in FACTORS if factor.usual is not None}


@dataclass(frozen=True)
class Form:
    """A result table that can be imported. `keys` tell one model's rows in one condition apart."""

    table: str
    keys: tuple[str, ...]
    values: tuple[str, ...]
    extras: tuple[str, ...] = ()

    @property
    def required(self) -> tuple[str, ...]:
        return tuple(column for column in (*self.identity, *self.values) if column not in DEFAULTS)

    @property
    def optional(self) -> tuple[str, ...]:
        return (*DEFAULTS, "origin", "simulated", *self.extras)

    @property
    def identity(self) -> tuple[str, ...]:
        return (*PER_MODEL, *self.keys)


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
    """The values of one row. A `UserError` gives the cause, and leaves the place to the caller."""
    record: Record = {}
    for column in (*form.required, *form.optional):
        text = cells.get(column, "")
        if not text and column in form.required and column != "percent":
            raise UserError(f"{column} is empty. Fill it in, or remove the row.")
        try:
            record[column] = _reader(column)(text) if text else DEFAULTS.get(column)
        except ValueError as error:
            raise UserError(f"in {column}, {error}.") from None
    _check(form, record)
    if form is CELLS and record["l1"] > record["l2"]:
        record |= {"l1": record["l2"], "l2": record["l1"]}
        record |= {"l1_wins": record["l2_wins"], "l2_wins": record["l1_wins"]}
    return record


def _check(form: Form, record: Record) -> None:
    if record["model"].casefold() == POOLED:
        raise UserError(f"'{POOLED}' stands for all models together. Give the model another name.")
    if form in (CELLS, WINS) and record[form.keys[-2]] == record[form.keys[-1]]:
        raise UserError(f"{record[form.keys[-1]]} is set against itself. Correct the row, or remove it.")
    if form is CONTROLS and record["retrieved"] > record["asked"]:
        raise UserError("retrieved is more than asked. Correct one of them.")


def _reader(column: str) -> Callable[[str], object]:
    if column in ("prompt_language", "l1", "l2", "winner", "loser", "language"):
        return canonical
    if column in ("size", "prompt_languages", "conflicts_per_haystack"):
        return _positive
    by_name = {"haystacks": _haystacks, "percent": _percent}
    by_type = {int: _count, bool: _truth, str: unguard}
    return by_name.get(column) or by_type[TYPES[column]]


def _count(text: str) -> int:
    number = whole_number(text)
    if number < 0:
        raise ValueError(f"{number} is negative. Write a count of 0 or more")
    if number > MAX_COUNT:
        raise ValueError(f"{number:,} is above the limit of {MAX_COUNT:,}")
    return number


def _positive(text: str) -> int:
    if whole_number(text) < 1:
        raise ValueError(f"{text} is too small. Write 1 or more")
    return _count(text)


def _truth(text: str) -> bool:
    if text.casefold() not in ("true", "false", "1", "0"):
        raise ValueError(f"'{text}' is neither true nor false")
    return text.casefold() in ("true", "1")


def _haystacks(text: str) -> str:
    if text.casefold() not in ("bilingual", "monolingual"):
        raise ValueError(f"'{text}' is neither bilingual nor monolingual")
    return text.casefold()


def _percent(text: str) -> float:
    number = text.removesuffix("%").strip().replace(",", ".")
    if not re.fullmatch(r"[0-9]+(\.[0-9]+)?", number) or float(number) > 100:
        raise ValueError(f"'{text}' is not a number from 0 to 100")
    return float(number)
