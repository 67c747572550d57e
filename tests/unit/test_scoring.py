import csv
from pathlib import Path

import pytest

from crossneedle.scoring.outcomes import Scorer

DATA = Path(__file__).parents[1] / "data"
SCORER = Scorer()


def rows(name):
    with (DATA / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


@pytest.mark.parametrize("case", rows("scoring_cases.tsv"), ids=lambda case: case["kind"])
def test_each_case_gets_its_outcome(case):
    response = case["response"].replace("\\n", "\n")
    assert SCORER.outcome(response, case["x1"], case["x2"]) == case["outcome"]
