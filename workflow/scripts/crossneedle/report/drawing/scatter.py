"""Draw a scatter plot of named estimates, each with a vertical interval."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

from crossneedle.report.drawing.canvas import MARGIN, SMALL, Box, Canvas, text_width, widest
from crossneedle.report.drawing.forest import Scale, round_ticks, tick_label, ticks_between
from crossneedle.report.drawing.style import GREY, INTERVAL, MUTED, Mark

_HEIGHT = 230
_NAME_SIZE = 6.0
# Of the room between two levels, the share over which one level's dots are spread.
_LEVEL_WIDTH = 0.7


@dataclass(frozen=True)
class Dot:
    """An estimate `y` with its interval, at the place `x`."""

    name: str
    x: float
    y: float
    low: float
    high: float
    mark: Mark


def draw_scatter(
    canvas: Canvas, dots: Sequence[Dot], across: str, up: str, levels: Sequence[str] = ()
) -> None:
    """Draw the dots, with `across` and `up` as the axes' titles. With `levels`, `x` is a level's index."""
    left, top = MARGIN + 34, canvas.y + 6
    bottom = top + _HEIGHT
    ticks = (
        [-0.5, len(levels) - 0.5]
        if levels
        else ticks_between(*(end(one.x for one in dots) for end in (min, max)))
    )
    x = Scale(ticks, left + 8, canvas.right - 22)
    y = Scale(round_ticks([end for one in dots for end in (one.low, one.high)]), bottom, top)
    canvas.lines([[(left, y(tick)), (canvas.right, y(tick))] for tick in y.ticks])
    canvas.lines([[(left, y(0)), (canvas.right, y(0))]], GREY, 0.9)
    for tick in y.ticks:
        canvas.text(left - 4, y(tick), tick_label(tick), SMALL, MUTED, align="right")
    canvas.text(MARGIN + 4, (top + bottom + text_width(up, SMALL)) / 2, up, SMALL, MUTED, upright=True)
    canvas.y = bottom + 8
    if levels:
        dots = _side_by_side(dots)
        for at, level in enumerate(levels):
            canvas.text(x(at), canvas.y + text_width(level, SMALL), level, SMALL, MUTED, upright=True)
        canvas.y += widest(levels, SMALL)
    else:
        x.label(canvas, canvas.y, tick_label)
    canvas.text((left + canvas.right) / 2, canvas.y + 12, across, SMALL, MUTED, align="center")
    canvas.y += 18
    canvas.lines([[(x(one.x), y(one.low)), (x(one.x), y(one.high))] for one in dots], GREY, 0.5)
    canvas.explain(INTERVAL)
    for mark in dict.fromkeys(one.mark for one in dots):
        canvas.marks([(x(one.x), y(one.y)) for one in dots if one.mark == mark], mark, 4)
    _draw_names(canvas, [(one.name, x(one.x), y(one.y)) for one in sorted(dots, key=lambda one: -abs(one.y))])


def _side_by_side(dots: Sequence[Dot]) -> list[Dot]:
    """Return the dots with those of one level spread out, so that their intervals stand apart."""
    spread = []
    for place in sorted({one.x for one in dots}):
        own = [one for one in dots if one.x == place]
        spread += [
            replace(one, x=place + _LEVEL_WIDTH * ((at + 0.5) / len(own) - 0.5)) for at, one in enumerate(own)
        ]
    return spread


def _draw_names(canvas: Canvas, named: Sequence[tuple[str, float, float]]) -> None:
    """Write each name beside its dot, in the given order, unless it would cover a dot or another name."""
    taken: list[Box] = [(x - 2.5, y - 2.5, 5, 5) for _, x, y in named]
    for name, x, y in named:
        width = text_width(name, _NAME_SIZE)
        for rise, start in product((0, -4, 4), (x + 4, x - 4 - width)):
            box = (start, y + rise - _NAME_SIZE / 2, width, _NAME_SIZE)
            if not any(_overlap(box, other) for other in taken):
                canvas.text(start, y + rise, name, _NAME_SIZE)
                taken.append(box)
                break


def _overlap(one: Box, other: Box) -> bool:
    return all(one[at] < other[at] + other[at + 2] and other[at] < one[at] + one[at + 2] for at in (0, 1))
