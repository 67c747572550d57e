"""Rows of intervals on one scale, with a name to their left, and numbers and flags to their right."""

from collections.abc import Sequence
from dataclasses import dataclass

from crossneedle.figures.canvas import MARGIN, SMALL, Canvas, Mark, widest
from crossneedle.figures.estimates import Estimate
from crossneedle.figures.intervals import draw_interval
from crossneedle.figures.scale import Scale, log_odds_ticks, tick_label
from crossneedle.figures.style import GREY, MUTED, RED
from crossneedle.figures.words import interval, number

ONE_MODEL = Mark(GREY, "|")
_MOST_ROOMY_LINES = 48


@dataclass(frozen=True)
class Line:
    name: str
    intervals: Sequence[tuple[Estimate, Mark]]
    numbers: str = ""
    flags: Sequence[str] = ()
    # The medians of single models.
    ticks: Sequence[float] = ()


def numbers_of(estimate: Estimate, digits: int = 1) -> str:
    if not estimate.fitted:
        return estimate.estimate.replace("_", " ")
    return f"{number(estimate.median, digits)} ({interval(estimate.ci_low, estimate.ci_high, digits)})"


def draw_forest(canvas: Canvas, lines: Sequence[Line], unit: str, heading: str) -> None:
    flags = [", ".join(line.flags) for line in lines]
    flags_x = canvas.right - widest(flags, SMALL)
    numbers_x = (
        flags_x - (8 if any(flags) else 0) - widest([heading, *(line.numbers for line in lines)], SMALL)
    )
    left = MARGIN + widest([unit, *(line.name for line in lines)])
    shown = [estimate for line in lines for estimate, _ in line.intervals]
    points = [Estimate("", "", tick, tick, tick, 0) for line in lines for tick in line.ticks]
    scale = Scale(log_odds_ticks([*shown, *points]), left + 18, numbers_x - 18)
    most = max(len(line.intervals) for line in lines)
    step, gap = (9 + 6 * most, 6.0) if len(lines) <= _MOST_ROOMY_LINES else (12, 9 / most)
    top, bottom = canvas.y + 6, canvas.y + 6 + step * len(lines)
    canvas.text(numbers_x, top - 5, heading, SMALL, MUTED)
    scale.rule(canvas, top, bottom)
    for index, line in enumerate(lines):
        y = top + (index + 0.5) * step
        failed = any(estimate.failed for estimate, _ in line.intervals)
        canvas.text(left, y, line.name, align="right")
        canvas.text(numbers_x, y, line.numbers, SMALL, RED if failed else MUTED)
        canvas.text(flags_x, y, flags[index], SMALL, RED)
        if line.ticks:
            canvas.marks([(scale(tick), y) for tick in line.ticks], ONE_MODEL, 8)
        for place, (estimate, mark) in enumerate(line.intervals):
            draw_interval(canvas, scale, y + gap * (place - (len(line.intervals) - 1) / 2), estimate, mark)
    canvas.text(left, bottom + 8, unit, SMALL, MUTED, align="right")
    scale.label(canvas, bottom + 8, tick_label)
    canvas.y = bottom + 15
