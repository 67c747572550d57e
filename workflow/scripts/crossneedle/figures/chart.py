"""One figure, ready to be saved."""

from dataclasses import dataclass

from crossneedle.figures.canvas import Canvas
from crossneedle.figures.results import Condition


@dataclass(frozen=True)
class Chart:
    # Its caption is workflow/report/<kind>.rst.
    kind: str
    canvas: Canvas
    condition: Condition
    # Shows every size of the condition's prompt and name script.
    all_sizes: bool = False

    @property
    def name(self) -> str:
        return f"{self.kind}-{self.condition.series_slug if self.all_sizes else self.condition.slug}"
