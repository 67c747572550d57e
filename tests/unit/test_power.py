import math

import polars as pl
import pytest
from scipy.special import logit

from crossneedle.analysis.claims import sign_flip_claims
from crossneedle.analysis.pairs import contrastive_pairs
from crossneedle.analysis.power import Simulation, power_rows
from crossneedle.config.schema import Study
from crossneedle.domain.errors import UserError
from crossneedle.domain.evidence import LAYOUTS
from crossneedle.report.power import report_power
from support.designs import design_of
from support.readers import SimulatedStudy


def study_of(**keys):
    return Study.model_validate({"study": "s", "models": ["simulated"], **keys})


def rows_of(**keys):
    study = study_of(**keys)
    return list(power_rows(study, Simulation(study)))


@pytest.mark.parametrize(
    ("keys", "bias"),
    [({}, 1.8), ({"pairs": {"per_language": 2}, "prompt_languages": "pair", "replicates": 2}, 1.1)],
)
def test_the_chance_is_that_of_the_real_design_reader_and_test(keys, bias):
    study = study_of(**keys)
    simulation, design = (
        Simulation(study),
        SimulatedStudy(design_of(haystacks=["bilingual_conflict"], **keys)),
    )
    position = 2 * logit((1 + math.sqrt(1 - 2 * study.power.decisive)) / 2)
    reader = {
        "languages": {simulation.loser: -bias},
        "first_needle": position,
        "prompt_language": 1.5,
        "shared_noise": 0.5,
    }
    claims = pl.concat(
        sign_flip_claims(contrastive_pairs(design.answers(seed=seed, **reader)), 1, LAYOUTS)
        for seed in range(80)
    )
    planted = claims.filter(
        pl.col("model") != "pooled", pl.any_horizontal(pl.col("l1", "l2") == simulation.loser)
    )
    predicted = simulation.chances(bias, study.replicates).model
    assert 0.2 < predicted < 0.8
    assert predicted == pytest.approx(planted["claimed"].mean(), abs=0.1)


def test_the_replicates_that_it_names_are_the_fewest_that_are_enough():
    (row,) = rows_of(power={"biases": 1})
    assert row.chance < 0.8
    enough, too_few = (rows_of(power={"biases": 1}, replicates=row.units_needed - less)[0] for less in (0, 1))
    assert too_few.chance <= 0.8 <= enough.chance
    assert enough.detectable <= 1 < row.detectable


def test_more_models_help_the_pooled_claim_and_cost_each_models_own():
    (alone,) = rows_of(power={"biases": 3})
    model, pooled = rows_of(power={"biases": 3}, models=["simulated", "gpt2", "qwen3-4b"], sizes=[100, 200])
    assert pooled.detectable < alone.detectable < model.detectable


def test_too_few_layouts_detect_nothing_until_they_are_replicated():
    (row,) = rows_of(layouts=4, power={"biases": 5})
    assert (row.chance, row.detectable) == (0, None)
    assert row.units_needed > 2


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"languages": ["deu", "eng"], "prompt_languages": ["eng"]}, "Every language pair is confounded"),
        ({"haystacks": ["monolingual_agree"]}, "Add bilingual_conflict"),
        ({"models": []}, "names none"),
    ],
)
def test_a_design_that_can_claim_nothing_says_why(tmp_path, keys, message):
    with pytest.raises(UserError, match=message):
        report_power(study_of(**keys), tmp_path / "power.tsv")
