"""A matrix of wins for each model, and for all of them together."""

from collections.abc import Iterator, Sequence

import polars as pl

from crossneedle.figures.canvas import MARGIN, SMALL, WIDTH, Canvas, shortened, wrapped
from crossneedle.figures.chart import Chart
from crossneedle.figures.grid import Grid, Square, colour_key
from crossneedle.figures.results import Condition, Results, claimed_wins, languages_in
from crossneedle.figures.style import LOSING_TO_WINNING
from crossneedle.figures.words import language_name

# Beyond this many languages, one matrix fills the page.
_MOST_LANGUAGES_BY_MODEL = 32
_GAP = 12


def charts(results: Results) -> Iterator[Chart]:
    for condition in results.conditions:
        if len(results.model_claims(condition)):
            yield Chart("wins", _matrices(results, condition), condition)


def _matrices(results: Results, condition: Condition) -> Canvas:
    claims = results.model_claims(condition)
    models, languages = results.models_in(claims), languages_in(claims)
    panels = [(shortened(results.label(model)), claims.filter(model=model)) for model in models]
    if len(models) > 1:
        together = (f"All {results.group(models)}", _together(results, condition))
        panels = [together, *panels] if len(languages) <= _MOST_LANGUAGES_BY_MODEL else [together]

    names = [language_name(language) for language in languages]
    room = WIDTH - 2 * MARGIN - Grid(names, names, 20, 20).label_width + _GAP
    least = len(languages) * (17 if len(languages) <= 8 else 7.5) + _GAP
    across = max(1, min(len(panels), int(room // least)))
    step = max(6.5, min(44, (room / across - _GAP) / len(languages)))
    grid = Grid(
        names, names if step > 40 or across == 1 else languages, step, min(step, 17 if across > 1 else 22)
    )
    pitch = max(room / across, grid.width + _GAP)
    width = max(WIDTH, 2 * MARGIN + grid.label_width + grid.width)
    canvas = Canvas("Wins of each row's language over each column's", results.describe(condition), width)
    colour_key(canvas, LOSING_TO_WINNING, "The row's share of the pair's wins", "0%", "100%")
    for first in range(0, len(panels), across):
        row = panels[first : first + across]
        titles = [wrapped(title, pitch - _GAP / 2, SMALL, bold=True) for title, _ in row]
        top = canvas.y + 4 + 9 * max(map(len, titles))
        for index, (title, (_, rows)) in enumerate(zip(titles, row, strict=True)):
            x = MARGIN + grid.label_width + index * pitch
            for line, text in enumerate(reversed(title)):
                canvas.text(x, top - 5 - 9 * line, text, SMALL, bold=True)
            grid.draw(canvas, x, top, _squares(rows, languages), labelled=index == 0)
        canvas.y = top + grid.height + 8
    struck = " Struck through: confounded." if claims["confounded"].any() else ""
    canvas.paragraph(f"Outlined: claimed for the row's language.{struck}")
    return canvas


def _together(results: Results, condition: Condition) -> pl.DataFrame:
    """The pooled claims. Imported models have none, so their wins are added up and nothing is claimed."""
    pooled = results.overall_claims(condition)
    summed = results.model_claims(condition).group_by("l1", "l2")
    sums = pl.col("l1_wins", "l2_wins", "net_wins").sum(), pl.col("confounded").any()
    return pooled if len(pooled) else summed.agg(*sums).with_columns(claimed=False)


def _squares(rows: pl.DataFrame, languages: Sequence[str]) -> dict[tuple[int, int], Square]:
    place = {language: index for index, language in enumerate(languages)}
    claimed = set(claimed_wins(rows))
    squares = {}
    for l1, l2, l1_wins, l2_wins, confounded in rows.select(
        "l1", "l2", "l1_wins", "l2_wins", "confounded"
    ).rows():
        for winner, loser, wins in ((l1, l2, l1_wins), (l2, l1, l2_wins)):
            colour = LOSING_TO_WINNING(wins / (l1_wins + l2_wins)) if l1_wins + l2_wins else Square().colour
            square = Square(colour, str(wins), outlined=(winner, loser) in claimed, struck=bool(confounded))
            squares[place[winner], place[loser]] = square
    return squares
