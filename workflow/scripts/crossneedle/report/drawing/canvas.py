"""A sheet to draw on, measured in points from its top left corner, that grows to hold what is drawn.

Type keeps one size whatever a study's shape. Matplotlib's own ticks and layout would take most of the time.
"""

import functools
import re
from collections.abc import Sequence
from typing import Any

from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.path import Path
from matplotlib.textpath import text_to_path

from crossneedle.report.drawing.fonts import drawable, font_for
from crossneedle.report.drawing.style import FAINT, INK, MUTED, Colour, Mark, place_in_legend

WIDTH = 500.0
MARGIN = 8.0
TYPE_SIZE = 8.0
SMALL = 7.0
_LONGEST_LABEL = 48
# Shapes of our own that are strokes, with nothing to fill.
_STROKES = {
    "right": Path([(-1, 1), (0, 0), (-1, -1)]),
    "left": Path([(1, 1), (0, 0), (1, -1)]),
    "up": Path([(-1, -1), (0, 0), (1, -1)]),
    "down": Path([(-1, 1), (0, 0), (1, 1)]),
    "slash": Path([(-1, -1), (1, 1)]),
}

Point = tuple[float, float]
Box = tuple[float, float, float, float]


class Canvas:
    """A figure in the making, drawn from the top down, that collects its own legend and notes."""

    def __init__(self, title: str, *scope: str, width: float = WIDTH) -> None:
        """Start an empty sheet. The title and the scope are for a caption, and are not drawn."""
        self.title, self.scope = title, " · ".join(filter(None, scope))
        self.figure = Figure()
        self._axes = self.figure.add_axes((0, 0, 1, 1))
        self._axes.set_axis_off()
        self.right = width - MARGIN
        # Where the next thing goes. Whoever draws moves it down.
        self.y = MARGIN
        self.legend: dict[Mark, None] = {}
        # Whether any mark or coloured box has been drawn. Axes and labels alone are not worth showing.
        self.has_data = False
        self._notes: list[str] = []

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
        """Draw text centred on the line `y` or, with `upright`, reading upwards from (x, y)."""
        place = (x + 0.35 * size, y) if upright else (x, y + 0.35 * size)
        style: dict[str, Any] = {"rotation": 90, "rotation_mode": "anchor"} if upright else {}
        font = font_for(text := drawable(text), size, bold=bold)
        self._axes.text(*place, text, fontproperties=font, color=colour, ha=align, **style)

    def paragraph(
        self, text: str, size: float = SMALL, colour: Colour = MUTED, *, bold: bool = False
    ) -> None:
        """Draw wrapped text across the sheet, and move down past it."""
        for line in wrapped(text, self.right - MARGIN, size, bold=bold):
            self.text(MARGIN, self.y + 0.7 * size, line, size, colour, bold=bold)
            self.y += 1.4 * size

    def lines(self, lines: Sequence[Sequence[Point]], colour: Colour = FAINT, width: float = 0.5) -> None:
        """Draw a line through each sequence of points."""
        self._axes.add_collection(LineCollection(lines, colors=[colour], linewidths=width), autolim=False)

    def boxes(self, boxes: Sequence[Box], colours: Sequence[Colour]) -> None:
        """Fill each box, given as (x, y, width, height), with its colour."""
        self.has_data |= any(colour != "white" for colour in colours)
        shapes = PolyCollection([corners(box) for box in boxes], facecolors=colours, linewidths=0)
        self._axes.add_collection(shapes, autolim=False)

    def outlines(self, boxes: Sequence[Box], width: float = 1.2) -> None:
        """Draw the border of each box."""
        self.lines([[*corners(box), *corners(box)[:2]] for box in boxes], INK, width)

    def marks(
        self, points: Sequence[Point], mark: Mark, size: float = 4.6, *, shape: str = "", colour: Colour = ""
    ) -> None:
        """Draw `mark` at each point, and add it to the legend.

        `shape` and `colour` replace the mark's own in the drawing alone, as for an arrow that points either
        way.
        """
        self.explain(mark)
        self.has_data |= bool(points)
        xs, ys, colour = [x for x, _ in points], [y for _, y in points], colour or mark.colour
        stroke = _STROKES.get(shape or mark.shape)
        layers: list[tuple[float, Colour, Colour]] = [(size, "none" if stroke else colour, colour)]
        if mark.outlined:
            layers.append((size + 4, "none", INK))
        for across, fill, edge in layers:
            marker = stroke or mark.shape
            self._axes.add_line(Line2D(xs, ys, ls="", marker=marker, ms=across, mfc=fill, mec=edge, mew=0.9))

    def explain(self, *marks: Mark) -> None:
        """Add marks to the legend."""
        self.legend |= dict.fromkeys(marks)

    def note(self, text: str) -> None:
        """Add a note under the legend, for what a reader of the figure alone must know."""
        self._notes.append(text)

    def finished(self) -> Figure:
        """Draw the legend and the notes, and return the figure at its final size. Call it only once."""
        self._draw_legend()
        for note in self._notes:
            self.paragraph(note)
        width, height = self.right + MARGIN, self.y + MARGIN / 2
        self._axes.set(xlim=(0, width), ylim=(height, 0))
        self.figure.set_size_inches(width / 72, height / 72)
        return self.figure

    def _draw_legend(self) -> None:
        x, self.y = MARGIN, self.y + 6
        for mark in sorted(self.legend, key=place_in_legend):
            needed = 13 + text_width(mark.label, SMALL)
            if x > MARGIN and x + needed > self.right:
                x, self.y = MARGIN, self.y + 12
            if mark.shape == "area":
                self.boxes([box := (x, self.y + 1, 8.0, 8.0)], [mark.colour])
                self.outlines([box] if mark.outlined else [])
            else:
                self.marks([(x + 4, self.y + 5)], mark, 8 if mark.shape in ("_", "slash") else 4.6)
            self.text(x + 13, self.y + 5, mark.label, SMALL)
            x += needed + 11
        self.y += 14 if self.legend else 0


def corners(box: Box) -> list[Point]:
    """Return the four corners of a box, clockwise from the top left."""
    x, y, width, height = box
    return [(x, y), (x + width, y), (x + width, y + height), (x, y + height)]


@functools.cache
def text_width(text: str, size: float = TYPE_SIZE, *, bold: bool = False) -> float:
    """Return the width of `text` in points."""
    font = font_for(text := drawable(text), size, bold=bold)
    return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0] if text else 0


def widest(texts: Sequence[str], size: float = TYPE_SIZE) -> float:
    """Return the width in points of the widest text, or 0 if there is none."""
    return max((text_width(text, size) for text in texts), default=0)


def shortened(label: str) -> str:
    """Cut the middle out of a long label. The end stays, since it tells versions apart."""
    half = _LONGEST_LABEL // 2
    return label if len(label) <= _LONGEST_LABEL else f"{label[: half - 1]}…{label[-half:]}"


def wrapped(text: str, room: float, size: float, *, bold: bool = False) -> list[str]:
    """Split `text` into lines no wider than `room` points.

    Lines break at spaces and after hyphens, and elsewhere only in a word that fills a line.
    """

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
