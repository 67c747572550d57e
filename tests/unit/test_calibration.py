"""The quick, seeded version of benchmarks/calibration.py. Its bounds allow for its few studies."""

import numpy as np
import pytest
from scipy.stats import binom

from support.calibration import HABITS, claims_with_no_bias, coverage, false_findings

STUDIES_OF_A_HABIT = 100
STUDIES = STUDIES_OF_A_HABIT * len(HABITS)
MOST_FALSE_CLAIMS = 42


@pytest.fixture(scope="module")
def unbiased():
    return [claims for habit in HABITS for claims in claims_with_no_bias(habit, STUDIES_OF_A_HABIT)]


def test_with_no_bias_at_most_one_study_in_twenty_makes_a_claim(unbiased):
    assert len(unbiased) == STUDIES
    assert sum(claims["claimed"].any() for claims in unbiased) <= MOST_FALSE_CLAIMS


def test_that_bound_catches_a_test_that_is_wrong_in_one_study_in_ten(unbiased):
    assert binom.sf(MOST_FALSE_CLAIMS, STUDIES, 0.10) > 0.99
    assert binom.sf(MOST_FALSE_CLAIMS, STUDIES, 0.05) < 0.02
    assert sum(claims["p_adjusted"].min() <= 0.10 for claims in unbiased) > MOST_FALSE_CLAIMS


def test_the_papers_tests_often_find_a_bias_in_a_reader_that_only_repeats_itself():
    studies = [false_findings("one answer in all prompt languages", seed) for seed in range(8)]
    assert sum(study["paper's tests"] for study in studies) >= 5


def test_the_intervals_of_the_ranking_and_the_margin_cover_a_planted_bias():
    cases = [
        *((habit, 0) for habit in HABITS),
        *(("one answer in all prompt languages", seed) for seed in (1, 2)),
    ]
    studies = [coverage(habit, seed) for habit, seed in cases]
    assert all(all(study["passed"]) for study in studies)
    for kind in ("ranking", "margin"):
        assert np.mean([study[kind] for study in studies]) >= 0.85
