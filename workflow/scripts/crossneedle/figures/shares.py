"""A language's share of wins by the language of the question, for the figure and the sentence alike."""

import polars as pl

from crossneedle.figures.results import Condition, Results

OWN = pl.col("language") == pl.col("prompt_language")


def prompt_language_rows(results: Results, condition: Condition) -> pl.DataFrame:
    """Each row with a `weight`: its decided pairs, or 1 throughout if any row gives a percentage alone."""
    rows = results.table("tables/win_percent_by_prompt.tsv", condition).drop_nulls("percent")
    decided = pl.col("wins") + pl.col("losses")
    return rows.with_columns(weight=pl.when(decided.is_not_null().all()).then(decided).otherwise(1))


def share() -> pl.Expr:
    """An aggregation over `prompt_language_rows`."""
    return ((pl.col("percent") * pl.col("weight")).sum() / pl.col("weight").sum() / 100).alias("share")
