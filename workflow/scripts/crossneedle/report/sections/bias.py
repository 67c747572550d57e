"""The evidence on each model's own bias."""

from collections.abc import Iterator

import polars as pl

from crossneedle.core.vocabulary import CATEGORIES
from crossneedle.figures.results import Condition
from crossneedle.figures.words import language_name
from crossneedle.report.blocks import Block, Heading, Paragraph, Row, Section, Table, picture, warnings
from crossneedle.report.reading import Reading
from crossneedle.report.sections.listings import claims_table


def blocks(reading: Reading, condition: Condition) -> Iterator[Block]:
    claims = reading.results.model_claims(condition)
    if len(claims):
        yield Paragraph(
            "Each haystack is asked twice, with the languages of the two conflicting articles swapped. "
            "A language wins when the answer follows it both times."
        )
        yield from picture(reading, "wins", condition)
        yield from warnings(reading, "bias", condition)
        yield claims_table(reading, condition, "Tests, by model and pair", claims)
        yield from _by_category(reading, condition)
    for figure in picture(reading, "prompt_language", condition):
        yield Heading("The language of the question")
        yield figure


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
    explanation = (
        "Each language speaks through eight sentences, two in a category. A real bias shows in all four."
    )
    columns = ["Wins of", *(f"{category}>" for category in categories)]
    yield Table(f"Wins by category, for {results.group(models)}", columns, rows, explanation, file)


SECTION = Section("bias", "Language bias, model by model", "Bias", blocks)
