"""How large a bias a test could have missed, given the decisive outcomes that it had. NaN means any."""

import numpy as np
from scipy.special import betaincinv, logit, ndtri

from crossneedle.analysis.binomial import two_sided_p
from crossneedle.analysis.sign_flip import LEVEL, Floats

POWER = 0.8
# What one statistic must exceed on its own. A family without any win has a critical value of 0.
SINGLE_CRITICAL = float(ndtri(1 - LEVEL / 2))
_IMAGINED_STUDIES = 400
_HALVINGS = 13
_ROWS_AT_ONCE = 1024


def detectable_by_sign_flips(net_wins: Floats, decisive: Floats, critical: Floats | float) -> Floats:
    """The log-odds at which each row's statistic would pass `critical` with probability `POWER`.

    A cluster with n decisive outcomes, under a bias whose expected net win per outcome is `lean`, has net
    wins that are about normal, with mean n·lean and variance n·(1 - lean²) times the row's dispersion.
    """
    critical = np.broadcast_to(np.maximum(critical, SINGLE_CRITICAL), len(decisive))
    clusters = (decisive > 0).sum(axis=1)
    # Even if every outcome went one way, the row needs enough clusters, and even enough ones, to pass.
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


def detectable_by_binomial(trials: Floats, level: float) -> Floats:
    """The log-odds at which a binomial test of so many trials would pass `level` with probability `POWER`."""
    from scipy.stats import binom

    whole = np.floor(trials)
    passing = binom.isf(level / 2, whole, 0.5) + 1
    chance = betaincinv(passing, whole - passing + 1, POWER)
    return np.where(two_sided_p(whole, 0) <= level, logit(chance), np.nan)


def _dispersion(net_wins: Floats, decisive: Floats) -> Floats:
    """How much more the clusters differ than independent outcomes would, and at least 1."""
    total, clusters = decisive.sum(axis=1), (decisive > 0).sum(axis=1)
    lean = net_wins.sum(axis=1) / total
    scatter = np.square(net_wins - decisive * lean[:, None]).sum(axis=1) * clusters / (clusters - 1)
    independent = total * (1 - lean**2)
    ratio: Floats = scatter / np.where(independent > 0, independent, 1.0)
    return np.maximum(1.0, ratio)


def _least_lean(decisive: Floats, dispersion: Floats, critical: Floats, noise: Floats) -> Floats:
    # Σd and Σd² are polynomials in the lean and the noise's scale, so the sums over clusters are taken once.
    total, total_of_squares = (np.sum(decisive**power, axis=1, keepdims=True) for power in (1, 2))
    linear, cross, quadratic = np.sqrt(decisive) @ noise, decisive**1.5 @ noise, decisive @ noise**2
    low, high = np.zeros_like(total), np.ones_like(total)
    for _ in range(_HALVINGS):
        lean = (low + high) / 2
        scale = np.sqrt(dispersion[:, None] * (1 - lean**2))
        squares = lean**2 * total_of_squares + 2 * lean * scale * cross + scale**2 * quadratic
        passes = lean * total + scale * linear > critical * np.sqrt(squares)
        enough = passes.mean(axis=1, keepdims=True) >= POWER
        low, high = np.where(enough, low, lean), np.where(enough, lean, high)
    least: Floats = ((low + high) / 2)[:, 0]
    return least
