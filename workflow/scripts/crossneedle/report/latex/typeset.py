"""Render a table of the report as booktabs floats that fit the page, however many rows and columns it has."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import TypeVar

from crossneedle.report.blocks import Cell, Table, TableRow
from crossneedle.report.latex.escape import escape

Cells = list[str]
Item = TypeVar("Item")

_LINES_PER_PAGE = 42
_MOST_COLUMNS, _MOST_COLUMNS_UNDER_SPANS = 25, 9
# Two tabulars stand side by side if each has at most so many columns.
_NARROW = 8
# LaTeX holds only a few dozen floats that are waiting for a place.
_FLOATS_BEFORE_CLEARING = 10
_STYLES = {
    "plain": "{}",
    "bold": r"{{\bfseries\boldmath {}}}",
    "gray": r"\textcolor{{gray}}{{{}}}",
    "bold gray": r"\textcolor{{gray}}{{\bfseries\boldmath {}}}",
}
# These notes become a mark, which the caption explains. Any other note is written out in its row.
_MARKS = {
    "failed fit": ("!", "The fit failed its convergence checks: do not rely on this number."),
    "confounded": ("c", "Confounded: the language of the question, or another change, could be the cause."),
    "one-sided": ("o", "Wins on one side only, so the prior sets the size."),
    "low probability": ("u", "The two values hold little of the probability."),
    "all shifted alike": ("s", "Shifted by a confounded language; differences between such rows hold."),
    "some unjudged": ("j", "Some answers are unjudged: it is not known which value they stand behind."),
    "the models disagree": ("d", "The models disagree on this."),
    "some pairs unanswered": ("n", "Pairs that lack an answer are left out."),
    "conservative test": ("b", "Imported counts have a conservative, Holm-corrected binomial test."),
}


@dataclass(frozen=True)
class _Panel:
    """A group of rows of LaTeX under one title, such as one model's matrix."""

    title: str | None
    rows: Sequence[Cells]

    @property
    def height(self) -> int:
        """Return its number of lines."""
        return len(self.rows) + (self.title is not None)


@dataclass(frozen=True)
class _Sheet:
    """A header with the panels under it. `alignment` has an "l" or an "r" for each column."""

    header: Cells
    alignment: Cells
    panels: Sequence[_Panel]
    spans: Sequence[tuple[str, int]] = ()


def typeset(table: Table, label: str, scope: str) -> str:
    """Return the table as LaTeX. `scope` is a sentence for the caption, on what the table covers."""
    caption, floats = _caption(table, scope), []
    for number, page in enumerate(_pages(_sheet_of(_without_empty_columns(table)))):
        ending = rf"\caption{{{caption}}}\label{{{label}}}"
        if number:
            ending = rf"\addtocounter{{table}}{{-1}}\caption[]{{(Continued.) {caption}}}"
        if number and number % _FLOATS_BEFORE_CLEARING == 0:
            floats.append(r"\clearpage")
        body = "\n\\par\\medskip\n".join(page)
        floats.append(
            f"\\begin{{table}}[tp]\n\\centering\n{{\\footnotesize\\setlength{{\\tabcolsep}}{{3pt}}\n"
            f"{body}\\par}}\n{ending}\n\\end{{table}}"
        )
    return "\n".join(floats) + "\n"


def _caption(table: Table, scope: str) -> str:
    """Return the title, the scope and the explanation, and then the meaning of each mark in the table."""
    explanation = re.sub(
        r"\\textasciigrave\{\}(.*?)\\textasciigrave\{\}", r"\\texttt{\1}", escape(table.explanation)
    )
    cells = (cell for row in table.rows for cell in row.cells if isinstance(cell, Cell))
    notes = {note for row in table.rows for note in row.notes} | {
        note for cell in cells for note in cell.notes
    }
    legend = [f"$^{{{mark}}}${meaning}" for note, (mark, meaning) in _MARKS.items() if note in notes]
    caption = " ".join(filter(None, [f"{escape(table.title)}.", escape(scope), explanation, *legend]))
    # In prose, it is an apostrophe.
    return caption.replace(r"\textquotesingle{}", "'")


def _without_empty_columns(table: Table) -> Table:
    """Return the table without the columns in which no row has any text, since a page is narrow."""
    kept = [at for at in range(len(table.columns)) if any(str(row.cells[at]) for row in table.rows)]
    rows = [replace(row, cells=[row.cells[at] for at in kept]) for row in table.rows]
    return replace(table, columns=[table.columns[at] for at in kept], rows=rows)


def _sheet_of(table: Table) -> _Sheet:
    """Turn the table's text into LaTeX, with a panel for each model if a model has several rows."""
    models = list(dict.fromkeys(str(row.cells[0]) for row in table.rows))
    by_model = table.columns[0] == "Model" and len(models) < len(table.rows)
    columns = table.columns[1:] if by_model else table.columns
    panels = [_Panel(None, [_line(row, row.cells) for row in table.rows])]
    if by_model:
        in_order = sorted(table.rows, key=lambda row: models.index(str(row.cells[0])))
        panels = [
            _Panel(escape(model), [_line(row, row.cells[1:]) for row in rows])
            for model, rows in groupby(in_order, lambda row: str(row.cells[0]))
        ]
    header = [escape(column[:-1] if column[-1] in ">`" else column) for column in columns]
    alignment = ["r" if column.endswith(">") else "l" for column in columns]
    return _Sheet(header, alignment, panels, [(escape(heading), count) for heading, count in table.spans])


def _line(row: TableRow, cells: Sequence[str | Cell]) -> Cells:
    """Return the cells as LaTeX. The first one carries the row's emphasis and notes."""
    first = Cell(str(cells[0]), "bold" if row.strong else "plain", row.notes)
    return [_cell(cell if isinstance(cell, Cell) else Cell(cell)) for cell in (first, *cells[1:])]


def _cell(cell: Cell) -> str:
    """Return a cell as LaTeX, with its emphasis, its marks and its other notes."""
    text = escape(cell.text)
    if marks := "".join(mark for note, (mark, _) in _MARKS.items() if note in cell.notes):
        text += f"$^{{{marks}}}$"
    spelled_out = ", ".join(escape(note) for note in cell.notes if note not in _MARKS)
    return _STYLES[cell.style].format(text) + (f" ({spelled_out})" if spelled_out else "")


def _pages(sheet: _Sheet) -> list[list[str]]:
    """Split a sheet into pages, each a list of LaTeX tabulars that fit on it."""
    pages: list[list[str]] = []
    room = 0
    for part in _split_by_columns(sheet):
        for box, height in _boxes(part):
            if height > room:
                pages.append([])
                room = _LINES_PER_PAGE + 3
            pages[-1].append(box)
            room -= height
    return pages


def _split_by_columns(sheet: _Sheet) -> Iterator[_Sheet]:
    """Yield the sheet in parts that are narrow enough to read. Each repeats the first column."""
    span_width = sheet.spans[0][1] if sheet.spans else 1
    spans_in_a_part = max(1, _MOST_COLUMNS_UNDER_SPANS // span_width) if sheet.spans else _MOST_COLUMNS
    for number, columns in enumerate(_chunks(range(1, len(sheet.header)), spans_in_a_part * span_width)):
        kept = [0, *columns]
        yield _Sheet(
            [sheet.header[at] for at in kept],
            [sheet.alignment[at] for at in kept],
            [replace(panel, rows=[[row[at] for at in kept] for row in panel.rows]) for panel in sheet.panels],
            sheet.spans[number * spans_in_a_part : (number + 1) * spans_in_a_part],
        )


def _boxes(sheet: _Sheet) -> Iterator[tuple[str, int]]:
    """Yield tabulars, alone or in twos and no wider than the page, with their height in lines."""
    panels = [
        _Panel(panel.title, rows)
        for panel in sheet.panels
        for rows in _chunks(panel.rows, _LINES_PER_PAGE - 1)
    ]
    stacks: list[list[_Panel]] = [[]]
    for panel in panels:
        if _height([*stacks[-1], panel]) > _LINES_PER_PAGE:
            stacks.append([])
        stacks[-1].append(panel)
    is_narrow = len(sheet.header) <= _NARROW and sheet.alignment.count("l") == 1
    for group in _chunks(stacks, 2 if is_narrow and panels[0].title is not None else 1):
        if len(group) == 2:
            both = [*group[0], *group[1]]
            halves = _chunks(both, (len(both) + 1) // 2)
            if max(map(_height, halves)) <= _LINES_PER_PAGE:
                group = halves
        tabulars = "\\quad\n".join(_tabular(sheet, stack) for stack in group)
        width = r"\ifdim\width>\linewidth\linewidth\else\width\fi"
        yield f"\\resizebox{{{width}}}{{!}}{{%\n{tabulars}}}", max(map(_height, group)) + 3


def _chunks(items: Sequence[Item], size: int) -> list[list[Item]]:
    return [list(items[start : start + size]) for start in range(0, len(items), size)]


def _height(panels: Sequence[_Panel]) -> int:
    """Return the panels' total number of lines."""
    return sum(panel.height for panel in panels)


def _tabular(sheet: _Sheet, panels: Sequence[_Panel]) -> str:
    """Return one tabular with the sheet's header and these panels."""
    # An empty last column takes up a title that is wider than the rows. The header must have a cell in it:
    # TeX gives a table the wrong width if only spanning cells reach its last column.
    alignment = "".join(sheet.alignment) + r"@{\hspace{3pt}}l@{}"
    lines = [
        rf"\begin{{tabular}}[t]{{{alignment}}}",
        r"\toprule",
        *_span_lines(sheet.spans),
        _row([*sheet.header, ""]),
    ]
    for panel in panels:
        lines.append(r"\midrule")
        if panel.title is not None:
            lines.append(_row([rf"\multicolumn{{{len(sheet.header) + 1}}}{{l}}{{\textit{{{panel.title}}}}}"]))
        lines += map(_row, panel.rows)
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}"])


def _span_lines(spans: Sequence[tuple[str, int]]) -> list[str]:
    """Return the line of headings that stand above several columns each, and the rules under them."""
    if not spans:
        return []
    headings, rules, first = [""], "", 2
    for heading, columns in spans:
        headings.append(rf"\multicolumn{{{columns}}}{{c}}{{{heading}}}")
        rules += rf"\cmidrule(lr){{{first}-{first + columns - 1}}}"
        first += columns
    return [_row(headings), rules]


def _row(cells: Cells) -> str:
    """Join cells that are already LaTeX into one row of a tabular."""
    return " & ".join(cells) + r" \\"
