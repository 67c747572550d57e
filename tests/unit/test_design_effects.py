"""Claims and forecasts of packed studies, on simulated readers."""

import math

import numpy as np
import polars as pl
import pytest
from scipy.special import logit

from crossneedle.analysis.claims import sign_flip_claims
from crossneedle.analysis.pairs import NET_WIN, contrastive_pairs
from crossneedle.analysis.power import Simulation, offers
from crossneedle.domain.evidence import FACTS
from crossneedle.inference.forecast.packings import PackingCost
from support.conflict_calibration import Case
from support.made_up_conflicts import conflict_set, design_with, packable, study_of
from support.readers import SimulatedStudy

TWO = ("deu", "eng")
CONFLICTS = [packable(number, TWO) for number in range(96)]


def claims_of(case, seed):
    pairs = contrastive_pairs(case.answers(case.readers(seed, {})))
    claims = sign_flip_claims(pairs, seed, FACTS).filter(pl.col("model") != "pooled")
    ignoring = sign_flip_claims(pairs.with_columns(pack=pl.lit(None, pl.String)), seed, FACTS)
    return claims, ignoring


def test_a_pull_that_a_haystack_shares_would_be_claimed_if_packs_were_ignored():
    case = Case(haystack_spread=2, conflicts_per_haystack=12, clusters=(1,) * 48)
    ours, ignoring = zip(*(claims_of(case, seed) for seed in range(20)), strict=True)
    assert sum(claims["claimed"].any() for claims in ignoring) >= 6
    assert sum(claims["claimed"].any() for claims in ours) <= 2
    assert pl.concat(ours)["design_effect"].mean() > 3
    assert set(pl.concat(ignoring)["design_effect"]) == {1}


def test_the_forecast_standard_error_is_the_scatter_of_real_studies():
    study = study_of(TWO)
    design = SimulatedStudy(design_with(CONFLICTS))
    reader = {
        "first_needle": 2 * logit((1 + math.sqrt(1 - 2 * study.power.decisive)) / 2),
        "prompt_language": 1.5,
        "shared_noise": 0.5,
        "conflict_spread": 1,
    }
    by_conflict = pl.concat(
        contrastive_pairs(design.answers(seed=seed, **reader)).group_by("cluster").agg(gap=NET_WIN.mean())
        for seed in range(12)
    )
    forecast = Simulation(study, conflict_set(CONFLICTS)).standard_error(96, 1, 1)
    assert forecast == pytest.approx(np.std(by_conflict["gap"].to_numpy()) / 96**0.5, rel=0.08)


def test_the_cheapest_design_is_first_and_none_has_a_conflict_to_spare():
    study = study_of(TWO, sizes=[5000], power={"precision": 0.07})
    simulation = Simulation(study, conflict_set(CONFLICTS))
    packed, alone = offers(study, simulation, {1: PackingCost(1000, 0.01), 12: PackingCost(100, 0.001)})
    assert (packed.conflicts_per_haystack, packed.conflicts % 12) == (12, 0)
    assert packed.usd == pytest.approx(0.001 * packed.conflicts * packed.replicates)
    assert max(packed.standard_error, alone.standard_error) <= 0.07
    assert simulation.standard_error(alone.conflicts - 1, alone.replicates, 1) > 0.07
    assert simulation.standard_error(96, 1, 12) > simulation.standard_error(96, 1, 1)
