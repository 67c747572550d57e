"""How analysis and the report count made-up answers whose choice differs from what they mention."""

from dataclasses import replace

import polars as pl
import pytest

from crossneedle.analysis.controls import lost_controls
from crossneedle.analysis.dismissals import dismissals
from crossneedle.analysis.losses import reading as sources_read
from crossneedle.analysis.tallies import control_retrieval
from crossneedle.analysis.tsv import write_result
from crossneedle.domain.evidence import FACTS
from crossneedle.io.files import write_json
from crossneedle.report.excerpts import answer_spans
from crossneedle.report.judging import JudgeRecord
from crossneedle.report.latex.document import write_latex
from crossneedle.report.page import report_html
from crossneedle.report.reading import Reading
from crossneedle.report.summary import summary_text
from crossneedle.report.topics import dismissals as dismissals_topic
from crossneedle.report.topics import examples, explorer, unmatched
from crossneedle.report.topics.gate import gate_outcome
from support.browser import browser
from support.results import answer_lines
from support.systems import AGREE, COUNT, FOLLOWS, NUMBER, TAKES_THE_FIRST, UNJUDGED, designed, reading_of

TWO = ("deu", "eng")
GATE = {"gate": {"max_gap": 0.2, "min_both": 0.5}}
JUDGE = {
    "id": "<b>wise</b>",
    "name": "makers/owl_3",
    "revision": "abc123",
    "exam": {"right": 23, "needed": 20, "cases": 24},
    "problem_with_exam": None,
    "answers": 400,
    "unreadable": 2,
}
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


def recorded(reading, **provenance):
    return Reading(replace(reading.evidence, provenance=reading.evidence.provenance | provenance))


def blocks_of(module, reading):
    return list(module.TOPIC.blocks(reading, reading.evidence.lead))


@pytest.fixture(scope="module")
def dismisses_german():
    reading = reading_of(FOLLOWS["eng"], config=GATE, columns=judged("both", True), haystacks=WITH_CONTROLS)
    return recorded(reading, judge=JUDGE)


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


def test_latex_has_the_judge_and_the_dismissals(dismisses_german, tmp_path):
    for table in ("tables/models.tsv", "tables/dismissals.tsv"):
        write_result(tmp_path, table, dismisses_german.results.table(table))
    write_json(tmp_path / "provenance.json", dismisses_german.evidence.provenance)
    write_latex(tmp_path, FACTS, provenance=tmp_path / "provenance.json")
    judge = (tmp_path / "latex" / "judge.tex").read_text()
    assert r"Judge & \textless{}b\textgreater{}wise" in judge
    for line in (r"makers/owl\_3", "Revision & abc123", "Exam & 23 of 24 right", "Answers read & 400"):
        assert line in judge
    assert (
        r"Source in German & 400 & 400 (100\%) & 93\% to 100\% & 400 (100\%)"
        in (tmp_path / "latex" / "dismissals-0-brief-latin.tex").read_text()
    )


def test_the_page_finds_the_answers_that_say_that_the_sources_disagree(chromium, tmp_path):
    by_user = (NUMBER == 0) & ~AGREE
    columns = judged("both", NUMBER < 10)
    columns["chosen_by"] = pl.when(by_user).then(pl.lit("user")).otherwise(columns["chosen_by"])
    page = tmp_path / "report.html"
    page.write_text(report_html(recorded(reading_of(FOLLOWS["eng"], columns=columns), judge=JUDGE)))
    with browser(chromium, tmp_path / "profile") as window:
        window.open(page)
        window.choose(marks="says the sources disagree")
        assert window.texts("#count") == ["40 pairs in the study."]
        window.choose(marks="was labelled by the user")
        window.evaluate(
            "document.querySelectorAll('#methods details, .pair').forEach(one => one.open = true)"
        )
        window.settle()
        note = "Labelled by the user. The judge finds that it says that the sources disagree."
        assert window.texts("#found .how-read") == [note] * 8
        methods = window.texts("#methods p")[0]
        assert "A judge, <b>wise</b> (makers/owl_3, revision abc123), read 400 answers. It" in methods
        assert "it had 23 of 24 right (20 needed). Its reply could not be read for 2 answers." in methods
        assert "The user's own labels gave the choice of 8 answers. That left 0 of" in methods
        assert not window.console()


def test_the_browser_and_the_example_say_who_read_an_answer(dismisses_german):
    note = "Read by the judge, <b>wise</b>. The judge finds that it says that the sources disagree."
    (listing,) = blocks_of(explorer, dismisses_german)
    assert {listing.data["texts"][pair[3]][1:] for pair in listing.data["pairs"]} == {
        ("follows English", note)
    }
    marks = ["says the sources disagree", "names both and dismisses one", "was read by the judge"]
    assert [group[6] for group in listing.data["groups"]] == [marks, marks]
    assert [side.how_read for side in blocks_of(examples, dismisses_german)[1].sides] == [note, note]


@pytest.mark.parametrize(("name", "warned"), [("makers/owl_3", True), ("makers/lark", False)])
def test_a_judge_that_read_its_own_answers_under_another_id_is_named(dismisses_german, name, warned):
    reading = recorded(dismisses_german, models={"ours": {"name": name}})
    facts = [one.fact for one in reading.cautions_on("bias", reading.evidence.lead)]
    assert facts == (
        ["The judge, <b>wise</b>, read 400 answers of its own: those of ours."] if warned else []
    )


@pytest.mark.parametrize(
    ("fields", "revision"),
    [
        ({"settings": {"revision": "november"}}, "november"),
        ({"answered_with": {"served_model": ["owl-2026-11-01"]}}, "owl-2026-11-01"),
        ({"answered_with": {"served_model": ["makers/owl_3"]}}, "not recorded"),
    ],
)
def test_a_judge_on_a_server_has_the_revision_that_is_known(fields, revision):
    assert JudgeRecord(JUDGE | {"revision": None} | fields, ()).particulars["Revision"] == revision


def test_a_judge_that_failed_its_exam_is_named_before_any_number():
    failed = {"exam": {"right": 9, "needed": 20, "cases": 24}, "problem_with_exam": "It got 9 of 24."}
    reading = recorded(reading_of(UNJUDGED), judge=JUDGE | failed)
    assert summary_text(reading).splitlines()[1] == "It got 9 of 24."
    (sentence,) = reading.evidence.judge.sentences()
    assert sentence.endswith("with 9 of 24 right (20 needed), so none of its choices was used.")
    assert reading.evidence.judge.particulars["Answers read"] == "0"


def test_a_margin_at_the_fork_has_a_caution_where_answers_dismiss_a_value(dismisses_german):
    def facts(reading):
        forked = recorded(reading, config={"margin": "fork"})
        return [one.fact for one in forked.cautions_on("margin", forked.evidence.lead)]

    (fact,) = facts(dismisses_german)
    assert fact.startswith("In 400 of ")
    assert not facts(reading_of(FOLLOWS["eng"]))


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
    [("none", "x1", "judge", 1), ("x1", "none", "user", 0), ("x1", None, None, 1)],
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
