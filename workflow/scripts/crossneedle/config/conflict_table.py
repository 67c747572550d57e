"""The rows of a table of conflicts. Its languages are a default of the config, so it is opened here."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from crossneedle.domain.errors import UserError, refuse
from crossneedle.io.languages import canonical
from crossneedle.io.notices import notice
from crossneedle.io.tables import InputRow, InputTable, read_table
from crossneedle.io.tsv import unguard

MAX_CONFLICTS = 20_000
ALWAYS = ("conflict", "language", "question", "value_a", "value_b")
_TEXTS = ("text", "text_a", "text_b")
_OPTIONAL = ("kind", "group")
# What programs write for a missing cell or a failed formula.
_NOTHING = re.compile(r"#(N/A|NV|[A-Z/0]+[!?])|\\N|<NA>")
# These too, but they may be values. The other rows of the conflict tell.
NULL_WORDS = ("NaN", "nan", "NULL")
_NOT_GIVEN = re.compile(r"(?i)n/?a|null|none|[-–—]")
# A third value or passage, or a second column for one of the two, as in `value_c` and `value_a2`.
_FURTHER_SIDE = re.compile(r"(?i)(value|text)[\W_]*([a-z]|[ab]?[\W_]*[0-9]+)|value")


def read_rows(path: Path) -> InputTable:
    """Every row has every column, and the id of its conflict."""
    table = read_table(path, [(*ALWAYS, "text"), (*ALWAYS, "text_a", "text_b")], _OPTIONAL, _TEXTS)
    for heading in filter(_FURTHER_SIDE.fullmatch, table.unread):
        raise UserError(
            f"{path}: the column '{heading}' would not be read, since a conflict has two values, value_a and "
            "value_b. Make a conflict of each two values, put further spellings after a |, or remove it."
        )
    rows, conflict = [], ""
    for row in table.rows:
        cells = {name: _cell(name, row.cells.get(name, "")) for name in (*ALWAYS, *_TEXTS, *_OPTIONAL)}
        if conflict and not cells["conflict"]:
            notice(f"{path}: a row whose `conflict` is empty belongs to the conflict above it.")
        conflict = cells["conflict"] or conflict
        rows.append(InputRow(row.line, cells | {"conflict": conflict}))
    if not rows:
        raise UserError(f"{path} has no rows. Add one for each conflict and language.")
    if (count := len({row.cells["conflict"] for row in rows})) > MAX_CONFLICTS:
        raise UserError(f"{path} has {count:,} conflicts, and the limit is {MAX_CONFLICTS:,}. Split it.")
    return replace(table, rows=tuple(rows))


def languages_by_conflict(table: InputTable) -> dict[str, set[str]]:
    """Return each conflict's languages, without the slow checks of its rows. Faulty tags are left out."""
    languages: dict[str, set[str]] = defaultdict(set)
    for row in table.rows:
        with suppress(UserError):
            languages[row.cells["conflict"]].add(canonical(row.cells["language"]))
    return languages


def languages_in(path: Path) -> list[str]:
    """Where there are enough without it, a faulty tag is left to be listed with the table's other faults."""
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
            "Add a row for each conflict in another language, or name `languages` and a `translator` to "
            "have them drafted."
        )
    return sorted(languages)


def _cell(column: str, cell: str) -> str:
    if _NOTHING.fullmatch(cell) or (cell in NULL_WORDS and column not in ("value_a", "value_b")):
        return ""
    if column not in ALWAYS and _NOT_GIVEN.fullmatch(cell):
        return ""
    # A column of numbers with a gap in it is saved as decimals.
    if column in ("conflict", "group") and re.fullmatch(r"[0-9]+\.0", cell):
        return cell.removesuffix(".0")
    return unguard(cell)
