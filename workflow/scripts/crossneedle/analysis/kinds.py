"""The gap for each kind of value. It describes, and supports no claim."""

import polars as pl

from crossneedle.analysis.gaps import estimate_gaps
from crossneedle.analysis.schemas import PAIR, PER_MODEL
from crossneedle.domain.evidence import UnitOfEvidence
from crossneedle.domain.factors import CONDITION


def wins_by_kind(pairs: pl.DataFrame, unit: UnitOfEvidence) -> pl.DataFrame:
    """For each model, and pooled where a condition has several. Each interval is for its row alone."""
    usable = pairs.filter("balanced")
    if usable.is_empty() or not unit.samples_facts:
        return pl.DataFrame()
    several = pl.col("model").n_unique().over(CONDITION) > 1
    return estimate_gaps(usable, (*PER_MODEL, "kind", *PAIR), seed=None, unit=unit, pooled=several).rows
