"""Draw every figure of a study, as PDF and PNG."""

import io
from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path

import numpy as np
from matplotlib import style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image, PngImagePlugin

from crossneedle.io.files import write_bytes
from crossneedle.report.contents import TOPICS
from crossneedle.report.drawing.canvas import Canvas
from crossneedle.report.drawing.style import SETTINGS
from crossneedle.report.results import Results
from crossneedle.report.topic import Topic
from crossneedle.report.words import listed, one_line

_DPI = 216


def draw_figures(results: Results, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    # From the defaults, so that a user's matplotlibrc changes no byte.
    with style.context(["default", SETTINGS]):
        for name, canvas in charts(results):
            figure, about = canvas.finished(), {"Title": canvas.title, "Subject": canvas.scope}
            write_bytes(folder / f"{name}.pdf", _pdf(figure, about))
            write_bytes(folder / f"{name}.png", _png(figure, about))


def charts(results: Results, topics: Iterable[Topic] = TOPICS) -> Iterator[tuple[str, Canvas]]:
    """Each with the name of its files."""
    simulated = [model for model in results.models if model in results.simulated]
    for name, canvas in _drawn(results, topics):
        if simulated == results.models:
            canvas.note("Simulated: no real model was asked.")
        elif simulated:
            canvas.note(f"Simulated in this study: {listed(map(one_line, simulated))}.")
        yield name, canvas


def _drawn(results: Results, topics: Iterable[Topic]) -> Iterator[tuple[str, Canvas]]:
    for topic in topics:
        for (kind, draw), condition in product(topic.figures.items(), results.conditions):
            if canvas := draw(results, condition):
                yield f"{kind}-{condition.slug}", canvas
        for (kind, draw_sizes), series in product(topic.figures_by_size.items(), results.series()):
            if canvas := draw_sizes(results, series):
                yield f"{kind}-{series[0].series_slug}", canvas


def _pdf(figure: Figure, about: dict[str, str]) -> bytes:
    content = io.BytesIO()
    figure.savefig(content, format="pdf", metadata={"CreationDate": None, **about})
    return content.getvalue()


def _png(figure: Figure, about: dict[str, str]) -> bytes:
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
    texts = PngImagePlugin.PngInfo()
    for key, text in about.items():
        texts.add_itxt(key, text)
    palette.save(content, format="png", dpi=(_DPI, _DPI), pnginfo=texts)
    return content.getvalue()
