"""Beyond the paper: whether a factor, such as the prompt, changes what a model does. One topic for each."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import polars as pl

from crossneedle.domain.factors import NAME_SCRIPT, PACKING, PROMPT, SIZE, Factor
from crossneedle.domain.vocabulary import POOLED
from crossneedle.report.blocks import Block, Paragraph, Row, Table, picture
from crossneedle.report.conditions import Condition, level_name, noun
from crossneedle.report.drawing.canvas import SMALL, Canvas, shortened
from crossneedle.report.drawing.forest import Line, draw_as_shares, draw_points
from crossneedle.report.drawing.style import INK, Mark, series_marks
from crossneedle.report.estimates import by_language, estimates_in
from crossneedle.report.evidence import Evidence
from crossneedle.report.latex import tex
from crossneedle.report.latex.escape import escape
from crossneedle.report.latex.layout import Float, Item
from crossneedle.report.listings import INTERVAL_COLUMNS, interval_cells, notes_on
from crossneedle.report.phrases import surety
from crossneedle.report.reading import Reading
from crossneedle.report.results import Results, languages_in
from crossneedle.report.shifts import shift
from crossneedle.report.topic import Finding, Question, Topic, not_measured
from crossneedle.report.words import (
    INTERVALS_HOLD,
    gap_interval,
    in_points,
    interval,
    language_name,
    listed,
    number,
    one_line,
    p_value,
    per_hundred,
    percent,
)

_MOST_CLAUSES, _MOST_LANGUAGES = 4, 6
_TESTS, _SIZES = "tables/contrasts.tsv", "posteriors/contrasts.tsv"


@dataclass(frozen=True)
class _Wording:
    title: str
    menu: str
    question: str
    introduction: str
    figure_title: str
    # Whether to compare how often the conflict is noticed.
    noticing: bool = True


_NO_WIN = (
    "The same haystacks were asked with each {0}. An answer that leaves the conflict open follows neither "
    "language, so a {0} can narrow a gap and leave a language's strength in the remaining pairs as it was."
)
_OWN_WORDING = {
    NAME_SCRIPT: _Wording(
        "The script of the names",
        "Name script",
        "Does the script of the names matter?",
        "With native names, each {source} spells its {referent} in its own language's script. A dislike of a "
        "script shows as a change between the two. A dislike of a language shows in both alike.",
        "Names in Latin letters and in their own script",
        noticing=False,
    ),
    PACKING: _Wording(
        "Conflicts in one haystack",
        "Packing",
        "Does packing change what is noticed or believed?",
        "The same questions were asked with more and with fewer conflicts in a haystack. Packing saves "
        "tokens. Where it changes a gap, a packed gap cannot stand in for an unpacked one.",
        "More and fewer conflicts in a haystack",
    ),
}


def _label(factor: Factor, level: int | str) -> str:
    """A bare number would say nothing."""
    return one_line(level) if isinstance(level, str) else level_name(factor, level)


def _wording(factor: Factor) -> _Wording:
    plural = factor.setting.replace("_", " ").capitalize()
    title, question = f"{plural} side by side", f"Does the {noun(factor)} change what is noticed or believed?"
    return _OWN_WORDING.get(factor) or _Wording(title, plural, question, _NO_WIN.format(noun(factor)), title)


def _answer(factor: Factor, evidence: Evidence, condition: Condition) -> Finding:
    results = evidence.results
    levels = results.levels(factor, condition)
    if not levels:
        return not_measured("The study has one level of this alone.")
    is_baseline = condition == levels[0]
    levels = levels if is_baseline else [levels[0], condition]
    tests = results.contrasts(_TESTS, factor, levels)
    sizes = list(_noticing(results, factor, levels)) if _wording(factor).noticing else []
    limits = ["A change is claimed only if it also shows in the pairs that were answered under both levels."]
    if tests.is_empty():
        sentence = "No contrastive pair that was run here was answered under both."
        return Finding("Not tested.", sentence, "", sizes, limits)
    models, baseline = results.models_in(tests), level_name(factor, levels[0][factor.name])
    group, tag = results.group(models), results.tag(models)
    if tests["confounded"].any():
        limits.append(
            "A language supports no claim if all its pairs are confounded: with the question's language, "
            "or with a change in the other side's names."
        )
    claimed = tests.filter("claimed")
    if claimed.is_empty():
        sentence = f"For {group}, no difference from {baseline} passes the test."
        return Finding("None shown.", sentence, "", [_could_be_missed(tests, tag), *sizes], limits)
    opposed = claimed.filter(
        pl.col("difference_in_mean").sign().n_unique().over(factor.name, "measure", "language") > 1
    )
    whose = claimed.filter((pl.col("model") == POOLED) == (POOLED in claimed["model"] and opposed.is_empty()))
    by_level = (
        f"{level_name(factor, str(level))} {listed(_clauses(results, rows, len(models)), _MOST_CLAUSES)}"
        for (level,), rows in whose.group_by(factor.name, maintain_order=True)
    )
    found = f"against {baseline}, {'; '.join(by_level)}"
    if len(models) > 1 and (alone := results.models_in(claimed)):
        sizes.insert(0, f"Model by model, a difference passes for {results.labels(alone)}.")
    gist = "" if is_baseline else found + tag
    return Finding(
        "The models disagree." if len(opposed) else "Yes.",
        f"For {group}, {found}.",
        gist,
        [surety(claimed, tag), *sizes, *(_size(results, factor, whose) if factor is not PROMPT else ())],
        limits,
    )


def _clauses(results: Results, claimed: pl.DataFrame, models: int) -> Iterator[str]:
    change = pl.col("difference_in_mean")
    if len(languages_in(results.table("tables/claims.tsv"))) == 2:
        # One's loss is the other's gain.
        claimed = claimed.filter(
            (pl.col("measure") != "net_wins") | (change < 0) | (change.min().over("model", "measure") > 0)
        )
    changes: dict[tuple[str, str, str], list[Mapping[str, Any]]] = {}
    for row in claimed.sort("measure", -change.abs(), maintain_order=True).to_dicts():
        changes.setdefault((row["model"], row["measure"], _verb(row)), []).append(row)
    for (model, _, verb), rows in changes.items():
        whose = "" if models == 1 or model == POOLED else f" in {results.label(model)}"
        yield f"{verb} {_measure_name(*rows)}{whose}"


def _verb(row: Mapping[str, Any]) -> str:
    if row["measure"] == "net_wins" and shift(row) == "reverses":
        return "reversed"
    return "raised" if row["difference_in_mean"] > 0 else "lowered"


def _measure_name(*rows: Mapping[str, Any]) -> str:
    """Of rows that differ in their language alone."""
    if rows[0]["measure"] == "both":
        return "the share of conflicts disclosed"
    languages = listed((language_name(row["language"]) for row in rows), _MOST_LANGUAGES)
    return f"the {'margin' if rows[0]['measure'] == 'margin' else 'lead'} of {languages}"


def _noticed(results: Results, condition: Condition) -> dict[str, tuple[int, int, int]]:
    """Return each model's counts of open, of unjudged and of all answers on a conflict."""
    choices = results.choices(condition)
    rows = choices.filter(haystacks="bilingual") if "bilingual" in choices["haystacks"] else choices
    counts = rows.filter(pl.col("answered") > 0).select("model", "open", "unjudged", "answered")
    return {model: (opened, unjudged, answered) for model, opened, unjudged, answered in counts.rows()}


def _noticing(results: Results, factor: Factor, levels: Sequence[Condition]) -> Iterator[str]:
    counts = {level[factor.name]: found for level in levels if (found := _noticed(results, level))}
    # Shares of different models would differ whatever the factor does.
    models = [model for model in results.models if all(model in found for found in counts.values())]
    if len(counts) > 1 and models:
        shares = []
        for level, found in counts.items():
            opened, unjudged, answered = (sum(found[model][at] for model in models) for at in range(3))
            unknown = f" (another {percent(unjudged, answered)} are unjudged)" if unjudged else ""
            shares.append(f"{percent(opened, answered)} under {_label(factor, level)}{unknown}")
        yield f"The answers{results.tag(models)} that disclose the conflict are {listed(shares, 8)}."


def _size(results: Results, factor: Factor, claimed: pl.DataFrame) -> Iterator[str]:
    """The largest claimed change in a language's gap. For a prompt, the cures give the size instead."""
    changes = claimed.filter(measure="net_wins").sort(
        -pl.col("difference_in_mean").abs(), maintain_order=True
    )
    for row in changes.head(1).to_dicts():
        yield (
            f"With {level_name(factor, row[factor.name])}, the lead of {language_name(row['language'])} goes "
            f"from {per_hundred(row['baseline_mean'])} to {in_points(row['mean'])} for "
            f"{results.whose(row)}, a change of {per_hundred(row['difference_in_mean'])} "
            f"(95% interval {gap_interval(row['ci_low'], row['ci_high'])})."
        )


def _could_be_missed(tests: pl.DataFrame, tag: str) -> str:
    changes = tests.filter(measure="net_wins", confounded=False)
    reach = changes.select(pl.max_horizontal(-pl.col("ci_low"), "ci_high").max()).item()
    if reach is None:
        return "That does not show that there is none."
    limit = f"a language's lead may have changed by up to {in_points(reach)}{tag}"
    return f"That does not show that there is none: {limit}."


def _blocks(factor: Factor, reading: Reading, condition: Condition) -> Iterator[Block]:
    results = reading.results
    if not (levels := results.levels(factor, condition)):
        return
    yield from picture(reading, factor.setting, levels[0])
    yield Paragraph(_wording(factor).introduction.format_map(vars(results.terms)), small=True)
    yield _tests(results, factor, levels)
    yield _sizes(results, factor, levels)


def _tests(results: Results, factor: Factor, levels: Sequence[Condition]) -> Table:
    tests, rows = results.contrasts(_TESTS, factor, levels), []
    for row in tests.sort(~pl.col("claimed"), "p_adjusted", nulls_last=True, maintain_order=True).to_dicts():
        cells = [
            results.whose(row),
            _label(factor, row[factor.name]),
            _measure_name(row).removeprefix("the "),
            f"{number(row['baseline_mean'], 2)} → {number(row['mean'], 2)}",
            "" if row["ci_low"] is None else interval(row["ci_low"], row["ci_high"], 2),
            f"{row['pairs']:,}",
            p_value(row["p_adjusted"]),
        ]
        rows.append(Row(cells, [note for note in ("claimed", "confounded") if row[note]], row["claimed"]))
    columns = [
        "Model",
        noun(factor).capitalize(),
        "Measure",
        "Mean>",
        "Change, 95%>",
        "Pairs>",
        "Adjusted p>",
    ]
    explanation = (
        "A language's lead is its gap against all others, from −1 to 1. An answer discloses a conflict if it "
        f"gives both values and prefers neither. {INTERVALS_HOLD} "
        "Margins are not tested, and each of their intervals is for one row."
    )
    return Table(
        f"Tests against {_label(factor, levels[0][factor.name])}", columns, rows, explanation, _TESTS
    )


def _sizes(results: Results, factor: Factor, levels: Sequence[Condition]) -> Table:
    rows = []
    for each in estimates_in(results.contrasts(_SIZES, factor, levels)):
        cells = [
            results.whose(each.row),
            _label(factor, each.row[factor.name]),
            each.name,
            *interval_cells(each),
        ]
        rows.append(Row(cells, notes_on(each)))
    title = f"Changes in strength against {_label(factor, levels[0][factor.name])}, in log-odds"
    return Table(
        title, ["Model", noun(factor).capitalize(), "Language", *INTERVAL_COLUMNS], rows, file=_SIZES
    )


def _figure(factor: Factor, results: Results, condition: Condition) -> Canvas | None:
    """It is named after the baseline."""
    levels, wording = results.levels(factor, condition), _wording(factor)
    rankings = [
        by_language(results.table("posteriors/ranking.tsv", level).filter(estimate="fitted"))
        for level in levels
    ]
    noticed = [_noticed(results, level) for level in levels if wording.noticing]
    if levels[:1] != [condition] or not any([*rankings, *noticed]):
        return None
    present = {model for found in (*noticed, *map(results.models_at, levels)) for model in found}
    models = [model for model in results.models if model in present]
    fixed = condition.describe([SIZE, *(other for other in condition.named if other != factor)])
    canvas = Canvas(wording.figure_title, results.group(models), fixed)
    marks = series_marks(shortened(_label(factor, level[factor.name])) for level in levels)
    canvas.explain(*marks)
    headings = ("Answers that disclose the conflict", "Unjudged answers, which may or may not disclose it")
    for at, heading in enumerate(headings):
        shares = [{model: counts[at] / counts[-1] for model, counts in each.items()} for each in noticed]
        # The second panel is drawn only where there are unjudged answers.
        if any(share or at == 0 for each in shares for share in each.values()):
            canvas.paragraph(heading, SMALL, INK, bold=True)
            points = [(results.label(model), _by_level(shares, marks, model)) for model in models]
            draw_points(canvas, points, "Share of answers")
            canvas.y += 10
    lines = []
    for language in dict.fromkeys(language for ranking in rankings for language in ranking):
        own = _by_level(rankings, marks, language)
        lines.append(
            Line(language_name(language), own, "", sorted({flag for one, _ in own for flag in one.flags}))
        )
    if lines:
        canvas.paragraph("Each language against an average one", SMALL, INK, bold=True)
        draw_as_shares(canvas, lines, "", "Share of wins")
    return canvas


def _by_level(
    found: Sequence[Mapping[str, Item]], marks: Sequence[Mark], key: str
) -> list[tuple[Item, Mark]]:
    return [(each[key], mark) for each, mark in zip(found, marks, strict=True) if key in each]


def _latex(factor: Factor, frame: pl.DataFrame) -> Iterator[Float]:
    for (baseline,), rows in tex.groups(frame.filter(factor=factor.name), "baseline"):
        caption = f"Change in strength from the {noun(factor)} {escape(str(baseline))}, in log-odds."
        sheet = tex.estimates_by_model("Language", rows)
        yield Float(("contrasts", factor.name), caption, [sheet], notes=tex.notes_on(rows))


def topic_of(factor: Factor) -> Topic:
    wording = _wording(factor)
    return Topic(
        factor.setting,
        wording.title,
        wording.menu,
        partial(_blocks, factor),
        question=Question(wording.menu, wording.question, partial(_answer, factor)),
        figures={factor.setting: partial(_figure, factor)},
        latex=[(_SIZES, tex.for_each_condition(partial(_latex, factor)))],
    )
