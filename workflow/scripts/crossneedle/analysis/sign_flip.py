"""Run the max-statistic sign-flip test, and find the bias that it could have missed.

It takes a matrix of net wins, with a row for each test and a column for each cluster.
"""

import hashlib
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.special import ndtri

from crossneedle.domain.hashing import digest

Floats = NDArray[np.float64]
Signs = NDArray[np.int8]

LEVEL = 0.05
EXACT_UP_TO_CLUSTERS = 12
SAMPLED_PATTERNS = 10_000
# Statistics that are equal in exact arithmetic must count as ties.
_ROUNDING = 1e-9
_NUMBERS_AT_ONCE = 2**22
POWER = 0.8
# What one statistic must exceed on its own. A family without any win has a critical value of 0.
SINGLE_CRITICAL = float(ndtri(1 - LEVEL / 2))
_IMAGINED_STUDIES = 400
_HALVINGS = 13
_ROWS_AT_ONCE = 1024


@dataclass(frozen=True)
class SignFlipTest:
    """A family's adjusted p-values, and the statistic that each row must exceed to be shown."""

    p_adjusted: Floats
    # A row is shown where its statistic is above its own.
    critical: Floats


def by_row_and_cluster(counts: pl.DataFrame, rows: pl.DataFrame, *values: str | pl.Expr) -> Floats:
    """Return each of `values` as a matrix, with the keys of `rows` down and the sorted clusters across."""
    placed = counts.join(rows.with_row_index("row"), on=rows.columns, nulls_equal=True)
    column = placed["cluster"].rank("dense") - 1
    matrices = np.zeros((len(values), len(rows), column.n_unique()))
    matrices[:, placed["row"].to_numpy(), column.to_numpy()] = placed.select(values).to_numpy().T
    return matrices


def effective_clusters(sizes: Floats) -> Floats:
    """Return, for each row, how many clusters of one size would give a mean the same variance."""
    count: Floats = sizes.sum(axis=-1) ** 2 / np.square(sizes).sum(axis=-1)
    return count


def signed_statistic(net_wins: Floats) -> Floats:
    """Return each row's test statistic, Σd / √Σd² over its clusters' net wins d. It is 0 with no wins."""
    return _unit_rows(net_wins).sum(axis=1)


def sign_flip_test(
    net_wins: Floats, seed: int, design_effects: Floats | float = 1.0, statistic: Floats | None = None
) -> SignFlipTest:
    """Test all rows as one family. `statistic`, if given, replaces their observed statistics.

    It is for a caller that must discount them.
    """
    # The sign of a cluster with no net win anywhere changes nothing.
    unit = _unit_rows(net_wins[:, net_wins.any(axis=0)])
    maxima = _sorted_maxima(unit, sign_patterns(unit.shape[1], seed))
    wider = np.sqrt(np.broadcast_to(design_effects, len(unit)))
    observed = np.abs(unit.sum(axis=1)) if statistic is None else statistic
    as_large = len(maxima) - np.searchsorted(maxima, observed / wider - _ROUNDING)
    return SignFlipTest(as_large / len(maxima), _critical(maxima) * wider)


def critical_value(net_wins: Floats, patterns: Floats) -> float:
    """Return the statistic that a row of this family must exceed, judged by these patterns of signs."""
    return _critical(_sorted_maxima(_unit_rows(net_wins), patterns))


def sign_patterns(clusters: int, seed: int) -> Signs:
    """Return every pattern of signs, or a seeded sample. The observed one is first, so no p-value is 0."""
    if clusters <= EXACT_UP_TO_CLUSTERS:
        return (1 - 2 * ((np.arange(2**clusters)[:, None] >> np.arange(clusters)) & 1)).astype(np.int8)
    stream = hashlib.shake_256(digest([seed, "sign flips"]).encode()).digest(SAMPLED_PATTERNS * clusters)
    # In place and in bytes, since 20,000 clusters make 200 million signs.
    patterns = np.frombuffer(stream, np.int8).reshape(SAMPLED_PATTERNS, clusters) & 1
    patterns *= -2
    patterns += 1
    patterns[0] = 1
    return patterns


def _sorted_maxima(unit: Floats, patterns: Floats | Signs) -> Floats:
    """Return the largest statistic of any row under each pattern of signs, from the smallest up."""
    blocks = np.array_split(patterns, 1 + len(patterns) * max(unit.shape) // _NUMBERS_AT_ONCE)
    return np.sort(np.concatenate([np.abs(unit @ block.T).max(axis=0, initial=0) for block in blocks]))


def _critical(maxima: Floats) -> float:
    """Return the statistic that only a share `LEVEL` of these sorted maxima exceed."""
    return float(maxima[-1 - int(LEVEL * len(maxima))]) + _ROUNDING


def _unit_rows(net_wins: Floats) -> Floats:
    """Return the rows scaled to a length of 1, so that a row's sum is its statistic."""
    length = np.sqrt(np.square(net_wins).sum(axis=1, keepdims=True))
    unit: Floats = net_wins / np.where(length > 0, length, 1.0)
    return unit


def detectable_by_sign_flips(net_wins: Floats, decisive: Floats, critical: Floats | float) -> Floats:
    """Return the bias, in log-odds, at which each row would be shown with probability `POWER`.

    It is NaN where no bias would do. A cluster with n decisive outcomes, under a bias whose expected net win
    per outcome is `lean`, has net wins that are about normal, with mean n·lean and variance n·(1 - lean²)
    times the row's dispersion.
    """
    critical = np.broadcast_to(np.maximum(critical, SINGLE_CRITICAL), len(decisive))
    clusters = (decisive > 0).sum(axis=1)
    # Even if every outcome went one way, the row needs enough clusters, and even enough ones.
    possible = np.flatnonzero(
        (2.0 ** (1 - clusters) <= LEVEL)
        & (decisive.sum(axis=1) > critical * np.sqrt(np.square(decisive).sum(axis=1)))
    )
    noise = np.random.default_rng(0).standard_normal((decisive.shape[1], _IMAGINED_STUDIES))
    lean = np.full(len(decisive), np.nan)
    for start in range(0, len(possible), _ROWS_AT_ONCE):
        rows = possible[start : start + _ROWS_AT_ONCE]
        dispersion = _dispersion(net_wins[rows], decisive[rows])
        lean[rows] = _least_lean(decisive[rows], dispersion, critical[rows, None], noise)
    return 2 * np.arctanh(lean)


def _dispersion(net_wins: Floats, decisive: Floats) -> Floats:
    """Return how much more each row's clusters differ than independent outcomes would, and at least 1."""
    total, clusters = decisive.sum(axis=1), (decisive > 0).sum(axis=1)
    lean = net_wins.sum(axis=1) / total
    scatter = np.square(net_wins - decisive * lean[:, None]).sum(axis=1) * clusters / (clusters - 1)
    independent = total * (1 - lean**2)
    ratio: Floats = scatter / np.where(independent > 0, independent, 1.0)
    return np.maximum(1.0, ratio)


def _least_lean(decisive: Floats, dispersion: Floats, critical: Floats, noise: Floats) -> Floats:
    """Find by bisection the least expected net win per outcome that is shown with probability `POWER`."""
    # Σd and Σd² are polynomials in the lean and the noise's scale, so the sums over clusters are taken once.
    total, total_of_squares = (np.sum(decisive**power, axis=1, keepdims=True) for power in (1, 2))
    linear, cross, quadratic = np.sqrt(decisive) @ noise, decisive**1.5 @ noise, decisive @ noise**2
    low, high = np.zeros_like(total), np.ones_like(total)
    for _ in range(_HALVINGS):
        lean = (low + high) / 2
        scale = np.sqrt(dispersion[:, None] * (1 - lean**2))
        squares = lean**2 * total_of_squares + 2 * lean * scale * cross + scale**2 * quadratic
        is_shown = lean * total + scale * linear > critical * np.sqrt(squares)
        enough = is_shown.mean(axis=1, keepdims=True) >= POWER
        low, high = np.where(enough, low, lean), np.where(enough, lean, high)
    least: Floats = ((low + high) / 2)[:, 0]
    return least
