"""Tables as people and spreadsheets save them: TSV, CSV with commas or semicolons, and .xlsx."""

import csv
import functools
import io
import itertools
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from crossneedle.core.errors import UserError, suggestion
from crossneedle.inputs.notices import notice
from crossneedle.inputs.text import decode, read_bytes, without_code_fence
from crossneedle.inputs.workbooks import WORKBOOK_STARTS, read_sheets

MAX_ROWS = 500_000
_MAX_TITLE_LINES = 50
_DELIMITERS = "\t,;|"

_RULE = re.compile("([-=:+]{6,})?")

_Line = tuple[int, list[str]]


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, str]


@dataclass(frozen=True)
class Table:
    """`columns` are the required and optional ones that the file has, and every row has a cell for each."""

    path: Path
    columns: tuple[str, ...]
    rows: tuple[Row, ...]


def read_table(path: Path, required: Sequence[Collection[str]], optional: Collection[str] = ()) -> Table:
    """Read the table whose header has all the columns of one set in `required`."""
    content = read_bytes(path)
    header = _Header(path, required, optional)
    if content.startswith(WORKBOOK_STARTS):
        return _table(header, _only_sheet(header, read_sheets(content, path)))
    text = without_code_fence(decode(content, path))
    top = text.split("\n", _MAX_TITLE_LINES)[:_MAX_TITLE_LINES]
    delimiter = max(_DELIMITERS, key=lambda mark: header.best_fit(_loosely_split(top, mark)))
    return _table(header, _split(text, delimiter, path))


class _Header:
    """Recognises the header among a file's first lines."""

    def __init__(self, path: Path, required: Sequence[Collection[str]], optional: Collection[str]) -> None:
        self.path = path
        self._required = required
        self._known = {_key(column): column for column in itertools.chain(*required, optional)}

    def names(self, cells: Iterable[str]) -> list[str | None]:
        return [self._known.get(_key(cell)) for cell in cells]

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
        has = f" It has {', '.join(unknown[:8])}, which are not read." if unknown else ""
        raise UserError(
            f"{self.path}, line {line}: the header lacks {', '.join(missing)}.{has} Add what it lacks."
        )

    def _check(self, line: int, cells: list[str]) -> None:
        names = self.names(cells)
        absent = [name for name in self._known.values() if name not in names]
        for cell, name in zip(cells, names, strict=True):
            if name and names.count(name) > 1:
                raise UserError(f"{self.path}, line {line}: there are two columns '{name}'. Keep one.")
            if not name and len(cell) > 4 and (hint := suggestion(cell, absent)) and _is_typo(cell, absent):
                notice(f"{self.path}, line {line}: the column '{cell}' is not read.{hint}")


def _is_typo(cell: str, columns: Iterable[str]) -> bool:
    return any(abs(len(cell) - len(column)) <= 2 for column in columns if suggestion(cell, [column]))


@functools.lru_cache(maxsize=4096)
def _key(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold()).replace("license", "licence")


def _only_sheet(header: _Header, sheets: dict[str, list[list[str]]]) -> Iterator[_Line]:
    fits = {name: header.best_fit(enumerate(rows)) for name, rows in sheets.items()}
    complete = [name for name, fit in fits.items() if fit == 1]
    if len(complete) > 1:
        raise UserError(
            f"{header.path} has such a table on each of the sheets {', '.join(complete)}. "
            "Keep one, or save each sheet as a file of its own."
        )
    return enumerate(sheets[max(fits, key=fits.__getitem__)] if fits else [], start=1)


def _loosely_split(lines: list[str], delimiter: str) -> Iterator[_Line]:
    return enumerate(line.split(delimiter) for line in lines)


def _split(text: str, delimiter: str, path: Path) -> Iterator[_Line]:
    source = io.StringIO(text)
    line = 1
    while first := source.readline():
        after_first = source.tell()
        reader = csv.reader(
            itertools.chain([first], iter(source.readline, "")),
            delimiter=delimiter,
            skipinitialspace=True,
            strict=True,
        )
        try:
            cells, used = next(reader), reader.line_num
        except csv.Error as error:
            source.seek(after_first)
            cells, used = _with_stray_quotes(first, delimiter, f"{path}, line {line}", error), 1
        if used > 1 and any(
            "\n" in cell and cell.count(delimiter) >= max(len(cells) - 1, 1) for cell in cells
        ):
            raise UserError(
                f'{path}, line {line}: a quote here takes in the rows below. Check the quotes (").'
            )
        yield line, cells
        line += used


def _with_stray_quotes(line: str, delimiter: str, place: str, error: csv.Error) -> list[str]:
    """A line such as `"Quoted" title` or `"a" , "b"`, which no strict writer makes."""
    cells = [cell.strip() for cell in line.split(delimiter)]
    if any(cell.count('"') % 2 for cell in cells) or "limit" in str(error):
        raise UserError(f'{place}: a quote is not closed, or a cell is far too long. Check the quotes (").')
    return [re.sub('^"([^"]*)"$', r"\1", cell) for cell in cells]


def _table(header: _Header, lines: Iterator[_Line]) -> Table:
    trimmed = ((line, [" ".join(cell.split()) for cell in cells]) for line, cells in lines)
    # A rule under the header, as in Markdown, counts as an empty row.
    filled = (entry for entry in trimmed if not _RULE.fullmatch("".join(entry[1])))
    _, headings = header.find(filled)
    names = header.names(headings)
    width = max(index for index, heading in enumerate(headings, start=1) if heading)
    columns = tuple(filter(None, names))
    rows: list[Row] = []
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
        given = {name: cell for name, cell in zip(names, cells, strict=False) if name}
        rows.append(Row(line, dict.fromkeys(columns, "") | given))
    return Table(header.path, columns, tuple(rows))
