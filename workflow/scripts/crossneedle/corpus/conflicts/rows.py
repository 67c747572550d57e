"""Read the rows of a table of facts, check each by itself, and fill its values into its passages."""

import ast
import hashlib
import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, BeforeValidator, Field, field_validator, model_validator

from crossneedle.config.base import Language
from crossneedle.domain.conflicts import VALUE, Kind, Wording
from crossneedle.domain.errors import UserError, refuse
from crossneedle.io.languages import canonical
from crossneedle.io.notices import notice
from crossneedle.io.tables import MAX_TABLE_BYTES, InputRow, InputTable, read_table
from crossneedle.io.text import CONTROL, normalized, read_bytes
from crossneedle.io.tsv import guard, unguard
from crossneedle.io.validation import validate_row

MAX_CONFLICTS = 20_000
_REQUIRED = ("conflict", "language", "question", "value_a", "value_b")
_TEXTS = ("text", "text_a", "text_b")
_OPTIONAL = ("kind", "group", "true")
# A table that has both was made by a scan of documents.
OF_A_SCAN = ("page", "on_page")
# What programs write for a missing cell or a failed formula.
_NOTHING = re.compile(r"#(N/A|NV|[A-Z/0]+[!?])|\\N|<NA>")
# These too, but they may be values. The other rows of the fact tell.
NULL_WORDS = ("NaN", "nan", "NULL")
_NOT_GIVEN = re.compile(r"(?i)n/?a|null|none|[-–—]")
# A third value or passage, or a second column for one of the two, as in `value_c` and `value_a2`.
_FURTHER_SIDE = re.compile(r"(?i)(value|text)[\W_]*([a-z]|[ab]?[\W_]*[0-9]+)|value")

# A word in braces, which may have been translated, or "value" in any brackets.
_LIKE_A_PLACEHOLDER = re.compile(r"[{｛]+ *\w* *[}｝]+|(?i:[\[<(]+ *value\w* *[\]>)]+)")
# How spreadsheets and databases save a day, and Excel a time of day.
_DAY = re.compile(r"([0-9]{4}-[0-9]{2}-[0-9]{2})[ T]00:00(?::00(?:\.0+)?)?(?:Z|\+00:00)?")
_TIME = re.compile(r"1899-12-3[01] ([0-9]{2}:[0-9]{2}(?::(?!00)[0-9]{2})?)(?::00)?")
_SHORTENED = re.compile(r"-?[0-9]([.,][0-9]+)?[eE][+-][0-9]{2}")
# What is left of letters that a program could not read, or read in the wrong encoding, before it saved them.
GARBLED = re.compile("\ufffd|[ÃÄÅ][\xa1-\xba\xbcŸ]|â€")
_LOST_LETTER = re.compile(r"[\w ?]*\?\w[\w ?]*|[? ]*\?\?[? ]*")
RETYPE = "Type them again, and save the table as .xlsx or as CSV in UTF-8."
_WHOLE = re.compile(r"-?[0-9]+(\.0)?")
_COUNT_OF_DAYS = re.compile(r"[0-9]{5}(\.0)?")


def read_rows(path: Path) -> InputTable:
    """Return the rows of a table of facts, each with every column and the id of its fact.

    A process parses the file once for as long as its content stays the same.
    """
    return _parse_rows(path, hashlib.sha256(read_bytes(path, MAX_TABLE_BYTES)).digest())


@lru_cache(maxsize=1)
def _parse_rows(path: Path, _content_digest: bytes) -> InputTable:
    """Return the cleaned rows of the table. The digest serves only as a key of the cache."""
    required = [(*_REQUIRED, "text"), (*_REQUIRED, "text_a", "text_b")]
    table = read_table(path, required, _OPTIONAL, _TEXTS, OF_A_SCAN)
    if len(alone := set(OF_A_SCAN).intersection(table.columns)) == 1:
        columns = tuple(name for name in table.columns if name not in alone)
        table = replace(table, columns=columns, unread=(*table.unread, *alone))
    for heading in filter(_FURTHER_SIDE.fullmatch, table.unread):
        raise UserError(
            f"{path}: the column '{heading}' would not be read, since a fact has two values, value_a and "
            "value_b. Make a fact of each two values, put further spellings after a |, or remove it."
        )
    rows, conflict = [], ""
    for row in table.rows:
        cells = _cleaned_cells({name: row.cells[name] for name in table.columns})
        if conflict and not cells["conflict"]:
            notice(f"{path}: a row whose `conflict` is empty belongs to the fact above it.")
        conflict = cells["conflict"] or conflict
        rows.append(InputRow(row.line, cells | {"conflict": conflict}))
    if not rows:
        raise UserError(f"{path} has no rows. Add one for each fact and language.")
    if (count := len({row.cells["conflict"] for row in rows})) > MAX_CONFLICTS:
        raise UserError(f"{path} has {count:,} facts, and the limit is {MAX_CONFLICTS:,}. Split it.")
    return replace(table, rows=tuple(rows))


def languages_by_conflict(table: InputTable) -> dict[str, set[str]]:
    """Return each fact's languages, without the slow checks of its rows. Faulty tags are left out."""
    languages: dict[str, set[str]] = defaultdict(set)
    for row in table.rows:
        with suppress(UserError):
            languages[row.cells["conflict"]].add(canonical(row.cells["language"]))
    return languages


def languages_in(path: Path) -> list[str]:
    """Return the table's languages, sorted, or raise a `UserError` if it has fewer than two.

    If there are enough without it, a faulty tag is left to be listed with the table's other faults.
    """
    languages, faults = set(), []
    for tag, line in {row.cells["language"]: row.line for row in reversed(read_rows(path).rows)}.items():
        try:
            languages.add(canonical(tag))
        except UserError as error:
            faults.append(f"{path}, line {line}: {error}")
    if len(languages) < 2:
        refuse(faults)
        raise UserError(
            f"{path} has rows in {min(languages)} alone, and a study compares at least two languages. "
            "Add a row for each fact in another language, or name `languages` and a `translator` to "
            "have them drafted."
        )
    return sorted(languages)


def as_read(cells: Mapping[str, str], line: int) -> InputRow:
    """Return the row that `read_rows` would give, had these cells been written to a table."""
    trimmed = {name: guard(normalized(cell).strip()) for name, cell in cells.items()}
    spaced = {name: cell if name in _TEXTS else " ".join(cell.split()) for name, cell in trimmed.items()}
    return InputRow(line, _cleaned_cells(spaced))


def _cleaned_cells(cells: Mapping[str, str]) -> dict[str, str]:
    """Return a cell for every column. Those of a scan stay as they are, since a page may be called none."""
    own = {name: _cleaned_cell(name, cells.get(name, "")) for name in (*_REQUIRED, *_TEXTS, *_OPTIONAL)}
    return own | {name: unguard(cells.get(name, "")) for name in OF_A_SCAN}


def _cleaned_cell(column: str, cell: str) -> str:
    """Return a cell without what programs add in saving, and "" for a marker of a missing value."""
    if _NOTHING.fullmatch(cell) or (cell in NULL_WORDS and column not in ("value_a", "value_b")):
        return ""
    if column not in _REQUIRED and _NOT_GIVEN.fullmatch(cell):
        return ""
    # A column of numbers with an empty cell is saved as decimals.
    if column in ("conflict", "group") and re.fullmatch(r"[0-9]+\.0", cell):
        return cell.removesuffix(".0")
    return unguard(cell)


@dataclass(frozen=True)
class FactRow:
    """A checked row of a table of facts, which gives one fact in one language."""

    conflict: str
    line: int
    language: str
    kind: Kind | None
    group: str
    # Of each value.
    spellings: tuple[tuple[str, ...], ...]
    wording: Wording
    page: str
    # The value that is true, "a" or "b", if the row says so.
    true: str = ""


def checked_row(row: InputRow, place: str) -> FactRow:
    """Return the checked row, or raise a `UserError` with its faults. `place` is its file and line."""
    cells = validate_row(_FactCells, row.cells)
    wording = replace(cells.wording(place), on_page=cells.on_page)
    labels = (cells.conflict, row.line, cells.language, cells.kind, cells.group)
    return FactRow(*labels, cells.values, wording, cells.page, cells.true)


class _FactCells(BaseModel):
    """The checked cells of one row. A value is the tuple of its spellings."""

    conflict: str
    language: Language
    question: str
    value_a: tuple[str, ...] = Field(min_length=1)
    value_b: tuple[str, ...] = Field(min_length=1)
    text: str = ""
    text_a: str = ""
    text_b: str = ""
    kind: Annotated[Kind | None, BeforeValidator(str.lower)] = None
    group: str = ""
    page: str = ""
    on_page: str = ""
    true: str = ""

    @cached_property
    def values(self) -> tuple[tuple[str, ...], ...]:
        """Return the spellings of both values, less the ".0" that programs add if both are whole numbers.

        So 1962.0 becomes 1962, but 2.0 stays beside 2.5.
        """
        both = (self.value_a, self.value_b)
        if self.kind not in (None, "number") or not all(_WHOLE.fullmatch(value[0]) for value in both):
            return both
        if any(value[0].endswith(".0") for value in both):
            notice("Values such as 2.0 stand in their passages as 2. To keep the .0, give them `kind: text`.")
        return tuple((first.removesuffix(".0"), *others) for first, *others in both)

    def wording(self, place: str) -> Wording:
        """Return the question and the two passages, each with its value filled in."""
        passages, written = [], []
        for finished, spellings in zip((self.text_a, self.text_b), self.values, strict=True):
            text = _without_blank_lines(self.text or finished)
            passages.append(normalized(text.replace(VALUE, spellings[0])))
            written.append(next((one for one in spellings if one in passages[-1]), spellings[0]))
        template = _without_blank_lines(self.text) or None
        return Wording(self.question, tuple(passages), tuple(written), template, place, sum(self.values, ()))

    @field_validator("value_a", "value_b", mode="before")
    @classmethod
    def _split_into_spellings(cls, cell: str) -> tuple[str, ...]:
        spellings = _spellings(cell)
        for spelling in spellings:
            if GARBLED.search(spelling) or _LOST_LETTER.fullmatch(spelling):
                raise ValueError(f"letters of '{spelling}' were lost through a wrong encoding. {RETYPE}")
        return spellings

    @field_validator("true")
    @classmethod
    def _names_a_side(cls, cell: str) -> str:
        if (side := cell.lower().removeprefix("value_")) not in ("a", "b", ""):
            raise ValueError(
                f"'{cell}' will not do. Write a if value_a is true, b if value_b is, or nothing."
            )
        return side

    # Pydantic runs this before the validators above, so it sees each cell's text.
    @field_validator("*", mode="before")
    @classmethod
    def _has_no_control_character(cls, cell: str) -> str:
        if control := CONTROL.search(cell):
            raise ValueError(f"the cell holds the control character U+{ord(control[0]):04X}. Remove it.")
        return cell

    @model_validator(mode="after")
    def _has_one_kind_of_text(self) -> Self:
        finished = [column for column in ("text_a", "text_b") if getattr(self, column)]
        if self.text and finished:
            raise ValueError(
                f"there is both a text and a {finished[0]}. Keep either text, or text_a and text_b."
            )
        if not self.text and len(finished) < 2:
            empty = "text_b" if self.text_a else "text_a" if self.text_b else "text"
            raise ValueError(f"{empty} is empty. Give a text with {VALUE} in it, or both text_a and text_b.")
        return self

    @model_validator(mode="after")
    def _has_the_placeholder_in_the_text_alone(self) -> Self:
        if self.text and (VALUE not in self.text or "{" + VALUE + "}" in self.text):
            alike = _LIKE_A_PLACEHOLDER.findall(self.text)
            nearest = max(alike, key=lambda one: "value" in one.lower(), default="")
            fix = f"in the place of {nearest}" if nearest else "where the value stands"
            raise ValueError(f"the text lacks {VALUE}. Write exactly {VALUE} {fix}.")
        if VALUE in self.question:
            raise ValueError(
                f"the question holds {VALUE}, which belongs in the text alone. Ask for the value instead."
            )
        return self

    @model_validator(mode="after")
    def _has_no_value_that_a_spreadsheet_rewrote(self) -> Self:
        rewritten = {"date": _COUNT_OF_DAYS, "number": _SHORTENED}.get(self.kind or "number")
        for first, *_ in (self.value_a, self.value_b):
            if rewritten and rewritten.fullmatch(first):
                raise ValueError(
                    f"a spreadsheet has turned a value into '{first}'. "
                    "Format the cell as text, and type it again."
                )
        return self


def _spellings(cell: str) -> tuple[str, ...]:
    """Split a value's cell into spellings, less the midnight or dummy date that spreadsheets add."""
    # JSON lines and Parquet may hold a list, which pandas saves to other formats in Python's notation.
    if cell.startswith("[") and cell.endswith("]"):
        with suppress(ValueError, SyntaxError, TypeError):
            cell = "|".join(map(str, ast.literal_eval(cell)))
    parts = (part.strip() for part in re.split("[|｜]", cell))
    saved = ((_DAY.fullmatch(part) or _TIME.fullmatch(part), part) for part in parts if part)
    return tuple(dict.fromkeys(match[1] if match else part for match, part in saved))


def _without_blank_lines(text: str) -> str:
    """Return a passage with its lines trimmed and without blank ones, which would end it."""
    return "\n".join(filter(None, map(str.strip, text.split("\n"))))
