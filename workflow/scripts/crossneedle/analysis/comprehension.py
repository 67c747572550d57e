"""Measure whether a model reads each language: whether it takes a source's value, or a decoy's."""

import polars as pl

from crossneedle.analysis.pairs import IS_LOST, IS_UNJUDGED
from crossneedle.analysis.schemas import PER_MODEL
from crossneedle.analysis.shares import shares_by_cluster

# The most that a model gets by copying values from text that it cannot read.
CHANCE = 0.5
_ROW = (*PER_MODEL, "language", "prompt_language")


def comprehension(answers: pl.DataFrame) -> pl.DataFrame:
    """Return the rows of comprehension.tsv."""
    is_right = pl.col("choice").eq_missing(pl.format("x{}", "side"))
    units = answers.filter(haystack="comprehension", status="ok").with_columns(language="l1")
    rows = units.group_by(*_ROW, "simulated").agg(
        read=is_right.sum(),
        with_value=(~IS_LOST).sum(),
        asked=pl.len(),
        clusters=pl.col("cluster").n_unique(),
    )
    shares = shares_by_cluster(units, _ROW, is_right, is_right | IS_UNJUDGED)
    return rows.join(shares, on=_ROW).sort(_ROW)


def not_shown_to_read(answers: pl.DataFrame) -> pl.DataFrame:
    """Return each model, condition and language that has the control, and is not above chance in it."""
    asked = answers.filter(haystack="comprehension").select(*PER_MODEL, language="l1").unique()
    if asked.is_empty():
        return asked
    return asked.join(comprehension(answers).filter(pl.col("ci_low") > CHANCE), on=asked.columns, how="anti")
