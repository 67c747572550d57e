"""Draw forest plots: rows of intervals on one scale, with names to the left and numbers to the right."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from matplotlib.ticker import MaxNLocator

from crossneedle.analysis.findings import Estimate, Finding, win_share
from crossneedle.report.drawing.canvas import MARGIN, SMALL, Canvas, shortened, widest
from crossneedle.report.drawing.style import (
    BEYOND,
    FAILED,
    GREY,
    INTERVAL,
    MOST_SERIES,
    MUTED,
    RED,
    Mark,
    series_marks,
)
from crossneedle.report.results import ResultTables
from crossneedle.report.words import percent

# Beyond this many log-odds all wins go one way, and a wild interval would flatten the others.
_FARTHEST = 12.0


@dataclass(frozen=True)
class Scale:
    """A linear map from values to places on the canvas. Values beyond its ticks go to its ends."""

    ticks: Sequence[float]
    start: float
    end: float

    def __call__(self, value: float) -> float:
        low, high = self.ticks[0], self.ticks[-1]
        return self.start + (self.end - self.start) * (min(max(value, low), high) - low) / (high - low)

    def holds(self, value: float) -> bool:
        """Tell whether `value` lies within the ticks."""
        return self.ticks[0] <= value <= self.ticks[-1]

    def rule(self, canvas: Canvas, top: float, bottom: float, neutral: float = 0) -> None:
        """Draw vertical grid lines at the ticks, and a darker one at `neutral`."""
        canvas.lines([[(self(tick), top), (self(tick), bottom)] for tick in self.ticks])
        canvas.lines([[(self(neutral), top), (self(neutral), bottom)]], GREY, 0.9)

    def label(self, canvas: Canvas, y: float, written: Callable[[float], str]) -> None:
        """Draw each tick's label on the line `y`, as `written` formats it."""
        for tick in self.ticks:
            canvas.text(self(tick), y, written(tick), SMALL, MUTED, align="center")


def round_ticks(values: Sequence[float]) -> list[float]:
    """Return round ticks that span zero and `values`, up to a limit in log-odds."""
    return ticks_between(max(min([-0.1, *values]), -_FARTHEST), min(max([0.1, *values]), _FARTHEST))


def share_ticks(shares: Sequence[float]) -> list[float]:
    """Return round ticks between 0 and 1 that span a half and all of `shares`."""
    return [tick for tick in ticks_between(min([0.4, *shares]), max([0.6, *shares])) if 0 <= tick <= 1]


def ticks_between(low: float, high: float) -> list[float]:
    """Return about six round ticks that span `low` to `high`."""
    return [round(float(tick), 9) for tick in MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(low, high)]


def tick_label(tick: float) -> str:
    """Return a tick as text, with a true minus sign."""
    return f"{tick:zg}".replace("-", "−")


# More rows than this do not fit a page.
MOST_PAIRS = 28
_MOST_ROOMY_LINES = 48
# A unit, and how a tick is written in it.
Axis = tuple[str, Callable[[float], str]]


@dataclass(frozen=True)
class Line:
    """One row of a forest plot."""

    name: str
    intervals: Sequence[tuple[Estimate, Mark]]
    numbers: str = ""
    flags: Sequence[str] = ()
    # The medians of single models.
    singles: Sequence[tuple[float, Mark]] = ()


def has_marks(estimates: Iterable[Estimate]) -> bool:
    """Tell whether any of these can be drawn, as a number or as an arrow."""
    return any(estimate.has_value or estimate.direction for estimate in estimates)


def pairs_canvas(title: str, *scope: str, pairs: int, most: int = MOST_PAIRS) -> Canvas:
    """Return a canvas for a plot of language pairs, with a note if only the `most` largest fit."""
    canvas = Canvas(title, *scope)
    if pairs > most:
        canvas.note(f"The {most} largest of {pairs:,} language pairs.")
    return canvas


def single_models(
    results: ResultTables, estimates: Sequence[Finding]
) -> Callable[[Estimate], list[tuple[float, Mark]]]:
    """Return a function that gives a pooled estimate's `Line.singles`: each model's median and mark.

    It gives none where there is only one model, or there are more models than marks.
    """
    models = [model for model in results.models if any(each.model == model for each in estimates)]
    if not 1 < len(models) <= MOST_SERIES:
        return lambda line: []
    marks = dict(zip(models, series_marks(shortened(results.label(one)) for one in models), strict=True))
    in_order = sorted(estimates, key=lambda each: models.index(each.model))
    return lambda line: [
        (each.facing(line.l1).value, marks[each.model]) for each in in_order if each.pair == line.pair
    ]


def draw_forest(
    canvas: Canvas,
    lines: Sequence[Line],
    heading: str,
    *axes: Axis,
    ticks: Sequence[float] = (),
    neutral: float = 0,
    joined: bool = False,
) -> None:
    """Draw the rows, with `heading` over their numbers. Each of `axes` labels the ticks in its own unit.

    If `joined`, a line runs through the rows' first estimates, for rows that form a series.
    """
    flags = [", ".join(line.flags) for line in lines]
    flags_x = canvas.right - widest(flags, SMALL)
    numbers_x = (
        flags_x - (8 if any(flags) else 0) - widest([heading, *(line.numbers for line in lines)], SMALL)
    )
    left = MARGIN + max(widest([line.name for line in lines]), widest([unit for unit, _ in axes], SMALL))
    scale = Scale(ticks or round_ticks(_ends(lines)), left + 18, numbers_x - 18)
    most = max(1, *(len(line.intervals) + bool(line.singles) for line in lines))
    step, gap = (7 + 8 * most, 6.0) if len(lines) <= _MOST_ROOMY_LINES else (12, 9 / most)
    top, bottom = canvas.y + 6, canvas.y + 6 + step * len(lines)
    canvas.text(numbers_x, top - 5, heading, SMALL, MUTED)
    scale.rule(canvas, top, bottom, neutral)
    if joined:
        path = [(scale(line.intervals[0][0].value), top + (at + 0.5) * step) for at, line in enumerate(lines)]
        canvas.lines([path], GREY, 0.9)
    for index, line in enumerate(lines):
        y = top + (index + 0.5) * step
        failed = any(estimate.failed for estimate, _ in line.intervals)
        canvas.text(left, y, line.name, align="right")
        canvas.text(numbers_x, y, line.numbers, SMALL, RED if failed else MUTED)
        canvas.text(flags_x, y, flags[index], SMALL, RED)
        for place, (estimate, mark) in enumerate(line.intervals):
            _draw_interval(canvas, scale, y + gap * (place - (len(line.intervals) - 1) / 2), estimate, mark)
        for value, mark in line.singles:
            canvas.marks([(scale(value), y + gap)], mark, 3.6)
    canvas.y = bottom + 8
    for unit, written in axes:
        canvas.text(left, canvas.y, unit, SMALL, MUTED, align="right")
        scale.label(canvas, canvas.y, written)
        canvas.y += 11
    canvas.y -= 4


def as_shares(line: Line) -> Line:
    """Return a row in log-odds, converted to shares of wins."""
    return replace(
        line,
        intervals=[(estimate.as_share(), mark) for estimate, mark in line.intervals],
        singles=[(win_share(value), mark) for value, mark in line.singles],
    )


def draw_shares(canvas: Canvas, lines: Sequence[Line], heading: str, unit: str) -> None:
    """Draw a forest plot of rows that are shares, around a half."""
    draw_forest(canvas, lines, heading, (unit, percent), ticks=share_ticks(_ends(lines)), neutral=0.5)


def draw_as_shares(canvas: Canvas, lines: Iterable[Line], heading: str, unit: str) -> None:
    """Draw a forest plot of rows in log-odds, converted to shares of wins."""
    draw_shares(canvas, list(map(as_shares, lines)), heading, unit)


def draw_points(
    canvas: Canvas, rows: Iterable[tuple[str, Sequence[tuple[float, Mark]]]], unit: str, neutral: float = 0
) -> None:
    """Draw named rows of shares with no intervals, on a scale from 0% to 100%."""
    lines = [
        Line(shortened(name), [(Estimate("", "", at, at, at), mark) for at, mark in shares])
        for name, shares in rows
    ]
    draw_forest(canvas, lines, "", (unit, percent), ticks=[0, 0.25, 0.5, 0.75, 1], neutral=neutral)


def _ends(lines: Sequence[Line]) -> list[float]:
    """Return every value that the scale must span."""
    fitted = [estimate for line in lines for estimate, _ in line.intervals if estimate.has_value]
    singles = [value for line in lines for value, _ in line.singles]
    return [*(end for each in fitted for end in (each.ci_low, each.ci_high)), *singles]


def _draw_interval(canvas: Canvas, scale: Scale, y: float, estimate: Estimate, mark: Mark) -> None:
    """Draw one estimate with its interval, and an arrow where that leaves the scale."""
    mark = FAILED if estimate.failed else mark
    if estimate.has_value:
        if estimate.ci_low < estimate.ci_high:
            canvas.lines([[(scale(estimate.ci_low), y), (scale(estimate.ci_high), y)]], mark.colour, 1.3)
            canvas.explain(INTERVAL)
        canvas.explain(mark)
        if scale.holds(estimate.value):
            canvas.marks([(scale(estimate.value), y)], mark)
    unbounded = estimate.direction if not estimate.has_value else None
    if unbounded == estimate.l1 or estimate.ci_high > scale.ticks[-1]:
        canvas.marks([(scale.end, y)], BEYOND, shape="right", colour=mark.colour)
    if unbounded == estimate.l2 or estimate.ci_low < scale.ticks[0]:
        canvas.marks([(scale.start, y)], BEYOND, shape="left", colour=mark.colour)
