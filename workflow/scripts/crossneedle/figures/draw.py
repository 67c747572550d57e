"""Draw every figure of a study. To add one, write a module with `charts(results)` and list it here."""

import io
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from matplotlib import style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from crossneedle.core.files import write_bytes
from crossneedle.figures import (
    bias,
    bias_by_size,
    bias_matrix,
    controls,
    factors,
    margin,
    origins,
    outcomes,
    prompt_language,
    ranking,
    wins,
)
from crossneedle.figures.chart import Chart
from crossneedle.figures.results import Results
from crossneedle.figures.style import SETTINGS

FIGURES = (
    *(outcomes, wins, prompt_language, bias, bias_matrix, bias_by_size, origins, controls),
    *(ranking, margin, factors),
)
_DPI = 216


def draw_figures(results: Results, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    # From the defaults, so that a user's matplotlibrc changes no byte.
    with style.context(["default", SETTINGS]):
        for chart in charts(results):
            figure = chart.canvas.finished()
            write_bytes(folder / f"{chart.name}.pdf", _pdf(figure))
            write_bytes(folder / f"{chart.name}.png", _png(figure))


def charts(results: Results) -> Iterator[Chart]:
    for module in FIGURES:
        yield from module.charts(results)


def _pdf(figure: Figure) -> bytes:
    content = io.BytesIO()
    figure.savefig(content, format="pdf", metadata={"CreationDate": None})
    return content.getvalue()


def _png(figure: Figure) -> bytes:
    """With a palette, which makes it, and the report that holds it, a third of the size."""
    canvas = FigureCanvasAgg(figure)
    figure.set_dpi(_DPI)
    canvas.draw()  # type: ignore[no-untyped-call]
    image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")  # type: ignore[no-untyped-call]
    content = io.BytesIO()
    palette = image.quantize(256, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE)
    # The palette averages near colours, which would tint the paper.
    colours = palette.getpalette() or []
    paper = 3 * int(np.asarray(palette)[0, 0])
    palette.putpalette([*colours[:paper], 255, 255, 255, *colours[paper + 3 :]])
    palette.save(content, format="png", dpi=(_DPI, _DPI))
    return content.getvalue()
