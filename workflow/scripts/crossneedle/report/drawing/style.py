"""The colours, type and marks of figures.

Hues are Okabe and Ito's, which colour-blind readers can tell apart.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from matplotlib.colors import LinearSegmentedColormap, to_rgb

Colour = str | tuple[float, float, float] | tuple[float, float, float, float]

FONT = "DejaVu Sans"  # comes with matplotlib
INK, MUTED, GREY, FAINT = "#1c2026", "#5a626d", "#9aa1ab", "#dfe2e6"
BLUE, SKY, ORANGE, RED, GREEN, PINK = "#0072b2", "#56b4e9", "#e69f00", "#d55e00", "#009e73", "#cc79a7"
SERIES = (BLUE, ORANGE, GREEN, PINK, SKY)
SHAPES = "D^svP*"
NEITHER, UNJUDGED = "#d9dde2", "#8a6a4a"

LOSING_TO_WINNING = LinearSegmentedColormap.from_list(
    "wins", ["#a84a00", "#f0b560", "#ebeae7", "#86bde3", "#075a96"]
)
POOR_TO_GOOD = LinearSegmentedColormap.from_list("retrieval", ["#6e2a00", "#c4600a", "#f0b560", "#ebeae7"])

SETTINGS: dict[Any, Any] = {
    "font.family": FONT,
    "text.parse_math": False,
    "text.hinting": "no_hinting",
    "pdf.fonttype": 42,  # journals refuse Type 3
}


def ink_on(background: Colour) -> str:
    """Return the colour of text that is legible on `background`."""
    red, green, blue = to_rgb(background)
    return INK if 0.299 * red + 0.587 * green + 0.114 * blue > 0.52 else "white"


@dataclass(frozen=True)
class Mark:
    """A symbol in a figure, with the label that the legend gives it. An outline always means a claim."""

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
    """Return a sort key: the main estimate first, then each series, then what all figures share."""
    return 2 + _LAST.index(mark) if mark in _LAST else int((mark.colour, mark.shape) != (INK, "o"))


def series_marks(labels: Iterable[str]) -> list[Mark]:
    """Return a mark for each label, such that neighbours differ in both colour and shape."""
    return [
        Mark(label, SERIES[at % len(SERIES)], SHAPES[at % len(SHAPES)]) for at, label in enumerate(labels)
    ]
