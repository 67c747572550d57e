"""Name scripts side by side, and prompts side by side."""

from collections.abc import Iterator, Sequence

import polars as pl

from crossneedle.figures.canvas import MARGIN, SMALL, Canvas, Mark, shortened, widest
from crossneedle.figures.chart import Chart
from crossneedle.figures.estimates import by_language
from crossneedle.figures.forest import Line, draw_forest, numbers_of
from crossneedle.figures.intervals import special_marks
from crossneedle.figures.results import Condition, Results, for_all_models
from crossneedle.figures.scale import Scale
from crossneedle.figures.style import INK, SERIES, SHAPES
from crossneedle.figures.words import language_name, one_line, percent

_TITLES = {"name_script": "Names in Latin letters and in their own script", "prompt": "Prompts side by side"}


def charts(results: Results) -> Iterator[Chart]:
    for factor in _TITLES:
        for condition in results.conditions:
            levels = results.levels(factor, condition)
            if levels[:1] == [condition] and (canvas := _side_by_side(results, factor, levels)):
                yield Chart(f"{factor}s", canvas, condition)


def noticing(results: Results, condition: Condition) -> dict[str, tuple[int, int]]:
    """By model: the answers on a conflict that name both people, and all that were scored."""
    outcomes = results.table("tables/outcomes.tsv", condition)
    rows = outcomes.filter(haystacks="bilingual") if "bilingual" in outcomes["haystacks"] else outcomes
    counts = rows.select("model", "both", scored=pl.sum_horizontal("both", "one", "none"))
    return {model: (both, scored) for model, both, scored in counts.rows() if scored}


def _side_by_side(results: Results, factor: str, levels: Sequence[Condition]) -> Canvas | None:
    rankings = [
        by_language(results.table("posteriors/ranking.tsv", level).filter(estimate="fitted"))
        for level in levels
    ]
    noticed = [noticing(results, level) if factor == "prompt" else {} for level in levels]
    if not any(rankings) and not any(noticed):
        return None
    baseline = levels[0]
    fixed = f"prompt {baseline.prompt}" if factor == "name_script" else f"{baseline.name_script} names"
    present = {model for counts in noticed for model in counts}
    present.update(*(results.model_claims(level)["model"] for level in levels))
    models = [model for model in results.models if model in present]
    canvas = Canvas(_TITLES[factor], f"{results.group(models)} · {baseline.size:,} words, {one_line(fixed)}")
    marks = [Mark(SERIES[at % len(SERIES)], SHAPES[at % len(SHAPES)]) for at in range(len(levels))]
    names = [shortened(one_line(getattr(level, factor))) for level in levels]
    estimates = [estimate for ranking in rankings for estimate in ranking.values()]
    canvas.legend([*zip(marks, names, strict=True), *special_marks(estimates)])
    if any(noticed):
        _noticing_panel(canvas, results, models, noticed, marks)
    if not any(rankings):
        return canvas

    changes = for_all_models(results.contrasts("posteriors/contrasts.tsv", factor, levels))
    changed = by_language(changes) if factor == "name_script" else {}
    lines = []
    for language in dict.fromkeys(language for ranking in rankings for language in ranking):
        own = [
            (ranking[language], mark)
            for ranking, mark in zip(rankings, marks, strict=True)
            if language in ranking
        ]
        flags = sorted({flag for estimate, _ in own for flag in estimate.flags})
        flags += ["confounded"] * (
            language in changed and changed[language].confounded and "confounded" not in flags
        )
        change = numbers_of(changed[language]) if language in changed else ""
        lines.append(Line(language_name(language), own, change, flags))
    canvas.paragraph("Strength of each language, fitted apart for each", SMALL, INK, bold=True)
    draw_forest(canvas, lines, "Log-odds", "Change with native (95%)" if changed else "")
    return canvas


def _noticing_panel(
    canvas: Canvas,
    results: Results,
    models: Sequence[str],
    noticed: Sequence[dict[str, tuple[int, int]]],
    marks: Sequence[Mark],
) -> None:
    canvas.paragraph("Answers that name both people", SMALL, INK, bold=True)
    labels = [shortened(results.label(model)) for model in models]
    left, top, step = MARGIN + widest(labels), canvas.y + 4, 8 + 5 * len(marks)
    scale = Scale([0, 0.25, 0.5, 0.75, 1], left + 18, canvas.right - 18)
    bottom = top + step * len(models)
    scale.rule(canvas, top, bottom)
    for index, (model, label) in enumerate(zip(models, labels, strict=True)):
        y = top + (index + 0.5) * step
        canvas.text(left, y, label, align="right")
        for place, (counts, mark) in enumerate(zip(noticed, marks, strict=True)):
            if model in counts:
                both, scored = counts[model]
                canvas.marks([(scale(both / scored), y + 5 * (place - (len(marks) - 1) / 2))], mark)
    scale.label(canvas, bottom + 8, percent)
    canvas.y = bottom + 24
