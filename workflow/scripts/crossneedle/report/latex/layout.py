"""Lay rows of LaTeX out as booktabs floats that fit the page, however many models and languages there are."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

Item = TypeVar("Item")
Cells = list[str]

_LINES_PER_PAGE = 42
_MAX_COLUMNS = 25
# Two tabulars stand side by side if each has at most so many columns.
_NARROW = 8
# LaTeX holds only a few dozen floats that are waiting for a place.
_FLOATS_BEFORE_CLEARING = 10


@dataclass(frozen=True)
class Panel:
    """Rows under a title, such as one model's matrix. A row's first cell names it."""

    title: str | None
    rows: Sequence[Cells]

    @property
    def height(self) -> int:
        return len(self.rows) + (self.title is not None)


@dataclass(frozen=True)
class Sheet:
    """Panels under one header. `spans` are headings above it, each with its number of columns."""

    header: Cells
    panels: Sequence[Panel]
    spans: Sequence[tuple[str, int]] = ()
    left_aligned: int = 1


@dataclass(frozen=True)
class Float:
    """A table. Everything but `name` and `paper_tables` is LaTeX already."""

    name: tuple[object, ...]
    caption: str
    sheets: Sequence[Sheet]
    paper_tables: str | None = None
    # They end the caption, after the condition.
    notes: str = ""


def chunks(items: Sequence[Item], size: int) -> list[Sequence[Item]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def render(table: Float, label: str) -> str:
    floats = []
    for number, page in enumerate(_pages(table.sheets)):
        caption = rf"\caption{{{table.caption}{table.notes}}}\label{{{label}}}"
        if number:
            caption = rf"\addtocounter{{table}}{{-1}}\caption[]{{(Continued.) {table.caption}{table.notes}}}"
        if number and number % _FLOATS_BEFORE_CLEARING == 0:
            floats.append(r"\clearpage")
        body = "\n\\par\\medskip\n".join(page)
        floats.append(
            f"\\begin{{table}}[tp]\n\\centering\n{{\\footnotesize\\setlength{{\\tabcolsep}}{{3pt}}\n"
            f"{body}\\par}}\n{caption}\n\\end{{table}}"
        )
    return "\n".join(floats) + "\n"


def _pages(sheets: Sequence[Sheet]) -> list[list[str]]:
    pages: list[list[str]] = []
    room = 0
    for sheet in sheets:
        for part in _by_columns(sheet):
            for box, height in _boxes(part):
                if height > room:
                    pages.append([])
                    room = _LINES_PER_PAGE + 3
                pages[-1].append(box)
                room -= height
    return pages


def _by_columns(sheet: Sheet) -> Iterator[Sheet]:
    """A sheet that is too wide to read, in parts that each repeat its first column."""
    for columns in chunks(range(1, len(sheet.header)), _MAX_COLUMNS):
        kept = [0, *columns]
        panels = [
            Panel(panel.title, [[row[i] for i in kept] for row in panel.rows]) for panel in sheet.panels
        ]
        yield replace(sheet, header=[sheet.header[i] for i in kept], panels=panels)


def _boxes(sheet: Sheet) -> Iterator[tuple[str, int]]:
    """Tabulars, alone or in twos, shrunk to the line's width if need be, with their height in lines."""
    panels = [
        Panel(panel.title, rows) for panel in sheet.panels for rows in chunks(panel.rows, _LINES_PER_PAGE - 1)
    ]
    stacks: list[list[Panel]] = [[]]
    for panel in panels:
        if _height([*stacks[-1], panel]) > _LINES_PER_PAGE:
            stacks.append([])
        stacks[-1].append(panel)
    abreast = 2 if len(sheet.header) <= _NARROW and panels[0].title is not None else 1
    for group in chunks(stacks, abreast):
        if len(group) == 2:
            both = [*group[0], *group[1]]
            halves = chunks(both, (len(both) + 1) // 2)
            if max(map(_height, halves)) <= _LINES_PER_PAGE:
                group = [list(half) for half in halves]
        tabulars = "\\quad\n".join(_tabular(sheet, stack) for stack in group)
        width = r"\ifdim\width>\linewidth\linewidth\else\width\fi"
        yield f"\\resizebox{{{width}}}{{!}}{{%\n{tabulars}}}", max(map(_height, group)) + 3


def _height(panels: Sequence[Panel]) -> int:
    return sum(panel.height for panel in panels)


def _tabular(sheet: Sheet, panels: Sequence[Panel]) -> str:
    width = len(sheet.header)
    # An empty last column takes up a title that is wider than the rows.
    alignment = "l" * sheet.left_aligned + "r" * (width - sheet.left_aligned) + r"@{\hspace{3pt}}l@{}"
    lines = [rf"\begin{{tabular}}[t]{{{alignment}}}", r"\toprule", *_spans(sheet.spans), _row(sheet.header)]
    for panel in panels:
        lines.append(r"\midrule")
        if panel.title is not None:
            lines.append(_row([rf"\multicolumn{{{width + 1}}}{{l}}{{\textit{{{panel.title}}}}}"]))
        lines += map(_row, panel.rows)
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}"])


def _spans(spans: Sequence[tuple[str, int]]) -> list[str]:
    if not spans:
        return []
    headings, rules, first = [""], "", 2
    for heading, columns in spans:
        headings.append(rf"\multicolumn{{{columns}}}{{c}}{{{heading}}}")
        rules += rf"\cmidrule(lr){{{first}-{first + columns - 1}}}"
        first += columns
    return [_row(headings), rules]


def _row(cells: Cells) -> str:
    return " & ".join(cells) + r" \\"
