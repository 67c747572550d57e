"""The one reader of users' tables: CSV, TSV, .xlsx, Parquet and JSON lines, also under gzip or zstd."""

import difflib
import functools
import itertools
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from crossneedle.domain.errors import UserError
from crossneedle.io.cell_formats import UnclearCell
from crossneedle.io.notices import notice
from crossneedle.io.text import normalized

MAX_ROWS = 500_000
_MAX_TITLE_LINES = 50
_LONGEST_HEADING = 40
_MOST_NAMED = 8
# "kinds" is this much like "kind", and "note" is not so much like "none".
_MISSPELT = 0.8
# An empty row, or a rule under the header as in Markdown.
_NO_ROW = re.compile("([-=:+]{6,})?")

_Line = tuple[int, list[str]]


@dataclass(frozen=True)
class InputRow:
    # In Parquet, the row's number.
    line: int
    # A list or a mapping is JSON text.
    cells: dict[str, str]


@dataclass(frozen=True)
class InputTable:
    """`columns` are the required and optional ones that the file has, and every row has a cell for each."""

    path: Path
    columns: tuple[str, ...]
    rows: tuple[InputRow, ...]
    # The headings of the other columns that hold anything.
    unread: tuple[str, ...]

    def mention_unread(self, expected: Collection[str] = ()) -> None:
        """Name the columns that are not read, but for those that such a file is `expected` to have."""
        known = set(map(_key, expected))
        if names := [f"'{heading}'" for heading in self.unread if _key(heading) not in known]:
            more = f" and {len(names) - _MOST_NAMED} more" if names[_MOST_NAMED:] else ""
            notice(f"{self.path} has columns that are not read: {', '.join(names[:_MOST_NAMED])}{more}.")


def read_table(
    path: Path,
    required: Sequence[Collection[str]],
    optional: Collection[str] = (),
    texts: Collection[str] = (),
) -> InputTable:
    """Read the table whose header has all the columns of one set in `required`.

    Cells are trimmed and NFC. Those in the columns `texts` keep their line breaks and runs of spaces.
    A column that misspells one of `optional` is refused, since the table would mean less without it.
    """
    # Here, since the Snakefile imports this module and most studies read no table while it is parsed.
    from crossneedle.io.table_formats import read_sheets

    header = _Header(path, required, optional)
    sheets = read_sheets(path, header.best_fit, texts)
    if len(complete := [name for name, lines in sheets.items() if header.best_fit(lines) == 1]) > 1:
        raise UserError(
            f"{path} has such a table on each of the sheets {', '.join(complete)}. "
            "Keep one, or save each sheet as a file of its own."
        )
    return _table(header, max(sheets.values(), key=header.best_fit, default=[]), texts)


class _Header:
    """Recognises the header among a file's first lines."""

    def __init__(self, path: Path, required: Sequence[Collection[str]], optional: Collection[str]) -> None:
        self.path = path
        self._required = required
        self._optional = optional
        self._known = {_key(column): column for column in itertools.chain(*required, optional)}

    def names(self, cells: Iterable[str]) -> list[str | None]:
        return [self._known.get(_key(cell.strip()[:_LONGEST_HEADING])) for cell in cells]

    def fit(self, cells: Iterable[str]) -> float:
        """The share of a required set that is among `cells`."""
        names = set(self.names(cells))
        return max(len(names.intersection(columns)) / len(columns) for columns in self._required)

    def best_fit(self, lines: Iterable[_Line]) -> float:
        return max((self.fit(cells) for _, cells in itertools.islice(lines, _MAX_TITLE_LINES)), default=0)

    def find(self, lines: Iterator[_Line]) -> _Line:
        """Consume `lines` up to the header."""
        seen = []
        for line, cells in itertools.islice(lines, _MAX_TITLE_LINES):
            if self.fit(cells) == 1:
                self._check(line, cells)
                return line, cells
            seen.append((line, cells))
        line, cells = max(seen, key=lambda entry: self.fit(entry[1]), default=(1, []))
        if not self.fit(cells):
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

    def _check(self, line: int, cells: list[str]) -> None:
        names = self.names(cells)
        for name in filter(None, names):
            if names.count(name) > 1:
                raise UserError(f"{self.path}, line {line}: there are two columns '{name}'. Keep one.")

    def misspelt(self, heading: str, present: Collection[str]) -> str | None:
        """Return the optional column that the table lacks and `heading` seems to mean."""
        given = _key(heading)
        for column in self._optional:
            likeness = difflib.SequenceMatcher(None, given, _key(column)).ratio()
            if column not in present and (likeness >= _MISSPELT or sorted(given) == sorted(_key(column))):
                return column
        return None


@functools.lru_cache(maxsize=4096)
def _key(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold()).replace("license", "licence")


def _table(header: _Header, lines: Iterable[_Line], texts: Collection[str]) -> InputTable:
    trimmed = ((line, list(map(_trimmed, cells))) for line, cells in lines)
    filled = (entry for entry in trimmed if not _NO_ROW.fullmatch("".join(entry[1])))
    header_line, headings = header.find(filled)
    names = header.names(headings)
    width = max(index for index, heading in enumerate(headings, start=1) if heading)
    columns = tuple(filter(None, names))
    rows: list[InputRow] = []
    unread: set[int] = set()
    for line, cells in filled:
        if header.fit(cells) == 1:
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
