"""The rounds of a gate that stops early: their order, when they end, and what a stop withholds."""

import numpy as np
import polars as pl
import pytest

from crossneedle.analysis.cures import model_changes
from crossneedle.analysis.early_stop import EarlyStop
from crossneedle.analysis.gate import MOSTLY_LOST, NOT_NEEDED, judge
from crossneedle.analysis.rounds import Rounds, round_sizes
from crossneedle.analysis.schemas import AGREEMENT, COLUMNS, GATE, TYPES
from crossneedle.analysis.stopping import open_rows
from crossneedle.analysis.tsv import from_rows, read_result, write_result
from crossneedle.config.targets import GateSettings
from crossneedle.design.build import query_table
from crossneedle.domain.evidence import FACTS
from crossneedle.report.early_stop import stop_notice
from support.gate_studies import System
from support.made_up_conflicts import design_with, packable
from support.systems import FOLLOWS, NUMBER, TAKES_THE_FIRST, UNJUDGED, by, reading_of

LIMIT = GateSettings(max_gap=0.2, stop_early=True)
TWO = ("deu", "eng")
FIRST, NONE = pl.lit("x1"), pl.lit("none")


def rounds_of(facts, **keys):
    """The conflicting queries that have been asked by the end of each round, if no row is ever settled."""
    queries = query_table(design_with(facts, **keys))
    rounds, found = Rounds(queries, LIMIT, FACTS, seed=1), []
    every_row = queries.with_columns(model=pl.lit("ours"))
    asked = rounds.first(["ours"])
    while not found or len(asked) > len(found[-1]):
        found.append(queries.join(asked, on="query", how="semi"))
        asked = rounds.after(asked, every_row.unique(["l1", "l2"]))
    assert len(found[-1]) == len(queries)
    return found


def facts_in(queries):
    return set(queries["category"])


def test_rounds_grow_and_look_just_under_a_fifth_and_a_half_of_400_facts():
    assert round_sizes(400) == [24, 48, 72, 120, 192, 312, 400]
    assert round_sizes(24) == [24]


def test_the_order_ignores_the_table_and_keeps_when_facts_are_added():
    facts = [packable(number, TWO) for number in range(60)]
    few, backwards, more = rounds_of(facts[:50]), rounds_of(facts[:50][::-1]), rounds_of(facts)
    assert [len(facts_in(one)) for one in few] == [24, 48, 50]
    assert list(map(facts_in, few)) == list(map(facts_in, backwards))
    assert facts_in(few[0]) != {one.id for one in facts[:24]}
    assert facts_in(more[0]) & facts_in(few[-1]) <= facts_in(few[0])


def test_groups_stay_whole_and_a_round_that_could_decide_nothing_is_skipped():
    rounds = rounds_of([packable(number, TWO, f"group-{number // 4}") for number in range(80)])
    assert [(len(facts_in(one)), one["cluster"].n_unique()) for one in rounds] == [
        (48, 12),
        (72, 18),
        (80, 20),
    ]


def test_packs_stay_whole_and_the_first_round_has_three():
    first, *_, every = rounds_of([packable(number, TWO) for number in range(60)], conflicts_per_haystack=[12])
    assert len(facts_in(first)) == 48
    assert len(first) == len(every.join(first, on="pack", how="semi"))


def test_a_language_pair_with_few_facts_is_in_the_first_round():
    facts = [packable(number, TWO if number > 2 else (*TWO, "cmn")) for number in range(40)]
    first = rounds_of(facts)[0]
    assert len(facts_in(first.filter(l1="cmn"))) == 3
    assert len(facts_in(first.filter(l1="deu", l2="eng"))) == 24


def after(facts, choice, *, controls=FIRST, where=True, languages=TWO, **columns):
    """The gate's rows after so many of 400 facts, and how many of them want more."""
    every = System(languages=languages, facts=400).studies(1, np.random.default_rng(1)).filter(where)
    every = every.with_columns(
        choice=pl.when(haystack="bilingual_conflict").then(choice).otherwise(controls),
        **columns,
    )
    asked, queries = every.filter(facts > NUMBER), every.drop("model")
    return judge(asked, LIMIT, FACTS, queries=queries), len(open_rows(asked, LIMIT, FACTS, queries))


CHINESE, ENGLISH = (pl.when(l2=tag).then(pl.lit("x2")).otherwise(FIRST) for tag in ("cmn", "eng"))


@pytest.mark.parametrize(
    ("facts", "choice", "keys", "verdict", "wanting"),
    [
        (24, ENGLISH, {}, "fail", 0),
        (24, FIRST, {}, "pass", 1),
        (48, FIRST, {}, "pass", 0),
        (48, pl.when(NUMBER % 5 == 0).then(ENGLISH).otherwise(FIRST), {}, "undecided", 1),
        # No number of facts would pass these.
        (24, NONE, {}, "undecided", 0),
        (24, UNJUDGED, {}, "undecided", 0),
        (24, FIRST, {"controls": NONE}, "undecided", 0),
        (24, FIRST, {"where": pl.col("haystack") == "bilingual_conflict"}, "undecided", 0),
        (24, FIRST, {"where": pl.col("prompt_language") == "eng"}, "undecided", 0),
        # It cannot pass, and more facts would fail it.
        (24, pl.when(NUMBER % 4 == 0).then(ENGLISH).otherwise(NONE), {}, "undecided", 1),
        # Luck may have kept its lost answers under half.
        (120, pl.when(NUMBER % 20 < 9).then(NONE).otherwise(FIRST), {}, "pass", 1),
    ],
)
def test_a_row_wants_more_facts_until_its_verdict_is_sure(facts, choice, keys, verdict, wanting):
    rows, wanted = after(facts, choice, **keys)
    assert (rows["verdict"].item(), wanted) == (verdict, wanting)


def test_a_large_group_that_is_still_to_come_keeps_a_system_from_passing():
    cluster = pl.when(NUMBER >= 300).then(pl.lit("large")).otherwise("category")
    rows, wanted = after(72, FIRST, cluster=cluster)
    assert (rows["verdict"].item(), wanted) == ("undecided", 1)


def test_one_failing_row_ends_the_others_and_they_say_so():
    choice = pl.when(NUMBER % 5 == 0).then(CHINESE).otherwise(FIRST)
    with_english = pl.any_horizontal(pl.col("l1", "l2") == "eng")
    rows, wanted = after(24, pl.when(with_english).then(ENGLISH).otherwise(choice), languages=("cmn", *TWO))
    assert (rows["reason"].to_list(), wanted) == ([NOT_NEEDED, "max_gap", "max_gap"], 0)


def test_the_facts_to_add_are_besides_those_that_were_not_asked():
    choice = pl.when(NUMBER % 6 == 0).then(ENGLISH).otherwise(FIRST)
    of_48, of_400 = (
        after(48, choice, where=at_hand > NUMBER)[0]["more_conflicts"].item() for at_hand in (48, 400)
    )
    assert of_400 == of_48 - 352 > 0


def test_a_stop_that_asked_each_fact_in_some_row_is_told_in_queries():
    assert "after 900 of 1,000 queries:" in stop_notice(EarlyStop(83, 83, 900, 1000))
    assert "after 24 of 83 facts and 300 of 1,000 queries:" in stop_notice(EarlyStop(24, 83, 300, 1000))


def test_a_barred_row_keeps_its_reason():
    assert after(24, NONE)[0]["reason"].item() == MOSTLY_LOST


def test_models_that_stopped_apart_are_compared_on_the_facts_that_both_were_asked():
    late = pl.when(NUMBER >= 24).then(FOLLOWS["deu"]).otherwise(TAKES_THE_FIRST)
    answers = reading_of(by("model", old=TAKES_THE_FIRST, new=late), ("old", "new")).evidence.run.answers
    stopped = answers.filter((pl.col("model") == "new") | (NUMBER < 24))
    row = model_changes(stopped, ["old", "new"], None, 1, FACTS).filter(measure="gap").row(0, named=True)
    assert (row["difference_in_mean"], row["clusters"]) == (0, 24)


@pytest.mark.parametrize("is_stopped", [False, True])
def test_a_stop_withholds_every_test_and_interval_but_the_gates(tmp_path, is_stopped):
    metadata = EarlyStop(24, 400, 288, 4800).metadata if is_stopped else None
    pl.DataFrame({"query_id": ["a"]}).write_parquet(tmp_path / "answers.parquet", metadata=metadata)
    for table, columns in COLUMNS.items():
        write_result(tmp_path, table, from_rows([{name: TYPES[name](1) for name in columns}], columns))
        row = read_result(tmp_path, table).row(0, named=True)
        is_kept = not is_stopped or table in (GATE, AGREEMENT)
        for name in row.keys() & {
            "p",
            "p_adjusted",
            "p_positive",
            "ci_low",
            "ci_high",
            "named_low",
            "claimed",
        }:
            assert bool(row[name]) == is_kept
        assert all(row[name] == 1 for name in row.keys() & {"gap", "pairs", "wins", "confounded"})
