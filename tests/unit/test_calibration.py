"""The quick, seeded version of benchmarks/calibration.py. Its bounds allow for its few studies."""

import numpy as np

from support.calibration import HABITS, coverage, false_findings


def test_with_no_bias_few_studies_make_a_claim_where_the_papers_tests_often_would():
    found = {habit: [false_findings(habit, seed) for seed in range(16)] for habit in HABITS}
    assert sum(study["claims"] for studies in found.values() for study in studies) <= 9
    assert sum(study["paper's tests"] for study in found["one answer in all prompt languages"]) >= 10


def test_the_intervals_of_the_ranking_and_the_margin_cover_a_planted_bias():
    cases = [
        *((habit, 0) for habit in HABITS),
        *(("one answer in all prompt languages", seed) for seed in (1, 2)),
    ]
    studies = [coverage(habit, seed) for habit, seed in cases]
    assert all(all(study["passed"]) for study in studies)
    for kind in ("ranking", "margin"):
        assert np.mean([study[kind] for study in studies]) >= 0.85
