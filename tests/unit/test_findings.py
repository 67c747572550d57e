"""The one ladder of verdicts, on made-up rows."""

import pytest

from crossneedle.analysis.conclusions import preference_by_margin
from crossneedle.analysis.findings import State, conclude, dispute_opposites, finding_of, strongest_first
from support.results import answers, claim, estimate, results

SHOWN = claim("deu", "eng", 2, 30, True, **answers(20, 80, 100, -0.8, -0.4))
NOT_SHOWN = claim("deu", "rus", 5, 5, **answers(50, 50, 100, -0.2, 0.3))
UNBOUNDED = {"l1": "deu", "l2": "rus", "median": None, "estimate": "unbounded", "direction": "rus"}
ROWS = {
    State.FAILED: estimate("deu", "eng", 3.0, passed=False, confounded=True),
    State.DISPUTED: SHOWN | {"disputed": True},
    State.SHOWN: SHOWN | {"unjudged": 15},
    State.SUGGESTED: estimate("deu", "eng", -3.0),
    State.UNBOUNDED: UNBOUNDED,
    State.UNJUDGED: NOT_SHOWN | {"unjudged": 10},
    State.NOT_SHOWN: NOT_SHOWN | {"unjudged": 9},
    State.UNTESTED: {"gap": 0.9, "ci_low": 0.8, "ci_high": 1.0},
    State.NO_ESTIMATE: UNBOUNDED | {"estimate": "no_wins", "direction": None},
    State.CONFOUNDED: estimate("deu", "eng", 3.0, confounded=True),
}


@pytest.mark.parametrize("state", ROWS)
def test_a_row_has_its_state_and_prevails_over_those_below_it(state):
    below = list(ROWS.values())[list(ROWS).index(state) :]
    assert finding_of(ROWS[state]).state is state
    assert conclude(map(finding_of, reversed(below))).state is state


def test_no_rows_mean_that_nothing_was_measured():
    assert conclude([]).state is State.NOT_MEASURED


def test_a_stricter_rule_overrules_an_interval_that_leaves_out_zero():
    assert finding_of(estimate("deu", "eng", 3.0, stands_out=False)).state is State.NOT_SHOWN


def test_only_what_was_not_shown_bounds_what_could_be_missed():
    assert conclude(map(finding_of, [SHOWN, NOT_SHOWN, ROWS[State.CONFOUNDED]])).reach == 0.3


def test_a_finding_turns_with_its_counts_and_keeps_its_p_value():
    turned = finding_of(SHOWN).favoured_first()
    assert (turned.l1, turned.value, turned.ci_low, turned.ci_high) == ("eng", 0.6, 0.4, 0.8)
    assert (turned.of_sides("wins"), turned.of_sides("followed"), turned.p) == ((30, 2), (80, 20), 0.0101)
    assert turned.facing("deu") == finding_of(SHOWN)


def test_an_unbounded_finding_is_the_strongest_and_one_without_an_estimate_the_weakest():
    states = [State.NO_ESTIMATE, State.SUGGESTED, State.UNBOUNDED]
    in_order = strongest_first(finding_of(ROWS[state]) for state in states)
    assert [(each.state, each.l1) for each in in_order] == [
        *zip(states[::-1], ["rus", "eng", "deu"], strict=True)
    ]


def test_only_opposite_claims_about_one_thing_dispute_each_other():
    rows = [SHOWN, SHOWN | {"gap": 0.5}, SHOWN | {"gap": 0.5, "l2": "rus"}, NOT_SHOWN | {"gap": -0.1}]
    states = [each.state for each in dispute_opposites(map(finding_of, rows), "l1", "l2")]
    assert states == [State.DISPUTED, State.DISPUTED, State.SHOWN, State.NOT_SHOWN]


def margin_state(medians, z, claims=()):
    rows = [
        estimate("deu", "eng", median, model=model, z=z, clusters=12) for model, median in medians.items()
    ]
    study = results(margin=rows, margins=rows, claims=claims)
    tables = ("posteriors/margin.tsv", "tables/margins.tsv", "tables/claims.tsv")
    return preference_by_margin(*map(study.table, tables)).state


def test_a_margin_is_singled_out_by_its_clusters_and_never_against_a_claim_or_a_model():
    assert margin_state({"m": 2.0}, z=9.0) is State.SUGGESTED
    assert margin_state({"m": 2.0}, z=2.5) is State.NOT_SHOWN
    assert margin_state({"m": 2.0}, z=9.0, claims=[SHOWN]) is State.DISPUTED
    assert margin_state({"pooled": 0.0, "a": 2.0, "b": -2.0}, z=0.0) is State.DISPUTED
    assert margin_state({"pooled": 1.0, "a": 2.0, "b": 0.1}, z=9.0) is State.SUGGESTED
