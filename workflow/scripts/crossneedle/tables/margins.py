"""Each language pair's preference by the margin, with the cluster as the unit of replication."""

import polars as pl

from crossneedle.core.vocabulary import POOLED
from crossneedle.tables.pairs import is_balanced, is_confounded, models_behind
from crossneedle.tables.schemas import CONDITION, PAIR, PER_MODEL

# Below this the model seldom starts with either name, so the margin compares things that it would not say.
LOW_PROBABILITY = 0.1
_ROW = (*PER_MODEL, *PAIR)
_PREFERENCE = pl.col("preference")


def margins(pairs: pl.DataFrame) -> pl.DataFrame:
    """For each model, and pooled where a condition has several, from `contrastive_pairs`."""
    by_model = (
        pairs.with_columns(confounded=is_confounded().over(_ROW))
        .filter(is_balanced(_PREFERENCE.is_not_null()))
        .group_by(*_ROW, "cluster")
        .agg(pl.col("preference", "name_probability").mean(), pl.col("confounded").any(), pairs=pl.len())
        .with_columns(models=pl.concat_list("model"))
        .sort(*_ROW, "cluster")
    )
    # The models share their haystacks, so together they have no more clusters than one of them.
    pooled = (
        by_model.filter(pl.col("model").n_unique().over(CONDITION) > 1)
        .group_by(*CONDITION, *PAIR, "cluster", maintain_order=True)
        .agg(
            pl.col("preference", "name_probability").mean(),
            pl.col("confounded").any(),
            pl.col("pairs").sum(),
            models="model",
        )
        .with_columns(model=pl.lit(POOLED))
    )
    return (
        pl.concat([by_model, pooled], how="diagonal")
        .group_by(_ROW)
        .agg(
            pl.col("preference", "name_probability").mean(),
            pl.col("confounded").any(),
            pl.col("pairs").sum(),
            *models_behind(pl.col("models").explode()),
            standard_error=_PREFERENCE.std() / pl.len().sqrt(),
            clusters=pl.len(),
        )
        .with_columns(
            z=pl.when(pl.col("standard_error") > 0).then(_PREFERENCE / pl.col("standard_error")),
            low_probability=pl.col("name_probability") < LOW_PROBABILITY,
        )
        .with_columns(pl.col("preference", "standard_error", "z", "name_probability").round_sig_figs(6))
    )
