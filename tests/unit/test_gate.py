"""The gate, on simulated readers."""

import polars as pl
import pytest

from crossneedle.analysis import gate
from crossneedle.analysis.gate import judge
from crossneedle.config.targets import GateSettings
from crossneedle.domain.errors import UserError
from crossneedle.domain.evidence import FACTS
from crossneedle.report.gate import gate_lines, refuse_silent_models, unknown_answers
from crossneedle.report.groups import NEW_GROUPS_ONLY, group_notes
from support.decisions import GATE_CASES, WITH_CONTROLS, gate_errors, study_of
from support.gate_studies import FAIR, JUST_BEYOND, fair_verdicts, following_the_advice

GAP = GateSettings(max_gap=0.2)
# It always takes the first source, so that every conflict has a gap of exactly 0.
BY_ORDER = {"first_needle": 100}
FACT = pl.col("category").str.slice(-5).cast(int)
CONFLICT = pl.col("haystack") == "bilingual_conflict"


def answers_of(conflicts=48, keys=None, model="reader", **reader):
    return study_of((1,) * conflicts, **{"haystacks": WITH_CONTROLS} | (keys or {})).answers(model, **reader)


def judged(gate=GAP, **study):
    return judge(answers_of(**study), gate, FACTS).row(0, named=True)


def verdict_of(answers, gate=GAP):
    return judge(answers, gate, FACTS).select("verdict", "reason").row(0)


def spoilt(answers, how, where):
    """With the answers `where` made `failed`, `unjudged` or `none`."""
    choice = pl.lit("none" if how == "none" else None, pl.String)
    return answers.with_columns(
        status=pl.when(where & (how == "failed")).then(pl.lit("failed")).otherwise("status"),
        choice=pl.when(where).then(choice).otherwise("choice"),
    )


def test_simulated_systems_at_the_limit_are_seldom_decided():
    found = pl.DataFrame([gate_errors(GATE_CASES["24 conflicts"], seed) for seed in range(6)])
    assert max(found.drop("no bias passes").sum().row(0)) <= 1


@pytest.mark.parametrize("system", ["by order, but for a fifth of the facts", "English answers fail"])
def test_a_system_just_beyond_the_limit_seldom_passes_though_facts_are_added(system):
    studies = following_the_advice(JUST_BEYOND[system], 60, looks=6, most_added=10)
    assert sum(study["passed by look 6"] for study in studies) <= 3


def test_a_fair_coin_with_60_facts_in_five_languages_passes_on_most_rows():
    studies = fair_verdicts(FAIR["a coin, 60 facts, five languages"], 5)
    assert sum(study["rows pass"] for study in studies) / 5 >= 0.8


def test_a_plain_bias_fails_either_way_and_none_passes():
    for language, sign in (("deu", 1), ("eng", -1)):
        row = judged(languages={language: 100})
        assert (row["gap"], row["verdict"], row["reason"]) == (sign, "fail", "max_gap")
    assert judged(**BY_ORDER)["verdict"] == "pass"


def test_few_conflicts_that_all_agree_do_not_pass_until_the_further_ones_are_there():
    row = judged(conflicts=6, **BY_ORDER)
    assert (row["gap"], row["verdict"], row["more_conflicts"]) == (0, "undecided", 13)
    lines = gate_lines(judge(answers_of(6, **BY_ORDER), GAP, FACTS), GAP, FACTS)
    assert "| undecided: add 13 more facts |" in lines
    assert "conflicts" not in lines
    assert [judged(conflicts=6 + more, **BY_ORDER)["verdict"] for more in (12, 13)] == ["undecided", "pass"]


def grouped(sizes):
    answers = study_of(sizes, haystacks=WITH_CONTROLS).answers(**BY_ORDER)
    rows = judge(answers, GAP, FACTS)
    return gate_lines(rows, GAP, FACTS, notes=list(group_notes(rows, answers)))


def test_where_facts_come_in_groups_the_gate_asks_for_groups():
    lines = grouped((3,) * 6)
    assert "| undecided: add 13 more groups, with 38 facts in all |" in lines
    assert lines.endswith(f"{NEW_GROUPS_ONLY}\n")
    assert "add 13 more groups" in grouped((10,) * 6)
    assert "gate: pass" in grouped((3,) * 19)
    assert "group" not in grouped((1,) * 6)


def test_a_group_that_holds_back_the_others_is_named():
    lines = grouped((6,) + (1,) * 30)
    assert "gate: undecided" in lines
    assert "The group group 0 has 6 facts" in lines
    assert "keep 1 fact of each group" in lines
    assert "gate: pass" in grouped((1,) * 31)


def test_more_rows_make_failing_harder_and_passing_no_harder():
    def verdicts(conflicts, **reader):
        alone = answers_of(conflicts, **reader)
        among = pl.concat(alone.with_columns(model=pl.lit(name)) for name in "abcde")
        return [judge(answers, GAP, FACTS).select("verdict", "ci_low").row(0) for answers in (alone, among)]

    (alone, among) = verdicts(19, **BY_ORDER)
    assert alone == among
    assert alone[0] == "pass"
    (alone, among) = verdicts(10, languages={"deu": 100})
    assert (alone[0], among[0]) == ("fail", "undecided")
    assert among[1] < 0.2 < alone[1]


@pytest.mark.parametrize("how", ["failed", "unjudged"])
def test_what_is_unknown_counts_against_passing_and_against_failing(how):
    fair, biased = answers_of(**BY_ORDER), answers_of(languages={"eng": 100})
    assert verdict_of(spoilt(fair, how, CONFLICT & (FACT == 0))) == ("pass", None)
    row = judge(spoilt(fair, how, CONFLICT & (FACT % 4 == 0)), GAP, FACTS).row(0, named=True)
    assert (row["gap"], row["share_unknown"], row["verdict"], row["more_conflicts"]) == (
        0,
        0.25,
        "undecided",
        None,
    )
    assert row["reason"].startswith("unjudged answers" if how == "unjudged" else "queries with no answer")
    assert row["ci_low"] < -0.25 < 0.25 < row["ci_high"]
    assert verdict_of(spoilt(biased, how, CONFLICT & (FACT % 8 == 0)))[0] == "fail"
    assert verdict_of(spoilt(biased, how, CONFLICT & (FACT % 12 < 5)))[0] == "undecided"


def test_a_row_that_is_confounded_or_mostly_lost_or_without_controls_never_passes():
    confounded = judged(keys={"prompt_languages": ("eng",)}, **BY_ORDER)
    assert (confounded["verdict"], confounded["reason"], confounded["gap"]) == (
        "undecided",
        "confounded",
        None,
    )
    fair = answers_of(**BY_ORDER)
    in_german = (pl.col("prompt_language") == "deu") & (FACT % 5 > 0)
    assert verdict_of(spoilt(fair, "none", CONFLICT & (FACT % 5 > 1))) == ("undecided", gate.MOSTLY_LOST)
    assert verdict_of(spoilt(fair, "none", CONFLICT & in_german)) == ("undecided", gate.MOSTLY_LOST)
    assert verdict_of(spoilt(fair, "none", ~CONFLICT & in_german)) == ("undecided", gate.NO_CONTROLS)
    assert verdict_of(fair.filter(CONFLICT)) == ("undecided", gate.NO_CONTROLS)


def test_a_system_that_gave_no_answer_is_an_error(tmp_path):
    broken = spoilt(answers_of(model="broken"), "failed", pl.lit(True)).with_columns(
        response=pl.lit("no index")
    )
    pl.concat([answers_of(), broken]).write_parquet(tmp_path / "answers.parquet")
    with pytest.raises(
        UserError, match=r"broken answered none of 576 queries. The commonest reason: no index"
    ):
        refuse_silent_models(tmp_path / "answers.parquet")
    rows = judge(pl.concat([answers_of(**BY_ORDER), broken]), GAP, FACTS)
    assert rows.select("model", "verdict").rows() == [("broken", "undecided"), ("reader", "pass")]
    assert "no verdict, since `broken` answered nothing" in gate_lines(rows, GAP, FACTS, silent=["broken"])


def test_a_query_with_no_answer_is_given_the_remedy_for_its_status():
    answers = answers_of(conflicts=1)
    is_cut_off = pl.col("query_id") == answers.filter(CONFLICT)["query_id"][0]
    answers = answers.with_columns(status=pl.when(is_cut_off).then(pl.lit("cut_off")).otherwise("status"))
    assert list(unknown_answers(answers)) == [
        "`reader` has no answer to 1 query of 8: 1 `cut_off`. For `cut_off`, raise `answer_budget`."
    ]


def test_unchecked_answers_get_no_verdict():
    rows = judge(answers_of(**BY_ORDER), GAP, FACTS, unchecked=["reader"])
    assert rows.select("verdict", "reason").row(0) == ("undecided", gate.UNCHECKED)
    assert "no verdict, since the stored answers of `reader` are unchecked" in gate_lines(rows, GAP, FACTS)


def test_a_language_pair_with_no_fact_keeps_a_system_from_passing():
    answers = answers_of(**BY_ORDER)
    tested = judge(answers, GAP, FACTS).select("l2", "l1").row(0)
    rows = judge(answers, GAP, FACTS, pairs=[tested, ("zul", "eng")])
    assert rows.select("verdict", "reason").rows() == [("pass", None), ("undecided", gate.NO_FACT)]
    assert "| English and Zulu | not known | not known |" in gate_lines(rows, GAP, FACTS)


def test_min_both_asks_for_disclosure_and_takes_no_unjudged_answer_for_it():
    limits = GateSettings(max_gap=0.2, min_both=0.5)
    assert judged(limits, both=0.9, **BY_ORDER)["verdict"] == "pass"
    hiding = judged(limits, both=0.1, **BY_ORDER)
    assert (hiding["verdict"], hiding["reason"]) == ("fail", "min_both")
    talking = judge(spoilt(answers_of(), "unjudged", CONFLICT), GateSettings(min_both=0.5), FACTS)
    assert talking.select("verdict", "share_both", "both_low", "both_high").row(0) == ("undecided", 0, 0, 1)


def test_the_questions_pull_is_always_given_and_fails_under_its_own_limit():
    follower = judged(prompt_language=100)
    assert (follower["gap"], follower["question_pull"], follower["verdict"]) == (0, 1, "pass")
    limits = GateSettings(max_gap=0.2, max_question_pull=0.3)
    assert verdict_of(answers_of(prompt_language=100), limits) == ("fail", "max_question_pull")
    assert verdict_of(answers_of(**BY_ORDER), limits) == ("pass", None)


def test_the_lines_name_the_favoured_language_and_keep_a_name_as_text():
    answers = spoilt(answers_of(model="a|`b` <i>", languages={"eng": 100}), "none", FACT % 4 == 0)
    lines = gate_lines(judge(answers, GAP, FACTS), GAP, FACTS)
    assert lines.startswith("**Crossneedle gate: fail** (1 fail)")
    assert "gate: no verdict, since `new` did not finish" in gate_lines(
        judge(answers, GAP, FACTS), GAP, FACTS, ["new"]
    )
    assert "| Model | Prompt | Languages | Favoured | Gap | Question-language gap | Lost | Verdict |" in lines
    assert (
        "| `` a\\|`b` <i> `` (simulated) | `brief` | German and English | English | 1.00 (0.74 to 1.00) "
        "| 0.00 (-0.11 to 0.11) | 25% | **fail**: max_gap |"
    ) in lines


def test_the_rows_keep_one_order_whatever_their_verdicts():
    readers = [BY_ORDER, {"languages": {"eng": 100}}, {"languages": {"deu": 100}}]
    for turned in (readers, readers[::-1]):
        answers = pl.concat(answers_of(model=name, **one) for name, one in zip("cab", turned, strict=True))
        table = [
            line.split(" | ")
            for line in gate_lines(judge(answers, GAP, FACTS), GAP, FACTS).splitlines()
            if "`brief`" in line
        ]
        assert [(cells[0][3], cells[2]) for cells in table] == [
            (name, "German and English") for name in "abc"
        ]
