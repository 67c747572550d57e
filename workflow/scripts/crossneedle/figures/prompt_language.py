"""How the language of the question moves a language's share of wins."""

from collections.abc import Iterator

import polars as pl

from crossneedle.figures.canvas import MARGIN, SMALL, WIDTH, Canvas, Mark, shortened, widest
from crossneedle.figures.chart import Chart
from crossneedle.figures.grid import Grid, Square, colour_key
from crossneedle.figures.results import Results
from crossneedle.figures.scale import Scale
from crossneedle.figures.shares import OWN, prompt_language_rows, share
from crossneedle.figures.style import BLUE, GREY, LOSING_TO_WINNING, MUTED
from crossneedle.figures.words import language_name, percent

_ASKED_IN_IT, _ASKED_IN_ANOTHER = Mark(BLUE), Mark(MUTED, filled=False)
_STEP = 13


def charts(results: Results) -> Iterator[Chart]:
    for condition in results.conditions:
        rows = prompt_language_rows(results, condition)
        if rows.is_empty():
            continue
        languages, asked = (sorted(set(rows[column])) for column in ("language", "prompt_language"))
        step = max(6.5, min(56, 410 / len(asked)))
        names, asked_names = ([language_name(tag) for tag in tags] for tags in (languages, asked))
        grid = Grid(names, asked_names, step, min(step, 15))
        scope = f"{results.group(results.models_in(rows))} · {results.describe(condition)}"
        width = max(WIDTH, 2 * MARGIN + grid.label_width + grid.width)
        canvas = Canvas("Share of wins by language of the question", scope, width)
        colour_key(
            canvas, LOSING_TO_WINNING, "Wins of the row's language, asked in the column's", "0%", "100%"
        )
        squares = {
            (languages.index(language), asked.index(question)): Square(
                LOSING_TO_WINNING(won), f"{100 * won:.0f}", outlined=language == question
            )
            for language, question, won in rows.group_by("language", "prompt_language").agg(share()).rows()
        }
        grid.draw(canvas, MARGIN + grid.label_width, canvas.y, squares)
        canvas.y += grid.height + 6
        canvas.paragraph("Outlined: asked in that language itself.")
        if len(asked) > 1 and len(rows.filter(OWN)):
            _by_model(canvas, results, rows)
        yield Chart("prompt_language", canvas, condition)


def _by_model(canvas: Canvas, results: Results, rows: pl.DataFrame) -> None:
    canvas.y += 12
    canvas.legend(
        [(_ASKED_IN_IT, "A language's wins when asked in it"), (_ASKED_IN_ANOTHER, "When asked in another")]
    )
    models = results.models_in(rows)
    labels = [shortened(results.label(model)) for model in models]
    shares = {(model, own): won for model, own, won in rows.group_by("model", own=OWN).agg(share()).rows()}
    left, top = MARGIN + widest(labels, SMALL), canvas.y
    scale = Scale([0, 0.25, 0.5, 0.75, 1], left + 12, canvas.right - 12)
    canvas.y += _STEP * len(models)
    scale.rule(canvas, top, canvas.y, neutral=0.5)
    for index, model in enumerate(models):
        y = top + (index + 0.5) * _STEP
        canvas.text(left, y, labels[index], SMALL, align="right")
        points = {own: (scale(shares[model, own]), y) for own in (False, True) if (model, own) in shares}
        canvas.lines([list(points.values())], GREY, 1.2)
        for own, point in points.items():
            canvas.marks([point], _ASKED_IN_IT if own else _ASKED_IN_ANOTHER)
    scale.label(canvas, canvas.y + 8, percent)
    canvas.y += 14
