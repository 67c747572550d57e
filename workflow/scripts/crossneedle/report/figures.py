"""Draw every figure of a study, as PDF and PNG."""

import io
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from fontTools import subset
from matplotlib import style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image, PngImagePlugin

from crossneedle.io.files import write_bytes
from crossneedle.report.contents import TOPICS
from crossneedle.report.drawing.canvas import Canvas
from crossneedle.report.drawing.style import SETTINGS
from crossneedle.report.results import ResultTables
from crossneedle.report.topic import Chart, Topic

_DPI = 216

# A PDF holds glyphs that are already chosen and placed, so its fonts need no tables for that. Cutting those
# down took a third of the time of drawing, and matplotlib has no setting for it.
getattr(subset.Options, "_drop_tables_default", []).extend(["GDEF", "GPOS", "GSUB", "MATH", "kern"])


def draw_figures(results: ResultTables, folder: Path) -> None:
    """Write each figure of the study into `folder`, as PDF and as PNG."""
    folder.mkdir(parents=True, exist_ok=True)
    # From the defaults, so that a user's matplotlibrc changes no byte.
    with style.context(["default", SETTINGS]):
        for name, chart, canvas in charts(results):
            figure, about = canvas.finished(), {"Title": canvas.title, "Subject": canvas.scope}
            write_bytes(folder / f"{name}.pdf", _pdf(figure, about))
            write_bytes(folder / f"{name}.png", _png(figure, {**about, "Description": chart.caption}))


def charts(results: ResultTables, topics: Iterable[Topic] = TOPICS) -> Iterator[tuple[str, Chart, Canvas]]:
    """Yield each figure that has something to show: the name of its files, its kind, and the drawing."""
    for chart in (chart for topic in topics if topic.suits(results) for chart in topic.charts):
        for condition in [series[0] for series in results.series()] if chart.by_size else results.conditions:
            if (canvas := chart.draw(results, condition)) and canvas.has_data:
                for note in results.standing_notes:
                    canvas.note(note)
                yield (
                    f"{chart.name}-{condition.series_slug if chart.by_size else condition.slug}",
                    chart,
                    canvas,
                )


def _pdf(figure: Figure, about: dict[str, str]) -> bytes:
    """Return the figure as a PDF with this metadata and no date, so that a rerun gives the same bytes."""
    content = io.BytesIO()
    figure.savefig(content, format="pdf", metadata={"CreationDate": None, **about})
    return content.getvalue()


def _png(figure: Figure, about: dict[str, str]) -> bytes:
    """Return the figure as a PNG with a palette, which makes it and the report a third of the size."""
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
