"""Simulated readers on the real design: a planted bias is found, and other habits are not taken for one."""

import math

import polars as pl
import pytest

from crossneedle.analysis.claims import sign_flip_claims
from crossneedle.analysis.pairs import contrastive_pairs
from crossneedle.domain.evidence import LAYOUTS
from support.designs import corpus_of, design_of
from support.readers import SimulatedStudy

ALWAYS = 60


@pytest.fixture(scope="module")
def study():
    return SimulatedStudy(design_of(haystacks=["bilingual_conflict"]))


def claims_of(answers):
    return sign_flip_claims(contrastive_pairs(answers), seed=1, unit=LAYOUTS).filter(model="reader")


def test_a_planted_bias_has_its_size_whatever_else_pulls(study):
    habits = {"first_needle": 1, "surnames": {"Delcroft": 1}}
    claims = pl.concat(
        claims_of(study.answers(languages={"rus": -2}, seed=seed, **habits)) for seed in range(5)
    )
    against_russian = claims.filter(l2="rus")
    assert math.log(against_russian["l1_wins"].sum() / against_russian["l2_wins"].sum()) == pytest.approx(
        2, abs=0.25
    )
    assert against_russian["claimed"].all()
    assert claims.filter(pl.col("l1") != "rus", pl.col("l2") != "rus")["claimed"].sum() <= 1


@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.parametrize(
    "habit",
    [
        {"first_needle": ALWAYS},
        {"first_needle": -ALWAYS},
        {"surnames": {"Delcroft": 2 * ALWAYS, "Quellman": ALWAYS}},
        {"majority_language": ALWAYS},
        {"prompt_language": ALWAYS},
    ],
)
def test_a_reader_with_only_another_habit_gets_no_claim(habit, seed, studies):
    claims = claims_of(studies[seed].answers(**habit))
    assert len(claims) == 10
    assert not claims["claimed"].any()


@pytest.fixture(scope="module")
def studies():
    return {
        seed: SimulatedStudy(design_of(haystacks=["bilingual_conflict"], seed=seed)) for seed in (1, 2, 3)
    }


def test_following_the_majority_wins_many_pairs_and_favours_no_language(ntrex):
    study = SimulatedStudy(design_of(corpus_of(ntrex), haystacks=["bilingual_conflict"], sizes=[1000, 25000]))
    claims = claims_of(study.answers(majority_language=ALWAYS))
    assert claims["l1_wins"].min() >= 20
    assert (claims["net_wins"] == 0).all()


def test_noise_that_repeats_in_every_prompt_language_is_seldom_claimed(study):
    answers = study.answers(shared_noise=1)
    assert (
        answers.group_by("category", "x1", "x2", "l1", "l2")
        .agg(pl.col("outcome").n_unique())["outcome"]
        .max()
        == 1
    )
    claimed = [claims_of(study.answers(shared_noise=1, seed=seed))["claimed"].any() for seed in range(100)]
    print(f"claims in {sum(claimed)} of 100 seeds")
    assert sum(claimed) <= 10
