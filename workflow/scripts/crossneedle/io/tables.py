"""Read a user's table: find its header, check its columns, and return its rows as text.

It may be CSV, TSV, .xlsx, Parquet or JSON lines, also under gzip or zstd. `table_formats` parses those.
"""

import difflib
import functools
import itertools
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from crossneedle.domain.errors import UserError
from crossneedle.io.notices import notice
from crossneedle.io.text import MEGABYTE, normalized

MAX_TABLE_BYTES = 200 * MEGABYTE
MAX_ROWS = 500_000
_MAX_TITLE_LINES = 50
_LONGEST_HEADING = 40
_MOST_NAMED = 8
# "kinds" is this much like "kind", and "note" is not so much like "none".
_MISSPELT = 0.8
# An empty row, or a rule under the header as in Markdown.
_NO_ROW = re.compile("([-=:+]{6,})?")

# A row's line in the file, and its cells.
NumberedRow = tuple[int, list[str]]


class UnclearCell(str):
    """A workbook's cell whose shown text cannot be worked out. Its own text is the message that says why.

    It is an error only in a column that is read.
    """


@dataclass(frozen=True)
class InputRow:
    """A row of a user's table, with its cells by column name."""

    # In Parquet, the row's number.
    line: int
    # A list or a mapping is JSON text.
    cells: dict[str, str]


@dataclass(frozen=True)
class InputTable:
    """A user's table, reduced to the required and optional `columns` that it has. Each row has them all."""

    path: Path
    columns: tuple[str, ...]
    rows: tuple[InputRow, ...]
    # The headings of the other columns that hold anything.
    unread: tuple[str, ...]

    def mention_unread(self, expected: Collection[str] = ()) -> None:
        """Print a note that names the unread columns, except those that such a file is `expected` to have."""
        known = set(map(_heading_key, expected))
        if names := [f"'{heading}'" for heading in self.unread if _heading_key(heading) not in known]:
            more = f" and {len(names) - _MOST_NAMED} more" if names[_MOST_NAMED:] else ""
            notice(f"{self.path} has columns that are not read: {', '.join(names[:_MOST_NAMED])}{more}.")


def read_table(
    path: Path,
    required: Sequence[Collection[str]],
    optional: Collection[str] = (),
    texts: Collection[str] = (),
    as_spelt: Collection[str] = (),
    *,
    reads_all: bool = False,
) -> InputTable:
    """Read the table whose header has all the columns of one set in `required`.

    Cells are trimmed and NFC. Those in the columns `texts` keep their line breaks and runs of spaces.
    A column that misspells one of `optional` is refused, since the table would mean less without it.
    Those of `as_spelt` are optional too, and a column may resemble them. With `reads_all`, any other column
    is read under its own heading.
    """
    # Here, since the Snakefile imports this module and most studies read no table while it is parsed.
    from crossneedle.io.table_formats import read_sheets

    header = _HeaderFinder(path, required, optional, as_spelt)
    sheets = read_sheets(path, header.best_share, texts)
    if len(complete := [name for name, lines in sheets.items() if header.best_share(lines) == 1]) > 1:
        raise UserError(
            f"{path} has such a table on each of the sheets {', '.join(complete)}. "
            "Keep one, or save each sheet as a file of its own."
        )
    lines = max(sheets.values(), key=header.best_share, default=[])
    if reads_all:
        _, headings = header.find((line, list(map(_trimmed, cells))) for line, cells in lines)
        header = _HeaderFinder(path, required, optional, [" ".join(one.split()) for one in headings])
    return _table_below_header(header, lines, texts)


class _HeaderFinder:
    """A search for the row that names all the columns of one required set."""

    def __init__(
        self,
        path: Path,
        required: Sequence[Collection[str]],
        optional: Collection[str],
        as_spelt: Collection[str],
    ) -> None:
        self.path = path
        self._required = required
        self._optional = optional
        columns = itertools.chain(as_spelt, optional, *required)
        self._known = {key: one for one in columns if (key := _heading_key(one[:_LONGEST_HEADING]))}

    def names(self, cells: Iterable[str]) -> list[str | None]:
        """Return the known column that each cell names, or None for a cell that names none."""
        return [self._known.get(_heading_key(cell.strip()[:_LONGEST_HEADING])) for cell in cells]

    def share(self, cells: Iterable[str]) -> float:
        """Return the largest share of a required set that `cells` name. For the header it is 1."""
        names = set(self.names(cells))
        return max(len(names.intersection(columns)) / len(columns) for columns in self._required)

    def best_share(self, lines: Iterable[NumberedRow]) -> float:
        """Return the highest `share` among a file's first rows."""
        return max((self.share(cells) for _, cells in itertools.islice(lines, _MAX_TITLE_LINES)), default=0)

    def find(self, lines: Iterator[NumberedRow]) -> NumberedRow:
        """Return the header, consuming `lines` up to it, or raise a `UserError` that says what it lacks."""
        seen = []
        for line, cells in itertools.islice(lines, _MAX_TITLE_LINES):
            if self.share(cells) == 1:
                self._refuse_repeated_columns(line, cells)
                return line, cells
            seen.append((line, cells))
        line, cells = max(seen, key=lambda entry: self.share(entry[1]), default=(1, []))
        if not self.share(cells):
            sets = "\nor: ".join(", ".join(columns) for columns in self._required)
            raise UserError(
                f"{self.path} has no header. One of its first lines must name the columns: {sets}"
            )
        names = self.names(cells)
        missing = min(
            ([name for name in columns if name not in names] for columns in self._required), key=len
        )
        unknown = [cell for cell, name in zip(cells, names, strict=True) if cell and not name]
        has = f" It has {', '.join(unknown[:_MOST_NAMED])}, which are not read." if unknown else ""
        raise UserError(
            f"{self.path}, line {line}: the header lacks {', '.join(missing)}.{has} Add what it lacks."
        )

    def _refuse_repeated_columns(self, line: int, cells: list[str]) -> None:
        names = self.names(cells)
        for name in filter(None, names):
            if names.count(name) > 1:
                raise UserError(f"{self.path}, line {line}: there are two columns '{name}'. Keep one.")

    def misspelt(self, heading: str, present: Collection[str]) -> str | None:
        """Return the optional column that the table lacks and `heading` seems to mean."""
        given = _heading_key(heading)
        for column in self._optional:
            likeness = difflib.SequenceMatcher(None, given, _heading_key(column)).ratio()
            if column not in present and (
                likeness >= _MISSPELT or sorted(given) == sorted(_heading_key(column))
            ):
                return column
        return None


@functools.lru_cache(maxsize=4096)
def _heading_key(heading: str) -> str:
    """Return a heading without case, spaces and punctuation, so that "L1 Wins" matches "l1_wins"."""
    return re.sub(r"[\W_]", "", heading.casefold()).replace("license", "licence")


def _table_below_header(
    header: _HeaderFinder, lines: Iterable[NumberedRow], texts: Collection[str]
) -> InputTable:
    """Return the table in `lines`, without titles, empty rows and repeats of the header."""
    trimmed = ((line, list(map(_trimmed, cells))) for line, cells in lines)
    filled = (entry for entry in trimmed if not _NO_ROW.fullmatch("".join(entry[1])))
    header_line, headings = header.find(filled)
    names = header.names(headings)
    width = max(index for index, heading in enumerate(headings, start=1) if heading)
    columns = tuple(filter(None, names))
    rows: list[InputRow] = []
    unread: set[int] = set()
    for line, cells in filled:
        if header.share(cells) == 1:
            if header.names(cells[:width]) == names[:width]:
                continue
            raise UserError(
                f"{header.path}, line {line}: a second table starts here. Give it a file of its own."
            )
        if any(cells[width:]):
            raise UserError(
                f"{header.path}, line {line}: the row has more cells than the header has columns. "
                'Put quotes around a value that holds the separator, such as "25,000", or name the column.'
            )
        if len(rows) == MAX_ROWS:
            raise UserError(f"{header.path} has more than {MAX_ROWS:,} rows, which is the limit. Split it.")
        named = [(name, cell) for name, cell in zip(names, cells, strict=True) if name]
        for _, cell in named:
            if isinstance(cell, UnclearCell):
                raise UserError(f"{header.path}, line {line}: {cell}")
        unread.update(index for index, cell in enumerate(cells) if cell and not names[index])
        rows.append(
            InputRow(line, {name: cell if name in texts else " ".join(cell.split()) for name, cell in named})
        )
    others = tuple(headings[index] or f"column {index + 1}" for index in sorted(unread))
    for heading in others:
        if meant := header.misspelt(heading, columns):
            raise UserError(
                f"{header.path}, line {header_line}: the column '{heading}' would not be read. Did you mean "
                f"'{meant}'? Rename it so, or else to something unlike it, such as 'remark'."
            )
    return InputTable(header.path, columns, tuple(rows), others)


def _trimmed(cell: str) -> str:
    return cell if isinstance(cell, UnclearCell) else normalized(cell).strip()
