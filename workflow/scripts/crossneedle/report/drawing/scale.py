"""A linear scale from values to places on the canvas."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from matplotlib.ticker import MaxNLocator

from crossneedle.report.drawing.canvas import SMALL, Canvas
from crossneedle.report.drawing.style import GREY, MUTED
from crossneedle.report.estimates import Estimate

# Beyond this many log-odds all wins go one way, and a wild interval would flatten the others.
_FARTHEST = 12.0


@dataclass(frozen=True)
class Scale:
    ticks: Sequence[float]
    start: float
    end: float

    def __call__(self, value: float) -> float:
        low, high = self.ticks[0], self.ticks[-1]
        return self.start + (self.end - self.start) * (min(max(value, low), high) - low) / (high - low)

    def holds(self, value: float) -> bool:
        return self.ticks[0] <= value <= self.ticks[-1]

    def rule(self, canvas: Canvas, top: float, bottom: float, neutral: float = 0) -> None:
        """Grid lines of a horizontal scale, with a darker one where no language is favoured."""
        canvas.lines([[(self(tick), top), (self(tick), bottom)] for tick in self.ticks])
        canvas.lines([[(self(neutral), top), (self(neutral), bottom)]], GREY, 0.9)

    def label(self, canvas: Canvas, y: float, written: Callable[[float], str]) -> None:
        for tick in self.ticks:
            canvas.text(self(tick), y, written(tick), SMALL, MUTED, align="center")


def log_odds_ticks(estimates: Iterable[Estimate], most: int = 6) -> list[float]:
    """Round values that take in zero and every interval."""
    ends = [end for each in estimates if each.fitted for end in (each.ci_low, each.ci_high)]
    low, high = max(min([-0.5, *ends]), -_FARTHEST), min(max([0.5, *ends]), _FARTHEST)
    return [float(tick) for tick in MaxNLocator(most, steps=[1, 2, 5, 10]).tick_values(low, high)]


def tick_label(tick: float) -> str:
    return f"{tick:zg}".replace("-", "−")
