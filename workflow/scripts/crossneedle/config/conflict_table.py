"""Read the rows of a table of facts, without checking their values.

This is part of `config` because the table's languages are the default of `languages`.
"""

import hashlib
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from crossneedle.domain.errors import UserError, refuse
from crossneedle.io.languages import canonical
from crossneedle.io.notices import notice
from crossneedle.io.tables import MAX_TABLE_BYTES, InputRow, InputTable, read_table
from crossneedle.io.text import read_bytes
from crossneedle.io.tsv import unguard

MAX_CONFLICTS = 20_000
_REQUIRED = ("conflict", "language", "question", "value_a", "value_b")
_TEXTS = ("text", "text_a", "text_b")
_OPTIONAL = ("kind", "group")
# What programs write for a missing cell or a failed formula.
_NOTHING = re.compile(r"#(N/A|NV|[A-Z/0]+[!?])|\\N|<NA>")
# These too, but they may be values. The other rows of the fact tell.
NULL_WORDS = ("NaN", "nan", "NULL")
_NOT_GIVEN = re.compile(r"(?i)n/?a|null|none|[-–—]")
# A third value or passage, or a second column for one of the two, as in `value_c` and `value_a2`.
_FURTHER_SIDE = re.compile(r"(?i)(value|text)[\W_]*([a-z]|[ab]?[\W_]*[0-9]+)|value")


def read_rows(path: Path) -> InputTable:
    """Return the rows of a table of facts, each with every column and the id of its fact.

    A process parses the file once for as long as its content stays the same.
    """
    return _parse_rows(path, hashlib.sha256(read_bytes(path, MAX_TABLE_BYTES)).digest())


@lru_cache(maxsize=1)
def _parse_rows(path: Path, _content_digest: bytes) -> InputTable:
    """Return the cleaned rows of the table. The digest serves only as a key of the cache."""
    table = read_table(path, [(*_REQUIRED, "text"), (*_REQUIRED, "text_a", "text_b")], _OPTIONAL, _TEXTS)
    for heading in filter(_FURTHER_SIDE.fullmatch, table.unread):
        raise UserError(
            f"{path}: the column '{heading}' would not be read, since a fact has two values, value_a and "
            "value_b. Make a fact of each two values, put further spellings after a |, or remove it."
        )
    rows, conflict = [], ""
    for row in table.rows:
        cells = {
            name: _cleaned_cell(name, row.cells.get(name, "")) for name in (*_REQUIRED, *_TEXTS, *_OPTIONAL)
        }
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
