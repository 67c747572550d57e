"""Simulated studies with solo and cued haystacks, and the pulls that were planted in them."""

from dataclasses import dataclass, field
from unittest.mock import patch

import numpy as np

from crossneedle.analysis.posteriors import sampling
from crossneedle.analysis.posteriors.pulls import fit_pulls
from crossneedle.analysis.posteriors.sampling import Options
from support.decisions import study_of

PLANTED = {"languages": {"eng": 2}, "first_needle": 1.5, "prompt_language": 1, "copies": 2, "label": 0.5}
# A reader's numbers are log-odds of a win, which takes two answers.
_TERMS = {
    "first": "first_needle",
    "question_language": "prompt_language",
    "copies": "copies",
    "label": "label",
}


def cued(conflicts=16):
    return study_of((1,) * conflicts, cues=("copies", "label"))


def pulls_of(answers, seed=1):
    """With one short chain and no convergence check, by term and level."""
    options = Options("weak", seed, attempts=[sampling.Attempt(150, 400, 0.85, 10)])
    with patch.multiple(
        sampling, CHAINS=1, diagnose=lambda chains: sampling.Diagnostics(1, np.inf, np.inf, 0)
    ):
        return {
            (row["term"], row["level"]): row for row in fit_pulls(answers, "official", options).to_dicts()
        }


def truth(reader, term, level):
    if term != "language":
        return reader.get(_TERMS[term], 0) / 2
    return reader.get("languages", {}).get("eng", 0) / 4 * (1 if level == "eng" else -1)


@dataclass(frozen=True)
class Case:
    reader: dict = field(default_factory=dict)


PULL_CASES = {
    "all five pulls": Case(PLANTED),
    "all five, by conflict and with shared noise": Case(
        PLANTED | {"conflict_spread": 1, "shared_noise": 0.5}
    ),
    "order alone": Case({"first_needle": 3}),
}


def covered(case, seed):
    pulls = pulls_of(cued().answers(seed=seed, **case.reader), seed)
    del pulls["language", "deu"]
    return {key[0]: row["ci_low"] <= truth(case.reader, *key) <= row["ci_high"] for key, row in pulls.items()}
