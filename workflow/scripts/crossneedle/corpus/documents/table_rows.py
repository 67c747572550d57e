"""Word a table's rows as statements, such as "Plan: Basic; Price: 10 €"."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from crossneedle.corpus.documents import marks

# A longer cell is no heading, and repeating it for each row would bury the row's own text.
_LONGEST_REPEATED = 200
_MOST_COLUMNS = 100


@dataclass(frozen=True)
class TableCell:
    """A cell's marked text, and how many columns and rows it spans."""

    text: str
    is_heading: bool
    columns: int = 1
    rows: int = 1


@dataclass
class RowWriter:
    """The column headings of one table, and the cells that reach down from the rows above."""

    _headings: dict[int, str] = field(default_factory=dict)
    # By column, a cell and the last row that it covers.
    _from_above: dict[int, tuple[TableCell, int]] = field(default_factory=dict)
    _row: int = 0
    _follows_headings: bool = False

    @property
    def has_headings(self) -> bool:
        """Return whether the table's columns have headings."""
        return bool(self._headings)

    def line_for(self, cells: Sequence[TableCell]) -> str:
        """Return the next row as a marked line. A row of headings gives "", and labels the rows below."""
        self._row += 1
        placed = self._placed(cells)
        filled = [cell for cell in cells if cell.text]
        if filled and all(cell.is_heading for cell in filled) and (len(cells) > 1 or not self._headings):
            self._take_headings(placed)
            return ""
        self._follows_headings = False
        parts = [
            labelled(self._heading_of(column, cell), cell.text if is_own else _repeated(cell.text))
            for column, cell, is_own in placed
            if cell.text
        ]
        if len(parts) > 1 and placed[0][1].is_heading and not self._headings:
            parts[:2] = [labelled(*parts[:2])]
        return "; ".join(filter(None, parts)) if filled else ""

    def _heading_of(self, column: int, cell: TableCell) -> str:
        """Return the heading of a cell's column. A note across the whole table has none."""
        is_note = column == 0 and cell.columns > 1
        return "" if is_note else _repeated(self._headings.get(column, ""))

    def _placed(self, cells: Sequence[TableCell]) -> list[tuple[int, TableCell, bool]]:
        """Return the row's cells with their columns, and whether each begins in this row."""
        placed: list[tuple[int, TableCell, bool]] = []
        column = 0
        own = iter(cells)
        while True:
            above, last_row = self._from_above.get(column, (None, 0))
            is_own = last_row < self._row
            cell = next(own, None) if is_own else above
            if cell is None:
                return placed
            if is_own and column < _MOST_COLUMNS:
                self._from_above[column] = (cell, self._row + cell.rows - 1)
            placed.append((column, cell, is_own))
            column += cell.columns

    def _take_headings(self, placed: list[tuple[int, TableCell, bool]]) -> None:
        """Make a row the column headings, or add it to those right above it."""
        if not self._follows_headings:
            self._headings = {}
        # A single cell is the table's title.
        for first, cell, is_own in placed if len(placed) > 1 or placed[0][1].columns == 1 else ():
            for column in range(first, min(first + cell.columns, _MOST_COLUMNS)) if is_own else ():
                above = self._headings.get(column, "")[:_LONGEST_REPEATED]
                self._headings[column] = ", ".join(filter(None, (above, marks.unmarked(cell.text))))
        self._follows_headings = True


def _repeated(text: str) -> str:
    """Return text that stands in several rows, marked so that its numbers are no facts of each."""
    return marks.excluded(text) if len(text) <= _LONGEST_REPEATED else ""


def labelled(label: str, text: str) -> str:
    """Return `text` after its heading or term, with a colon unless that ends in punctuation."""
    if not label or not text:
        return text
    ends_in_punctuation = marks.unmarked(label).endswith(tuple(":：?？؟.。!！"))
    return f"{label} {text}" if ends_in_punctuation else f"{label}: {text}"
