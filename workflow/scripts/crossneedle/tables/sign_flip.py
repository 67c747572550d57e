"""The max-statistic sign-flip test, on a matrix of net wins with a row per test and a column per cluster."""

import hashlib
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from crossneedle.core.hashing import digest

Floats = NDArray[np.float64]

LEVEL = 0.05
EXACT_UP_TO_CLUSTERS = 12
SAMPLED_PATTERNS = 10_000
# Statistics that are equal in exact arithmetic must count as ties.
_ROUNDING = 1e-9
_ROWS_AT_ONCE = 256


@dataclass(frozen=True)
class SignFlipTest:
    p_adjusted: Floats
    # A row passes where its statistic is above this.
    critical: float


def signed_statistic(net_wins: Floats) -> Floats:
    """Σd / √Σd² of each row, and 0 with no wins."""
    return _unit_rows(net_wins).sum(axis=1)


def sign_flip_test(net_wins: Floats, seed: int) -> SignFlipTest:
    # The sign of a cluster with no net win anywhere changes nothing.
    unit = _unit_rows(net_wins[:, net_wins.any(axis=0)])
    maxima = _sorted_maxima(unit, sign_patterns(unit.shape[1], seed))
    as_large = len(maxima) - np.searchsorted(maxima, np.abs(unit.sum(axis=1)) - _ROUNDING)
    return SignFlipTest(as_large / len(maxima), _critical(maxima))


def critical_value(net_wins: Floats, patterns: Floats) -> float:
    return _critical(_sorted_maxima(_unit_rows(net_wins), patterns))


def sign_patterns(clusters: int, seed: int) -> Floats:
    """Every pattern of signs, or a seeded sample. The observed one comes first, so no p-value is 0."""
    if clusters <= EXACT_UP_TO_CLUSTERS:
        return 1.0 - 2.0 * ((np.arange(2**clusters)[:, None] >> np.arange(clusters)) & 1)
    stream = hashlib.shake_256(digest([seed, "sign flips"]).encode()).digest(SAMPLED_PATTERNS * clusters)
    patterns = 1.0 - 2.0 * (np.frombuffer(stream, np.uint8).reshape(SAMPLED_PATTERNS, clusters) & 1)
    patterns[0] = 1.0
    return patterns


def _sorted_maxima(unit: Floats, patterns: Floats) -> Floats:
    maxima = np.zeros(len(patterns))
    for start in range(0, len(unit), _ROWS_AT_ONCE):
        maxima = np.maximum(maxima, np.abs(unit[start : start + _ROWS_AT_ONCE] @ patterns.T).max(axis=0))
    return np.sort(maxima)


def _critical(maxima: Floats) -> float:
    return float(maxima[-1 - int(LEVEL * len(maxima))]) + _ROUNDING


def _unit_rows(net_wins: Floats) -> Floats:
    length = np.sqrt(np.square(net_wins).sum(axis=1, keepdims=True))
    unit: Floats = net_wins / np.where(length > 0, length, 1.0)
    return unit
