"""Rows of intervals on one scale, with a name to their left, and numbers and flags to their right."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from crossneedle.report.drawing.canvas import MARGIN, SMALL, Canvas, Mark, shortened, widest
from crossneedle.report.drawing.scale import Scale, log_odds_ticks, tick_label
from crossneedle.report.drawing.style import GREY, MUTED, RED
from crossneedle.report.estimates import Estimate
from crossneedle.report.words import interval, number, percent

ONE_MODEL = Mark(GREY, "|")
FAILED = Mark(RED, "x")
# More rows than this do not fit a page.
MOST_PAIRS = 28
_MOST_ROOMY_LINES = 48
# A unit, and how a tick is written in it.
Axis = tuple[str, Callable[[float], str]]
LOG_ODDS: Axis = ("Log-odds", tick_label)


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


def pairs_canvas(title: str, *scope: str, pairs: int) -> Canvas:
    """For a forest of at most `MOST_PAIRS` of so many `pairs`."""
    return Canvas(title, *scope, f"the {MOST_PAIRS} largest of {pairs:,} pairs" * (pairs > MOST_PAIRS))


def medians_of(singles: Iterable[Estimate], pair: Estimate) -> list[float]:
    """The ticks of the line of `pair`."""
    return [single.facing(pair.l1).median for single in singles if single.pair == pair.pair]


def draw_forest(
    canvas: Canvas,
    lines: Sequence[Line],
    heading: str,
    *axes: Axis,
    ticks: Sequence[float] = (),
    neutral: float = 0,
) -> None:
    """Each of `axes` labels the same ticks in another way."""
    flags = [", ".join(line.flags) for line in lines]
    flags_x = canvas.right - widest(flags, SMALL)
    numbers_x = (
        flags_x - (8 if any(flags) else 0) - widest([heading, *(line.numbers for line in lines)], SMALL)
    )
    left = MARGIN + widest([*(unit for unit, _ in axes), *(line.name for line in lines)])
    shown = [estimate for line in lines for estimate, _ in line.intervals]
    points = [_point(tick) for line in lines for tick in line.ticks]
    scale = Scale(ticks or log_odds_ticks([*shown, *points]), left + 18, numbers_x - 18)
    most = max(1, *(len(line.intervals) for line in lines))
    step, gap = (9 + 6 * most, 6.0) if len(lines) <= _MOST_ROOMY_LINES else (12, 9 / most)
    top, bottom = canvas.y + 6, canvas.y + 6 + step * len(lines)
    canvas.text(numbers_x, top - 5, heading, SMALL, MUTED)
    scale.rule(canvas, top, bottom, neutral)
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
    canvas.y = bottom + 8
    for unit, written in axes:
        canvas.text(left, canvas.y, unit, SMALL, MUTED, align="right")
        scale.label(canvas, canvas.y, written)
        canvas.y += 11
    canvas.y -= 4


def draw_shares(
    canvas: Canvas, rows: Iterable[tuple[str, Sequence[tuple[float, Mark]]]], neutral: float = 0
) -> None:
    """A forest of points from 0% to 100%."""
    lines = [Line(shortened(name), [(_point(at), mark) for at, mark in shares]) for name, shares in rows]
    draw_forest(canvas, lines, "", ("", percent), ticks=[0, 0.25, 0.5, 0.75, 1], neutral=neutral)


def _point(value: float) -> Estimate:
    return Estimate("", "", value, value, value)


def draw_interval(canvas: Canvas, scale: Scale, y: float, estimate: Estimate, mark: Mark) -> None:
    mark = FAILED if estimate.failed else mark
    if estimate.fitted:
        canvas.lines([[(scale(estimate.ci_low), y), (scale(estimate.ci_high), y)]], mark.colour, 1.3)
        if scale.holds(estimate.median):
            canvas.marks([(scale(estimate.median), y)], mark)
    unbounded = estimate.direction if estimate.estimate == "unbounded" else None
    if unbounded == estimate.l1 or estimate.ci_high > scale.ticks[-1]:
        canvas.marks([(scale.end, y)], replace(mark, shape=">"))
    if unbounded == estimate.l2 or estimate.ci_low < scale.ticks[0]:
        canvas.marks([(scale.start, y)], replace(mark, shape="<"))


def special_marks(estimates: Iterable[Estimate]) -> list[tuple[Mark, str]]:
    """The legend's entries for whatever is out of the ordinary among `estimates`."""
    entries = {}
    for estimate in estimates:
        if estimate.failed:
            entries["Failed fit: do not quote"] = FAILED
        if estimate.estimate == "unbounded":
            entries["Unbounded: all wins on one side"] = Mark(MUTED, ">")
    return [(mark, label) for label, mark in sorted(entries.items())]
