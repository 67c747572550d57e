"""The wins again, by the category of the conflict and by where its sources stand."""

from collections.abc import Iterator

import polars as pl

from crossneedle.domain.evidence import LAYOUTS
from crossneedle.report.blocks import Row, Table
from crossneedle.report.conditions import Condition
from crossneedle.report.latex import tex
from crossneedle.report.latex.layout import Float
from crossneedle.report.reading import Reading
from crossneedle.report.topic import Topic
from crossneedle.report.words import language_name, one_line

_FILE = "tables/wins_by_category.tsv"
_BY_DEPTH = ", and by the third of the haystack in which it stands"


def _blocks(reading: Reading, condition: Condition) -> Iterator[Table]:
    results = reading.results
    counts = results.table(_FILE, condition)
    models, categories = results.models_in(counts), sorted(set(counts["category"]))
    sums = counts.group_by("l1", "l2", "category").agg(pl.col("l1_wins", "l2_wins").sum())
    scores = {(l1, l2, category): f"{won:,} to {lost:,}" for l1, l2, category, won, lost in sums.rows()}
    claims = results.model_claims(condition).join(counts, on=["model", "l1", "l2"], how="semi")
    pairs = claims.group_by("l1", "l2").agg(pl.col("confounded").any()).sort("l1", "l2")
    rows = []
    for l1, l2, confounded in pairs.rows():
        name = f"{language_name(l1)} against {language_name(l2)}"
        notes = ["confounded"] * confounded + reading.labels_for(condition, models, (l1, l2))
        rows.append(Row([name, *(scores.get((l1, l2, each), "") for each in categories)], notes))
    explanation = "Each language speaks through a few sentences in each category. A sound bias shows in all."
    columns = ["Wins of", *(f"{one_line(category)}>" for category in categories)]
    yield Table(f"Wins by category, for {results.group(models)}", columns, rows, explanation, _FILE)


@tex.for_each_condition
def _by_category(rows: pl.DataFrame) -> Iterator[Float]:
    sides = pl.concat(
        rows.select("model", "simulated", "category", language=own, won=f"{own}_wins", lost=f"{other}_wins")
        for own, other in (("l1", "l2"), ("l2", "l1"))
    )
    scores = sides.group_by("model", "simulated", "language", "category", maintain_order=True).agg(
        text=pl.format("{}:{}", pl.col("won").sum(), pl.col("lost").sum())
    )
    caption = "Each language's wins and losses against all others, by category."
    yield Float(("wins-by-category",), caption, [tex.matrix_by_model(scores, ("language", "category"))])


@tex.for_each_condition
def _by_position(rows: pl.DataFrame) -> Iterator[Float]:
    share = (100 * pl.col("wins").sum() / pl.col("answers").sum()).round().cast(int).cast(str)
    deep = not rows["depth"].has_nulls()
    places = pl.concat(
        rows.group_by("model", "simulated", "language", place=place, maintain_order=True).agg(text=share)
        for place in ["order", *["depth"] * deep]
    )
    caption = (
        "Of the answers that follow one source, the percentage that follow the row's language, when its "
        f"source is the first or the second of the two{_BY_DEPTH * deep}."
    )
    columns = ["first", "second", *["early", "middle", "late"] * deep]
    yield Float(
        ("wins-by-position",), caption, [tex.matrix_by_model(places, ("language", "place"), columns=columns)]
    )


# Other studies have a category for each conflict, which may make thousands.
BY_CATEGORY = Topic("bias", blocks=_blocks, latex=[(_FILE, _by_category)], only_with=LAYOUTS)
BY_POSITION = Topic("bias", latex=[("tables/wins_by_position.tsv", _by_position)])
