"""The gate's bounds, which must hold however often they are read, and Gaffke's for a fixed sample."""

import numpy as np
import pytest
from scipy.stats import binomtest

from crossneedle.analysis.bounds import Clusters, Sample


def two_kinds(usual, rare, count, rare_count):
    return Clusters(np.array([usual, rare], float), np.ones(2), np.array([count - rare_count, rare_count]), 1)


@pytest.mark.parametrize(("usual", "rare"), [(0, 1), (-1, 1), (0.15, 1), (0.25, -1), (0.5, 0)])
def test_a_mean_at_the_limit_is_ever_called_below_it_in_5_percent_at_most(usual, rare):
    """Exactly, for someone who looks after each of 150 clusters."""
    chance = (0.2 - usual) / (rare - usual)
    undecided = np.ones(1)
    for count in range(1, 151):
        undecided = np.convolve(undecided, [1 - chance, chance])
        for rare_count in np.flatnonzero(undecided > 1e-7):
            if two_kinds(usual, rare, count, rare_count).is_below(0.2, 0.05):
                undecided[rare_count] = 0
    assert 0 < 1 - undecided.sum() <= 0.05


def test_a_bound_is_the_mean_at_which_the_verdict_turns():
    clusters = Clusters.of(np.array([4.0, -2, 0, 8, 0, 3] * 8), np.array([8.0, 6, 8, 8, 0, 5] * 8), 8)
    low, high = clusters.lower_bound(0.05), clusters.upper_bound(0.05)
    assert low < 13 / 35 < high
    assert [clusters.is_below(high + step, 0.05) for step in (-0.001, 0.001)] == [False, True]
    assert [clusters.is_above(low + step, 0.05) for step in (-0.001, 0.001)] == [True, False]


def test_no_answers_bound_nothing():
    nothing = Clusters.of(np.zeros(50), np.zeros(50), 8)
    assert (nothing.lower_bound(0.05), nothing.upper_bound(0.05)) == (-1, 1)


@pytest.mark.parametrize("ones", [0, 1, 7, 20])
def test_for_two_values_gaffkes_interval_is_clopper_and_pearsons(ones):
    values = [1] * ones + [0] * (20 - ones)
    sample = Sample(np.mean(values), np.var(values), min(values), max(values), len(values))
    assert sample.interval(0, 1, 0.025) == pytest.approx(
        tuple(binomtest(ones, 20).proportion_ci(0.95, "exact"))
    )
