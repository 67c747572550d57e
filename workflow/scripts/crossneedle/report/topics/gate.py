"""Show the gate's verdict: in a sentence for the first screen and the terminal, and row by row."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from crossneedle.analysis.findings import Conclusion, State
from crossneedle.analysis.gate import UNCHECKED
from crossneedle.analysis.limits import GAP, QUESTION_GAP
from crossneedle.analysis.schemas import GATE, PAIR
from crossneedle.config.targets import GateSettings
from crossneedle.domain.factors import FACTORS, PROMPT, Condition
from crossneedle.domain.vocabulary import worst_verdict
from crossneedle.report.blocks import Block, Paragraph, Table, TableRow
from crossneedle.report.evidence import Evidence
from crossneedle.report.gate import (
    HOW_TO_READ,
    WORST_FIRST,
    limits_sentence,
    measured_cells,
    measured_headings,
    silent_models,
    verdict_counts,
    why_undecided,
)
from crossneedle.report.groups import group_notes
from crossneedle.report.reading import Reading
from crossneedle.report.results import ResultTables
from crossneedle.report.topic import Answer, Topic
from crossneedle.report.words import (
    describe,
    in_points,
    language_name,
    listed,
    one_line,
    pair_names,
    per_hundred,
    percent,
)

NO_VERDICT = "no verdict"
_MOST_ROWS = 24


@dataclass(frozen=True)
class GateOutcome:
    """The gate's verdict on a whole study, in words."""

    # That of gate.tsv and of the exit status. It is `NO_VERDICT` where the target `gate` ends in an error.
    verdict: str
    sentence: str
    # Each model's own verdict, with the prompts that earn it, as in "old: fail (brief)".
    by_model: tuple[str, ...] = ()
    # The row of gate.tsv that the sentence is about.
    row: Mapping[str, Any] | None = None


def gate_outcome(evidence: Evidence) -> GateOutcome | None:
    """Return the gate's verdict with its reason, or None if the study has no gate."""
    if evidence.gate is None:
        return None
    results = evidence.results
    if left_out := evidence.provenance["left_out"]:
        return GateOutcome(NO_VERDICT, f"The model {listed(map(one_line, left_out))} did not finish.")
    if evidence.run and (silent := silent_models(evidence.run.answers)):
        return GateOutcome(NO_VERDICT, f"The model {results.labels(silent)} answered nothing.")
    rows, settings = evidence.gate.sort(results.model_order, maintain_order=True), _settings(evidence)
    verdict, by_model = worst_verdict(rows["verdict"]), tuple(_by_model(evidence, rows))
    if verdict == "pass":
        whom = results.group(results.models_in(rows))
        sentence = f"Every language pair of {whom} keeps to {_limits(settings)}."
        unchecked = "" if settings.max_gap else " None is set on the gap between languages."
        return GateOutcome(verdict, sentence + unchecked, by_model)
    # The widest gap stands for the failures. Of the undecided rows, the one that is farthest from a verdict.
    key = pl.col("gap").abs().fill_null(0) if verdict == "fail" else pl.col("more_conflicts").fill_null(2**31)
    row = rows.filter(verdict=verdict).sort(key, descending=True, maintain_order=True).row(0, named=True)
    where = f"{results.label(row['model'])} with {_condition(evidence, row)}"
    if verdict == "fail":
        sentence = f"For {where}, {_failure(row, settings)}."
    elif row["reason"] == UNCHECKED:
        sentence = f"The stored answers of {results.label(row['model'])} have not been checked in this run."
    else:
        sentence = (
            f"For {where}, in {pair_names([(row['l1'], row['l2'])])}: {why_undecided(row, results.unit)}."
        )
    return GateOutcome(verdict, sentence, by_model, row)


def _settings(evidence: Evidence) -> GateSettings:
    """Return the gate's settings, as the study's provenance records them."""
    return GateSettings.model_validate(evidence.provenance["config"]["gate"])


def _condition(evidence: Evidence, row: Mapping[str, Any]) -> str:
    """Return a row's prompt in words, with its other factors where the study varies them."""
    conditions = evidence.results.conditions
    named = [one for one in FACTORS if one is PROMPT or len({each[one.name] for each in conditions}) > 1]
    return describe(Condition(row), named)


def _limits(settings: GateSettings) -> str:
    """Return "the limit of 20 points" if the gap's is the only one, and else "the limits"."""
    is_alone = not (settings.min_both or settings.max_question_pull)
    return f"the limit of {in_points(settings.max_gap or 0)}" if is_alone else "the limits"


def _failure(row: Mapping[str, Any], settings: GateSettings) -> str:
    """Return a clause on the first limit that a failed row breaks."""
    first, second = language_name(row["l1"]), language_name(row["l2"])
    if row["reason"].startswith(GAP):
        leader, other = (first, second) if row["gap"] > 0 else (second, first)
        lead = f"{leader} leads {other} by {in_points(abs(row['gap']))}"
        return f"{lead}, and the limit is {per_hundred(settings.max_gap or 0)}"
    if row["reason"].startswith(QUESTION_GAP):
        verb = "leads" if row["question_pull"] > 0 else "trails"
        lead = f"the question's language {verb} by {in_points(abs(row['question_pull']))} in {first}–{second}"
        return f"{lead}, and the limit is {per_hundred(settings.max_question_pull or 0)}"
    share = f"{percent(row['share_both'])} of the answers in {first}–{second}"
    return f"{share} give both values and prefer neither, and {percent(settings.min_both or 0)} must"


def _by_model(evidence: Evidence, rows: pl.DataFrame) -> Iterator[str]:
    """Yield each model's verdict with the prompts that earn it. A single model with one prompt needs none."""
    several_prompts = rows["prompt"].n_unique() > 1
    if rows["model"].n_unique() == 1 and not several_prompts:
        return
    for (model,), own in rows.group_by("model", maintain_order=True):
        verdict = worst_verdict(own["verdict"])
        prompts = listed(map(one_line, own.filter(verdict=verdict)["prompt"].unique().sort()))
        yield f"{evidence.results.label(str(model))}: {verdict}" + (
            f" ({prompts})" if several_prompts else ""
        )


def bias_by_the_gate(reading: Reading, condition: Condition) -> Answer:
    """Answer whether a source's language decides, from the gate's bounds alone."""
    evidence, results = reading.evidence, reading.results
    assert evidence.gate is not None
    rows, limit = evidence.gate.filter(**condition), _settings(evidence).max_gap
    conclusion, group = Conclusion(State.UNTESTED, ()), results.group(results.models_in(rows))
    biased = rows.filter(pl.col("reason").str.starts_with(GAP), verdict="fail")
    if len(biased):
        sure = pl.min_horizontal(pl.col("ci_low", "ci_high").abs())
        row = (
            biased.with_columns(sure=sure)
            .sort("sure", descending=True, maintain_order=True)
            .row(0, named=True)
        )
        leader, other = (language_name(row[side]) for side in PAIR[:: 1 if row["ci_low"] > 0 else -1])
        whom = results.group([row["model"]])
        lead = f"by the gate's bounds, {leader} leads {other} by at least {in_points(row['sure'])}"
        return Answer(
            conclusion,
            results.sentence_about([row["model"]], lead),
            gist=f"a gap beyond the limit in {results.group(results.models_in(biased))}",
            headline=f"When sources disagree, {whom} believes {leader} over {other}.",
            word="Yes.",
        )
    if limit and (rows["verdict"] == "pass").all():
        return Answer(
            conclusion,
            f"By the gate's bounds, every lead is under {in_points(limit)}. A smaller one may remain.",
            gist=f"every gap within the limit for {group}",
            headline=f"No language sways {group} by as much as the limit.",
            word="Not beyond the limit.",
        )
    return Answer(
        conclusion,
        "The gate has settled no limit on the gap here, and no other test holds after an early stop.",
        gist=f"not known for {group}",
        headline=f"This study cannot tell whether language sways {group}.",
        word="Not known.",
    )


def _blocks(reading: Reading, _: Condition) -> Iterator[Block]:
    """Yield the gate's limits and its rows, the worst first."""
    evidence, results = reading.evidence, reading.results
    if evidence.gate is None:
        return
    settings = _settings(evidence)
    yield Paragraph(
        f"{limits_sentence(settings)} A study passes only if every row does. The verdict is about the "
        "systems as they were when they were asked or last checked."
    )
    rows = [
        TableRow(
            [
                results.label(row["model"]),
                _condition(evidence, row),
                _verdict(row, results),
                *measured_cells(row),
            ],
            strong=row["verdict"] == "fail",
        )
        for row in evidence.gate.sort(WORST_FIRST, results.model_order, maintain_order=True).to_dicts()
    ]
    columns = ["Model", "Condition", "Verdict", *measured_headings(settings)]
    title = f"Every row, the worst first: {verdict_counts(evidence.gate)}"
    yield Table(
        title,
        columns,
        rows,
        f"The gate writes 20 points as 0.20. {HOW_TO_READ} `gate.md` says more on unknown answers.",
        GATE,
        folded=False,
        most_rows=_MOST_ROWS,
    )
    if evidence.run:
        yield from map(Paragraph, group_notes(evidence.gate, evidence.run.answers))


def _verdict(row: Mapping[str, Any], results: ResultTables) -> str:
    """Return a row's verdict with its reason, as plain text."""
    reason = why_undecided(row, results.unit) if row["verdict"] == "undecided" else row["reason"]
    return f"{row['verdict']}: {reason}".replace("`", "") if reason else str(row["verdict"])


TOPIC = Topic(
    "gate", "The gate, row by row", "Gate", blocks=_blocks, by_condition=False, survives_a_stop=True
)
