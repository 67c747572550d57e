"""Draw one estimate: its median and interval, or what stands in their place."""

from collections.abc import Iterable
from dataclasses import replace

from crossneedle.figures.canvas import Canvas, Mark
from crossneedle.figures.estimates import Estimate
from crossneedle.figures.scale import Scale
from crossneedle.figures.style import MUTED, RED

FAILED = Mark(RED, "x")
# More rows than this do not fit a page.
MOST_PAIRS = 28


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
