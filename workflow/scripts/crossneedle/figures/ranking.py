"""Each language's strength on one scale, with its probable ranks."""

from collections.abc import Iterator

from crossneedle.figures.canvas import Canvas, Mark
from crossneedle.figures.chart import Chart
from crossneedle.figures.estimates import by_language
from crossneedle.figures.forest import ONE_MODEL, Line, draw_forest, numbers_of
from crossneedle.figures.intervals import special_marks
from crossneedle.figures.results import Condition, Results
from crossneedle.figures.style import BLUE
from crossneedle.figures.words import language_name, rank_range


def charts(results: Results) -> Iterator[Chart]:
    for condition in results.conditions:
        if len(results.table("posteriors/ranking.tsv", condition).filter(estimate="fitted")):
            yield Chart("ranking", _ranking(results, condition), condition)


def _ranking(results: Results, condition: Condition) -> Canvas:
    rows = results.table("posteriors/ranking.tsv", condition)
    by_model = results.table("posteriors/ranking_by_model.tsv", condition).filter(estimate="fitted")
    models, estimates = results.models_in(by_model), by_language(rows)
    canvas = Canvas("Languages on one scale", f"{results.group(models)} · {results.describe(condition)}")
    several = len(models) > 1
    legend = [(Mark(BLUE), "Mean of the models"), (ONE_MODEL, "One model")] if several else []
    if legend := [*legend, *special_marks(estimates.values())]:
        canvas.legend(legend)
    lines = []
    for language, low, high in rows.select("language", "rank_low", "rank_high").rows():
        estimate = estimates[language]
        numbers = numbers_of(estimate) + (f", {rank_range(low, high)}" if estimate.fitted else "")
        ticks = by_model.filter(language=language)["median"].to_list() if several else []
        lines.append(Line(language_name(language), [(estimate, Mark(BLUE))], numbers, estimate.flags, ticks))
    draw_forest(canvas, lines, "Log-odds", "Strength (95%), probable ranks")
    if rows["shifted"].any():
        canvas.paragraph("Shifted: moved by a confounded language, all alike, so their differences hold.")
    return canvas
