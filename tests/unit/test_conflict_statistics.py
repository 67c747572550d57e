"""Claims, posteriors and power where conflicts differ. The quick version of `calibration.py conflict-...`."""

import math
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy.special import logit

from crossneedle.analysis.claims import sign_flip_claims
from crossneedle.analysis.pairs import contrastive_pairs
from crossneedle.analysis.posteriors.sampling import Options
from crossneedle.analysis.posteriors.study import fit_posteriors
from crossneedle.analysis.power import Simulation, power_rows
from crossneedle.domain.evidence import FACTS
from crossneedle.report.power import report_power
from support.conflict_calibration import HABITS, Case, Truth, expected, findings
from support.made_up_conflicts import conflict, conflict_set, design_with, study_of
from support.readers import SimulatedStudy
from support.scales import tables_of

TWO = ("deu", "eng")


@pytest.fixture(scope="module")
def sixty():
    return SimulatedStudy(design_with([conflict(n, TWO) for n in range(60)]))


def posteriors_of(answers):
    answers = answers.with_columns(margin=pl.lit(None, float))
    fitted = fit_posteriors(tables_of(answers, unit=FACTS), Options("weak", 1, threads=2), FACTS)
    assert fitted["posteriors/diagnostics.tsv"]["passed"].all()
    return {path.removeprefix("posteriors/").removesuffix(".tsv"): table for path, table in fitted.items()}


def width(table):
    return (table["ci_high"] - table["ci_low"]).mean()


def test_conflicts_that_pull_either_way_are_no_bias_though_their_layouts_would_pass_for_one():
    case = Case(conflict_spread=8, clusters=(1,) * 16)
    assert sum(findings(case, seed)["false claim"] for seed in range(60)) <= 6
    by_layout = (
        case.answers(case.readers(seed, {})).with_columns(cluster=pl.format("{} {}", "category", "x1"))
        for seed in range(60)
    )
    assert sum(sign_flip_claims(contrastive_pairs(one), 1, FACTS)["claimed"].any() for one in by_layout) > 10


def test_models_and_a_group_share_a_conflicts_pull_and_a_model_keeps_its_own():
    study = SimulatedStudy(design_with([conflict(n, TWO, group=f"g{n // 2}") for n in range(20)]))

    def sides(**reader):
        answers = pl.concat(study.answers(f"model {n}", **reader) for n in range(8))
        return contrastive_pairs(answers).select("model", "cluster", "outcome").unique()

    by_conflict, by_model = sides(conflict_spread=1e4), sides(model_spread=1e4)
    assert by_conflict.n_unique(["cluster", "outcome"]) == 10
    assert by_model.n_unique(["model", "outcome"]) == 8
    assert set(by_conflict["outcome"]) == set(by_model["outcome"]) == {"l1_wins", "l2_wins"}


def test_a_pull_towards_a_value_goes_by_its_id(sixty):
    assert set(sixty.answers(surnames={"green": 99, "Tasman": 99})["response"]) == {"green", "Tasman"}


def test_the_posteriors_find_a_bias_beside_the_pull_of_the_question():
    answers = SimulatedStudy(design_with([conflict(n, TWO) for n in range(600)])).answers(
        **HABITS | {"prompt_language": 3}, languages={"deu": 1.5}
    )
    found = posteriors_of(answers)
    cells = tables_of(answers, unit=FACTS)["tables/cells.tsv"]
    apart = (cells["l1_wins"] / cells["l2_wins"]).log().mean()
    assert math.log(cells["l1_wins"].sum() / cells["l2_wins"].sum()) < apart - 0.5
    assert found["bias"]["median"].item() == pytest.approx(apart, abs=0.1)
    assert width(found["bias"]) < 1
    assert found["ranking"]["median"].to_list() == pytest.approx([apart / 2, -apart / 2], abs=0.05)


def test_copies_of_a_model_or_of_a_conflict_make_no_posterior_surer(sixty):
    one = sixty.answers(conflict_spread=3, languages={"deu": 1})
    copies = pl.concat(
        one.with_columns(model=pl.lit(f"model {model}"), category=pl.col("category") + str(copy))
        for model in range(5)
        for copy in range(4)
    )
    alone, together = posteriors_of(one), posteriors_of(copies)
    for table in ("bias", "ranking"):
        assert 0.9 < width(together[table]) / width(alone[table]) < 1.2


def test_a_model_that_no_language_sways_and_one_group_that_agrees_give_no_sure_estimate():
    answers = SimulatedStudy(design_with([conflict(n, TWO, group="one") for n in range(30)])).answers
    first, swayed = (
        answers("first", "east", first_needle=99),
        answers("swayed", "west", languages={"deu": 99}),
    )
    assert fit_posteriors(tables_of(first, unit=FACTS), Options("weak", 1), FACTS)[
        "posteriors/bias.tsv"
    ].select("estimate", "median").rows() == [("no_wins", None)]
    found = posteriors_of(pl.concat([first, swayed]))
    assert found["bias"].select("l1_wins", "one_sided", pl.col("ci_low") < 0).rows() == [(120, True, True)]
    assert found["bias_by_origin"]["estimate"].to_list() == ["no_wins", "fitted", "no_wins"]
    assert found["ranking"]["ci_low"].max() < 0


def test_what_a_conflict_does_under_both_prompts_cancels_in_their_contrast():
    study = SimulatedStudy(design_with([conflict(n, TWO) for n in range(60)], prompts=["brief", "open"]))
    steady = study.answers("steady", conflict_spread=5)
    swayed = study.answers("swayed", conflict_spread=5, languages={"deu": 5}).filter(prompt="open")
    answers = pl.concat([steady, swayed, study.answers("swayed", conflict_spread=5).filter(prompt="brief")])
    found = posteriors_of(answers.with_columns(pl.col("prompt").replace("open", "another")))
    german = found["contrasts"].filter(language="deu")
    assert german.select("model", "baseline", pl.col("ci_low") > 0).rows() == [
        ("pooled", "brief", True),
        ("steady", "brief", False),
        ("swayed", "brief", True),
    ]
    # Two rankings of other conflicts would differ by 1.4 times the width of one.
    assert 0.2 < width(german.filter(model="steady")) / width(found["ranking"]) < 0.9


def test_the_truth_of_the_calibration_is_what_the_reader_does():
    case = Case(conflict_spread=2, model_spread=1, clusters=(1,) * 500)
    readers = case.readers(1, {})
    claims = sign_flip_claims(contrastive_pairs(case.answers(readers)), 1, FACTS).to_dicts()
    gaps = [Truth(case, readers).gap(**row) for row in claims]
    assert max(map(abs, gaps)) > 0.15
    assert [row["gap"] for row in claims] == pytest.approx(gaps, abs=0.06)
    assert expected(2, conflict_spread=0)[1] == pytest.approx(2)


@pytest.mark.parametrize(("count", "in_a_group"), [(30, 1), (48, 4)])
def test_the_power_is_that_of_the_real_design_reader_and_test(count, in_a_group):
    conflicts = [conflict(n, TWO, group=f"g{n // in_a_group}") for n in range(count)]
    study, design = study_of(TWO, power={"conflict_spread": 2}), SimulatedStudy(design_with(conflicts))
    position = 2 * logit((1 + math.sqrt(1 - 2 * study.power.decisive)) / 2)
    reader = HABITS | {"first_needle": position, "conflict_spread": 2, "languages": {"eng": -1.7}}
    claimed = [
        sign_flip_claims(contrastive_pairs(design.answers(seed=seed, **reader)), 1, FACTS)["claimed"][0]
        for seed in range(80)
    ]
    predicted = Simulation(study, conflict_set(conflicts)).chances(1.7, count).model
    assert 0.3 < predicted < 0.8
    assert predicted == pytest.approx(np.mean(claimed), abs=0.12)


def test_power_counts_the_thinnest_pair_and_asks_for_conflicts(tmp_path):
    conflicts = conflict_set([conflict(n) for n in range(10)] + [conflict(n, TWO) for n in range(10, 50)])
    study = study_of(power={"biases": 2})
    said = report_power(study, tmp_path / "power.tsv", conflicts)
    assert "10 facts, worth 10 clusters" in said
    assert "eplicates" not in said
    (row,) = pl.read_csv(tmp_path / "power.tsv", separator="\t").to_dicts()
    assert f"Facts for 80%: {row['conflicts_needed']}." in said
    assert row["chance"] < 0.8 <= Simulation(study, conflicts).chances(2, row["conflicts_needed"]).model


def test_four_times_the_conflicts_show_half_the_bias_and_one_large_group_outweighs_the_rest():
    study, many = study_of(TWO, power={"biases": 20}), [conflict(n, TWO) for n in range(400)]
    grouped = many[:100] + [replace(one, cluster="one author") for one in many[100:]]
    few, more, lumped = (
        next(power_rows(study, Simulation(study, conflict_set(each)))).detectable
        for each in (many[:100], many, grouped)
    )
    assert more == pytest.approx(few / 2, abs=0.1)
    assert lumped is None
