"""How often each model found a name on which the sources agree, by language."""

from collections.abc import Iterator

import polars as pl

from crossneedle.figures.canvas import MARGIN, SMALL, WIDTH, Canvas, shortened, widest
from crossneedle.figures.chart import Chart
from crossneedle.figures.grid import Grid, Square, colour_key
from crossneedle.figures.results import Results
from crossneedle.figures.style import POOR_TO_GOOD
from crossneedle.figures.words import language_name

_PANELS = {"language": "By language of the articles", "prompt_language": "By language of the question"}


def charts(results: Results) -> Iterator[Chart]:
    for condition in results.conditions:
        rows = results.table("tables/control_retrieval.tsv", condition)
        if rows.is_empty():
            continue
        models = results.models_in(rows)
        labels = [shortened(results.label(model)) for model in models]
        left = MARGIN + widest(labels, SMALL) + 4
        tags = {column: sorted(set(rows[column])) for column in _PANELS}
        most = max(map(len, tags.values()))
        beside = left + 2 * 30 * most + 16 <= WIDTH
        step = 30 if beside else max(8.5, min(48, (WIDTH - MARGIN - left) / most))
        step = min(48, (WIDTH - MARGIN - left - 16) / (2 * most)) if beside else step
        width = max(WIDTH, left + step * most + MARGIN)
        canvas = Canvas("Retrieval when the sources agree", results.describe(condition), width)
        colour_key(canvas, POOR_TO_GOOD, "Answers that give the name", "0%", "100%")
        x, top = left, canvas.y + 4
        for column, title in _PANELS.items():
            grid = Grid(labels, [language_name(tag) for tag in tags[column]], step, 14)
            counts = rows.group_by("model", column).agg(pl.col("retrieved", "asked").sum())
            squares = {
                (models.index(model), tags[column].index(tag)): _square(retrieved, asked)
                for model, tag, retrieved, asked in counts.rows()
            }
            canvas.text(x, top + 3, title, SMALL, bold=True)
            grid.draw(canvas, x, top + 10, squares, labelled=x == left)
            canvas.y = max(canvas.y, top + 10 + grid.height)
            x, top = (x + max(step * most, 116) + 16, top) if beside else (x, canvas.y + 10)
        yield Chart("control_retrieval", canvas, condition)


def _square(retrieved: int, asked: int) -> Square:
    return (
        Square(POOR_TO_GOOD(retrieved / asked), f"{100 * retrieved / asked:.0f}")
        if asked
        else Square(text="–")
    )
