"""Define the parts that a section of the report is made of. They hold plain text, and the renderers add
markup.
"""

import base64
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from PIL import Image

from crossneedle.domain.factors import Condition
from crossneedle.report.cautions import Caution
from crossneedle.report.reading import Reading

CellStyle = Literal["plain", "bold", "gray", "bold gray"]

_MOST_ROWS = 120
# CSS pixels to an inch of figure, which shows its smallest type at about 12 px.
_PIXELS_PER_INCH = 120


@dataclass(frozen=True)
class Block:
    """A part of the page, which the macro of its class's name in templates/blocks.html renders."""


@dataclass(frozen=True)
class Paragraph(Block):
    """A paragraph of text, in the usual type or in a small one."""

    text: str
    small: bool = False


@dataclass(frozen=True)
class Warnings(Block):
    """A group of cautions that stand together."""

    cautions: Sequence[Caution]


@dataclass(frozen=True)
class Picture(Block):
    """A figure that has been drawn, with its PNG in base64 and its size in CSS pixels."""

    name: str
    data: str
    width: int
    height: int
    title: str
    scope: str
    caption: str
    folded: bool


@dataclass(frozen=True)
class Cell:
    """A cell of a table that has an emphasis or notes of its own. Any other cell is a plain string."""

    text: str
    style: CellStyle = "plain"
    notes: Sequence[str] = ()

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class TableRow:
    """A row of a table. Its notes are a few words each, such as "confounded"."""

    cells: Sequence[str | Cell]
    notes: Sequence[str] = ()
    strong: bool = False
    # The models and languages behind it. On the page, the cautions about those join its notes.
    models: Sequence[str] = ()
    languages: Sequence[str] = ()


@dataclass(frozen=True)
class LatexFile:
    """A file of latex/ in which a table is typeset."""

    # The start of the file's name, and further parts of it that may hold a user's text.
    name: str
    qualifiers: Sequence[str] = ()
    # The numbers of the paper's tables that are like it.
    paper_tables: str | None = None
    # What the table covers, which its name and caption then state. A series is a condition at every size.
    covers: Literal["condition", "series", "study"] = "condition"
    # Leave out the rows that are not strong, as a list of results for publication does.
    strong_rows_only: bool = False


@dataclass(frozen=True)
class Table(Block):
    """A table, declared once for the page and for LaTeX. One with no rows is left out of both."""

    title: str
    # A column whose name ends with ">" holds numbers, and one that ends with "`" holds code.
    # LaTeX turns a first column named "Model" into a heading above each model's rows.
    columns: Sequence[str]
    rows: Sequence[TableRow]
    # Holds no user's text, because its backticks become markup.
    explanation: str = ""
    # The result table that has all of its numbers.
    file: str = ""
    folded: bool = True
    # The page shows no more than these, and LaTeX shows all.
    most_rows: int = _MOST_ROWS
    latex: LatexFile | None = None
    # False for a table that is only typeset, since a figure gives the page the same numbers.
    on_page: bool = True
    # Headings that each stand above several of the columns after the first, with their number.
    spans: Sequence[tuple[str, int]] = ()


def picture(reading: Reading, kind: str, condition: Condition, *, folded: bool = False) -> Iterator[Picture]:
    """Yield the figure of this kind that covers `condition`, if one was drawn."""
    for name in (f"{kind}-{condition.slug}", f"{kind}-{condition.series_slug}"):
        path = reading.evidence.folder / "figures" / f"{name}.png"
        if path.is_file():
            with Image.open(path) as image:
                about = image.info
                width, height = (round(side * _PIXELS_PER_INCH / about["dpi"][0]) for side in image.size)
            data = base64.b64encode(path.read_bytes()).decode()
            title, scope, caption = (about[key] for key in ("Title", "Subject", "Description"))
            yield Picture(name, data, width, height, title, scope, caption, folded)
