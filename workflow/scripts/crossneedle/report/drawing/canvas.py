"""A sheet to draw on, measured in points from its top left corner, that grows to hold what is drawn.

Type keeps one size whatever a study's shape. Matplotlib's own ticks and layout would take most of the time.
"""

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from anyascii import anyascii
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path

from crossneedle.report.drawing.style import FAINT, FONT, INK, MUTED, SERIES, SHAPES, Colour

WIDTH = 500.0
MARGIN = 8.0
TYPE_SIZE = 8.0
SMALL = 7.0
_LONGEST_LABEL = 48

Point = tuple[float, float]
Box = tuple[float, float, float, float]


@dataclass(frozen=True)
class Mark:
    colour: Colour = INK
    shape: str = "o"
    filled: bool = True


def series_marks(count: int) -> list[Mark]:
    return [Mark(SERIES[at % len(SERIES)], SHAPES[at % len(SHAPES)]) for at in range(count)]


class Canvas:
    def __init__(self, title: str, *scope: str, width: float = WIDTH) -> None:
        self.figure = Figure()
        self._axes = self.figure.add_axes((0, 0, 1, 1))
        self._axes.set_axis_off()
        self.right = width - MARGIN
        # Where the next thing goes. Whoever draws moves it down.
        self.y = MARGIN
        self.paragraph(title, 10, INK, bold=True)
        self.paragraph(" · ".join(filter(None, scope)), TYPE_SIZE)
        self.y += 6

    def text(
        self,
        x: float,
        y: float,
        text: str,
        size: float = TYPE_SIZE,
        colour: Colour = INK,
        *,
        align: str = "left",
        bold: bool = False,
        upright: bool = False,
    ) -> None:
        """Centred on the line `y`, or with `upright`, reading upwards from (x, y)."""
        place = (x + 0.35 * size, y) if upright else (x, y + 0.35 * size)
        style: dict[str, Any] = {"rotation": 90, "rotation_mode": "anchor"} if upright else {}
        weight = "bold" if bold else "normal"
        self._axes.text(*place, drawable(text), size=size, color=colour, ha=align, weight=weight, **style)

    def paragraph(
        self, text: str, size: float = SMALL, colour: Colour = MUTED, *, bold: bool = False
    ) -> None:
        for line in wrapped(text, self.right - MARGIN, size, bold=bold):
            self.text(MARGIN, self.y + 0.7 * size, line, size, colour, bold=bold)
            self.y += 1.4 * size

    def lines(self, lines: Sequence[Sequence[Point]], colour: Colour = FAINT, width: float = 0.5) -> None:
        self._axes.add_collection(LineCollection(lines, colors=[colour], linewidths=width), autolim=False)

    def boxes(self, boxes: Sequence[Box], colours: Sequence[Colour]) -> None:
        shapes = PolyCollection([corners(box) for box in boxes], facecolors=colours, linewidths=0)
        self._axes.add_collection(shapes, autolim=False)

    def marks(self, points: Sequence[Point], mark: Mark, size: float = 4.6) -> None:
        fill = mark.colour if mark.filled else "white"
        xs, ys = [x for x, _ in points], [y for _, y in points]
        line = Line2D(xs, ys, linestyle="", marker=mark.shape, ms=size, mfc=fill, mec=mark.colour, mew=0.9)
        self._axes.add_line(line)

    def legend(self, entries: Sequence[tuple[Mark, str]]) -> None:
        x = MARGIN
        for mark, label in entries:
            needed = 12 + text_width(label, SMALL)
            if x > MARGIN and x + needed > self.right:
                x, self.y = MARGIN, self.y + 12
            self.marks([(x + 4, self.y + 5)], mark, 6.5 if mark.shape == "s" else 4.6)
            self.text(x + 12, self.y + 5, label, SMALL)
            x += needed + 12
        self.y += 18 if entries else 0

    def finished(self) -> Figure:
        width, height = self.right + MARGIN, self.y + MARGIN
        self._axes.set(xlim=(0, width), ylim=(height, 0))
        self.figure.set_size_inches(width / 72, height / 72)
        return self.figure


def corners(box: Box) -> list[Point]:
    x, y, width, height = box
    return [(x, y), (x + width, y), (x + width, y + height), (x, y + height)]


@functools.cache
def drawable(text: str) -> str:
    """Letters that the one font lacks are written in Latin ones, so that no machine's own fonts matter."""
    font = get_font(findfont(FONT))
    return "".join(letter if font.get_char_index(ord(letter)) else anyascii(letter) or "?" for letter in text)


@functools.cache
def text_width(text: str, size: float = TYPE_SIZE, *, bold: bool = False) -> float:
    font = FontProperties(family=FONT, size=size, weight="bold" if bold else "normal")
    return text_to_path.get_text_width_height_descent(drawable(text), font, ismath=False)[0] if text else 0


def widest(texts: Sequence[str], size: float = TYPE_SIZE) -> float:
    return max((text_width(text, size) for text in texts), default=0)


def shortened(label: str) -> str:
    """Keeps the end, which tells versions apart and marks a simulated model."""
    half = _LONGEST_LABEL // 2
    return label if len(label) <= _LONGEST_LABEL else f"{label[: half - 1]}…{label[-half:]}"


def wrapped(text: str, room: float, size: float, *, bold: bool = False) -> list[str]:
    """Breaks at spaces and after hyphens, and elsewhere only in a word that fills a line."""

    def fits(line: str) -> bool:
        return text_width(line.rstrip(), size, bold=bold) <= room

    if fits(text):
        return [text] if text else []
    lines = [""]
    for word in re.findall(r"[^ -]*[ -]*", text):
        for piece in [word] if fits(word) else word:
            if lines[-1] and not fits(lines[-1] + piece):
                lines.append("")
            lines[-1] += piece
    return [line.rstrip() for line in lines]
