"""Rows of intervals on one scale, with a name to their left, and numbers and flags to their right."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from crossneedle.report.drawing.canvas import MARGIN, SMALL, Canvas, shortened, widest
from crossneedle.report.drawing.marks import BEYOND, FAILED, INTERVAL, MOST_SERIES, Mark, series_marks
from crossneedle.report.drawing.scale import Scale, round_ticks, share_ticks
from crossneedle.report.drawing.style import MUTED, RED
from crossneedle.report.estimates import Estimate
from crossneedle.report.results import Results
from crossneedle.report.words import percent, win_share

# More rows than this do not fit a page.
MOST_PAIRS = 28
_MOST_ROOMY_LINES = 48
# A unit, and how a tick is written in it.
Axis = tuple[str, Callable[[float], str]]


@dataclass(frozen=True)
class Line:
    name: str
    intervals: Sequence[tuple[Estimate, Mark]]
    numbers: str = ""
    flags: Sequence[str] = ()
    # The medians of single models.
    singles: Sequence[tuple[float, Mark]] = ()


def pairs_canvas(title: str, *scope: str, pairs: int, most: int = MOST_PAIRS) -> Canvas:
    canvas = Canvas(title, *scope)
    canvas.note(f"The {most} largest of {pairs:,} language pairs." * (pairs > most))
    return canvas


def single_models(
    results: Results, estimates: Sequence[Estimate]
) -> Callable[[Estimate], list[tuple[float, Mark]]]:
    """What gives a line its `singles`. Each model has a mark of its own, as long as there are enough."""
    models = [model for model in results.models if any(each.row["model"] == model for each in estimates)]
    if not 1 < len(models) <= MOST_SERIES:
        return lambda line: []
    marks = dict(zip(models, series_marks(shortened(results.label(one)) for one in models), strict=True))
    in_order = sorted(estimates, key=lambda each: models.index(each.row["model"]))
    return lambda line: [
        (each.facing(line.l1).median, marks[each.row["model"]]) for each in in_order if each.pair == line.pair
    ]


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
    left = MARGIN + max(widest([line.name for line in lines]), widest([unit for unit, _ in axes], SMALL))
    scale = Scale(ticks or round_ticks(_ends(lines)), left + 18, numbers_x - 18)
    most = max(1, *(len(line.intervals) + bool(line.singles) for line in lines))
    step, gap = (7 + 8 * most, 6.0) if len(lines) <= _MOST_ROOMY_LINES else (12, 9 / most)
    top, bottom = canvas.y + 6, canvas.y + 6 + step * len(lines)
    canvas.text(numbers_x, top - 5, heading, SMALL, MUTED)
    scale.rule(canvas, top, bottom, neutral)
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


def draw_as_shares(canvas: Canvas, lines: Iterable[Line], heading: str, unit: str) -> None:
    """`lines` are in log-odds."""
    shares = [
        replace(
            line,
            intervals=[(estimate.as_share(), mark) for estimate, mark in line.intervals],
            singles=[(win_share(value), mark) for value, mark in line.singles],
        )
        for line in lines
    ]
    draw_forest(canvas, shares, heading, (unit, percent), ticks=share_ticks(_ends(shares)), neutral=0.5)


def draw_points(
    canvas: Canvas, rows: Iterable[tuple[str, Sequence[tuple[float, Mark]]]], unit: str, neutral: float = 0
) -> None:
    """Shares with no interval, from 0% to 100%."""
    lines = [
        Line(shortened(name), [(Estimate("", "", at, at, at), mark) for at, mark in shares])
        for name, shares in rows
    ]
    draw_forest(canvas, lines, "", (unit, percent), ticks=[0, 0.25, 0.5, 0.75, 1], neutral=neutral)


def _ends(lines: Sequence[Line]) -> list[float]:
    fitted = [estimate for line in lines for estimate, _ in line.intervals if estimate.fitted]
    singles = [value for line in lines for value, _ in line.singles]
    return [*(end for each in fitted for end in (each.ci_low, each.ci_high)), *singles]


def _draw_interval(canvas: Canvas, scale: Scale, y: float, estimate: Estimate, mark: Mark) -> None:
    mark = FAILED if estimate.failed else mark
    if estimate.fitted:
        if estimate.ci_low < estimate.ci_high:
            canvas.lines([[(scale(estimate.ci_low), y), (scale(estimate.ci_high), y)]], mark.colour, 1.3)
            canvas.explain(INTERVAL)
        canvas.explain(mark)
        if scale.holds(estimate.median):
            canvas.marks([(scale(estimate.median), y)], mark)
    unbounded = estimate.direction if estimate.estimate == "unbounded" else None
    if unbounded == estimate.l1 or estimate.ci_high > scale.ticks[-1]:
        canvas.marks([(scale.end, y)], BEYOND, shape="right", colour=mark.colour)
    if unbounded == estimate.l2 or estimate.ci_low < scale.ticks[0]:
        canvas.marks([(scale.start, y)], BEYOND, shape="left", colour=mark.colour)
