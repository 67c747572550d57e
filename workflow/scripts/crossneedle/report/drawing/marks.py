"""Every mark has a label, which the legend shows wherever it is drawn. An outline always means a claim."""

from collections.abc import Iterable
from dataclasses import dataclass

from crossneedle.report.drawing.style import INK, MUTED, RED, SERIES, SHAPES, Colour


@dataclass(frozen=True)
class Mark:
    label: str
    colour: Colour = INK
    shape: str = "o"
    outlined: bool = False


MEDIAN = Mark("Best estimate")
MEAN = Mark("Mean of the models")
CLAIMED = Mark("Claimed: more than chance", outlined=True)
INTERVAL = Mark("95% interval", MUTED, "_")
BEYOND = Mark("Off the scale", MUTED, "right")
FAILED = Mark("Failed fit: do not quote", RED, "x")
CLAIMED_AREA = Mark(CLAIMED.label, "white", "area", outlined=True)
CONFOUNDED = Mark("Confounded with the question's language", INK, "slash")
_LAST = (INTERVAL, BEYOND, CLAIMED_AREA, CONFOUNDED, FAILED)
# Beyond this many, two series would have one mark.
MOST_SERIES = len(SERIES) * len(SHAPES)


def place_in_legend(mark: Mark) -> int:
    """The main estimate comes first, then each series, and then what all figures share."""
    return 2 + _LAST.index(mark) if mark in _LAST else int((mark.colour, mark.shape) != (INK, "o"))


def series_marks(labels: Iterable[str]) -> list[Mark]:
    """Neighbours differ in both colour and shape."""
    return [
        Mark(label, SERIES[at % len(SERIES)], SHAPES[at % len(SHAPES)]) for at, label in enumerate(labels)
    ]
