"""Draw heat maps: a grid of coloured squares with its labels, and a key to the colours."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from matplotlib.colors import Colormap

from crossneedle.report.drawing.canvas import MARGIN, SMALL, WIDTH, Canvas, corners, text_width, widest
from crossneedle.report.drawing.style import (
    CLAIMED_AREA,
    CONFOUNDED,
    INK,
    LOSING_TO_WINNING,
    MUTED,
    Colour,
    Mark,
    ink_on,
)


@dataclass(frozen=True)
class Square:
    """One cell of a heat map. It is outlined if `claimed`, and struck through if `confounded`."""

    colour: Colour = "white"
    text: str = ""
    claimed: bool = False
    confounded: bool = False
    bold: bool = False
    # It stands in the place of the text.
    mark: Mark | None = None


@dataclass(frozen=True)
class Grid:
    """The layout of a heat map: the labels of its rows and columns, and a cell's size in points."""

    rows: Sequence[str]
    columns: Sequence[str]
    step_x: float
    step_y: float

    @property
    def type_size(self) -> float:
        """Return the largest type size that fits a cell."""
        return min(SMALL, 0.85 * min(self.step_x, self.step_y))

    @property
    def width(self) -> float:
        """Return the width of the cells, without the row labels."""
        return self.step_x * len(self.columns)

    @property
    def label_width(self) -> float:
        """Return the width that the row labels need."""
        return widest(self.rows, self.type_size) + 4

    @property
    def upright(self) -> bool:
        """Tell whether the column labels are too wide to lie flat."""
        return widest(self.columns, self.type_size) > self.step_x - 1

    @property
    def head(self) -> float:
        """Return the height that the column labels need."""
        return widest(self.columns, self.type_size) + 4 if self.upright else 11

    @property
    def height(self) -> float:
        """Return the height of the cells with the column labels."""
        return self.head + self.step_y * len(self.rows)

    def draw(
        self,
        canvas: Canvas,
        x: float,
        y: float,
        squares: Mapping[tuple[int, int], Square],
        *,
        labelled: bool = True,
    ) -> None:
        """Draw `squares` by (row, column), with the cells starting at `x` and the column labels at `y`.

        Text that does not fit is left out, and so are the row labels unless `labelled`.
        """
        top, size = y + self.head, self.type_size
        for index, label in enumerate(self.columns):
            middle = x + (index + 0.5) * self.step_x
            if self.upright:
                canvas.text(middle, top - 3, label, size, MUTED, upright=True)
            else:
                canvas.text(middle, top - 6, label, size, MUTED, align="center")
        for index, label in enumerate(self.rows if labelled else ()):
            canvas.text(x - 4, top + (index + 0.5) * self.step_y, label, size, align="right")

        gap = min(0.6, self.step_x / 25)
        width, height = self.step_x - 2 * gap, self.step_y - 2 * gap
        placed = [
            (x + column * self.step_x + gap, top + row * self.step_y + gap, square)
            for (row, column), square in sorted(squares.items())
        ]
        canvas.boxes(
            [(left, up, width, height) for left, up, _ in placed], [each.colour for *_, each in placed]
        )
        has_room = size > 6 and widest([each.text for each in squares.values()], size) <= width - 1
        outlines, strokes = [], []
        for left, up, square in placed:
            box, centre = (left, up, width, height), (left + width / 2, up + height / 2)
            if square.mark:
                canvas.marks([centre], square.mark, min(4.6, 0.5 * width))
            elif square.text and has_room:
                ink = ink_on(square.colour)
                canvas.text(*centre, square.text, size, ink, align="center", bold=square.bold)
            if square.claimed:
                outlines.append(box)
                canvas.explain(CLAIMED_AREA)
            if square.confounded:
                strokes.append(corners(box)[3::-2])
                canvas.explain(CONFOUNDED)
        canvas.outlines(outlines, min(1.2, self.step_x / 10))
        canvas.lines(strokes, INK, 0.4)


def colour_key(canvas: Canvas, colours: Colormap, label: str, low: str, high: str) -> None:
    """Draw a colour bar named `label`, with `low` and `high` at its ends."""
    steps, step = 24, 3.5
    middle = canvas.y + 5
    canvas.text(MARGIN, middle, label, SMALL)
    start = MARGIN + text_width(label, SMALL) + text_width(low, SMALL) + 14
    canvas.text(start - 4, middle, low, SMALL, MUTED, align="right")
    boxes = [(start + index * step, middle - 3.5, step + 0.3, 7.0) for index in range(steps)]
    had_data = canvas.has_data
    canvas.boxes(boxes, [colours(index / (steps - 1)) for index in range(steps)])
    canvas.has_data = had_data
    canvas.text(start + steps * step + 4, middle, high, SMALL, MUTED)
    canvas.y += 16


def grid_figure(
    title: str, scope: str, grid: Grid, squares: Mapping[tuple[int, int], Square], key: tuple[str, str, str]
) -> Canvas:
    """Return a figure of one heat map of wins. `key` says what its colours show, and names their ends."""
    canvas = Canvas(title, scope, width=max(WIDTH, 2 * MARGIN + grid.label_width + grid.width))
    colour_key(canvas, LOSING_TO_WINNING, *key)
    grid.draw(canvas, MARGIN + grid.label_width, canvas.y, squares)
    canvas.y += grid.height + 6
    return canvas
