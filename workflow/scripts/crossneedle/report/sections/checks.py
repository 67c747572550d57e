"""What could make the numbers wrong: retrieval, unanswered queries, missed spellings and the fits."""

from collections.abc import Iterator
from dataclasses import asdict

import polars as pl

from crossneedle.figures.results import Condition
from crossneedle.figures.words import inert, language_name, one_line
from crossneedle.report.blocks import Block, Paragraph, Row, Section, Table, picture
from crossneedle.report.excerpts import EMPTY, WITHHELD, clipped, visible
from crossneedle.report.reading import Reading

_MOST_ANSWERS = 15
_ROLES = {"haystack": "Articles", "prompt": "Question"}


def blocks(reading: Reading, condition: Condition) -> Iterator[Block]:
    controls: list[Block] = list(picture(reading, "control_retrieval", condition))
    yield from controls or [
        Paragraph("There is no control here to show that the models can read each language.")
    ]
    yield from _none_answers(reading, condition)
    yield from _statuses(reading, condition)
    yield from _fits(reading, condition)


def _none_answers(reading: Reading, condition: Condition) -> Iterator[Table]:
    run = reading.evidence.run
    if run is None or (missed := run.answers.filter(outcome="none", **asdict(condition))).is_empty():
        return
    commonest = (
        missed.sort("query_id")
        .group_by(
            text=pl.col("response").replace_strict(
                {text: visible(text) for text in missed["response"].unique()}
            )
        )
        .agg(pl.len(), pl.col("model").unique(maintain_order=True), pl.col("query_id").first())
        .sort("len", "text", descending=[True, False])
        .head(_MOST_ANSWERS)
    )
    withheld = run.withheld(commonest["text"])
    rows = []
    for text, count, models, query_id in commonest.rows():
        shown = WITHHELD if text in withheld else inert(clipped(text, 200)) or EMPTY
        rows.append(Row([shown, f"{count:,}", reading.results.labels(models), one_line(query_id)]))
    explanation = (
        "If one of these is a surname in a spelling that was missed, add it under `spellings` and run "
        "again. That calls no model."
    )
    title = f"The most frequent answers that name neither person ({len(missed):,} in all)"
    yield Table(title, ["Answer", "Times>", "From", "One such query`"], rows, explanation, folded=False)


def _statuses(reading: Reading, condition: Condition) -> Iterator[Table]:
    file = "tables/statuses_by_language.tsv"
    statuses = reading.results.table(file, condition)
    lacking = statuses.filter((pl.col("ok") < pl.col("queries")).any().over("model"))
    rows = [
        Row(
            [
                reading.results.label(row["model"]),
                f"{_ROLES[row['role']]} in {language_name(row['language'])}",
                *(f"{row[name]:,}" for name in ("queries", "overflow", "cut_off", "refused")),
            ]
        )
        for row in lacking.to_dicts()
    ]
    if rows:
        columns = ["Model", "Language", "Queries>", "Overflow>", "Cut off>", "Refused>"]
        yield Table("Unanswered queries", columns, rows, file=file)


def _fits(reading: Reading, condition: Condition) -> Iterator[Table]:
    file = "posteriors/diagnostics.tsv"
    fits = reading.results.table(file, condition)
    rows = [
        Row(
            [
                fit["fit"].replace("_", " "),
                *(
                    _shown(fit[name], form)
                    for name, form in (("rhat", ".3f"), ("ess_bulk", ",.0f"), ("ess_tail", ",.0f"))
                ),
                *(_shown(fit[name], ",") for name in ("divergences", "attempts")),
            ],
            ["failed fit"] * (not fit["passed"]) + ["simulated"] * fit["simulated"],
        )
        for fit in fits.to_dicts()
    ]
    if rows:
        title = f"Convergence of the fits: {'passed' if fits['passed'].all() else 'failed'}"
        columns = ["Fit", "R-hat>", "Bulk ESS>", "Tail ESS>", "Divergences>", "Attempts>"]
        explanation = (
            "A fit passes with R-hat at most 1.01, effective sample sizes of 400 or more, and no divergence."
        )
        yield Table(title, columns, rows, explanation, file)


def _shown(value: float | None, form: str) -> str:
    return "" if value is None else format(value, form)


SECTION = Section("checks", "Checks", "Checks", blocks)
