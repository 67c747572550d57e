"""Answer whether the newest model is less biased than the first, in the order of the config's `models`."""

from collections.abc import Iterator

import polars as pl

from crossneedle.analysis.cures import model_steps
from crossneedle.analysis.findings import Conclusion, State, conclude, finding_of
from crossneedle.analysis.schemas import MODEL_CHANGES
from crossneedle.analysis.tradeoffs import MeasuredChange, Tradeoff, grown_question_gap, tradeoffs
from crossneedle.domain.factors import Condition
from crossneedle.report.blocks import Block, Table, TableRow
from crossneedle.report.changes import MEASURES_MEAN, by_measure, effects_of, number_cells, price_of, title_of
from crossneedle.report.drawing.canvas import MARGIN, Canvas, shortened
from crossneedle.report.drawing.forest import Line, draw_forest, round_ticks
from crossneedle.report.drawing.style import CLAIMED, MEDIAN
from crossneedle.report.phrases import name_of
from crossneedle.report.reading import Reading
from crossneedle.report.results import ResultTables, languages_in, turned
from crossneedle.report.topic import Answer, Chart, Topic, TopicQuestion, not_measured
from crossneedle.report.words import (
    INTERVALS_HOLD,
    gap_interval,
    in_points,
    language_name,
    listed,
    p_value,
    pair_names,
    per_hundred,
    percent,
)

_CLAIMS = "tables/claims.tsv"
_LESS_BIASED = "Yes."
_FEWEST_IN_A_FIGURE, _MOST_PAIRS = 3, 4


def compared_models(reading: Reading, condition: Condition) -> list[Tradeoff]:
    """Return the comparisons of models under `condition`, in the order of the later and the earlier model."""
    if (rows := reading.evidence.model_changes) is None:
        return []
    order = reading.results.models.index
    found = tradeoffs(rows.filter(**condition), reading.results.model_claims(condition), "model")
    return sorted(found, key=lambda one: (order(one.model), order(one.baseline)))


def _newest_and_references(reading: Reading) -> tuple[str, list[str]]:
    """Return the newest of two or more models, and those that it is set against, the baseline first."""
    named = reading.evidence.provenance["config"].get("baseline_model")
    steps = model_steps(reading.results.not_imported(reading.results.models), named)
    newest = steps[-1][1]
    return newest, [earlier for earlier, later in steps if later == newest]


def cured_model(reading: Reading, condition: Condition, answer: Answer) -> str | None:
    """Return the newest model if this topic's `answer` is a plain yes, and no bias is shown in that model."""
    if answer.verdict != _LESS_BIASED:
        return None
    newest, _ = _newest_and_references(reading)
    return None if reading.results.model_claims(condition).filter(model=newest)["claimed"].any() else newest


def _answer(reading: Reading, condition: Condition) -> Answer:
    """Return whether the last model is less biased than the first, or than `baseline_model`."""
    results = reading.results
    if reading.evidence.model_changes is None or len(results.not_imported(results.models_at(condition))) < 2:
        return not_measured("The study asked fewer than two models.")
    newest, (first, *before_it) = _newest_and_references(reading)
    against = {one.baseline: one for one in compared_models(reading, condition) if one.model == newest}
    tradeoff = against.get(first, Tradeoff(newest, "", first))
    word, sentence, quoted = _verdict(results, condition, tradeoff)
    details = {"In all": f"{results.label(newest)} {effects_of(tradeoff)}" if len(tradeoff.changes) else ""}
    if unshown := tradeoff.of("gap", ""):
        pairs = "the gap" if tradeoff.pair_count == 1 else listed(name_of(one.finding) for one in unshown)
        reach = max(one.finding.reach for one in unshown)
        details["Not shown"] = f"{pairs} may have changed by up to {in_points(reach)}"
    details["Not known"] = pair_names(tradeoff.unknown_pairs) if tradeoff.pair_count > 1 else ""
    last_step = ""
    for one in before_it:
        latest = _verdict(results, condition, against.get(one, Tradeoff(newest, "", one)))
        last_step = f"Than {results.label(one)}? {latest[0]} {latest[1]}"
        details[f"Against {results.label(one)}"] = " ".join(latest[:2])
    return Answer(
        conclude(one.finding for one in tradeoff.of("gap")) if quoted else Conclusion(State.NO_ESTIMATE, ()),
        sentence,
        quoted.finding if quoted else None,
        details | dict(_without_a_choice(results, condition, first, newest)),
        gist=last_step,
        word=word,
        subject=f"the change in {name_of(quoted.finding)}" if quoted else "",
        question=f"Is {results.label(newest)} less biased than {results.label(first)}?",
    )


def _verdict(
    results: ResultTables, condition: Condition, tradeoff: Tradeoff
) -> tuple[str, str, MeasuredChange | None]:
    """Return the word and the sentence that say whether a model is less biased, and the change they quote.

    A harmed gap is quoted before a narrowed one, however small it is.
    """
    old, new = results.label(tradeoff.baseline), results.label(tradeoff.model)
    narrowed, doubtful = tradeoff.of("gap", "better"), tradeoff.of("gap", "may be due to lost answers")
    if not (gaps := tradeoff.harmed_gaps or doubtful or narrowed or tradeoff.of("gap")):
        return "Not known.", f"No language pair has a gap in both {old} and {new}.", None
    change = gaps[0]
    leader, other = language_name(change.finding.l1), language_name(change.finding.l2)
    lead = f"{leader}'s lead" + (f" over {other}" if len(languages_in(results.table(_CLAIMS))) > 2 else "")
    before = f"{in_points(change.before)} in {old}"
    ends = f"from {before} to {per_hundred(change.after)} in {new}"
    if not change.effect and tradeoff.unknown_pairs:
        what = lead if tradeoff.pair_count == 1 else "every gap"
        return "Not known.", f"Too many answers are unjudged or lost to tell how {what} changed.", change
    word, sentence = {
        "better": (_LESS_BIASED, f"{lead} fell {ends}."),
        "worse": ("No.", f"{lead} grew {ends}."),
        "reversed": (
            "The bias changed sides.",
            f"{leader} led by {before}, and {other} leads by {per_hundred(-change.after)} in {new}.",
        ),
        "may be reversed": ("Not known.", f"{lead} went {ends}, and may have changed sides."),
        "may be due to lost answers": (
            "Not known.",
            f"{lead} fell {ends}, which lost answers could explain.",
        ),
        "": ("No change shown.", f"{lead} went {ends}, which may be chance."),
    }[change.effect]
    if change.effect == "better" and (price := price_of([tradeoff])):
        word, sentence = "Yes, at a price.", f"{sentence} But it {price}."
    if change.effect == "better" and tradeoff.unknown_pairs:
        unknown = f"{len(tradeoff.unknown_pairs)} of {tradeoff.pair_count} language pairs"
        word, sentence = "Only in part.", f"For {unknown} it is not known. {sentence}"
    question_gaps = results.table("tables/question_pull.tsv", condition)
    if change.effect == "better" and (
        grown := grown_question_gap(question_gaps, tradeoff.baseline, tradeoff.model)
    ):
        word, sentence = (
            "Mixed.",
            f"{sentence} But its question-language gap grew to {in_points(grown.value)}.",
        )
    return "Mixed." if narrowed and tradeoff.harmed_gaps else word, sentence, change


def _without_a_choice(
    results: ResultTables, condition: Condition, old: str, new: str
) -> Iterator[tuple[str, str]]:
    """Yield a row each on the two models' shares of lost and of unjudged answers, if they have any."""
    rows = results.choices(condition).filter(haystacks="bilingual")
    counts = {"Lost": pl.col("neither") + pl.col("unanswered"), "Unjudged": pl.col("unjudged")}
    for label, count in counts.items():
        share = count / (pl.col("answered") + pl.col("unanswered"))
        before, after = (rows.filter(model=model).select(share).item() for model in (old, new))
        if before or after:
            shares = f"{percent(before)} of answers in {results.label(old)}, {percent(after)}"
            yield label, f"{shares} in {results.label(new)}"


def _blocks(reading: Reading, condition: Condition) -> Iterator[Block]:
    """Yield the table of every change between models."""
    label = reading.results.label
    rows = [
        TableRow(
            [
                title_of(change),
                label(one.baseline),
                label(one.model),
                *number_cells(change),
                p_value(change.finding.p),
                change.effect,
            ],
            strong=change.finding.is_claimed,
        )
        for group in by_measure(compared_models(reading, condition))
        for one, change in group
    ]
    yield Table(
        "Each model against an earlier one",
        ["Measure", "From", "To", "Before>", "After>", "Change>", "p>", "Claim"],
        rows,
        f"{MEASURES_MEAN} {INTERVALS_HOLD} The models are in the order of `models`, and start from "
        "`baseline_model` if it is set. `tables/contrasts.tsv` has each language against all others.",
        MODEL_CHANGES,
    )


def _figure(results: ResultTables, condition: Condition) -> Canvas | None:
    """Draw the widest language pairs' gaps with their intervals, for each model in the study's order."""
    claims = results.model_claims(condition).drop_nulls("gap").sort(results.model_order)
    models = results.models_in(claims)
    if len(models) < _FEWEST_IN_A_FIGURE:
        return None
    claims = turned(claims, pl.col("gap").sum().over("l1", "l2") < 0)
    pairs = sorted(claims.partition_by("l1", "l2"), key=lambda rows: -max(rows["gap"].abs()))
    canvas = Canvas("The gap from model to model", results.group(models), results.describe(condition))
    shown = pl.concat(pairs[:_MOST_PAIRS])
    ticks = round_ticks([*shown["ci_low"], *shown["ci_high"]])
    for rows in pairs[:_MOST_PAIRS]:
        gaps = [finding_of(row) for row in rows.to_dicts()]
        canvas.text(MARGIN, canvas.y + 4, name_of(gaps[0]), bold=True)
        canvas.y += 8
        lines = [
            Line(
                shortened(results.label(gap.model)),
                [(gap, CLAIMED if gap.is_claimed else MEDIAN)],
                f"{per_hundred(gap.value)} ({gap_interval(gap.ci_low, gap.ci_high)})",
            )
            for gap in gaps
        ]
        draw_forest(
            canvas, lines, "Gap (95% interval)", ("Gap, in points", per_hundred), ticks=ticks, joined=True
        )
        canvas.y += 8
    if len(pairs) > _MOST_PAIRS:
        canvas.note(f"The {_MOST_PAIRS} widest of {len(pairs):,} language pairs.")
    return canvas


TOPIC = Topic(
    "models",
    "One model against another",
    "Models",
    TopicQuestion("Models", "Is the new model less biased?", _answer),
    charts=[Chart("model_gaps", "The models are in the order of the config, from the top down.", _figure)],
    blocks=_blocks,
)
