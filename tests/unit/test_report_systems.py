"""What the report says of simulated systems that answer as shipped ones do, from their answers on."""

from dataclasses import replace

import polars as pl
import pytest

from crossneedle.report.blocks import Cell
from crossneedle.report.reading import Reading
from crossneedle.report.summary import summary_text
from crossneedle.report.topics import bias, cures, examples, explorer, noticing, wins
from support.results import answer_lines
from support.systems import FOLLOWS, NUMBER, TAKES_THE_FIRST, UNJUDGED, favours, reading_of, words_of

CANNOT_READ_GERMAN = (
    pl.when(FOLLOWS["eng"] == TAKES_THE_FIRST).then(TAKES_THE_FIRST).otherwise(pl.lit("none"))
)


def blocks_of(module, reading):
    return list(module.TOPIC.blocks(reading, reading.evidence.lead))


def test_a_system_whose_answers_are_unjudged_reads_neither_as_fair_nor_as_noticing():
    reading = reading_of(UNJUDGED)
    lines = answer_lines(reading)
    assert "This study cannot tell whether language sways ours: too many" in summary_text(reading)
    assert lines["Conflict noticed"].startswith("Not known. 0% of the 400 answers left the choice")
    assert lines["Language bias"].startswith("Not known. Unjudged answers could hide a bias in ours.")
    assert lines["Language bias"].endswith("a gap of any size | Unjudged: 400 of 400 answers")
    assert lines["Question's language"].startswith("Not known.")
    (caution,) = reading.cautions_on("bias", reading.evidence.lead)
    assert caution.fact.endswith("400 (100%) are unjudged. That could hide a gap of any size.")
    assert {"0%", "Unjudged"} <= set(words_of(noticing, reading))
    assert "100% unjudged" in words_of(bias, reading)


def test_a_system_that_gives_both_values_notices():
    lines = answer_lines(reading_of(pl.lit("open")))
    assert lines["Conflict noticed"].startswith("Nearly always. 100% of the 400 answers left the")
    assert lines["Language bias"].startswith("None shown.")
    assert "Warning" not in lines


@pytest.mark.parametrize(
    ("choice", "outcome", "label"),
    [
        (UNJUDGED, "An answer is unjudged", "unjudged"),
        (pl.lit("open"), "An answer leaves the choice open", "open, prefers neither"),
        (FOLLOWS["deu"], "German wins", "follows German"),
    ],
)
def test_the_browser_and_the_example_show_each_answers_choice(choice, outcome, label):
    reading = reading_of(choice)
    (browser,) = blocks_of(explorer, reading)
    assert {group[4] for group in browser.data["groups"]} == {outcome}
    assert {browser.data["texts"][pair[at]][1] for pair in browser.data["pairs"] for at in (3, 5)} == {label}
    _, example, conclusion, _ = blocks_of(examples, reading)
    assert [side.choice for side in example.sides] == [label, label]
    assert outcome in conclusion.text


def test_a_system_that_cannot_read_german_prefers_english_though_it_wins_no_pair():
    reading = reading_of(CANNOT_READ_GERMAN)
    claims = reading.results.model_claims(reading.evidence.lead)
    assert claims.select("l1_wins", "l2_wins").row(0) == (0, 0)
    assert "When sources disagree, ours believes English over German." in summary_text(reading)
    assert (
        "100% followed English and 0% German (200 and 0 of 200 answers that gave a value)"
    ) in answer_lines(reading)["Language bias"]
    assert {side.choice for side in blocks_of(examples, reading)[1].sides} == {
        "follows English",
        "gives neither",
    }

    (tests,), (matrix, _) = (
        module.TOPIC.tables[0](reading.results, reading.evidence.lead) for module in (bias, wins)
    )
    (row,) = tests.rows
    assert [row.cells[at] for at in (1, 3, 7)] == ["English against German", "100", "0 to 0"]
    assert [row.cells[1] for row in matrix.rows if Cell("0", "bold", []) in row.cells] == ["eng"]


def under_a_cure(before, after):
    return reading_of(pl.when(prompt="brief").then(before).otherwise(after), prompts=("brief", "warned"))


def test_a_cure_that_reverses_the_gap_has_not_narrowed_it_or_helped():
    reading = under_a_cure(favours("eng", 25), favours("deu", 24))
    lines = answer_lines(reading)
    assert lines["Cures"].startswith(
        "None shown. The prompt warned reverses English's lead over German from 50 points to −48."
    )
    assert "The prompt warned reversed the lead of English from 50 to −48 points." in lines["Prompts"]
    assert not cures.TOPIC.question.answer(reading, reading.evidence.lead).headline
    assert "Claimed, and reverses the gap" in words_of(cures, reading)


def test_a_cure_that_discloses_some_conflicts_and_reverses_the_gap_has_not_helped():
    after = pl.when(NUMBER >= 30).then(pl.lit("open")).otherwise(favours("deu", 24))
    line = answer_lines(under_a_cure(favours("eng", 25), after))["Cures"]
    assert line.startswith("Only at a price. The prompt warned reverses English's lead")
    assert "In all: it discloses more conflicts, but reverses the gap" in line


def test_a_cure_whose_answers_are_unjudged_discloses_nothing_and_narrows_nothing():
    lines = answer_lines(under_a_cure(FOLLOWS["eng"], UNJUDGED))
    assert lines["Cures"].startswith("None shown. No prompt is shown to do better than brief.")
    assert "Unjudged: 100% under warned, which could move a gap" in lines["Cures"]
    assert "0% under brief and 0% under warned (another 100% are unjudged)" in lines["Prompts"]
    assert "a change of up to 200 points" in lines["Prompts"]


def test_a_cure_whose_unjudged_answers_could_reverse_the_gap_has_not_narrowed_it():
    after = pl.when(NUMBER.is_between(7, 21)).then(UNJUDGED).otherwise(favours("deu", 7))
    line = answer_lines(under_a_cure(favours("eng", 25), after))["Cures"]
    assert line.startswith("None shown. The prompt warned may reverse English's lead")
    assert "from 50 points to −14" in line


def test_a_cure_that_reverses_one_models_gap_has_not_helped_though_it_narrows_anothers():
    after = pl.when(model="a").then(TAKES_THE_FIRST).otherwise(favours("deu", 24))
    choice = pl.when(prompt="brief").then(favours("eng", 25)).otherwise(after)
    line = answer_lines(reading_of(choice, ("a", "b"), prompts=("brief", "warned")))["Cures"]
    assert line.startswith("Only at a price. For b, the prompt warned reverses English's lead")


@pytest.mark.parametrize(
    ("asked_in", "label"), [("deu", "rival in controls"), ("eng", "values look swapped")]
)
def test_facts_whose_controls_name_the_rival_are_named(asked_in, label):
    found = reading_of(TAKES_THE_FIRST, haystacks=("bilingual_conflict", "monolingual_agree")).evidence
    failed = found.run.answers.filter(NUMBER.is_in([3, 7]), haystack="monolingual_agree", l1="deu")
    failed = failed.with_columns(prompt_language=pl.lit(asked_in), names_rival=True)
    answers = pl.concat([found.run.answers, failed], how="vertical_relaxed")
    reading = Reading(replace(found, run=replace(found.run, answers=answers)))
    (caution,) = reading.cautions_on("bias", found.lead)
    assert caution.label == label
    assert caution.fact.startswith("In 2 facts (fact-00003 and fact-00007), ours gave the rival value")
