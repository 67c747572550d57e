"""Each language pair's bias against the size of the haystack."""

import math
from collections.abc import Mapping, Sequence

from crossneedle.report.blocks import picture
from crossneedle.report.conditions import Condition
from crossneedle.report.drawing.canvas import MARGIN, SMALL, Canvas, Mark, wrapped
from crossneedle.report.drawing.forest import FAILED, special_marks
from crossneedle.report.drawing.scale import Scale, log_odds_ticks, tick_label
from crossneedle.report.drawing.style import BLUE, GREY, MUTED, RED, SKY
from crossneedle.report.estimates import Estimate, estimates_in
from crossneedle.report.results import Results
from crossneedle.report.topic import Topic

_MOST_PANELS = 15
_HEIGHT = 74
_MEDIAN = Mark(BLUE)
BySize = Mapping[int, Estimate]


def _figure(results: Results, series: Sequence[Condition]) -> Canvas | None:
    pairs: dict[tuple[str, str], dict[int, Estimate]] = {}
    for condition in series:
        for estimate in estimates_in(results.table("posteriors/bias.tsv", condition)):
            pairs.setdefault((estimate.l1, estimate.l2), {})[condition.size] = estimate
    sizes = sorted({size for by_size in pairs.values() for size in by_size})
    if len(sizes) < 2:
        return None
    panels = sorted(map(_favoured_first, pairs.values()), key=lambda panel: -_lean(panel))[:_MOST_PANELS]
    models = {model for condition in series for model in results.models_at(condition)}
    scope = [results.group(models), series[0].describe(results.varied), "log-odds against words"]
    if len(panels) < len(pairs):
        scope.append(f"the {len(panels)} largest of {len(pairs):,} pairs")
    canvas = Canvas("Bias by size of haystack", *scope)
    _draw_panels(canvas, panels, sizes)
    return canvas


def _lean(by_size: BySize) -> float:
    """For ordering the panels alone."""
    return sum(
        each.median if each.fitted else {each.l1: 5, each.l2: -5}.get(each.direction or "", 0)
        for each in by_size.values()
    )


def _favoured_first(by_size: BySize) -> BySize:
    return {size: each.facing(each.l2 if _lean(by_size) < 0 else each.l1) for size, each in by_size.items()}


def _draw_panels(canvas: Canvas, panels: Sequence[BySize], sizes: Sequence[int]) -> None:
    estimates = [estimate for panel in panels for estimate in panel.values()]
    canvas.legend([(_MEDIAN, "Median and 95% interval"), *special_marks(estimates)])
    ticks = log_odds_ticks(estimates, 4)
    across = max(2, min(len(panels), 5 if len(sizes) <= 5 else 3))
    left = MARGIN + 16
    width = (canvas.right - left) / across
    for first in range(0, len(panels), across):
        row = panels[first : first + across]
        titles = [_title(panel, width - 8) for panel in row]
        top = canvas.y + 9 * max(map(len, titles)) + 3
        scale = Scale(ticks, top + _HEIGHT, top)
        for tick in ticks:
            canvas.text(left - 4, scale(tick), tick_label(tick), SMALL, MUTED, align="right")
        for index, (panel, title) in enumerate(zip(row, titles, strict=True)):
            x = left + index * width
            for line, (text, colour) in enumerate(title):
                canvas.text(x, canvas.y + 4 + 9 * line, text, SMALL, colour)
            _draw_panel(canvas, panel, sizes, scale, x, width - 10)
        canvas.y = top + _HEIGHT + 22
    canvas.y -= 8


def _title(panel: BySize, room: float) -> list[tuple[str, str]]:
    name = next(iter(panel.values())).name
    flags = sorted({flag for each in panel.values() for flag in each.flags})
    lines = [(line, "black") for line in wrapped(name, room, SMALL)]
    return lines + [(line, RED) for line in wrapped(", ".join(flags), room, SMALL)]


def _draw_panel(
    canvas: Canvas, panel: BySize, sizes: Sequence[int], scale: Scale, x: float, width: float
) -> None:
    canvas.lines([[(x, scale(tick)), (x + width, scale(tick))] for tick in scale.ticks])
    canvas.lines([[(x, scale(0)), (x + width, scale(0))]], GREY, 0.9)
    places = {size: x + (index + 0.5) * width / len(sizes) for index, size in enumerate(sizes)}
    for size in sizes[:: math.ceil(len(sizes) * 17 / width - 0.1) or 1]:
        short = f"{size / 1000:.3g}k" if size >= 1000 else str(size or "alone")
        canvas.text(places[size], scale.start + 7, short, 6.5, MUTED, align="center")
    trend = [
        (places[size], scale(each.median)) for size, each in panel.items() if each.fitted and not each.failed
    ]
    canvas.lines([trend] if trend else [], SKY, 0.8)
    for size, estimate in panel.items():
        mark, at = FAILED if estimate.failed else _MEDIAN, places[size]
        if estimate.fitted:
            canvas.lines([[(at, scale(estimate.ci_low)), (at, scale(estimate.ci_high))]], mark.colour, 1.1)
            canvas.marks([(at, scale(estimate.median))], mark, 3.4)
        elif estimate.direction:
            canvas.marks(
                [(at, scale.end if estimate.direction == estimate.l1 else scale.start)], Mark(MUTED, ">")
            )


TOPIC = Topic(
    "consistency",
    blocks=lambda reading, condition: picture(reading, "bias_by_size", condition),
    figures_by_size={"bias_by_size": _figure},
)
