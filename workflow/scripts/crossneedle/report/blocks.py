"""What a section is made of. All of it is plain text: the templates add the markup."""

import base64
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from PIL import Image

from crossneedle.report.captions import CAPTIONS
from crossneedle.report.cautions import Caution
from crossneedle.report.conditions import Condition
from crossneedle.report.reading import Reading

_MOST_ROWS = 120
# CSS pixels to an inch of figure, which shows its smallest type at about 12 px.
_PIXELS_PER_INCH = 120


@dataclass(frozen=True)
class Block:
    """Shown by the macro of its class's name, in templates/blocks.html. A table with no rows is left out."""


@dataclass(frozen=True)
class Paragraph(Block):
    text: str
    small: bool = False


@dataclass(frozen=True)
class Warnings(Block):
    cautions: Sequence[Caution]


@dataclass(frozen=True)
class Picture(Block):
    name: str
    data: str
    width: int
    height: int
    title: str
    scope: str
    caption: str
    folded: bool


@dataclass(frozen=True)
class Row:
    cells: Sequence[str]
    notes: Sequence[str] = ()
    strong: bool = False


@dataclass(frozen=True)
class Table(Block):
    title: str
    # A column whose name ends with ">" holds numbers, and one that ends with "`" holds code.
    columns: Sequence[str]
    rows: Sequence[Row]
    # Holds no user's text, because its backticks become markup.
    explanation: str = ""
    file: str = ""
    folded: bool = True
    most_rows: int = _MOST_ROWS


def picture(reading: Reading, kind: str, condition: Condition, *, folded: bool = False) -> Iterator[Picture]:
    """The figure of this kind that covers `condition`, if one was drawn."""
    for name in (f"{kind}-{condition.slug}", f"{kind}-{condition.series_slug}"):
        path = reading.evidence.folder / "figures" / f"{name}.png"
        if path.is_file():
            with Image.open(path) as image:
                about = image.info
                width, height = (round(side * _PIXELS_PER_INCH / about["dpi"][0]) for side in image.size)
            data = base64.b64encode(path.read_bytes()).decode()
            caption = " ".join(CAPTIONS[kind].read_text(encoding="utf-8").split())
            yield Picture(name, data, width, height, about["Title"], about["Subject"], caption, folded)
