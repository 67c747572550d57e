"""Estimate how much less the facts of a packed haystack say than as many independent ones would.

The cluster stays the fact. A haystack can tilt all its facts one way, and that is measured from how
far the packs' sums scatter. Tests and intervals take their variance as so many times larger.
"""

from collections.abc import Sequence

import polars as pl
from scipy.special import stdtrit

from crossneedle.analysis.sign_flip import LEVEL, SINGLE_CRITICAL, Floats
from crossneedle.domain.vocabulary import POOLED

# So that one or two packs do not rule out every claim.
_FREEDOM_ADDED = 3
_ONE_EACH = pl.lit(1)


def design_effects(
    pairs: pl.DataFrame,
    rows: pl.DataFrame,
    value: pl.Expr,
    within: Sequence[str] = (),
    weight: pl.Expr = _ONE_EACH,
) -> Floats:
    """Return how many times packing raises the variance of the sum of `value` over that of `weight`.

    There is one for each of `rows`, whose columns are the model and other keys of `pairs`. It is at least 1,
    and 1 without packs. The keys in `within` have means of their own and share one estimate, since each has
    few packs.
    """
    keys = [key for key in rows.columns if key not in within]
    packed = (
        pairs.drop_nulls("pack")
        .select(*keys, *within, "cluster", "pack", value=value.cast(float), weight=weight.cast(float))
        .filter(pl.col("weight") > 0)
    )
    effects = _measured(pl.concat([packed, packed.with_columns(model=pl.lit(POOLED))]), keys, within)
    found = rows.join(effects, on=keys, how="left", nulls_equal=True, maintain_order="left")
    return found["design_effect"].fill_null(1.0).to_numpy()


def small_sample_inflation(degrees_of_freedom: Floats | float) -> Floats:
    """Return the factor by which to raise a variance that was estimated from few packs.

    It widens an interval as much as Student's t does.
    """
    inflation: Floats = (stdtrit(degrees_of_freedom + _FREEDOM_ADDED, 1 - LEVEL / 2) / SINGLE_CRITICAL) ** 2
    return inflation


def _measured(packed: pl.DataFrame, keys: Sequence[str], within: Sequence[str]) -> pl.DataFrame:
    """Return the design effect for each of `keys`, from the excess scatter of the packs' sums."""
    row, residual, pairs = [*keys, *within], pl.col("residual"), pl.col("pairs")
    mean = (pl.col("value").sum() / pl.col("weight").sum()).over(row)
    units = (
        packed.with_columns(residual=pl.col("value") - mean * pl.col("weight"))
        .group_by(*row, "pack", "cluster")
        .agg(residual.sum(), pairs=pl.col("weight").sum())
        .sort(*row, "pack", "cluster")
    )
    by_conflict = units.group_by(*row, "cluster", maintain_order=True).agg(residual.sum())
    by_pack = units.group_by(*row, "pack", maintain_order=True).agg(
        residual.sum(), pairs.sum(), apart=(residual**2).sum()
    )
    # The mean is estimated from these very packs, which shrinks their residuals.
    kept = 1 - (pairs**2).sum() / pairs.sum() ** 2
    scatter = (
        by_pack.group_by(row, maintain_order=True)
        .agg(together=(residual**2).sum(), expected=pl.col("apart").sum() * kept, freedom=1 / (1 - kept) - 1)
        .group_by(keys, maintain_order=True)
        .agg(pl.col("together", "expected", "freedom").sum())
        .filter(pl.col("expected") > 0)
    )
    totals = [
        table.group_by(keys, maintain_order=True).agg((residual**2).sum().alias(name))
        for table, name in ((units, "apart"), (by_conflict, "assumed"))
    ]
    for total in totals:
        scatter = scatter.join(total, on=keys, nulls_equal=True, maintain_order="left")
    inflation = small_sample_inflation(scatter["freedom"].to_numpy())
    excess = (pl.col("together") / pl.col("expected") * pl.Series(inflation, dtype=pl.Float64) - 1).clip(0)
    share = (pl.col("apart") / pl.col("assumed")).fill_nan(1).clip(0, 1)
    return scatter.select(*keys, design_effect=(1 + excess * share).round(2))
