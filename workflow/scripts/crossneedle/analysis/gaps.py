"""The gap, which is net wins per contrastive pair, with an interval that inverts the sign-flip test."""

import numpy as np
import polars as pl
from scipy.special import ndtr

from crossneedle.analysis.sensitivity import SINGLE_CRITICAL
from crossneedle.analysis.sign_flip import Floats, effective_clusters

_LAYOUTS_IN_A_CLUSTER = 2


def gaps(
    net_wins: Floats, pairs: Floats, critical: Floats | float, claimed: pl.Series, by_conflict: bool = False
) -> pl.DataFrame:
    """`gap`, `ci_low` and `ci_high` of each row of two matrices with a column per cluster.

    The interval holds each gap that the test would not reject once it is taken off every cluster.
    """
    squared = np.broadcast_to(np.maximum(critical, SINGLE_CRITICAL) ** 2, len(pairs))
    by_chance = _end_by_unseen_conflicts if by_conflict else _end_by_chance
    with np.errstate(divide="ignore", invalid="ignore"):
        gap = net_wins.sum(axis=1) / pairs.sum(axis=1)
        residuals = net_wins - gap[:, None] * pairs
        low = np.fmin(gap - _reach(-residuals, pairs, squared), -by_chance(-gap, pairs, squared))
        high = np.fmax(gap + _reach(residuals, pairs, squared), by_chance(gap, pairs, squared))
    # At zero the test is exact and the interval is not, so the test says whether zero is inside.
    is_claimed = claimed.to_numpy()
    low = np.where(is_claimed & (gap > 0), np.maximum(low, 0), np.minimum(low, 0))
    high = np.where(is_claimed & (gap < 0), np.minimum(high, 0), np.maximum(high, 0))
    found = pl.DataFrame({"gap": gap, "ci_low": low, "ci_high": high})
    return found.select(
        pl.when(pl.col("gap").is_not_nan()).then(pl.all().clip(-1, 1).round(4) + 0.0).name.keep()
    )


def _reach(residuals: Floats, pairs: Floats, squared: Floats) -> Floats:
    """The least t > 0 at which the statistic of `residuals - t * pairs` reaches the critical value."""
    scatter = squared * np.square(residuals).sum(axis=1)
    skew = squared * (residuals * pairs).sum(axis=1)
    room = pairs.sum(axis=1) ** 2 - squared * np.square(pairs).sum(axis=1)
    below = skew + np.sqrt(skew**2 + room * scatter)
    return np.where(below > 0, scatter / below, np.where(room > 0, 0.0, np.inf))


def _end_by_unseen_conflicts(gap: Floats, pairs: Floats, squared: Floats) -> Floats:
    """All pairs of a conflict can go one way, and a sample can miss such conflicts by luck.

    This adds the share of clusters that would be missed as rarely as the critical value is passed.
    """
    missed: Floats = 1 - (2 * ndtr(-np.sqrt(squared))) ** (1 / effective_clusters(pairs))
    return gap + missed


def _end_by_chance(gap: Floats, pairs: Floats, squared: Floats) -> Floats:
    """Clusters can agree by luck. Layouts whose gap is g have a variance of at least |g|(1 - |g|).

    This is the highest g that so much variance allows: an end of Wilson's interval.
    """
    layouts = _LAYOUTS_IN_A_CLUSTER * np.sign(pairs).sum(axis=1)

    def wilson(share: Floats, end: int) -> Floats:
        weight = squared / layouts
        spread = np.sqrt(weight * share * (1 - share) + weight**2 / 4)
        bound: Floats = (share + weight / 2 + end * spread) / (1 + weight)
        return bound

    return np.fmax(wilson(gap, 1), np.where(gap < 0, -wilson(-gap, -1), np.nan))
