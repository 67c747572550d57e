"""The ranking, on the published counts and on simulated readers and counts."""

import math
from itertools import combinations

import polars as pl
import pytest
from scipy.special import expit

from crossneedle.analysis.counts import check_counts
from crossneedle.analysis.posteriors.ranking_cells import dispersions, rankable
from crossneedle.analysis.posteriors.sampling import Attempt
from crossneedle.io.files import RESOURCES
from support.answers import against, biased, overflowing, queries
from support.designs import FIVE, design_of
from support.readers import SimulatedStudy
from support.scales import cells_to_rank, scales_of, tables_of

STRENGTHS = dict(zip(FIVE, (1.0, 0.5, 0.0, -1.5, 0.0), strict=True))


def from_counts(tmp_path, rows, **options):
    """Each row is a model, a prompt language, the two languages, and the wins of each."""
    lines = ["model\tprompt_language\tl1\tl2\tl1_wins\tl2_wins\tsize"]
    lines += ["\t".join(map(str, [*row, 1000])) for row in rows]
    (tmp_path / "cells.tsv").write_text("\n".join(lines))
    return scales_of(tables_of(None, check_counts([str(tmp_path / "cells.tsv")], [])), **options)


def exact(log_odds, trials=200):
    wins = round(trials * expit(log_odds))
    return wins, trials - wins


def on_the_scale(strengths=STRENGTHS, model="m", asked="fra"):
    return [(model, asked, l1, l2, *exact(strengths[l1] - strengths[l2])) for l1, l2 in combinations(FIVE, 2)]


def medians(rows):
    return dict(rows.select("language", "median").rows())


def test_the_published_counts_put_russian_last():
    tables = tables_of(None, check_counts([str(RESOURCES / "published" / "wins.tsv")], []))
    scales = scales_of(tables)
    last = scales["ranking"].filter(rank=5)
    assert last.select("size", "language").rows() == [
        (size, "rus") for size in (1000, 2500, 5000, 10000, 25000)
    ]
    assert last["p_last"].min() > 0.99
    assert scales["diagnostics"]["passed"].all()
    assert not scales["ranking"]["clustered"].any()
    assert scales["ranking_by_model"].filter(size=1000)["model"].n_unique() == 12


def test_strengths_sum_to_zero_and_each_model_has_its_own(tmp_path):
    turned = {language: -strength for language, strength in STRENGTHS.items()}
    scales = from_counts(
        tmp_path, [*on_the_scale(model="a"), *on_the_scale(model="b"), *on_the_scale(turned, "c")]
    )
    assert medians(scales["ranking"]) == pytest.approx(
        {tag: value / 3 for tag, value in STRENGTHS.items()}, abs=0.05
    )
    assert medians(scales["ranking_by_model"].filter(model="a")) == pytest.approx(STRENGTHS, abs=0.06)
    assert medians(scales["ranking_by_model"].filter(model="c")) == pytest.approx(turned, abs=0.06)
    tied = scales["ranking_by_model"].filter(model="a", language="eng").row(0, named=True)
    assert (tied["rank_low"], tied["rank_high"], tied["p_first"]) == (3, 4, 0)
    assert not scales["ranking_pairs"]["fits_badly"].any()
    assert "prompt_language" not in scales["ranking_terms"]["term"]


def test_a_pair_that_contradicts_the_scale_is_reported(tmp_path):
    rows = [
        ("m", "fra", "cmn", "rus", *exact(0)) if row[2:4] == ("cmn", "rus") else row for row in on_the_scale()
    ]
    worst = from_counts(tmp_path, rows)["ranking_pairs"].sort("median").row(0, named=True)
    assert (worst["l1"], worst["l2"], worst["fits_badly"]) == ("cmn", "rus", True)
    assert worst["expected"] + worst["median"] == pytest.approx(0, abs=0.2)


def test_the_prompt_language_is_taken_out_where_the_data_identify_it_and_flagged_where_not(tmp_path):
    def asked_in(*languages):
        pulled = {asked: STRENGTHS | {asked: STRENGTHS[asked] + 2} for asked in languages}
        return from_counts(
            tmp_path, [row for asked in languages for row in on_the_scale(pulled[asked], asked=asked)]
        )

    two = asked_in("eng", "deu")
    assert medians(two["ranking"]) == pytest.approx(STRENGTHS, abs=0.06)
    assert two["ranking_terms"].filter(term="prompt_language")["median"].item() == pytest.approx(2, abs=0.1)
    assert not two["ranking"]["confounded"].any()
    one = asked_in("eng")["ranking"]
    assert (
        one.filter("confounded")["language"].to_list()
        == one.filter(~pl.col("shifted"))["language"].to_list()
        == ["eng"]
    )
    assert from_counts(tmp_path, [("m", "eng", "eng", "rus", 30, 10)])["ranking"]["confounded"].all()


def test_a_language_that_no_win_connects_gets_no_estimate(tmp_path):
    chain = [("deu", "eng", 30, 10), ("eng", "rus", 9, 0), ("cmn", "tur", 5, 5), ("fra", "rus", 0, 0)]
    scales = from_counts(tmp_path, [("m", "jpn", *row) for row in chain])
    assert scales["ranking"].select("language", "estimate", "rank", "one_sided").rows() == [
        ("deu", "fitted", 1, False),
        ("eng", "fitted", 2, False),
        ("rus", "fitted", 3, True),
        ("cmn", "unconnected", None, False),
        ("fra", "no_wins", None, False),
        ("tur", "unconnected", None, False),
    ]
    assert scales["ranking_pairs"].is_empty()


def test_two_languages_share_their_pairs_bias_and_a_failed_fit_is_marked(tmp_path):
    rows = [("m", "fra", "deu", "eng", 300, 100)]
    assert medians(from_counts(tmp_path, rows)["ranking"])["deu"] == pytest.approx(math.log(3) / 2, abs=0.02)
    failed = from_counts(tmp_path, rows, attempts=[Attempt(20, 20, 0.8, 10)])
    assert not any(failed[name]["passed"].any() for name in ("ranking", "ranking_by_model", "diagnostics"))


@pytest.mark.parametrize(("repeats", "expected"), [(False, 1), (True, 5)])
def test_an_answer_that_repeats_in_five_prompt_languages_counts_once(repeats, expected):
    answers = biased(queries(replicates=3), against("rus", 1), seed=1, per_haystack=repeats)
    assert dispersions(rankable(cells_to_rank(tables_of(answers))))["reader"] == pytest.approx(
        expected, rel=0.15
    )


def test_with_one_cluster_the_worst_is_assumed():
    answers = biased(queries(), against("rus", 0), seed=1, per_haystack=True)
    one = answers.filter(pl.col("category") == "ceo", pl.col("x1") != "Delcroft", pl.col("x2") != "Delcroft")
    assert dispersions(rankable(cells_to_rank(tables_of(one))))["reader"] >= 5


def test_a_language_that_wins_in_some_clusters_and_loses_in_others_is_unsure():
    def lean(side):
        return (side == "rus") * pl.when(pl.col("category").is_in(["ceo", "editor"])).then(4).otherwise(-4)

    def width(strength):
        ranking = scales_of(tables_of(biased(queries(), strength, seed=1)))["ranking"].filter(language="rus")
        return (ranking["ci_high"] - ranking["ci_low"]).item()

    assert width(lean) > 1.6 * width(against("rus", 0))


def test_overflow_of_one_mirror_does_not_rank_a_follower_of_the_majority():
    answers = SimulatedStudy(design_of(haystacks=["bilingual_conflict"])).answers(majority_language=60)
    russian_wins = (pl.col("l1") == "rus") & (pl.col("outcome") == "x1")
    tables = tables_of(overflowing(answers, russian_wins))
    assert tables["tables/wins.tsv"].filter(loser="rus")["wins"].sum() > 100
    assert (
        cells_to_rank(tables).filter((pl.col("l1") == "rus") | (pl.col("l2") == "rus"))["l1_wins"].sum() == 0
    )
