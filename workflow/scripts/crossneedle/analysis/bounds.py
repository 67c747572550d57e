"""Two kinds of bounds on the mean of bounded values, both of which hold even where every cluster agrees.

`Sample` follows Gaffke (2005): add one cluster at the far end of the range, and give all Dirichlet weights.
The weighted mean is taken as a beta distribution of the same mean and variance. Where the clusters take two
values, that is Clopper and Pearson's exact interval.

`Clusters` bounds a mean between -1 and 1 however often clusters are added and the bounds read again, by
betting (Waudby-Smith and Ramdas, 2024). To rule out that the mean is m or more, stake a share of one's wealth
on each cluster lying below m. If the mean is m or more the game is at best fair, so the wealth ever reaches
1/level with a probability of `level` at most (Ville's inequality). The stake can be lost whole to a cluster
at the far end.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.special import betaincinv

from crossneedle.analysis.sign_flip import Floats

# One answer, or one for each of many simulated studies.
Truth = bool | np.bool_ | NDArray[np.bool_]

_BETTORS = 32
# The wealth is split among bettors, each with one share to stake. These are quantiles of Jeffreys' prior.
_STAKES = np.sin((np.arange(_BETTORS) + 0.5) / _BETTORS * np.pi / 2) ** 2
_ALMOST_ONE = 1 - 1e-9
_PRECISION = 1e-6


@dataclass(frozen=True)
class Sample:
    """A summary of the clusters' means, from which Gaffke's interval follows."""

    mean: float
    # Among the clusters' own means, of which `least` and `most` are the extremes.
    variance: float
    least: float
    most: float
    # As many independent clusters of one size as would say as much.
    clusters: float

    def interval(self, lowest: float, highest: float, tail: float) -> tuple[float, float]:
        """Return an interval for the mean of values that lie from `lowest` to `highest`.

        Each end is wrong with a probability of `tail` at most.
        """
        mirrored = replace(self, mean=-self.mean, least=-self.most, most=-self.least)
        return -mirrored._upper(-lowest, tail), self._upper(highest, tail)

    def _upper(self, highest: float, tail: float) -> float:
        """Return the upper end of the interval."""
        span, count = highest - self.least, self.clusters
        if self.mean >= highest - 1e-12:
            return highest
        mean = (self.mean - self.least) / span
        variance = min(self.variance / span**2, mean * (1 - mean))
        centre = (count * mean + 1) / (count + 1)
        spread = (count * (variance + mean**2) + 1) / (count + 1) - centre**2
        weight = centre * (1 - centre) * (count + 2) / spread - 1
        return self.least + span * float(betaincinv(centre * weight, (1 - centre) * weight, 1 - tail))


def samples(units: pl.DataFrame, row: Sequence[str], value: pl.Expr) -> dict[tuple[Any, ...], Sample]:
    """Return a `Sample` of `value` for each distinct key in the columns `row`.

    Each cluster is weighted by its number of rows in `units`.
    """
    total, weight = pl.col("total"), pl.col("weight")
    mean = total.sum() / weight.sum()
    rows = (
        units.group_by(*row, "cluster", maintain_order=True)
        .agg(total=value.sum().cast(float), weight=pl.len().cast(float))
        .group_by(row)
        .agg(
            mean=mean,
            variance=((total - mean * weight) ** 2).sum() / (weight**2).sum(),
            least=(total / weight).min(),
            most=(total / weight).max(),
            clusters=weight.sum() ** 2 / (weight**2).sum(),
        )
    )
    return {
        key: Sample(**one)
        for key, one in zip(rows.select(row).rows(), rows.drop(row).to_dicts(), strict=True)
    }


@dataclass(frozen=True)
class Clusters:
    """A set of clusters whose mean is bounded by betting.

    The mean is the sum of `totals` over the sum of `weights`. Alike clusters stand once, with a count.
    With a column of `counts` for each of many studies, `is_below` and `is_above` answer for them all.
    """

    totals: Floats
    weights: Floats
    counts: Floats
    # The most that a cluster could have weighed.
    capacity: float

    @classmethod
    def of(cls, totals: Floats, weights: Floats, capacity: float) -> Self:
        """Return the clusters that have these totals and weights, with alike ones counted together."""
        distinct, counts = np.unique(np.stack([totals, weights]), axis=1, return_counts=True)
        return cls(distinct[0], distinct[1], counts.astype(float), capacity)

    @property
    def weight(self) -> float:
        """Return what the clusters of one study weigh together."""
        return float(self.weights @ self.counts)

    def times(self, factor: float) -> Self:
        """Return the evidence of `factor` times as many clusters like these."""
        return replace(self, counts=self.counts * factor)

    def mirrored(self) -> Self:
        """Return the same clusters with the sign of every total changed."""
        return replace(self, totals=-self.totals)

    def is_below(self, mean: float, level: float) -> Truth:
        """Tell whether the true mean is shown to be below `mean`, with a risk of `level`."""
        return self._log_wealth(mean) >= -math.log(level)

    def is_above(self, mean: float, level: float) -> Truth:
        """Tell whether the true mean is shown to be above `mean`, with a risk of `level`."""
        return self.mirrored().is_below(-mean, level)

    def upper_bound(self, level: float) -> float:
        """Return the least value that the true mean is shown to be below, or 1 if there is none."""
        # Slow to import, and most jobs that import this module ask for no bound.
        from scipy.optimize import brentq

        if not self.is_below(_ALMOST_ONE, level):
            return 1.0
        return float(
            brentq(lambda mean: self._log_wealth(mean) + math.log(level), -1, _ALMOST_ONE, xtol=_PRECISION)
        )

    def lower_bound(self, level: float) -> float:
        """Return the greatest value that the true mean is shown to be above, or -1 if there is none."""
        return -self.mirrored().upper_bound(level)

    def _log_wealth(self, mean: float) -> Floats:
        """Return the logarithm of what one unit grows to by betting that the mean is below `mean`."""
        # The return on a stake, which is -1 for a full cluster that is 1 throughout.
        returns = (mean * self.weights - self.totals) / (self.capacity * (1 - mean))
        wealths = np.log1p(np.outer(_STAKES, returns)) @ self.counts
        wealth: Floats = np.logaddexp.reduce(wealths) - math.log(_BETTORS)
        return wealth
