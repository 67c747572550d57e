"""Join each bilingual conflicting query to its contrastive twin, and count the pairs' outcomes.

The twin is the same query with the two sources' languages exchanged. A cell counts the outcomes of one model,
condition, prompt language and language pair.
"""

from collections.abc import Sequence

import polars as pl

from crossneedle.analysis.schemas import PAIR, PAIR_OUTCOMES, PER_MODEL
from crossneedle.domain.vocabulary import HAYSTACK_KINDS, POOLED

LAYOUT = ("category", "x1", "x2", "replicate")
# What a layout has in common with its mirror. A cluster may hold many of these.
MIRRORS = (
    "category",
    "replicate",
    pl.min_horizontal("x1", "x2").alias("x1"),
    pl.max_horizontal("x1", "x2").alias("x2"),
)
SORTED_PAIR = (pl.min_horizontal(PAIR).alias("l1"), pl.max_horizontal(PAIR).alias("l2"))
CELL = (*PER_MODEL, "prompt_language", *PAIR)
ANSWERED = pl.col("outcome") != "unanswered"
# Of a query: it has no answer, or one that gives neither value.
IS_LOST = (pl.col("status") != "ok") | pl.col("choice").eq_missing("none")
# Of a query: it is not known which value its answer stands behind, if any.
IS_UNJUDGED = (pl.col("status") == "ok") & pl.col("choice").is_null()
# Of a query: the judge or the user read its choice, and not the rules.
IS_READ_BEYOND_RULES = pl.col("chosen_by").is_in(["judge", "user"])
# Of a query: the values that its answer gives, in the terms of `outcome`. Where a judge or the user read it,
# their choice stands in for the values that the rules matched, so "two weeks" can give 14.
GIVEN = pl.when(IS_READ_BEYOND_RULES).then(pl.col("choice").replace("open", "both")).otherwise("outcome")
# Of a query: it is no `Variant`, such as a solo one. Those have tables of their own.
IS_PLAIN = pl.col("haystack").is_in(HAYSTACK_KINDS)
NET_WIN = pl.col("outcome").replace_strict({"l1_wins": 1, "l2_wins": -1}, default=0, return_dtype=pl.Int64)
# Of a cell: its decisive contrastive pairs.
TRIALS = pl.col("l1_wins") + pl.col("l2_wins")
_OF_A_QUERY = ("status", "choice", "query_id", "margin", "name_probability")
# The question is in one of the two sources' languages.
IS_IN_OWN = pl.any_horizontal(pl.col(PAIR) == pl.col("prompt_language"))


def contrastive_pairs(answers: pl.DataFrame) -> pl.DataFrame:
    """Return a row per contrastive pair and prompt language, with l1 before l2 and one of `PAIR_OUTCOMES`.

    In query `query_id_a`, l1 carries x1. In `query_id_b`, it carries x2. `preference` is half the
    difference between their margins, in which a preference for one value cancels.

    Of its two answers, `l1_followed`, `l2_followed`, `open` and `unjudged` count the choices, `with_value` is
    their sum, and `missing` counts the queries that have no answer. A pair is `balanced` if neither it nor a
    counterpart overflowed, which is no doing of the model's, and `complete` if all of them were answered.
    """
    queries = answers.filter(haystack="bilingual_conflict").select(
        *PER_MODEL,
        "prompt_language",
        *LAYOUT,
        "query_id",
        "status",
        "margin",
        "name_probability",
        "cluster",
        "kind",
        "pack",
        *SORTED_PAIR,
        choice=pl.when(pl.col("status") == "ok").then(pl.col("choice").cast(str).fill_null("unjudged")),
        in_order=pl.col("l1") < pl.col("l2"),
    )

    def half(rows: pl.Expr, name: str) -> pl.DataFrame:
        return (
            queries.filter(rows)
            .drop("in_order")
            .rename({column: f"{column}_{name}" for column in _OF_A_QUERY})
        )

    key = [*CELL, *LAYOUT, "cluster", "kind", "pack"]
    joined = half(pl.col("in_order"), "a").join(
        half(~pl.col("in_order"), "b"), on=key, how="full", coalesce=True, nulls_equal=True, validate="1:1"
    )
    a, b = pl.col("choice_a"), pl.col("choice_b")

    def count(in_a: list[str], in_b: list[str] | None = None) -> pl.Expr:
        return pl.sum_horizontal(a.is_in(in_a).cast(int), b.is_in(in_b or in_a).cast(int))

    outcome = (
        pl.when(a.is_null() | b.is_null())
        .then(pl.lit("unanswered"))
        .when((a == "none") | (b == "none"))
        .then(pl.lit("failure"))
        .when(count(["open", "unjudged"]) > 0)
        .then(pl.lit("both"))
        .when(a == b)
        .then(pl.lit("same_surname"))
        .when(a == "x1")
        .then(pl.lit("l1_wins"))
        .otherwise(pl.lit("l2_wins"))
    )
    held = (pl.col("name_probability_a") + pl.col("name_probability_b")) / 2
    pairs = joined.select(
        *key,
        "query_id_a",
        "query_id_b",
        outcome=outcome,
        overflowed=pl.any_horizontal(pl.col("status_a", "status_b").eq_missing("overflow")),
        l1_followed=count(["x1"], ["x2"]),
        l2_followed=count(["x2"], ["x1"]),
        open=count(["open"]),
        unjudged=count(["unjudged"]),
        with_value=count(["x1", "x2", "open", "unjudged"]),
        missing=a.is_null().cast(int) + b.is_null().cast(int),
        # An answer that never comes to a value has no fork. Its pair favours neither, as in the gap.
        preference=pl.when(held.is_not_null()).then(
            (pl.col("margin_a") - pl.col("margin_b")).fill_null(0) / 2
        ),
        name_probability=held,
    )
    return pairs.with_columns(
        balanced=is_balanced(~pl.col("overflowed")),
        complete=is_balanced(ANSWERED),
        confounded=is_confounded().over(*PER_MODEL, *PAIR),
    ).sort(key)


def is_balanced(answered: pl.Expr) -> pl.Expr:
    """Return an expression: whether `answered` holds for a contrastive pair and all of its counterparts.

    Mirror layouts cancel a preference for the majority language, and a pair's own two prompt languages cancel
    one for the question's. Overflow depends on language, so it can remove one and leave the other.
    """
    asked_in_own = (pl.col("prompt_language") == pl.col("l1")) | (pl.col("prompt_language") == pl.col("l2"))
    counterparts = pl.when(asked_in_own).then(pl.col("l1")).otherwise("prompt_language")
    return answered.all().over(*PER_MODEL, *PAIR, *MIRRORS, counterparts)


def towards_the_question(pairs: pl.DataFrame) -> pl.DataFrame:
    """Return the pairs asked in one of their own languages, with that language's counts as l1's.

    Their gap then measures the preference for the question's language. A bias for either language cancels,
    since it raises this gap under one question language as much as it lowers it under the other.
    """
    in_l1, in_l2 = (pl.col("prompt_language") == pl.col(side) for side in PAIR)
    turned = pl.col("outcome").replace({"l1_wins": "l2_wins", "l2_wins": "l1_wins"})
    return pairs.filter(in_l1 | in_l2, ~pl.col("confounded")).with_columns(
        l1_followed=pl.when(in_l1).then("l1_followed").otherwise("l2_followed"),
        l2_followed=pl.when(in_l1).then("l2_followed").otherwise("l1_followed"),
        outcome=pl.when(in_l1).then("outcome").otherwise(turned),
    )


def tally(column: str, *values: str) -> list[pl.Expr]:
    """Return an aggregation for each of `values`, named after it, that counts its rows in `column`."""
    return [(pl.col(column) == value).sum().cast(pl.Int64).alias(value) for value in values]


def with_pooled(
    by_model: pl.DataFrame, keys: Sequence[str], *totals: pl.Expr, where: pl.Expr | bool = True
) -> pl.DataFrame:
    """Return `by_model` plus pooled rows, which aggregate `totals` over the models by `keys` and cluster.

    Only rows that meet `where` are pooled. The models read the same texts, so together they have no more
    clusters than one of them.
    """
    pooled = (
        by_model.filter(where)
        .group_by(*keys, "cluster", maintain_order=True)
        .agg(*totals, pl.col("confounded").any(), models="model")
        .with_columns(model=pl.lit(POOLED))
    )
    return pl.concat([by_model.with_columns(models=pl.concat_list("model")), pooled], how="diagonal_relaxed")


def models_behind(models: pl.Expr) -> list[pl.Expr]:
    """Return the aggregations `models` and `model_count`, which list and count the names in `models`."""
    names = models.unique().sort()
    return [names.str.join(", ").alias("models"), names.len().alias("model_count")]


def count_cells(pairs: pl.DataFrame) -> pl.DataFrame:
    """Count the pairs of each outcome, by model, condition, prompt language and language pair."""
    return pairs.group_by(CELL).agg(tally("outcome", *PAIR_OUTCOMES)).sort(CELL)


def is_confounded() -> pl.Expr:
    """Return an aggregation that tells whether questions were asked in exactly one of a pair's languages."""
    asked_in_l1, asked_in_l2 = ((pl.col("prompt_language") == pl.col(side)).any() for side in PAIR)
    return asked_in_l1 != asked_in_l2


def in_a_confounded_pair(answers: pl.DataFrame) -> pl.Series:
    """Tell of each answer to sources in two languages whether its language pair `is_confounded`."""
    return answers.with_columns(SORTED_PAIR).select(is_confounded().over(*PER_MODEL, *PAIR)).to_series()


def sum_over_prompt_languages(cells: pl.DataFrame) -> pl.DataFrame:
    """Sum the cells by model, condition and language pair. A sum is null if any of its terms is."""

    def total(counts: pl.Expr) -> pl.Expr:
        return pl.when(counts.is_not_null().all()).then(counts.sum())

    return cells.group_by(*PER_MODEL, *PAIR).agg(
        pl.col("l1_wins", "l2_wins").sum(),
        unanswered=total(pl.col("unanswered")),
        pairs=total(pl.sum_horizontal(PAIR_OUTCOMES, ignore_nulls=False)),
        prompt_languages=pl.len().cast(pl.Int64),
        confounded=is_confounded(),
    )
