"""The rows of a table of conflicts. Its languages are a default of the config, so it is opened here."""

import re
from dataclasses import replace
from pathlib import Path

from crossneedle.domain.errors import UserError, refuse
from crossneedle.io.languages import canonical
from crossneedle.io.notices import notice
from crossneedle.io.spreadsheet import unguard
from crossneedle.io.tables import Row, Table, read_table

MAX_CONFLICTS = 20_000
ALWAYS = ("conflict", "language", "question", "value_a", "value_b")
_TEXTS = ("text", "text_a", "text_b")
_OPTIONAL = ("kind", "group")
# What programs write for a missing cell or a failed formula. The second sort could be a value.
_NOTHING = re.compile(r"#(N/A|NV|[A-Z/0]+[!?])|NaN|nan|NULL|\\N|<NA>")
_NOT_GIVEN = re.compile(r"(?i)n/?a|null|none|[-–—]")


def read_rows(path: Path) -> Table:
    """Every row has every column, and the id of its conflict."""
    table = read_table(path, [(*ALWAYS, "text"), (*ALWAYS, "text_a", "text_b")], _OPTIONAL, _TEXTS)
    rows, conflict = [], ""
    for row in table.rows:
        cells = {name: _cell(name, row.cells.get(name, "")) for name in (*ALWAYS, *_TEXTS, *_OPTIONAL)}
        if conflict and not cells["conflict"]:
            notice(f"{path}: a row whose `conflict` is empty belongs to the conflict above it.")
        conflict = cells["conflict"] or conflict
        rows.append(Row(row.line, cells | {"conflict": conflict}))
    if not rows:
        raise UserError(f"{path} has no rows. Add one for each conflict and language.")
    if (count := len({row.cells["conflict"] for row in rows})) > MAX_CONFLICTS:
        raise UserError(f"{path} has {count:,} conflicts, and the limit is {MAX_CONFLICTS:,}. Split it.")
    return replace(table, rows=tuple(rows))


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
    if _NOTHING.fullmatch(cell) or (column not in ALWAYS and _NOT_GIVEN.fullmatch(cell)):
        return ""
    # A column of numbers with a gap in it is saved as decimals.
    if column in ("conflict", "group") and re.fullmatch(r"[0-9]+\.0", cell):
        return cell.removesuffix(".0")
    return unguard(cell)
