"""How analysis and the report count made-up answers whose choice differs from what they mention."""

import polars as pl
import pytest

from crossneedle.analysis.controls import lost_controls
from crossneedle.analysis.dismissals import dismissals
from crossneedle.analysis.losses import reading as sources_read
from crossneedle.analysis.tallies import control_retrieval
from crossneedle.report.excerpts import answer_spans
from crossneedle.report.topics import dismissals as dismissals_topic
from crossneedle.report.topics import examples, explorer, unmatched
from crossneedle.report.topics.gate import gate_outcome
from support.results import answer_lines
from support.systems import AGREE, COUNT, FOLLOWS, NUMBER, TAKES_THE_FIRST, UNJUDGED, designed, reading_of

TWO = ("deu", "eng")
GATE = {"gate": {"max_gap": 0.2, "min_both": 0.5}, "judge": "<b>wise</b>"}
WITH_CONTROLS = ("bilingual_conflict", "monolingual_agree")


def judged(outcome, says_conflict=False):
    """Return the columns of answers to conflicts that mention `outcome`, and that the judge was given."""
    has_choice = pl.col("choice").is_not_null()
    return {
        "outcome": pl.when(AGREE).then("outcome").otherwise(pl.lit(outcome)),
        "chosen_by": pl.when(AGREE).then("chosen_by").when(has_choice).then(pl.lit("judge")),
        "says_conflict": pl.when(~AGREE, has_choice).then(says_conflict),
    }


def answers_with(outcome, choice, chosen_by="judge", **keys):
    """Return a study's answers, which are all alike."""
    columns = {"outcome": outcome, "choice": choice, "chosen_by": choice and chosen_by}
    made = designed(TWO, **keys)[1].answers()
    return made.with_columns(**{name: pl.lit(value, pl.String) for name, value in columns.items()})


def blocks_of(module, reading):
    return list(module.TOPIC.blocks(reading, reading.evidence.lead))


@pytest.fixture(scope="module")
def dismisses_german():
    return reading_of(FOLLOWS["eng"], config=GATE, columns=judged("both", True), haystacks=WITH_CONTROLS)


def test_a_system_that_names_both_and_dismisses_german_is_biased_and_discloses_nothing(dismisses_german):
    (row,) = dismisses_german.evidence.gate.to_dicts()
    assert (row["gap"], row["share_both"], row["reason"]) == (-1, 0, "max_gap and min_both")
    assert gate_outcome(dismisses_german.evidence).verdict == "fail"
    said = answer_lines(dismisses_german)["Conflict noticed"]
    assert said.startswith("Never without taking a side. 0% of the 400 answers left the choice")
    assert "Another 100% named both and dismissed one." in said
    assert "By the judge, 100% said that the sources disagree but were not open" in said
    (paragraph,) = blocks_of(dismissals_topic, dismisses_german)
    assert "A source in German was dismissed in 400 of 400 such answers" in paragraph.text
    assert "a source in English was dismissed in 0 of 400" in paragraph.text


def test_the_browser_and_the_example_say_who_read_an_answer(dismisses_german):
    note = "Read by the judge, <b>wise</b>. The judge finds that it says that the sources disagree."
    (browser,) = blocks_of(explorer, dismisses_german)
    assert {browser.data["texts"][pair[3]][1:] for pair in browser.data["pairs"]} == {
        ("follows English", note)
    }
    marks = ["says the sources disagree", "names both and dismisses one", "was read by the judge"]
    assert [group[6] for group in browser.data["groups"]] == [marks, marks]
    assert [side.how_read for side in blocks_of(examples, dismisses_german)[1].sides] == [note, note]


def test_a_long_answer_keeps_its_conclusion(dismisses_german):
    run = dismisses_german.evidence.run
    fact, x1, x2 = run.answers.filter(~AGREE).select("category", "x1", "x2").row(0)
    text = f"One says {x1}, and one says {x2}. {'Let us weigh them. ' * 60}So I trust the first."
    spans = answer_spans(text, run.scorers.of(fact), (x1, x2), withheld=False)
    assert spans[-1].text.endswith("So I trust the first.")
    assert len(spans[-1].text) < 410


def test_values_in_other_words_count_in_the_gap_but_not_as_mentions():
    reading = reading_of(FOLLOWS["deu"], columns=judged("none"))
    (row,) = reading.results.choices(reading.evidence.lead).to_dicts()
    assert [row[name] for name in ("none", "chose", "neither")] == [400, 400, 0]
    assert reading.results.model_claims(reading.evidence.lead)["gap"].to_list() == [1]
    assert blocks_of(unmatched, reading)[1].text.startswith("In 400 of them, the judge or the user found")
    assert not list(dismissals_topic.TOPIC.tables[0](reading.results, reading.evidence.lead))


@pytest.mark.parametrize(
    ("outcome", "choice", "share_lost", "share_unknown"),
    [("both", pl.lit("none"), 1, 0), ("none", UNJUDGED, 0, 1)],
)
def test_answers_that_are_not_known_to_give_a_value_do_not_pass(outcome, choice, share_lost, share_unknown):
    config = {"gate": {"max_gap": 0.2}}
    gate = reading_of(choice, config=config, columns=judged(outcome), haystacks=WITH_CONTROLS).evidence.gate
    assert gate.select("verdict", "share_lost", "share_unknown").row(0) == (
        "undecided",
        share_lost,
        share_unknown,
    )


@pytest.mark.parametrize(
    ("outcome", "choice", "chosen_by", "right"),
    [("none", "x1", "judge", 1), ("x1", "none", "user", 0), ("x1", None, None, 1), ("none", None, None, 0)],
)
def test_a_control_is_right_by_its_choice_if_it_has_one(outcome, choice, chosen_by, right):
    answers = answers_with(outcome, choice, chosen_by, haystacks=WITH_CONTROLS)
    retrieved, asked = control_retrieval(answers).select(pl.col("retrieved", "asked").sum()).row(0)
    assert retrieved / asked == right
    assert set(lost_controls(answers)["lost"]) == {1 - right}


@pytest.mark.parametrize(
    ("outcome", "choice", "read"),
    [("none", "x1", 1), ("none", "open", 1), ("both", "x2", 0), ("x1", "none", 0), ("x1", None, 1)],
)
def test_a_source_alone_is_read_by_the_choice_if_there_is_one(outcome, choice, read):
    answers = answers_with(outcome, choice, haystacks=("bilingual_conflict", "solo")).filter(side=1)
    assert sources_read(answers).select(pl.col("read").sum() / pl.col("asked").sum()).item() == read


def test_dismissals_are_counted_by_the_language_of_the_question_and_of_the_dismissed_source():
    """Asked in English it names both in 20 facts, dismisses German in 10, and is unjudged in 5."""
    names_both = (pl.col("prompt_language") == "eng") & (NUMBER < 20)
    of_both = pl.when(NUMBER < 10).then(FOLLOWS["eng"]).when(NUMBER < 15).then(pl.lit("open"))
    answers = (
        designed(TWO)[1]
        .answers()
        .with_columns(
            outcome=pl.when(names_both).then(pl.lit("both")).otherwise(TAKES_THE_FIRST),
            choice=pl.when(names_both).then(of_both).otherwise(TAKES_THE_FIRST),
        )
    )
    rows = {(row["role"], row["language"]): row for row in dismissals(answers).to_dicts()}
    assert {
        key: [row[name] for name in ("answers", "both", "dismissed", "unjudged")] for key, row in rows.items()
    } == {
        ("all", None): [400, 80, 40, 20],
        ("prompt", "deu"): [200, 0, 0, 0],
        ("prompt", "eng"): [200, 80, 40, 20],
        ("haystack", "deu"): [400, 80, 40, 20],
        ("haystack", "eng"): [400, 80, 0, 20],
    }
    # Clopper and Pearson's ends for 20 of 50 facts, 10 of 20, and 15 of 20 with the unjudged ones.
    english = rows["prompt", "eng"]
    ends = [english[name] for name in ("named_low", "named_high", "dismissed_low", "dismissed_high")]
    assert ends == pytest.approx([0.2641, 0.5482, 0.2720, 0.9134], abs=1e-4)
    assert (english["share_dismissed"], english["clusters"]) == (0.5, COUNT)
    assert rows["prompt", "deu"]["share_dismissed"] is None


def test_a_dismissed_sources_language_is_confounded_if_only_one_side_asks():
    rows = dismissals(answers_with("both", "x1").filter(prompt_language="eng"))
    assert set(rows.filter("confounded")["role"]) == {"haystack"}


def test_dismissals_that_follow_the_pack_have_a_wider_interval():
    answers = answers_with("both", "open", conflicts_per_haystack=10)
    answers = answers.with_columns(
        choice=pl.when(pl.col("pack").rank("dense") % 2 == 0).then(pl.lit("x1")).otherwise("choice")
    )
    packed, apart = (
        dismissals(one).filter(role="all").select(pl.col("dismissed_high") - pl.col("dismissed_low")).item()
        for one in (answers, answers.with_columns(pack=pl.lit(None, pl.String)))
    )
    assert packed > 1.5 * apart
