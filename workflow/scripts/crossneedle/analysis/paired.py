"""The mean change from a baseline on the same units, with an interval and a test by cluster."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from scipy.special import stdtrit

from crossneedle.analysis.design_effects import design_effects
from crossneedle.analysis.pairs import models_behind
from crossneedle.analysis.sign_flip import LEVEL, by_row_and_cluster, sign_flip_test

SUMS = pl.col("before", "after", "pairs").sum()


def by_cluster(units: pl.DataFrame, row: Sequence[str]) -> pl.DataFrame:
    return units.group_by(*row, "cluster").agg(SUMS, pl.col("confounded").any()).sort(*row, "cluster")


def changes(
    sums: pl.DataFrame, units: pl.DataFrame, row: Sequence[str], is_tested: pl.Expr, seed: int
) -> pl.DataFrame:
    """One row for each `row`. All that are tested form one family.

    `units` has `before` and `after` of each unit, with its cluster and packs. `sums` has `SUMS` by cluster.
    """
    change, pairs = pl.col("after") - pl.col("before"), pl.col("pairs")
    mean_change = change.sum() / pairs.sum()
    scatter = ((change - pairs * mean_change) ** 2).sum() * pl.len() / (pl.len() - 1)
    rows = (
        sums.group_by(row)
        .agg(
            pl.col("confounded").any(),
            *models_behind(pl.col("models").explode()),
            baseline_mean=pl.col("before").sum() / pairs.sum(),
            mean=pl.col("after").sum() / pairs.sum(),
            difference_in_mean=mean_change,
            standard_error=pl.when(pl.len() > 1).then(scatter.sqrt() / pairs.sum()),
            pairs=pairs.sum(),
            clusters=pl.len(),
        )
        .sort(row)
    )
    (matrix,) = by_row_and_cluster(sums, rows.select(row), change)
    # Two levels of packing each have their own packs.
    others = units.with_columns(pack=pl.when(pl.col("pack") != pl.col("pack_before")).then("pack_before"))
    effects = np.sum([design_effects(side, rows.select(row), change) for side in (units, others)], axis=0) - 1
    tested = rows.select(is_tested).to_series()
    p_adjusted = pl.Series(sign_flip_test(matrix * tested.to_numpy()[:, None], seed, effects).p_adjusted)
    quantile = pl.Series(stdtrit(np.maximum(rows["clusters"].to_numpy() - 1, 1), 1 - LEVEL / 2))
    reach = quantile * pl.col("standard_error") * pl.Series(effects).sqrt()
    return rows.with_columns(
        ci_low=pl.col("difference_in_mean") - reach,
        ci_high=pl.col("difference_in_mean") + reach,
        p_adjusted=pl.when(tested).then(p_adjusted),
    ).with_columns(
        pl.col("baseline_mean", "mean", "difference_in_mean", "ci_low", "ci_high").round(4),
        claimed=(pl.col("p_adjusted") <= LEVEL).fill_null(False) & ~pl.col("confounded"),
    )
