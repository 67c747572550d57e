import itertools
import math

import numpy as np
import polars as pl
import pytest
from scipy.special import expit
from scipy.stats import binom, binomtest

from crossneedle.analysis.binomial import detectable_by_binomial
from crossneedle.analysis.claims import imported_claims, sign_flip_claims
from crossneedle.analysis.pairs import contrastive_pairs
from crossneedle.analysis.sign_flip import detectable_by_sign_flips, sign_flip_test, signed_statistic
from crossneedle.domain.evidence import LAYOUTS
from support.answers import against, answering, biased, overflowing, queries

TWO = ("eng", "rus")


def claims_of(answers):
    return sign_flip_claims(contrastive_pairs(answers), seed=1, unit=LAYOUTS)


def test_p_values_are_those_of_flipping_every_pattern_one_by_one():
    rows = [[3, 1, 2, 4, 1, 2, 0], [1, -1, 0, 2, -3, 1, 0], [1, 1, 1, 1, 1, -1, 0], [0] * 7]

    def statistic(row):
        return abs(sum(row)) / math.sqrt(sum(d * d for d in row)) if any(row) else 0

    maxima = [
        max(statistic([sign * d for sign, d in zip(signs, row, strict=True)]) for row in rows)
        for signs in itertools.product((1, -1), repeat=7)
    ]
    expected = [sum(maximum >= statistic(row) - 1e-12 for maximum in maxima) / 128 for row in rows]
    assert sign_flip_test(np.array(rows, float), seed=1).p_adjusted.tolist() == expected


def test_beyond_twelve_clusters_a_seeded_sample_is_near_the_exact_value():
    net_wins = np.array([[1.0] * 17 + [-1.0] * 7])
    first, again, other = (sign_flip_test(net_wins, seed).p_adjusted[0] for seed in (-5, -5, 10**30))
    assert first == again != other
    assert [first, other] == pytest.approx([binomtest(17, 24).pvalue] * 2, abs=0.01)
    assert sign_flip_test(np.ones((1, 48)), seed=1).p_adjusted[0] > 0


def test_a_planted_bias_is_claimed_with_its_sign_and_nothing_else_is():
    claims = claims_of(biased(queries({"a": None, "b": None}), against("rus", 3), seed=1))
    claimed = claims.filter("claimed")
    assert sorted(claimed["model"].unique()) == ["a", "b", "pooled"]
    assert claimed.filter(model="pooled").select("l1", "l2", pl.col("net_wins").sign()).rows() == [
        ("cmn", "rus", 1),
        ("deu", "rus", 1),
        ("eng", "rus", 1),
        ("rus", "tur", -1),
    ]
    assert claims["clusters"].unique().to_list() == [12]
    assert claims["rests_on_category"].is_null().all()


def test_noise_that_prompt_languages_share_is_seldom_claimed():
    rows = queries(languages=("deu", "eng", "rus"))
    studies = (biased(rows, against("rus", 0), seed, per_haystack=True) for seed in range(60))
    assert sum(claims_of(answers)["claimed"].any() for answers in studies) <= 6


def test_a_pair_with_one_side_among_its_prompt_languages_supports_no_claim():
    rows = queries(languages=("deu", "eng", "rus"), prompt_languages=("eng",))
    claims = claims_of(answering(rows, pl.col("l1") < pl.col("l2"))).filter(model="pooled")
    assert claims["p_adjusted"].max() < 0.05
    assert claims.select("l1", "l2", "confounded", "claimed", pl.col("detectable").is_null()).rows() == [
        ("deu", "eng", True, False, True),
        ("deu", "rus", False, True, False),
        ("eng", "rus", True, False, True),
    ]


def test_prompt_languages_that_differ_by_pair_are_judged_by_pair():
    own = (pl.col("prompt_language") == pl.col("l1")) | (pl.col("prompt_language") == pl.col("l2"))
    with_turkish = (pl.col("l1") == "tur") | (pl.col("l2") == "tur")
    rows = queries(languages=("deu", "eng", "tur")).filter(
        own, ~(with_turkish & (pl.col("prompt_language") == "deu"))
    )
    confounded = claims_of(answering(rows, pl.lit(True))).filter("confounded", model="pooled")
    assert confounded.select("l1", "l2").rows() == [("deu", "tur")]


MAJORITY = pl.when(pl.col("x1") < pl.col("x2")).then(pl.lit("eng")).otherwise(pl.lit("rus"))


@pytest.mark.parametrize("followed", [MAJORITY, pl.col("prompt_language")], ids=["majority", "prompt"])
def test_overflow_of_one_counterpart_does_not_pass_for_a_bias(followed):
    answers = answering(queries(languages=TWO), pl.col("l1") == followed)
    assert claims_of(answers)["net_wins"].to_list() == [0, 0]
    claims = claims_of(overflowing(answers, followed == "rus"))
    assert claims["net_wins"].min() > 0
    assert claims.select("claimed", "rests_on_unanswered", "detectable").rows() == [(False, True, None)] * 2


def test_a_real_bias_survives_some_overflow():
    answers = answering(queries(languages=TWO), pl.col("l1") == "eng")
    claims = claims_of(overflowing(answers, (pl.col("category") == "ceo") & (MAJORITY == "rus")))
    assert claims.select("claimed", "unanswered").rows() == [(True, 6)] * 2


def test_a_claim_that_one_category_carries_names_it():
    def strength(side):
        return against("rus", 8)(side) * (pl.col("category") == "editor")

    claims = claims_of(biased(queries(languages=TWO, replicates=12), strength, seed=1))
    assert claims.select("claimed", "rests_on_category").rows() == [(True, "editor")] * 2


def test_five_clusters_cannot_show_any_bias_and_six_can():
    answers = answering(queries(languages=TWO), pl.col("l1") == "eng")
    six = answers.filter(pl.col("category").is_in(["ceo", "editor"]))
    five = six.filter(
        (pl.col("category") == "ceo") | (pl.col("x1") == "Delcroft") | (pl.col("x2") == "Delcroft")
    )
    columns = ("clusters", "claimed", pl.col("detectable").is_not_null())
    assert claims_of(five).select(columns).row(0) == (5, False, False)
    assert claims_of(six).select(columns).row(0) == (6, True, True)


@pytest.mark.parametrize(("clusters", "per_cluster", "critical"), [(12, 4, 2.8), (12, 40, 3.1), (36, 2, 3.0)])
def test_the_detectable_bias_is_found_about_four_times_in_five(clusters, per_cluster, critical):
    decisive = np.full((1, clusters), float(per_cluster))
    (log_odds,) = detectable_by_sign_flips(np.zeros_like(decisive), decisive, critical)
    wins = np.random.default_rng(1).binomial(per_cluster, expit(log_odds), (4000, clusters))
    assert (signed_statistic(2.0 * wins - per_cluster) > critical).mean() == pytest.approx(0.8, abs=0.07)


def test_clusters_that_disagree_raise_the_detectable_bias():
    decisive = np.full((2, 12), 10.0)
    calm, scattered = detectable_by_sign_flips(np.array([[0.0] * 12, [10.0, -10.0] * 6]), decisive, 2.8)
    assert scattered > 2 * calm


def test_the_binomial_detectable_bias_has_the_stated_power():
    too_few, none, log_odds = detectable_by_binomial(np.array([5.0, 0.0, 20.0]), 0.05)
    assert np.isnan([too_few, none]).all()
    assert binom.sf(14, 20, expit(log_odds)) == pytest.approx(0.8)


def test_imported_wins_are_divided_by_their_prompt_languages_and_holm_adjusted():
    totals = pl.DataFrame(
        {
            "l1_wins": [60, 60, 20, 90],
            "l2_wins": [5, 5, 10, 0],
            "prompt_languages": [None, 1, 2, 1],
            "confounded": [False, False, False, True],
        }
    )
    claims = imported_claims(totals)
    expected = [2 * binomtest(12, 13).pvalue, 3 * binomtest(60, 65).pvalue, binomtest(10, 15).pvalue]
    assert claims["p_adjusted"].to_list()[:3] == pytest.approx(expected, rel=1e-9, abs=0)
    assert claims["claimed"].to_list() == [True, True, False, False]
