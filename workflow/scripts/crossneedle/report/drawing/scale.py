"""A linear scale from values to places on the canvas."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from matplotlib.ticker import MaxNLocator

from crossneedle.report.drawing.canvas import SMALL, Canvas
from crossneedle.report.drawing.style import GREY, MUTED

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


def round_ticks(values: Sequence[float]) -> list[float]:
    """They take in zero and all of `values`."""
    return _ticks(max(min([-0.1, *values]), -_FARTHEST), min(max([0.1, *values]), _FARTHEST))


def share_ticks(shares: Sequence[float]) -> list[float]:
    return [tick for tick in _ticks(min([0.4, *shares]), max([0.6, *shares])) if 0 <= tick <= 1]


def _ticks(low: float, high: float) -> list[float]:
    return [round(float(tick), 9) for tick in MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(low, high)]


def tick_label(tick: float) -> str:
    return f"{tick:zg}".replace("-", "−")
