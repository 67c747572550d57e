"""The one estimator of gaps and changes, and that every table gives its numbers."""

import numpy as np
import polars as pl
import pytest
from statsmodels.stats.proportion import proportion_confint

from crossneedle.analysis.estimator import ClusterSums, estimate
from crossneedle.analysis.gate import judge
from crossneedle.analysis.losses import losses
from crossneedle.analysis.sign_flip import signed_statistic
from crossneedle.config.targets import GateSettings
from crossneedle.domain.evidence import FACTS, LAYOUTS
from support.decisions import study_of
from support.scales import tables_of

ENGLISH = {"languages": {"eng": 100}}
BY_ORDER = {"first_needle": 100}
FACT = pl.col("category").str.slice(-5).cast(int)
SIZES = ("gap", "ci_low", "ci_high")


def sums_of(totals, weights):
    totals = np.array([totals], float)
    return ClusterSums(totals, totals, totals, np.broadcast_to(weights, totals.shape) * 1.0)


def one_gap(totals, weights):
    found = estimate(sums_of(totals, weights), 1, LAYOUTS)
    return pl.DataFrame(found.columns("gap")).select(SIZES).row(0)


def choosing(answers, choice, where):
    return answers.with_columns(choice=pl.when(where).then(pl.lit(choice, pl.String)).otherwise("choice"))


def claim_of(answers):
    return tables_of(answers, unit=FACTS)["tables/claims.tsv"].row(-1, named=True)


def test_the_ends_are_where_the_test_starts_to_reject():
    totals, weights = np.array([10, -6, 8, 2, 10, -4, 6, 0, 9, 3, -8, 7]), np.array([10] * 9 + [4, 8, 8])
    found = estimate(sums_of(totals, weights), 1, LAYOUTS)
    assert found.mean == pytest.approx([37 / 110])
    shifted = np.array([totals - end * weights for end in (*found.ci_low, *found.ci_high)])
    assert signed_statistic(shifted) == pytest.approx([*found.critical, *-found.critical])


def test_clusters_that_all_agree_still_leave_room():
    most = proportion_confint(0, 24, method="wilson")[1]
    assert one_gap([0] * 12, 10) == pytest.approx((0, -most, most), abs=1e-4)
    assert one_gap([-10] * 12, 10) == pytest.approx((-1, -1, most - 1), abs=1e-4)
    assert one_gap([4, 4], 4) == (1, -1, 1)
    assert one_gap([0, 0], 0) == (None, None, None)


def test_where_every_answer_takes_a_side_the_gap_is_net_wins_per_pair():
    claim = claim_of(study_of().answers(languages={"eng": 1}))
    assert claim["gap"] == pytest.approx(claim["net_wins"] / (48 * 4), abs=1e-4)
    assert claim["l1_followed"] + claim["l2_followed"] == claim["with_value"] == 48 * 8


def test_an_answer_counts_though_its_twin_gave_no_value():
    claim = claim_of(choosing(study_of().answers(**BY_ORDER), "none", pl.col("l1") == "deu"))
    assert (claim["net_wins"], claim["gap"], claim["claimed"]) == (0, -1, True)


@pytest.mark.parametrize(("status", "gap"), [("failed", -0.6), ("refused", -0.6), ("overflow", 0)])
def test_an_unanswered_twin_shows_in_the_gap_unless_it_overflowed_and_never_causes_a_claim(status, gap):
    lost = (pl.col("l1") == "deu") & (FACT % 4 > 0)
    answers = choosing(study_of().answers(**BY_ORDER), None, lost)
    claim = claim_of(answers.with_columns(status=pl.when(lost).then(pl.lit(status)).otherwise("status")))
    assert (claim["gap"], claim["claimed"], claim["rests_on_unanswered"]) == (gap, False, True)
    assert claim["ci_low"] < gap <= 0 <= claim["ci_high"]


def test_answers_with_no_value_do_not_dilute_the_gap_and_open_ones_do():
    answers = study_of().answers(**ENGLISH)
    assert [claim_of(choosing(answers, choice, FACT % 2 == 0))["gap"] for choice in ("none", "open")] == [
        -1,
        -0.5,
    ]


def test_the_interval_holds_every_gap_that_unjudged_answers_could_hide():
    answers = study_of().answers(**ENGLISH)
    hidden = claim_of(choosing(answers, None, pl.lit(True)))
    assert [hidden[name] for name in (*SIZES, "unjudged", "claimed")] == [0, -1, 1, 48 * 8, False]
    most, few = (claim_of(choosing(answers, None, share > FACT % 8)) for share in (5, 1))
    assert (most["gap"], most["ci_low"], most["claimed"]) == (-0.375, -1, False)
    assert most["ci_high"] > 0.25
    assert (few["gap"], few["claimed"]) == (-0.875, True)


def test_every_table_gives_the_same_gap():
    study = study_of(
        prompts=("brief", "warned"), haystacks=("bilingual_conflict", "monolingual_agree", "solo")
    )
    reader = {"languages": {"eng": 1.5}, "none": 0.2, "both": 0.1}
    answers = pl.concat(
        study.answers(name, seed=seed, **reader).filter(prompt=prompt)
        for seed, (name, prompt) in enumerate(
            [("a", "brief"), ("a", "warned"), ("b", "brief"), ("b", "warned")]
        )
    ).with_columns(kind=pl.lit("name"))
    too_long = (FACT == 3) & (pl.col("prompt") == "warned") & (pl.col("l1") == "deu")
    answers = answers.with_columns(status=pl.when(too_long).then(pl.lit("overflow")).otherwise("status"))
    tables = tables_of(answers, unit=FACTS)
    claims = tables["tables/claims.tsv"]
    gap = {(model, prompt): gap for model, prompt, gap in claims.select("model", "prompt", "gap").rows()}
    assert len(set(gap.values())) == 6

    assert tables["tables/wins_by_kind.tsv"]["gap"].equals(claims["gap"])
    gate = judge(answers, GateSettings(max_gap=0.2), FACTS)
    assert gate["gap"].equals(claims.filter(pl.col("model") != "pooled")["gap"])
    assert losses(answers, FACTS).filter(winner="deu")["gap"].equals(gate["gap"])
    cures = tables["tables/cures.tsv"].filter(measure="gap")
    contrasts = tables["tables/contrasts.tsv"].filter(measure="net_wins", language="deu")
    assert (len(cures), len(contrasts)) == (2, 5)
    for row in [*cures.to_dicts(), *contrasts.to_dicts()]:
        by_model = row.get("factor") == "model"
        baseline = (row["baseline"], row["prompt"]) if by_model else (row["model"], row["baseline"])
        assert (row["baseline_mean"], row["mean"]) == (gap[baseline], gap[row["model"], row["prompt"]])
        assert row["difference_in_mean"] == pytest.approx(row["mean"] - row["baseline_mean"], abs=2e-4)


@pytest.mark.parametrize(("choice", "is_claimed"), [("open", True), (None, False), ("none", False)])
def test_a_cure_is_credited_for_disclosing_and_not_for_talking_or_for_losing_answers(choice, is_claimed):
    study = study_of(prompts=("brief", "warned"))
    is_biased = FACT % 3 > 0
    answers = pl.concat(
        [study.answers(**ENGLISH).filter(is_biased), study.answers(**BY_ORDER).filter(~is_biased)]
    )
    cured = choosing(answers, choice, is_biased & (pl.col("prompt") == "warned"))
    rows = tables_of(cured, unit=FACTS)["tables/cures.tsv"].filter(
        pl.col("measure").is_in(["disclosed", "gap"])
    )
    assert rows.filter(measure="gap").select("baseline_mean", "mean").row(0) == (-0.6667, 0)
    assert rows["claimed"].to_list() == [is_claimed, is_claimed]
