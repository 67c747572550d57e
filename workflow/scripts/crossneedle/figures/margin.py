"""A forest plot of each language pair's preference by the margin."""

from collections.abc import Iterator

from crossneedle.core.vocabulary import POOLED
from crossneedle.figures.canvas import Canvas, Mark
from crossneedle.figures.chart import Chart
from crossneedle.figures.estimates import by_pair, strongest_first
from crossneedle.figures.forest import ONE_MODEL, Line, draw_forest, numbers_of
from crossneedle.figures.intervals import MOST_PAIRS, special_marks
from crossneedle.figures.results import Condition, Results, for_all_models
from crossneedle.figures.style import GREEN

_TABLE = "posteriors/margin.tsv"


def charts(results: Results) -> Iterator[Chart]:
    for condition in results.conditions:
        if len(results.table(_TABLE, condition).filter(estimate="fitted")):
            yield Chart("margin", _forest(results, condition), condition)


def _forest(results: Results, condition: Condition) -> Canvas:
    rows = results.table(_TABLE, condition)
    models, estimates = results.models_in(rows), strongest_first(for_all_models(rows))
    shown = estimates[:MOST_PAIRS]
    scope = [results.group(models), results.describe(condition)]
    if len(shown) < len(estimates):
        scope.append(f"the {len(shown)} largest of {len(estimates):,} pairs")
    canvas = Canvas("Preference by the margin", " · ".join(scope))
    singles = [by_pair(rows.filter(model=model, estimate="fitted")) for model in models] * (
        POOLED in rows["model"]
    )
    legend = [(Mark(GREEN), "Mean of the models"), (ONE_MODEL, "One model")] if singles else []
    if legend := [*legend, *special_marks(shown)]:
        canvas.legend(legend)
    lines = [
        Line(
            each.name,
            [(each, Mark(GREEN))],
            numbers_of(each, 2),
            each.flags,
            [single[each.pair].facing(each.l1).median for single in singles if each.pair in single],
        )
        for each in shown
    ]
    draw_forest(canvas, lines, "Log-odds of one answer", "Median (95%)")
    return canvas
