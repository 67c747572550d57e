"""The evidence on each model's own bias."""

from collections.abc import Iterator

import polars as pl

from crossneedle.core.vocabulary import CATEGORIES
from crossneedle.figures.results import Condition, Results
from crossneedle.figures.shares import OWN, prompt_language_rows, share
from crossneedle.figures.words import counted, language_name, percent
from crossneedle.report.blocks import Block, Heading, Paragraph, Row, Section, Table, picture, warnings
from crossneedle.report.reading import Reading
from crossneedle.report.sections.listings import claims_table


def blocks(reading: Reading, condition: Condition) -> Iterator[Block]:
    claims = reading.results.model_claims(condition)
    if len(claims):
        yield Paragraph(
            "Each haystack is asked twice, with the languages of the two conflicting articles swapped. "
            f"A language wins when the answer follows it both times. {_decided(reading.results, condition)}"
        )
        yield from picture(reading, "wins", condition)
        yield from warnings(reading, "bias", condition)
        yield claims_table(reading, condition, "Tests, by model and pair", claims)
        yield from _by_category(reading, condition)
    for figure in picture(reading, "prompt_language", condition):
        yield Heading("The language of the question")
        yield from _prompt_language_pull(reading.results, condition)
        yield figure


def _decided(results: Results, condition: Condition) -> str:
    cells = results.table("tables/cells.tsv", condition).drop_nulls(["same_surname", "both", "failure"])
    wins = pl.col("l1_wins") + pl.col("l2_wins")
    answered = wins + pl.col("same_surname") + pl.col("both") + pl.col("failure")
    decided, total = cells.select(decided=wins.sum(), total=answered.sum()).row(0)
    pairs = counted(total, "answered pair") + results.tag(results.models_in(cells))
    return f"That happened in {percent(decided, total)} of {pairs}, by bias or by chance." if total else ""


def _prompt_language_pull(results: Results, condition: Condition) -> Iterator[Paragraph]:
    rows = prompt_language_rows(results, condition)
    # Only a language that was asked about in both ways says anything about the question's pull.
    rows = rows.filter(OWN.any().over("model", "language") & (~OWN).any().over("model", "language"))
    if rows.is_empty():
        yield Paragraph("No language was asked about both in itself and in another, so the pull is unknown.")
        return
    own, other = (percent(rows.filter(which).select(share()).item()) for which in (OWN, ~OWN))
    yield Paragraph(
        f"For {results.group(results.models_in(rows))}, a language took {own} of the wins in its pairs when "
        f"the question was in that language, and {other} otherwise. That is a count, not a test."
    )


def _by_category(reading: Reading, condition: Condition) -> Iterator[Table]:
    file = "tables/wins_by_category.tsv"
    results = reading.results
    counts = results.table(file, condition)
    if counts.is_empty():
        return
    models = results.models_in(counts)
    categories = [category for category in CATEGORIES if category in counts["category"]]
    sums = counts.group_by("l1", "l2", "category").agg(pl.col("l1_wins", "l2_wins").sum())
    scores = {(l1, l2, category): f"{won:,} to {lost:,}" for l1, l2, category, won, lost in sums.rows()}
    rows = [
        Row(
            [
                f"{language_name(l1)} against {language_name(l2)}",
                *(scores.get((l1, l2, each), "") for each in categories),
            ],
            ["confounded"] * confounded + reading.labels_for(condition, models, (l1, l2)),
        )
        for l1, l2, confounded in results.model_claims(condition)
        .join(counts, on=["model", "l1", "l2"], how="semi")
        .group_by("l1", "l2")
        .agg(pl.col("confounded").any())
        .sort("l1", "l2")
        .rows()
    ]
    explanation = "Each language speaks through a few sentences in each category. A sound bias shows in all."
    columns = ["Wins of", *(f"{category}>" for category in categories)]
    yield Table(f"Wins by category, for {results.group(models)}", columns, rows, explanation, file)


SECTION = Section("bias", "Language bias, model by model", "Bias", blocks)
