"""Draw each language pair's bias against the size of the haystack."""

import math
from collections.abc import Mapping, Sequence

from crossneedle.analysis.findings import Finding, findings_in
from crossneedle.domain.factors import Condition
from crossneedle.report.drawing.canvas import MARGIN, SMALL, Canvas, wrapped
from crossneedle.report.drawing.forest import Scale, has_marks, pairs_canvas
from crossneedle.report.drawing.style import BEYOND, FAILED, GREY, INK, INTERVAL, MEDIAN, MUTED, RED
from crossneedle.report.phrases import flags_of, name_of
from crossneedle.report.results import ResultTables
from crossneedle.report.topic import Chart, Topic
from crossneedle.report.words import describe, percent

_MOST_PANELS = 15
_HEIGHT = 74
BySize = Mapping[int, Finding]


def _draw_sizes(results: ResultTables, smallest: Condition) -> Canvas | None:
    """Draw a panel for each language pair, with its share of wins at each size."""
    series = results.at_all_sizes(smallest)
    pairs: dict[tuple[str, str], dict[int, Finding]] = {}
    for condition in series:
        for estimate in findings_in(results.table("posteriors/bias.tsv", condition)):
            pairs.setdefault((estimate.l1, estimate.l2), {})[condition.size] = estimate
    sizes = sorted({size for by_size in pairs.values() for size in by_size})
    if len(sizes) < 2 or not any(has_marks(by_size.values()) for by_size in pairs.values()):
        return None
    panels = sorted(map(_favoured_first, pairs.values()), key=lambda panel: -_lean(panel))[:_MOST_PANELS]
    models = {model for condition in series for model in results.models_at(condition)}
    scope = results.group(models), describe(series[0], results.varied)
    canvas = pairs_canvas("Bias by size of haystack", *scope, pairs=len(pairs), most=_MOST_PANELS)
    canvas.note("Across: the haystack's size in words. Up: the first language's share of the wins.")
    _draw_panels(canvas, panels, sizes)
    return canvas


def _lean(by_size: BySize) -> float:
    """Return how far a pair leans to l1 over all sizes. It serves only to order and turn the panels."""
    return sum(
        each.value if each.has_value else {each.l1: 5, each.l2: -5}.get(each.direction or "", 0)
        for each in by_size.values()
    )


def _favoured_first(by_size: BySize) -> BySize:
    """Return a pair's estimates with the language that leads over all sizes as l1."""
    return {size: each.facing(each.l2 if _lean(by_size) < 0 else each.l1) for size, each in by_size.items()}


def _draw_panels(canvas: Canvas, panels: Sequence[BySize], sizes: Sequence[int]) -> None:
    """Draw the panels in rows, each under its title."""
    ticks = [0, 0.25, 0.5, 0.75, 1]
    across = max(2, min(len(panels), 5 if len(sizes) <= 5 else 3))
    left = MARGIN + 24
    width = (canvas.right - left) / across
    for first in range(0, len(panels), across):
        row = panels[first : first + across]
        titles = [_title(panel, width - 8) for panel in row]
        top = canvas.y + 9 * max(map(len, titles)) + 3
        scale = Scale(ticks, top + _HEIGHT, top)
        for tick in ticks:
            canvas.text(left - 4, scale(tick), percent(tick), SMALL, MUTED, align="right")
        for index, (panel, title) in enumerate(zip(row, titles, strict=True)):
            x = left + index * width
            for line, (text, colour) in enumerate(title):
                canvas.text(x, canvas.y + 4 + 9 * line, text, SMALL, colour)
            _draw_panel(canvas, panel, sizes, scale, x, width - 10)
        canvas.y = top + _HEIGHT + 22
    canvas.y -= 8


def _title(panel: BySize, room: float) -> list[tuple[str, str]]:
    """Return the lines of a panel's title and of its flags, each with its colour."""
    name = name_of(next(iter(panel.values())))
    flags = sorted({flag for each in panel.values() for flag in flags_of(each)})
    lines = [(line, INK) for line in wrapped(name, room, SMALL)]
    return lines + [(line, RED) for line in wrapped(", ".join(flags), room, SMALL)]


def _draw_panel(
    canvas: Canvas, panel: BySize, sizes: Sequence[int], scale: Scale, x: float, width: float
) -> None:
    """Draw one pair's intervals, with the sizes from left to right."""
    canvas.lines([[(x, scale(tick)), (x + width, scale(tick))] for tick in scale.ticks])
    canvas.lines([[(x, scale(0.5)), (x + width, scale(0.5))]], GREY, 0.9)
    places = {size: x + (index + 0.5) * width / len(sizes) for index, size in enumerate(sizes)}
    for size in sizes[:: math.ceil(len(sizes) * 17 / width - 0.1) or 1]:
        short = f"{size / 1000:.3g}k" if size >= 1000 else str(size or "alone")
        canvas.text(places[size], scale.start + 7, short, 6.5, MUTED, align="center")
    for size, estimate in panel.items():
        mark, at, share = FAILED if estimate.failed else MEDIAN, places[size], estimate.as_share()
        if estimate.has_value:
            canvas.lines([[(at, scale(share.ci_low)), (at, scale(share.ci_high))]], mark.colour, 1.1)
            canvas.marks([(at, scale(share.value))], mark, 3.4)
            canvas.explain(INTERVAL)
        elif estimate.direction:
            rises = estimate.direction == estimate.l1
            canvas.marks([(at, scale(rises))], BEYOND, shape="up" if rises else "down")


_CAPTION = (
    "Of the pairs that a language won, the share that went to the one named first. Each size is estimated "
    "apart, by the paper's model."
)
TOPIC = Topic("bias", charts=[Chart("bias_by_size", _CAPTION, _draw_sizes, by_size=True)])
