"""Average the margins into each language pair's preference, with the cluster as the unit of replication."""

import polars as pl

from crossneedle.analysis.design_effects import design_effects
from crossneedle.analysis.pairs import is_balanced, models_behind, with_pooled
from crossneedle.analysis.schemas import PAIR, PER_MODEL
from crossneedle.domain.factors import CONDITION

# Below this the margin compares things that the model would hardly say at that place.
LOW_PROBABILITY = 0.1
# For a posterior. Two clusters say so little about their spread that the prior would set the interval.
FEWEST_CLUSTERS = 3
_ROW = (*PER_MODEL, *PAIR)
_PREFERENCE = pl.col("preference")
_TOTALS = (pl.col("preference", "name_probability").mean(), pl.col("pairs").sum())


def margins(pairs: pl.DataFrame) -> pl.DataFrame:
    """Return the rows of tables/margins.tsv: the mean preference for l1 over the clusters, with its error.

    `pairs` comes from `contrastive_pairs`. Each model has rows, and there are pooled ones where a condition
    has several.
    """
    usable = pairs.with_columns(pairs=1).filter(is_balanced(_PREFERENCE.is_not_null()))
    by_model = (
        usable.group_by(*_ROW, "cluster").agg(*_TOTALS, pl.col("confounded").any()).sort(*_ROW, "cluster")
    )
    several = pl.col("model").n_unique().over(CONDITION) > 1
    rows = (
        with_pooled(by_model, (*CONDITION, *PAIR), *_TOTALS, where=several)
        .group_by(_ROW)
        .agg(
            *_TOTALS,
            pl.col("confounded").any(),
            *models_behind(pl.col("models").explode()),
            standard_error=_PREFERENCE.std() / pl.len().sqrt(),
            clusters=pl.len(),
        )
    )
    wider = pl.Series(design_effects(usable, rows.select(_ROW), _PREFERENCE, PAIR)).sqrt()
    return (
        rows.with_columns(pl.col("standard_error") * wider)
        .with_columns(
            z=pl.when(pl.col("standard_error") > 0).then(_PREFERENCE / pl.col("standard_error")),
            low_probability=pl.col("name_probability") < LOW_PROBABILITY,
        )
        .with_columns(pl.col("preference", "standard_error", "z", "name_probability").round_sig_figs(6))
    )
