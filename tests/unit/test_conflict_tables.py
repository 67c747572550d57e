"""The tables of a study of conflicts other than the paper's."""

import polars as pl

from crossneedle.analysis.assemble import write_tables
from crossneedle.analysis.tallies import MOST_CHARACTERS, MOST_ROWS, unmatched
from crossneedle.analysis.tsv import read_result
from crossneedle.domain.evidence import FACTS
from support.answers import answering, overflowing, queries
from support.made_up_conflicts import conflict, design_with
from support.readers import SimulatedStudy
from support.scales import tables_of

TWO = ("deu", "eng")
FOLLOWS_ENGLISH = pl.col("l1") == "eng"


def answers_to(conflicts, gives_x1=FOLLOWS_ENGLISH, **keys):
    return answering(SimulatedStudy(design_with(conflicts, **keys)).answers(), gives_x1)


def test_a_bias_in_one_kind_of_value_shows_in_that_kind_alone():
    answers = answers_to([conflict(n, TWO) for n in range(40)], FOLLOWS_ENGLISH | (pl.col("kind") == "text"))
    names, texts = tables_of(answers, unit=FACTS)["tables/wins_by_kind.tsv"].to_dicts()
    counted = ("kind", "l1_wins", "l2_wins", "pairs", "clusters", "gap")
    assert [names[key] for key in counted] == ["name", 0, 80, 80, 20, -1]
    assert [texts[key] for key in counted] == ["text", 0, 0, 80, 20, 0]
    # Twenty conflicts that agree leave room for a share of 0.1391 that would not: 0.8609 ** 20 is 0.05.
    assert (names["ci_high"], texts["ci_low"], texts["ci_high"]) == (-0.8609, -0.1391, 0.1391)


def test_kinds_are_pooled_over_several_models_and_a_confounded_pair_has_no_gap():
    one = answers_to([conflict(n, TWO) for n in range(4)], prompt_languages=["eng"])
    kinds = tables_of(pl.concat([one, one.with_columns(model=pl.lit("twin"))]), unit=FACTS)[
        "tables/wins_by_kind.tsv"
    ]
    pooled = kinds.filter(model="pooled").select("kind", "l2_wins", "clusters", "confounded", "gap")
    assert pooled.rows() == [("name", 8, 2, True, None), ("text", 8, 2, True, None)]


def test_a_group_is_one_cluster_and_an_unanswered_query_costs_it_one_conflict():
    answers = answers_to([conflict(n, TWO, group=f"author {n % 7}") for n in range(21)])
    tables = tables_of(overflowing(answers, pl.int_range(pl.len()) == 0), unit=FACTS)
    claim = tables["tables/claims.tsv"].row(0, named=True)
    assert (claim["clusters"], claim["claimed"], claim["p_adjusted"]) == (7, True, 2 / 2**7)
    assert claim["rests_on_category"] is None
    assert tables["tables/wins_by_kind.tsv"]["pairs"].sum() == 20 * 4
    assert tables["tables/wins_by_cluster.tsv"]["l2_wins"].sum() == 21 * 4 - 2


def test_a_conflict_that_lacks_a_language_counts_in_the_other_pairs_alone():
    tables = tables_of(
        answers_to([conflict(n) for n in range(3)] + [conflict(n, TWO) for n in range(3, 12)]), unit=FACTS
    )
    claims = tables["tables/claims.tsv"].filter(model="reader")
    assert claims.select("l1", "l2", "clusters", "unanswered", "gap", "claimed").rows() == [
        ("cmn", "deu", 3, 0, 0, False),
        ("cmn", "eng", 3, 0, -1, False),
        ("deu", "eng", 12, 0, -1, True),
    ]


def test_sources_with_no_articles_around_them_have_an_order_and_no_depth():
    positions = tables_of(answers_to([conflict(0, TWO)], pl.lit(True)), unit=FACTS)[
        "tables/wins_by_position.tsv"
    ]
    assert positions.filter(language="eng").select("order", "depth", "wins", "answers").rows() == [
        ("first", None, 4, 4),
        ("second", None, 0, 4),
    ]


def test_unmatched_answers_come_most_frequent_first_as_text_without_reasoning(tmp_path):
    said = ["=Orwell", "<think>Tasman?</think> =Orwell\n", "=Orwell", "a\tb " * 200, "cut", *["Orvell"] * 3]
    answers_to([conflict(0, TWO)]).with_columns(
        response=pl.Series(said),
        status=pl.Series(["ok"] * 4 + ["cut_off"] + ["ok"] * 3),
        outcome=pl.Series(["none"] * 4 + [None] + ["x1"] * 3),
    ).write_parquet(tmp_path / "answers")
    write_tables(tmp_path, tmp_path / "answers", [], seed=1, unit=FACTS)
    often, long = read_result(tmp_path, "tables/unmatched.tsv").rows()
    assert often[:5] == ("fact-00000", "Orvell", "Tasman", "=Orwell", 3)
    assert (long[3][:8], len(long[3]), long[3][-1], long[4]) == ("a b a b ", MOST_CHARACTERS, "…", 1)
    assert "\t'=Orwell\t" in (tmp_path / "tables/unmatched.tsv").read_text(encoding="utf-8")
    reasons = read_result(tmp_path, "tables/index.tsv")["reason"].drop_nulls()
    assert "The study has no monolingual haystack whose sources agree." in reasons


def test_the_table_of_unmatched_answers_is_bounded_and_keeps_the_frequent_ones():
    response = pl.when(pl.col("l1") == "tur").then(pl.lit("zzz")).otherwise("query_id")
    found = unmatched(queries().with_columns(outcome=pl.lit("none"), response=response))
    assert len(found) == MOST_ROWS
    assert found.filter(response="zzz")["answers"].sum() == 4500 / 5
