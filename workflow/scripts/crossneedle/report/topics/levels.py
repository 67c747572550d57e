"""Answer whether a factor, such as the prompt, changes what a model does. Each factor has a topic."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

import polars as pl

from crossneedle.analysis.findings import Finding, State, conclude, dispute_opposites, findings_in, shift
from crossneedle.domain.factors import NAME_SCRIPT, PACKING, SIZE, Condition, Factor
from crossneedle.domain.vocabulary import POOLED
from crossneedle.report.blocks import Block, LatexFile, Paragraph, Table, TableRow, picture
from crossneedle.report.drawing.canvas import SMALL, Canvas, shortened
from crossneedle.report.drawing.forest import Line, draw_as_shares, draw_points
from crossneedle.report.drawing.style import INK, Mark, series_marks
from crossneedle.report.listings import INTERVAL_COLUMNS, interval_cells
from crossneedle.report.phrases import flags_of, name_of
from crossneedle.report.reading import Reading
from crossneedle.report.results import ResultTables, languages_in
from crossneedle.report.topic import Answer, Chart, Topic, TopicQuestion, not_measured
from crossneedle.report.words import (
    COMPARED,
    INTERVALS_HOLD,
    capitalised,
    describe,
    gap_interval,
    in_points,
    interval,
    language_name,
    level_name,
    listed,
    noun,
    number,
    one_line,
    p_value,
    per_hundred,
    percent,
)

Item = TypeVar("Item")

_MOST_CLAUSES, _MOST_LANGUAGES = 4, 6
_TESTS, _SIZES = "tables/contrasts.tsv", "posteriors/contrasts.tsv"


@dataclass(frozen=True)
class _FactorWording:
    """A set of titles and sentences for one factor's topic."""

    title: str
    menu: str
    question: str
    introduction: str
    figure_title: str
    caption: str
    # Whether to compare how often the conflict is noticed.
    noticing: bool = True


_NO_WIN = (
    "The same haystacks were asked with each {0}. An answer that leaves the conflict open follows neither "
    "language, so a {0} can narrow a gap and leave a language's strength in the remaining pairs as it was."
)
_CAPTION = (
    "For each {0}, the share of answers that give both values and prefer neither, and each language's "
    "estimated share of the wins."
)
_OWN_WORDING = {
    NAME_SCRIPT: _FactorWording(
        "The script of the names",
        "Name script",
        "Does the script of the names matter?",
        "With native names, each {source} spells its {referent} in its own language's script. A dislike of a "
        "script shows as a change between the two. A dislike of a language shows in both alike.",
        "Names in Latin letters and in their own script",
        "Each language's share of wins with all names in Latin letters, and with each name in its own "
        "language's script. The average is over the study's languages, so all move when one does.",
        noticing=False,
    ),
    PACKING: _FactorWording(
        "Conflicts in one haystack",
        "Packing",
        "Does packing change what is disclosed or believed?",
        "The same questions were asked with more and with fewer conflicts in a haystack. Packing saves "
        "tokens. Where it changes a gap, a packed gap cannot stand in for an unpacked one.",
        "More and fewer conflicts in a haystack",
        _CAPTION.format("level"),
    ),
}


def _wording(factor: Factor) -> _FactorWording:
    """Return a factor's own titles and sentences, or else generic ones with its name."""
    plural, name = factor.setting.replace("_", " ").capitalize(), noun(factor)
    title, question = f"{plural} side by side", f"Does the {name} change what is disclosed or believed?"
    usual = _FactorWording(title, plural, question, _NO_WIN.format(name), title, _CAPTION.format(name))
    return _OWN_WORDING.get(factor, usual)


def _label(factor: Factor, level: int | str) -> str:
    """Return a level's name. A number gets its unit."""
    return one_line(level) if isinstance(level, str) else level_name(factor, level)


def _compared(factor: Factor, results: ResultTables, condition: Condition) -> list[Condition]:
    """Return the baseline and `condition`, or all levels if `condition` is itself the baseline."""
    levels = results.levels(factor, condition)
    return levels if levels[:1] in ([], [condition]) else [levels[0], condition]


def _answer(factor: Factor, reading: Reading, condition: Condition) -> Answer:
    """Answer whether any level differs from the baseline, and give the largest change that is shown."""
    results = reading.results
    if not (levels := _compared(factor, results, condition)):
        return not_measured("The study has one level of this alone.")
    tests = results.contrasts(_TESTS, factor, levels)
    conclusion = conclude(dispute_opposites(findings_in(tests), factor.name, "measure", "language"))
    models, baseline = results.models_in(tests), level_name(factor, levels[0][factor.name])
    limits = {
        "Conflicts disclosed": _disclosed_shares(results, factor, levels)
        if _wording(factor).noticing
        else "",
        "Limit": (
            "A change is claimed only if it also shows in the pairs that were answered under both levels."
        ),
    }
    if tests["confounded"].any():
        limits["Confounded"] = (
            "A language supports no claim if all its pairs are confounded: with the question's language, "
            "or with a change in the other side's names."
        )
    if tests.is_empty():
        sentence = "No contrastive pair that was run here was answered under both."
        return Answer(replace(conclusion, state=State.UNTESTED), sentence, None, limits, word="Not tested.")
    if not conclusion.claimed:
        reach = conclude(each for each in conclusion.findings if each.row["measure"] == "net_wins").reach
        missed = (
            "a change of any size"
            if reach is None
            else f"a change of up to {in_points(reach)} in a language's lead"
        )
        sentence = results.sentence_about(models, f"the test shows no difference from {baseline}")
        return Answer(conclusion, sentence, None, {"Could be missed": missed, **limits})

    pooled = [change for change in conclusion.claimed if change.model == POOLED]
    single = [change for change in conclusion.claimed if change.model != POOLED]
    changes = _one_side_of_each(
        results, pooled if pooled and conclusion.state is State.SHOWN else single or pooled
    )
    by_level = {
        level_name(factor, level): listed(_clauses(results, own, len(models)), _MOST_CLAUSES)
        for level, own in _grouped(changes, lambda change: change.row[factor.name]).items()
    }
    details = {capitalised(level): clauses for level, clauses in by_level.items()}
    if len(models) > 1:
        details["Shown model by model"] = results.labels(
            model for model in models if any(one.model == model for one in single)
        )
    gist = (
        ""
        if condition == levels[0]
        else f"against {baseline}, {'; '.join(map(' '.join, by_level.items()))}{results.tag(models)}"
    )
    if conclusion.state is State.DISPUTED:
        sentence = results.sentence_about(models, f"the changes from {baseline} go opposite ways")
        return Answer(conclusion, sentence, None, details | limits, gist)
    top = max(changes, key=lambda change: (change.row["measure"] == "net_wins", abs(change.value)))
    level = level_name(factor, top.row[factor.name])
    clause = f"{level} {_verb(top)} {_measure_name([top])} from {_before_and_after(top)}"
    sentence = results.sentence_about(models if top.model == POOLED else [top.model], clause)
    details = {"Change": f"{in_points(top.value)}, against {baseline}", **details, **limits}
    if top.row["measure"] == "net_wins":
        details["A lead"] = "is here a language's gap against all others together"
    return Answer(conclusion, sentence, top, details, gist, subject=f"the change in {_measure_name([top])}")


def _grouped(changes: Sequence[Finding], key: Callable[[Finding], Item]) -> dict[Item, list[Finding]]:
    """Group the changes by `key`, keeping their order."""
    groups: dict[Item, list[Finding]] = {}
    for change in changes:
        groups.setdefault(key(change), []).append(change)
    return groups


def _one_side_of_each(results: ResultTables, changes: Sequence[Finding]) -> list[Finding]:
    """Drop the gains that only mirror another language's loss, as they do in a study of two languages."""
    if len(languages_in(results.table("tables/claims.tsv"))) != 2:
        return list(changes)

    def key(change: Finding) -> tuple[object, ...]:
        return change.model, Condition(change.row), change.row["measure"]

    losses = {key(change) for change in changes if change.value < 0}
    return [change for change in changes if change.value < 0 or key(change) not in losses]


def _clauses(results: ResultTables, changes: Sequence[Finding], model_count: int) -> Iterator[str]:
    """Yield what one level did, as in "lowered the lead of English and German", the largest change first."""
    in_order = sorted(changes, key=lambda change: (change.row["measure"], -abs(change.value)))
    alike = _grouped(in_order, lambda change: (change.model, change.row["measure"], _verb(change)))
    for (model, _, verb), own in alike.items():
        whose = "" if model_count == 1 or model == POOLED else f" in {results.label(model)}"
        yield f"{verb} {_measure_name(own)}{whose}"


def _verb(change: Finding) -> str:
    """Return "raised", "lowered" or "reversed" for a change."""
    if change.row["measure"] == "net_wins" and shift(change.row) == "reverses":
        return "reversed"
    return "raised" if change.value > 0 else "lowered"


def _measure_name(changes: Sequence[Finding]) -> str:
    """Name what changed, for rows that differ in their language alone."""
    measure = changes[0].row["measure"]
    if measure == "both":
        return "the share of conflicts disclosed"
    languages = listed((language_name(change.l1) for change in changes), _MOST_LANGUAGES)
    return f"the {'margin' if measure == 'margin' else 'lead'} of {languages}"


def _before_and_after(change: Finding) -> str:
    """Return the measure under the baseline and under the level, with its unit."""
    before, after = change.row["baseline_mean"], change.row["mean"]
    match change.row["measure"]:
        case "both":
            return f"{percent(before)} to {percent(after)}"
        case "margin":
            return f"{number(before, 2)} to {number(after, 2)} log-odds"
    return f"{per_hundred(before)} to {in_points(after)}"


def _disclosed(results: ResultTables, condition: Condition) -> dict[str, tuple[int, int, int]]:
    """Return each model's counts of open, of unjudged and of all answers on a conflict."""
    choices = results.choices(condition)
    rows = choices.filter(haystacks="bilingual") if "bilingual" in choices["haystacks"] else choices
    counts = rows.filter(pl.col("answered") > 0).select("model", "open", "unjudged", "answered")
    return {model: (opened, unjudged, answered) for model, opened, unjudged, answered in counts.rows()}


def _disclosed_shares(results: ResultTables, factor: Factor, levels: Sequence[Condition]) -> str:
    """Return the share of answers that disclose the conflict under each level, if two levels have one."""
    counts = {level[factor.name]: found for level in levels if (found := _disclosed(results, level))}
    # Shares of different models would differ whatever the factor does.
    models = [model for model in results.models if all(model in found for found in counts.values())]
    if len(counts) < 2 or not models:
        return ""
    shares = []
    for level, found in counts.items():
        opened, unjudged, answered = (sum(found[model][at] for model in models) for at in range(3))
        unknown = f" (another {percent(unjudged, answered)} are unjudged)" if unjudged else ""
        shares.append(f"{percent(opened, answered)} under {_label(factor, level)}{unknown}")
    return listed(shares, 8) + results.tag(models)


def _blocks(factor: Factor, reading: Reading, condition: Condition) -> Iterator[Block]:
    """Yield the baseline's figure and a note on how to read the comparison."""
    if levels := reading.results.levels(factor, condition):
        yield from picture(reading, factor.setting, levels[0])
        yield Paragraph(_wording(factor).introduction.format_map(vars(reading.results.terms)), small=True)


def _tables(factor: Factor, results: ResultTables, condition: Condition) -> Iterator[Table]:
    """Yield the tests of the changes from the baseline, and the estimates of their sizes."""
    if not (levels := _compared(factor, results, condition)):
        return
    baseline, heading = _label(factor, levels[0][factor.name]), noun(factor).capitalize()
    tests = results.contrasts(_TESTS, factor, levels)
    tests = tests.sort(~pl.col("claimed"), "p_adjusted", nulls_last=True, maintain_order=True)
    explanation = (
        "A language's lead is its gap against all others. An answer discloses a conflict if it gives both "
        f"values and prefers neither. {INTERVALS_HOLD} "
        "Margins are not tested, and each of their intervals is for one row."
    )
    columns = [
        "Model",
        heading,
        "Measure",
        "From and to>",
        "Change, 95%>",
        "Pairs>",
        "Adjusted p>",
        "Claimed",
    ]
    rows = [_test_row(results, factor, change) for change in findings_in(tests)]
    yield Table(f"Tests against {baseline}", columns, rows, explanation, _TESTS)

    rows = []
    for change in findings_in(results.contrasts(_SIZES, factor, levels)):
        names = [results.whose(change.row), _label(factor, change.row[factor.name]), name_of(change)]
        rows.append(TableRow([*names, *interval_cells(change)], flags_of(change)))
    yield Table(
        f"Changes in strength against {baseline}, in log-odds",
        ["Model", heading, "Language", *INTERVAL_COLUMNS],
        rows,
        file=_SIZES,
        # The baseline's table only gathers those of the other levels.
        latex=None if condition == levels[0] else LatexFile("contrasts", [factor.name]),
    )


def _test_row(results: ResultTables, factor: Factor, change: Finding) -> TableRow:
    """Return the table's row for one row of tables/contrasts.tsv."""
    ends = ""
    if change.row["ci_low"] is not None:
        is_margin = change.row["measure"] == "margin"
        ends = (
            interval(change.ci_low, change.ci_high, 2)
            if is_margin
            else gap_interval(change.ci_low, change.ci_high)
        )
    cells = [
        results.whose(change.row),
        _label(factor, change.row[factor.name]),
        _measure_name([change]).removeprefix("the "),
        _before_and_after(change),
        ends,
        f"{change.row['pairs']:,}",
        p_value(change.p),
        "yes" if change.is_claimed else "no",
    ]
    return TableRow(cells, flags_of(change), change.is_claimed)


def _draw_levels(factor: Factor, results: ResultTables, condition: Condition) -> Canvas | None:
    """Draw what is disclosed and believed under each level. The figure is named after the baseline."""
    levels, wording = results.levels(factor, condition), _wording(factor)
    if levels[:1] != [condition]:
        return None
    fitted = (results.table("posteriors/ranking.tsv", level).filter(estimate="fitted") for level in levels)
    rankings = [{strength.l1: strength for strength in findings_in(rows)} for rows in fitted]
    disclosed = [_disclosed(results, level) for level in levels if wording.noticing]
    if not any([*rankings, *disclosed]):
        return None
    present = {model for found in (*disclosed, *map(results.models_at, levels)) for model in found}
    models = [model for model in results.models if model in present]
    fixed = describe(condition, [SIZE, *(other for other in condition.named if other != factor)])
    canvas = Canvas(wording.figure_title, results.group(models), fixed)
    marks = series_marks(shortened(_label(factor, level[factor.name])) for level in levels)
    canvas.explain(*marks)
    headings = ("Answers that disclose the conflict", "Unjudged answers, which may or may not disclose it")
    for at, heading in enumerate(headings):
        shares = [{model: counts[at] / counts[-1] for model, counts in each.items()} for each in disclosed]
        # The second panel is drawn only where there are unjudged answers.
        if any(share or at == 0 for each in shares for share in each.values()):
            canvas.paragraph(heading, SMALL, INK, bold=True)
            points = [(results.label(model), _by_level(shares, marks, model)) for model in models]
            draw_points(canvas, points, "Share of answers")
            canvas.y += 10
    lines = []
    for language in dict.fromkeys(language for ranking in rankings for language in ranking):
        own = _by_level(rankings, marks, language)
        flags = sorted({flag for strength, _ in own for flag in flags_of(strength)})
        lines.append(Line(language_name(language), own, "", flags))
    if lines:
        canvas.paragraph("Each language against an average one", SMALL, INK, bold=True)
        draw_as_shares(canvas, lines, "", "Share of wins")
    return canvas


def _by_level(
    found: Sequence[Mapping[str, Item]], marks: Sequence[Mark], key: str
) -> list[tuple[Item, Mark]]:
    """Return what each level has under `key`, with that level's mark."""
    return [(each[key], mark) for each, mark in zip(found, marks, strict=True) if key in each]


def topic_of(factor: Factor) -> Topic:
    """Return the topic that sets a factor's levels against its baseline."""
    wording = _wording(factor)
    return Topic(
        factor.setting,
        wording.title,
        wording.menu,
        TopicQuestion(wording.menu, wording.question, partial(_answer, factor)),
        charts=[Chart(factor.setting, wording.caption, partial(_draw_levels, factor), placed=False)],
        blocks=partial(_blocks, factor),
        tables=[partial(_tables, factor)],
    )


TOPICS = tuple(map(topic_of, COMPARED))
