"""What `power` says of a gate. The first tests are the quick version of `calibration.py gate-power`."""

import re
from dataclasses import replace

import polars as pl
import pytest

from crossneedle.analysis.power import Simulation
from crossneedle.config.schema import Study
from crossneedle.corpus.model import NO_ARTICLES
from crossneedle.corpus.phrases import phrase_file
from crossneedle.domain.conflicts import NO_FACTS
from crossneedle.inference.forecast.build import Forecast
from crossneedle.inference.forecast.totals import study_bill
from crossneedle.report.gate_power import GateAdvice
from crossneedle.report.power import report_power
from support.gate_advice import CASES, THREE, TWO, Case
from support.made_up_conflicts import conflict_set, study_of

GATE = {"max_gap": 0.2}


def material(case, count, store, **keys):
    study = study_of(case.languages[0], **{"gate": GATE, "store": str(store)} | keys)
    corpus = replace(NO_ARTICLES, conflicts=conflict_set(case.facts(count)))
    return study, corpus, {tag: phrase_file(tag, None) for tag in THREE}


def advice(case, count, store, **keys):
    study, corpus, files = material(case, count, store, **keys)
    facts = corpus.conflicts
    return GateAdvice(study, study.gate, Simulation(study, facts), facts, study_bill(study, corpus, files))


def words(found):
    return " ".join(" ".join(found.lines()).split())


@pytest.mark.parametrize("name", ["blanks as questions", "groups of four"])
def test_a_fair_system_passes_the_real_gate_with_the_advised_facts_and_less_often_with_fewer(name):
    case = CASES[name]
    advised = case.advised()
    ((enough,), (fewer,)) = (case.passes(facts, 60).values() for facts in (advised, round(0.6 * advised)))
    assert fewer.mean() < 0.75 < 0.83 < enough.mean()


def test_it_says_whether_the_facts_at_hand_are_enough(tmp_path):
    few, many = (advice(Case(), count, tmp_path) for count in (40, 200))
    needed = few.row().units_needed
    assert many.row().units_needed == needed
    assert few.row().chance < 0.9 < many.row().chance
    assert f"You have too few: 40 facts. Add {needed - 40} facts" in words(few)
    assert "You have enough: 200 facts." in words(many)
    # As many as the gate itself takes of such a system, at twelve calls a fact with the controls.
    assert "takes the first source 100% 19 ~228 " in words(few)


def test_more_rows_and_more_limits_need_more_facts():
    def needed(languages=TWO, **keys):
        return Case((languages,), keys=keys).advised()

    alone = needed()
    assert needed(prompts=["brief", "open", "warned"]) == needed(THREE) > alone
    assert needed(gate=GATE | {"max_question_pull": 0.1}) > 2 * alone
    assert needed(power={"conflict_spread": 0, "no_value": 0, "unknown": 0}) < 0.7 * alone


def test_the_cost_is_that_of_the_plan_with_controls_and_steps(tmp_path):
    priced = {"backend": "openai", "name": "m", "base_url": "http://127.0.0.1:9/v1", "revision": "1"}
    keys = {
        "models": ["ours"],
        "model_catalog": {"ours": priced | {"price": {"input": 2, "output": 8}}},
        "prompts": ["brief", "both_orders", "translate_first"],
    }
    row = advice(Case(), 100, tmp_path, **keys).row()
    plan = Forecast(*material(Case(), row.units_needed, tmp_path, **keys)).rows()
    assert {one.task for one in plan} == {"answer", "translation"}
    assert row.calls == sum(one.queries for one in plan)
    assert row.prompt_tokens == pytest.approx(sum(one.prompt_tokens for one in plan), rel=0.05)
    assert row.usd == pytest.approx(sum(one.usd for one in plan), rel=0.05)


def test_it_names_the_pairs_that_are_short(tmp_path):
    said = words(advice(Case((THREE, TWO, TWO, TWO)), 240, tmp_path))
    assert "You have too few" in said
    assert "but Chinese–German has 60 and Chinese–English has 60. Add facts there" in said


def test_a_pair_to_which_scanned_pages_gave_no_fact_is_named_and_left_out(tmp_path):
    facts = replace(conflict_set(Case((TWO, ("cmn", "eng"))).facts(20)), was_extracted=True)
    said = report_power(study_of(gate=GATE, power={"biases": 3}), tmp_path / "power.tsv", facts)
    assert "all 2 rows must pass" in said
    assert "the pairs that have no fact: Chinese–German." in said


def test_the_advice_is_about_groups_and_names_one_that_is_oversized(tmp_path):
    even = advice(Case(groups=(4,)), 40, tmp_path)
    row = even.row()
    assert (row.groups, row.groups_needed) == (10, -(-row.units_needed // 4))
    assert f"needs {row.groups_needed} groups ({row.units_needed} facts)" in words(even)
    assert "The group" not in words(even)
    uneven = advice(Case(groups=(30,) + (1,) * 100), 130, tmp_path)
    assert uneven.row().chance == 0
    assert uneven.row().units_needed > 550
    assert f"then {Case().advised()} facts would do, and you would have 101." in words(uneven)


def test_blanks_need_more_facts_and_the_advice_says_whom_they_cannot_pass(tmp_path):
    blanks = advice(Case(blanks=True), 40, tmp_path)
    assert blanks.row().units_needed > Case().advised()
    assert "cannot pass if it does so by as much as the limit. Name a `writer`" in words(blanks)


def test_stopping_early_is_expected_to_cost_a_part_of_what_is_at_hand(tmp_path):
    early = advice(Case(), 400, tmp_path, gate=GATE | {"stop_early": True})
    assert 48 * 12 < early.row().expected_calls < 400 * 12 / 2
    assert "With `stop_early` and 400 facts" in words(early)
    assert advice(Case(), 400, tmp_path).row() == replace(early.row(), expected_calls=None)


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ({"prompt_languages": ["deu", "eng"]}, "Chinese–German is not asked in both of its languages"),
        ({"gate": {"max_gap": 0.02}}, "Not even 20,000 facts"),
    ],
)
def test_a_gate_that_no_fair_system_can_pass_says_why(tmp_path, keys, reason):
    found = advice(Case((THREE,)), 10, tmp_path, **keys)
    assert (found.row().chance, found.row().units_needed) == (0, None)
    assert reason in words(found)


def test_the_papers_conflicts_grow_by_replicates():
    study = Study.model_validate({"study": "s", "models": ["simulated"], "gate": GATE})
    said = words(GateAdvice(study, study.gate, Simulation(study), NO_FACTS, None))
    assert re.search(r"needs \d+ replicates\. You have too few: 1 replicate\.", said)


def test_the_gate_adds_a_row_to_the_table_and_changes_no_other(tmp_path):
    facts, tables = conflict_set(Case().facts(12)), []
    for keys in ({}, {"gate": GATE}):
        report_power(study_of(TWO, power={"biases": 3}, **keys), tmp_path / "power.tsv", facts)
        tables.append(pl.read_csv(tmp_path / "power.tsv", separator="\t"))
    without, gated = tables
    assert gated.head(-1).select(without.columns).equals(without)
    last = gated.select("scope", "conflicts", "conflicts_needed").row(-1)
    assert last == ("gate", 12, Case().advised())
