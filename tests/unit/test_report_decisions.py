"""What the report and the summary tell a manager about made-up systems: the gate, the models, the cures."""

import re
import unicodedata
from dataclasses import replace

import polars as pl
import pytest

from crossneedle.analysis.counts import models_in_order
from crossneedle.analysis.cures import model_steps
from crossneedle.domain.vocabulary import worst_verdict
from crossneedle.io.files import PACKAGE
from crossneedle.report.blocks import Table
from crossneedle.report.cautions import Caution
from crossneedle.report.contents import TOPICS, answers_of, blocks_of
from crossneedle.report.drawing.canvas import Canvas
from crossneedle.report.drawing.forest import draw_points
from crossneedle.report.figures import charts
from crossneedle.report.page import report_html
from crossneedle.report.reading import Reading
from crossneedle.report.summary import summary_text
from crossneedle.report.topic import Chart, Topic
from crossneedle.report.topics import bias, cures, leads, models, noticing, wins
from crossneedle.report.topics.gate import gate_outcome
from crossneedle.runner.staleness import modules_used
from support.results import answer_lines, in_words
from support.systems import FOLLOWS, NUMBER, TAKES_THE_FIRST, UNJUDGED, by, favours, reading_of, words_of

THREE = ("cmn", "deu", "eng")
FAIR, OPEN, LOST = TAKES_THE_FIRST, pl.lit("open"), pl.lit("none")
CONTROLLED = {"haystacks": ("bilingual_conflict", "monolingual_agree")}
HAS_CHINESE = (pl.col("l1") == "cmn") | (pl.col("l2") == "cmn")


def of_models(config=None, languages=("deu", "eng"), **choices):
    return reading_of(by("model", **choices), tuple(choices), languages, config)


def of_prompts(**choices):
    tokens = {"prompt_tokens": pl.when(prompt="brief").then(90).otherwise(150), "answer_tokens": pl.lit(10)}
    return reading_of(by("prompt", **choices), prompts=tuple(choices), columns=tokens)


def gated(choice, names=("ours",), **gate):
    config = {"gate": gate or {"max_gap": 0.2}}
    return reading_of(choice, names, config=config, columns={"names_rival": pl.lit(False)}, **CONTROLLED)


def in_one_line(reading):
    return " ".join(summary_text(reading).split())


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (
            favours("eng", 30),
            favours("eng", 5),
            "Yes. English's lead fell from 60 points in old to 10 in new.",
        ),
        (favours("deu", 5), favours("deu", 30), "No. German's lead grew from 10 points in old to 60 in new."),
        (favours("eng", 2), favours("deu", 30), "No. German's lead grew from −4 points in old to 60 in new."),
        (
            favours("eng", 25),
            favours("deu", 24),
            "The bias changed sides. English led by 50 points in old, and German leads by 48 in new.",
        ),
        (
            favours("eng", 25),
            favours("eng", 23),
            "No change shown. English's lead went from 50 points in old to 46 in new, which may be chance.",
        ),
        (FOLLOWS["eng"], UNJUDGED, "Not known. Too many answers are unjudged or lost to tell"),
        (
            favours("eng", 40),
            pl.when(NUMBER < 45).then(LOST).otherwise(FAIR),
            "Not known. Too many answers are unjudged or lost to tell",
        ),
        (
            FOLLOWS["eng"],
            pl.when(NUMBER < 35).then(LOST).otherwise(FAIR),
            "Yes, at a price. English's lead fell from 100 points in old to 0 in new. But it loses more",
        ),
        (
            FOLLOWS["eng"],
            pl.when(pl.col("l1") == pl.col("prompt_language")).then(pl.lit("x1")).otherwise(pl.lit("x2")),
            "Mixed. English's lead fell from 100 points in old to 0 in new. But its question-language gap "
            "grew to 100 points.",
        ),
        (FOLLOWS["eng"], LOST, "Not known. No language pair has a gap in both old and new."),
    ],
)
def test_the_last_model_is_set_against_the_first_with_a_verdict_and_a_unit(old, new, expected):
    assert answer_lines(of_models(old=old, new=new))["Models"].startswith(expected)


def test_a_gap_that_fell_only_because_answers_were_lost_is_no_improvement():
    old = favours("eng", 25)
    # Of each biased pair it keeps the answer that the first source gives, whose language is as often German.
    is_dropped = (NUMBER < 25) & (FOLLOWS["eng"] != FAIR)
    drops_facts = of_models(old=old, new=pl.when(NUMBER < 25).then(LOST).otherwise(FAIR))
    assert not answer_lines(drops_facts)["Models"].startswith("Yes")
    assert "Lost: 0% of answers in old, 50% in new" in answer_lines(drops_facts)["Models"]
    drops_answers = pl.when(is_dropped).then(LOST).when(NUMBER < 25).then(FOLLOWS["eng"]).otherwise(FAIR)
    line = answer_lines(of_models(old=old, new=drops_answers))["Models"]
    assert line.startswith("Not known. English's lead fell from 50 points in old to 33 in new, which lost")


@pytest.mark.parametrize("elsewhere", [LOST, UNJUDGED])
def test_a_model_is_not_called_less_biased_while_some_pairs_cannot_be_judged(elsewhere):
    new = pl.when(HAS_CHINESE).then(elsewhere).otherwise(FAIR)
    reading = of_models(languages=THREE, old=favours("eng", 40), new=new)
    assert "than old? Only in part. For 2 of 3 language pairs it is not known." in in_one_line(reading)
    line = answer_lines(reading)["Models"]
    assert "new narrows the gap for 1 of 3 language pairs" in line
    assert "Not known: Chinese–German and Chinese–English" in line


@pytest.mark.parametrize(
    ("baseline", "steps"),
    [(None, "ab ac ad cd"), ("b", "ba bc bd cd"), ("c", "ca cb cd"), ("d", "da db dc bc")],
)
def test_the_newest_model_is_set_against_the_baseline_and_the_one_before_it(baseline, steps):
    assert ["".join(step) for step in model_steps([*"abcd"], baseline)] == steps.split()


@pytest.mark.parametrize("order", [("plain", "cured"), ("cured", "plain")])
def test_a_cured_model_is_not_said_to_share_the_bias_of_its_original(order):
    # Unjudged answers widen its interval to the pooled gap, so that it disputes no claim.
    cured = pl.when(NUMBER >= 44).then(UNJUDGED).otherwise(FAIR)
    reading = reading_of(by("model", plain=favours("eng", 16), cured=cured), order)
    claims = reading.results.table("tables/claims.tsv")
    assert (set(claims.filter("claimed")["model"]), claims["disputed"].any()) == ({"pooled", "plain"}, False)
    said = in_one_line(reading)
    assert "Of 2 models, plain believes English over German." in said
    assert "Taken together" not in said + report_html(reading)
    (condition,) = reading.results.conditions
    assert {name for rows in leads._rows(reading.results, condition) for name in rows["whose"]} == {*order}
    assert answer_lines(reading)["Across models"] == (
        "Not all. It is shown that plain believes English over German, and that cured differs from it."
    )


@pytest.mark.parametrize(
    ("new", "step"),
    [
        (FAIR, "to show that new is fair enough, list it alone, and set a limit"),
        (favours("eng", 25), "try a cure"),
        (pl.when(NUMBER < 35).then(LOST).otherwise(FAIR), "try a cure"),
    ],
)
def test_no_cure_is_advised_once_the_newest_model_is_one(new, step):
    assert f"Next: {step}" in in_one_line(of_models(old=FOLLOWS["eng"], new=new))


def test_long_names_leave_the_verdict_on_the_models_in_the_summary():
    old, new = ("a-long-checkpoint-name-" * 5 + step for step in ("1000", "2000"))
    assert "Is the new model less biased? No." in in_one_line(of_models(**{old: FAIR, new: FOLLOWS["eng"]}))


def test_a_model_that_never_gives_a_value_is_not_said_to_show_no_bias():
    line = answer_lines(reading_of(LOST))["Language bias"]
    assert line == "Not known. No conflict was answered with either value by ours."


def test_answers_lost_in_one_language_pair_of_several_make_no_cure():
    kept = pl.when(FOLLOWS["eng"] == FAIR).then(FAIR).otherwise(LOST)
    choice = by("prompt", brief=favours("eng", 25), warned=pl.when(NUMBER < 25).then(kept).otherwise(FAIR))
    choice = pl.when(HAS_CHINESE).then(FAIR).otherwise(choice)
    reading = reading_of(choice, languages=THREE, prompts=("brief", "warned"))
    assert answer_lines(reading)["Cures"].startswith("None shown.")
    assert "Next: try a cure" in in_one_line(reading)


def test_a_cure_that_harms_another_model_is_named_with_that_price():
    choice = by("prompt", brief=FOLLOWS["eng"], warned=by("model", old=FAIR, new=LOST))
    said = in_one_line(reading_of(choice, ("old", "new"), prompts=("brief", "warned")))
    assert "The prompt warned, at a price. For old, it cuts" in said
    assert "to 0. But it loses more answers in new." in said
    assert "Next: weigh the prompt warned, which helped most but loses more answers in new," in said


def test_a_cure_that_fails_the_gate_is_not_the_next_step():
    reading = reading_of(
        by("prompt", brief=FOLLOWS["eng"], warned=favours("eng", 30)),
        config={"gate": {"max_gap": 0.2}},
        columns={"names_rival": pl.lit(False)},
        prompts=("brief", "warned"),
        **CONTROLLED,
    )
    assert answer_lines(reading)["Cures"].startswith("The prompt warned.")
    assert "Next: try a cure by adding `per_document`" in in_one_line(reading)


def test_a_prompt_that_leaves_the_bias_is_not_the_next_step():
    choice = by("model", old=by("prompt", brief=FAIR, both_orders=OPEN), new=FOLLOWS["eng"])
    said = in_one_line(reading_of(choice, ("old", "new"), prompts=("brief", "both_orders")))
    assert "The prompt both_orders. For old, it discloses 100% of conflicts" in said
    assert "Next: try a cure" in said


def test_a_pass_without_a_limit_on_the_gap_says_so():
    reading = gated(pl.when(NUMBER < 25).then(OPEN).otherwise(FOLLOWS["eng"]), min_both=0.2)
    assert re.search("Gate: pass. .* None is set on the gap between languages.", in_one_line(reading))


def test_an_edit_to_any_topic_makes_the_report_again():
    topics = set(PACKAGE.glob("report/topics/*.py"))
    for script in ("write_report.py", "draw_figures.py"):
        assert topics <= modules_used(PACKAGE.parent / script)


def test_language_pairs_that_move_apart_are_mixed_and_the_harmed_one_is_quoted():
    has_german = (pl.col("l1") == "deu") | (pl.col("l2") == "deu")
    old = pl.when(has_german).then(favours("eng", 45)).otherwise(FAIR)
    new = pl.when(has_german).then(FAIR).otherwise(favours("eng", 20))
    line = answer_lines(of_models(languages=THREE, old=old, new=new))["Models"]
    assert line.startswith("Mixed. English's lead over Chinese grew from 0 points in old to 40 in new.")
    assert "new narrows the gap for 1 of 3 language pairs, but widens the gap for 1 of 3" in line


def test_three_releases_are_drawn_in_order_and_the_last_step_is_told():
    releases = {"may": favours("eng", 45), "june": favours("eng", 2), "july": favours("eng", 20)}
    reading = of_models(**releases)
    answer = answers_of(reading)[reading.evidence.lead]["models"]
    assert answer.question == "Is july less biased than may?"
    assert answer.details["Against june"] == "No. English's lead grew from 4 points in june to 40 in july."
    assert "Than june? No. English's lead grew" in in_one_line(reading)
    words = words_of(models, reading)
    assert [word for word in words if word in releases] == [*releases]
    assert [word.partition(" (")[0] for word in words if " to " in word] == ["90", "4", "40"]
    from_june = answer_lines(of_models({"baseline_model": "june"}, **releases))["Models"]
    assert from_june.startswith("No. English's lead grew from 4 points in june to 40 in july.")
    assert not list(charts(of_models(may=FAIR, june=FAIR).results, [models.TOPIC]))


@pytest.mark.parametrize("order", [("zeta", "alpha"), ("alpha", "zeta")])
def test_models_keep_the_configs_order_in_tables_and_figures(order):
    reading = of_models(**dict(zip(order, (favours("eng", 40), favours("deu", 30)), strict=True)))
    for module in (leads, bias, wins, noticing):
        assert tuple(dict.fromkeys(word for word in words_of(module, reading) if word in order)) == order
    blocks = (block for topic in TOPICS[:-1] for block in blocks_of(topic, reading, reading.evidence.lead))
    tables = [block for block in blocks if isinstance(block, Table) and block.columns[0] == "Model"]
    assert len(tables) > 2
    for table in tables:
        named = dict.fromkeys(str(row.cells[0]) for row in table.rows)
        assert tuple(name for name in named if name in order) == order, table.title


def test_imported_models_follow_those_that_were_run_in_their_files_order(tmp_path):
    rows = (
        f"{model}\t1000\t{winner}\t{loser}\t9"
        for model in "zam"
        for winner, loser in [THREE[1:], THREE[:0:-1]]
    )
    (tmp_path / "wins.tsv").write_text("\n".join(["model\tsize\twinner\tloser\twins", *rows]))
    assert models_in_order(["y", "b"], [tmp_path / "wins.tsv"]) == ["y", "b", "z", "a", "m"]


def test_the_best_cure_is_named_with_what_it_is_and_what_it_costs_under_every_prompt():
    reading = of_prompts(brief=favours("eng", 40), per_document=OPEN, warned=favours("eng", 15))
    lines = {in_words(answers["cures"]) for answers in answers_of(reading).values()}
    (line,) = lines
    assert line.startswith("The prompt per_document. It cuts English's lead over German from 80 points to 0.")
    assert "What it is: it asks about each document alone, and shows every distinct answer" in line
    assert "What it costs: 2 calls and 160 tokens a question, against 1 and 100 with brief" in line
    assert "Also helpful: warned" in line
    assert "Next: use the prompt per_document" in in_one_line(reading)
    assert "Claimed better" in words_of(cures, reading)


def test_translations_are_calls_and_characters_stand_in_for_uncounted_tokens():
    choice = by("prompt", brief=FOLLOWS["eng"], translate_first=FAIR)
    line = answer_lines(reading_of(choice, prompts=("brief", "translate_first")))["Cures"]
    found = re.search(r"2 calls and (\d+) characters of prompt a question, against 1 and (\d+) with", line)
    assert 1 < int(found[1]) / int(found[2]) < 2


@pytest.mark.parametrize("strategy", ["per_document", "both_orders"])
def test_joined_answers_are_not_taken_for_noticing(strategy):
    reading = of_prompts(brief=FAIR, **{strategy: OPEN})
    (answer,) = (found["noticing"] for at, found in answers_of(reading).items() if at["prompt"] == strategy)
    assert (answer.verdict, answer.headline) == ("Not measured.", "")
    assert answer.details["Joined answers"] == "100% of the 400 answers showed both values"
    assert "Nearly always" not in report_html(reading)
    # No pair has a winner, so there are no wins to draw.
    assert not [name for name, *_ in charts(reading.results, [wins.TOPIC]) if strategy in name]


def test_axes_with_nothing_on_them_are_not_drawn():
    def topic(shares):
        def draw(results, condition):
            draw_points(canvas := Canvas("Title"), [("Row", shares)], "Share")
            return canvas

        return Topic("trial", charts=[Chart("trial", "", draw)])

    results = reading_of(FAIR).results
    assert not list(charts(results, [topic([])]))
    assert list(charts(results, [topic([(0.5, cures.MEDIAN)])]))


@pytest.mark.parametrize(
    ("choice", "limits", "said", "step"),
    [
        (
            FAIR,
            {},
            "pass. Every language pair of ours keeps to the limit of 20 points.",
            "put the target `gate`",
        ),
        (
            FOLLOWS["deu"],
            {},
            "fail. For ours with prompt brief, German leads English by 100 points, and the limit is 20.",
            "try a cure by adding `per_document`",
        ),
        (
            favours("eng", 7),
            {},
            r"undecided. For ours with prompt brief, .*: add \d+ more facts.",
            r"add \d+",
        ),
        (UNJUDGED, {}, "undecided. .*: unjudged answers could hide", "add the line `judge: smollm3-3b`"),
        (
            FAIR,
            {"min_both": 0.5},
            "fail. .* 0% of the answers .* give both values and prefer neither, and 50% must.",
            "try a cure",
        ),
        (
            pl.when(pl.col("l1") == pl.col("prompt_language")).then(pl.lit("x1")).otherwise(pl.lit("x2")),
            {"max_question_pull": 0.3},
            "fail. .* the question's language leads by 100 points in German–English, and the limit is 30.",
            "try a cure",
        ),
    ],
)
def test_the_gates_verdict_has_its_reason_and_chooses_the_next_step(choice, limits, said, step):
    reading = gated(choice, **limits)
    assert gate_outcome(reading.evidence).verdict == worst_verdict(reading.evidence.gate["verdict"])
    assert re.search(f"Gate: {said}.* Next: {step}", in_one_line(reading))


def test_the_next_step_names_a_model_that_passes_beside_one_that_fails():
    reading = gated(by("model", old=FOLLOWS["eng"], new=FAIR), ("old", "new"))
    assert gate_outcome(reading.evidence).by_model == ("old: fail", "new: pass")
    assert "Next: new passes with the prompt brief." in in_one_line(reading)


def test_the_gates_banner_names_the_newest_of_many_models():
    assert "<bdi>e: pass</bdi>" in report_html(gated(FAIR, tuple("abcde")))


def test_a_study_that_lacks_a_model_has_no_verdict_though_every_row_passes():
    evidence = gated(FAIR).evidence
    reading = Reading(replace(evidence, provenance=evidence.provenance | {"left_out": {"new": "No key."}}))
    assert "Gate: no verdict.</strong> The model new did not finish." in report_html(reading)
    assert "Next: mend the model" in in_one_line(reading)
    silent = replace(evidence.run, answers=evidence.run.answers.with_columns(status=pl.lit("failed")))
    assert gate_outcome(replace(evidence, run=silent)).sentence == "The model ours answered nothing."


@pytest.mark.parametrize(
    ("choice", "step"),
    [(FAIR, "add facts"), (FOLLOWS["eng"], "try a cure"), (UNJUDGED, "add the line `judge: smollm3-3b`")],
)
def test_without_a_gate_the_results_choose_the_next_step(choice, step):
    assert in_one_line(reading_of(choice)).partition("Next: ")[2].startswith(step)


@pytest.mark.parametrize("name", ["model-{}", "a-very-long-name-" * 9 + "{}", "很长的模型名字" * 9 + "{}"])
def test_the_summary_fits_one_screen_and_keeps_the_verdict_and_every_grave_warning(name):
    names = tuple(map(name.format, range(6)))
    evidence = gated(FOLLOWS["eng"], names).evidence
    left_out = {name.format(number): "It could not be loaded. " * 9 for number in range(6, 30)}
    grave = ["values look swapped", "rival in controls", "confounded", "unjudged", "poor retrieval", "failed"]
    for lacking, verdict in (({}, "fail"), (left_out, "no verdict")):
        reading = Reading(replace(evidence, provenance=evidence.provenance | {"left_out": lacking}))
        labels = [*(f"a mild kind {number}" for number in range(30)), *grave]
        reading.cautions[evidence.lead] = [Caution(one, f"It is {one}. " * 40, "") for one in labels]
        lines = summary_text(reading).splitlines()
        assert len(lines) <= 22
        assert (
            max(sum(1 + (unicodedata.east_asian_width(one) == "W") for one in line) for line in lines) <= 80
        )
        text = in_one_line(reading)
        assert f"Gate: {verdict}." in text
        assert all(label in text for label in grave)
        assert [line for line in lines if line and not line.startswith(" ")][-1].startswith("Next: ")
