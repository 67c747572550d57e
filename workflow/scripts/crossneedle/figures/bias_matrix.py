"""The posterior median of every language pair, where they are too many for a forest plot."""

from collections.abc import Iterator

from crossneedle.figures.canvas import MARGIN, WIDTH, Canvas
from crossneedle.figures.chart import Chart
from crossneedle.figures.estimates import Estimate, estimates_in
from crossneedle.figures.grid import Grid, Square, colour_key
from crossneedle.figures.intervals import MOST_PAIRS
from crossneedle.figures.results import Results, claimed_wins, languages_in
from crossneedle.figures.style import LOSING_TO_WINNING
from crossneedle.figures.words import language_name, number

_DEEPEST = 4.0


def charts(results: Results) -> Iterator[Chart]:
    for condition in results.conditions:
        rows = results.table("posteriors/bias.tsv", condition)
        if len(rows) <= MOST_PAIRS:
            continue
        facing = [each.facing(side) for each in estimates_in(rows) for side in (each.l1, each.l2)]
        totals = dict.fromkeys(languages_in(rows), 0.0)
        for estimate in facing:
            totals[estimate.l1] += _lean(estimate) or 0
        order = sorted(totals, key=lambda language: -totals[language])
        place = {language: index for index, language in enumerate(order)}
        claimed = set(claimed_wins(results.overall_claims(condition)))
        squares = {(place[each.l1], place[each.l2]): _square(each, claimed) for each in facing}

        names = [language_name(language) for language in order]
        step = max(6.5, min(26, 410 / len(order)))
        grid = Grid(names, names, step, step)
        models = results.group(results.models_in(results.model_claims(condition)))
        width = max(WIDTH, 2 * MARGIN + grid.label_width + grid.width)
        canvas = Canvas("Bias of every language pair", f"{models} · {results.describe(condition)}", width)
        key = "Log-odds for the row's language"
        colour_key(canvas, LOSING_TO_WINNING, key, number(-_DEEPEST, 0), number(_DEEPEST, 0))
        grid.draw(canvas, MARGIN + grid.label_width, canvas.y, squares)
        canvas.y += grid.height + 6
        struck = "failed fit, do not quote" if any(each.failed for each in facing) else "confounded"
        struck = f" Struck through: {struck}." if any(each.struck for each in squares.values()) else ""
        canvas.paragraph(f"Outlined: claimed for the row. Blank: not asked, or no wins.{struck}")
        yield Chart("bias_matrix", canvas, condition)


def _lean(estimate: Estimate) -> float | None:
    if estimate.fitted:
        return max(-_DEEPEST, min(_DEEPEST, estimate.median))
    return {estimate.l1: _DEEPEST, estimate.l2: -_DEEPEST}.get(estimate.direction or "")


def _square(estimate: Estimate, claimed: set[tuple[str, str]]) -> Square:
    lean = _lean(estimate)
    if lean is None:
        return Square()
    return Square(
        LOSING_TO_WINNING(0.5 + lean / (2 * _DEEPEST)),
        number(estimate.median) if estimate.fitted else "∞" if lean > 0 else "−∞",
        outlined=(estimate.l1, estimate.l2) in claimed,
        struck=estimate.failed or estimate.confounded,
    )
