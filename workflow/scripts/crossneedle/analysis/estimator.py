"""Estimate a gap or a change as a ratio of sums over clusters, with its interval and its test."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
import polars as pl
from scipy.special import ndtr

from crossneedle.analysis.sign_flip import (
    LEVEL,
    SINGLE_CRITICAL,
    Floats,
    SignFlipTest,
    by_row_and_cluster,
    effective_clusters,
    sign_flip_test,
    signed_statistic,
)
from crossneedle.domain.evidence import UnitOfEvidence

# A change that is zero in exact arithmetic must be zero, since the test ignores its scale.
_DECIMALS = 12


@dataclass(frozen=True)
class ClusterSums:
    """A set of sums, as matrices with a row for each estimate and a column for each cluster.

    A row's mean is the sum of `total` over the sum of `weight`. `least` and `most` are what `total` would be
    with every unjudged answer put on the low side, and on the high side.
    """

    total: Floats
    least: Floats
    most: Floats
    weight: Floats

    @classmethod
    def of(cls, sums: pl.DataFrame, rows: pl.DataFrame, prefix: str = "") -> Self:
        """Build the matrices from a frame with a line per row and cluster, and a column `prefix` + field."""
        return cls(*by_row_and_cluster(sums, rows, *(prefix + name for name in SUM_COLUMNS)))

    @property
    def mean(self) -> Floats:
        """Return each row's mean, which is NaN for a row with no answers."""
        return _ratio(self.total.sum(axis=1), self.weight.sum(axis=1))

    def minus(self, baseline: Self) -> Self:
        """Return the sums whose mean is this mean less the baseline's, by linearising the two ratios.

        Each side keeps its own answers, so each of the two means is the one that any other table gives.
        """
        weight = (_shares(self.weight) + _shares(baseline.weight)) / 2

        def change(after: Floats, before: Floats) -> Floats:
            parts = _linearised(after, self.weight, weight) - _linearised(before, baseline.weight, weight)
            return np.nan_to_num(parts).round(_DECIMALS)

        return type(self)(
            total=change(self.total, baseline.total),
            least=change(self.least, baseline.most),
            most=change(self.most, baseline.least),
            weight=np.nan_to_num(weight),
        )


SUM_COLUMNS = tuple(field.name for field in fields(ClusterSums))


@dataclass(frozen=True)
class Estimates:
    """A mean with its interval and its p-value for each row. A row with no answers has NaN for its mean."""

    mean: Floats
    ci_low: Floats
    ci_high: Floats
    p_adjusted: Floats
    # The same without the further test that `p_at_least` stands for.
    p_alone: Floats
    # The statistic that a claim needs.
    critical: Floats

    def p_towards(self, mean: Floats) -> Floats:
        """Return each p-value as support for the sign of `mean`: 1 where the estimate does not share it."""
        return np.where(self.mean * mean > 0, self.p_adjusted, 1.0)

    def columns(self, name: str) -> list[pl.Series]:
        """Return the columns of a result table, with the mean under `name`."""
        ends = {name: self.mean, "ci_low": self.ci_low, "ci_high": self.ci_high}
        rounded = [pl.Series(key, one.round(4) + 0.0).fill_nan(None) for key, one in ends.items()]
        return [*rounded, pl.Series("p_adjusted", self.p_adjusted)]


def estimate(
    sums: ClusterSums,
    seed: int | None,
    unit: UnitOfEvidence,
    design_effects: Floats | float = 1.0,
    *,
    limit: Floats | float = 1.0,
    p_at_least: Floats | float = 0.0,
) -> Estimates:
    """Test all rows as one family, and give each the interval of means that the test would not reject.

    Both hold whichever way the unjudged answers went. Means lie between `-limit` and `limit`. `p_at_least`
    is the p-value of a further test that must also show a claim. With no `seed`, no signs are flipped and
    each row stands alone, as in a table that describes and claims nothing.
    """
    mean = sums.mean
    nearest_to_zero = np.where(mean[:, None] > 0, sums.least, sums.most)
    statistic = np.minimum(
        np.abs(signed_statistic(sums.total)), np.sign(np.nan_to_num(mean)) * signed_statistic(nearest_to_zero)
    )
    if seed is None:
        test = _single_tests(sums.total, statistic / np.sqrt(design_effects))
    else:
        test = sign_flip_test(sums.total, seed, design_effects, statistic)
    p_adjusted = np.maximum(test.p_adjusted, p_at_least)
    critical = np.maximum(test.critical, SINGLE_CRITICAL * np.sqrt(design_effects))
    low = -_upper_end(-sums.least, sums.weight, critical**2, unit)
    high = _upper_end(sums.most, sums.weight, critical**2, unit)
    # At zero the test is exact and the interval is not, so the test says whether zero is inside.
    is_shown = p_adjusted <= LEVEL
    low = np.where(is_shown & (mean > 0), np.maximum(low, 0), np.minimum(low, 0))
    high = np.where(is_shown & (mean < 0), np.minimum(high, 0), np.maximum(high, 0))
    return Estimates(
        mean, np.maximum(low, -limit), np.minimum(high, limit), p_adjusted, test.p_adjusted, critical
    )


def _single_tests(total: Floats, statistic: Floats) -> SignFlipTest:
    """Test each row alone by the normal law, with p no lower than that of all clusters having one sign."""
    p = np.maximum(2 * ndtr(-statistic), 2.0 ** (1 - (total != 0).sum(axis=1)))
    return SignFlipTest(p.clip(max=1), np.full(len(p), SINGLE_CRITICAL))


def _upper_end(total: Floats, weight: Floats, squared_critical: Floats, unit: UnitOfEvidence) -> Floats:
    """Return the upper end of each row's interval, with room for clusters that agreed by luck."""
    mean = _ratio(total.sum(axis=1), weight.sum(axis=1))
    with np.errstate(divide="ignore", invalid="ignore"):
        by_test = _distance_to_rejection(total - mean[:, None] * weight, weight, squared_critical)
        if unit.samples_facts:
            by_luck = _share_of_unseen_conflicts(weight, squared_critical)
        else:
            layouts = unit.per_cluster * np.sign(weight).sum(axis=1)
            by_luck = _distance_to_wilsons_end(mean.clip(-1, 1), layouts, squared_critical)
    end: Floats = mean + np.fmax(by_test, by_luck)
    return end


def _distance_to_rejection(residuals: Floats, weight: Floats, squared_critical: Floats) -> Floats:
    """Return the least t > 0 at which the test rejects `residuals - t * weight`."""
    scatter = squared_critical * np.square(residuals).sum(axis=1)
    skew = squared_critical * (residuals * weight).sum(axis=1)
    room = weight.sum(axis=1) ** 2 - squared_critical * np.square(weight).sum(axis=1)
    below = skew + np.sqrt(skew**2 + room * scatter)
    return np.where(below > 0, scatter / below, np.where(room > 0, 0.0, np.inf))


def _share_of_unseen_conflicts(weight: Floats, squared_critical: Floats) -> Floats:
    """Return the largest share of all facts that the sample could have missed entirely by chance.

    The chance allowed is that of exceeding the critical value. All answers about one fact can go one way, so
    the interval must leave room for such facts.
    """
    missed: Floats = 1 - (2 * ndtr(-np.sqrt(squared_critical))) ** (1 / effective_clusters(weight))
    return missed


def _distance_to_wilsons_end(gap: Floats, layouts: Floats, squared_critical: Floats) -> Floats:
    """Return the distance from `gap` to the upper end of Wilson's interval, with `layouts` as sample size.

    It allows for layouts (arrangements of the sources) that agreed by luck. Those whose gap is g have a
    variance of at least |g|(1 - |g|), which gives Wilson's interval.
    """
    shrinkage = squared_critical / layouts

    def wilson(share: Floats, end: int) -> Floats:
        spread = np.sqrt(shrinkage * share * (1 - share) + shrinkage**2 / 4)
        bound: Floats = (share + shrinkage / 2 + end * spread) / (1 + shrinkage)
        return bound

    distance: Floats = np.fmax(wilson(gap, 1), np.where(gap < 0, -wilson(-gap, -1), np.nan)) - gap
    return distance


def _linearised(total: Floats, weight: Floats, shares: Floats) -> Floats:
    """Split each row's mean among its clusters: by `shares`, plus each cluster's own residual."""
    whole = weight.sum(axis=1, keepdims=True)
    mean = _ratio(total.sum(axis=1, keepdims=True), whole)
    parts: Floats = mean * shares + _ratio(total - mean * weight, whole)
    return parts


def _shares(weight: Floats) -> Floats:
    """Return each cluster's share of its row's weight."""
    return _ratio(weight, weight.sum(axis=1, keepdims=True))


def _ratio(above: Floats, below: Floats) -> Floats:
    """Divide, with NaN where `below` is zero."""
    ratio: Floats = above / np.where(below > 0, below, np.nan)
    return ratio
