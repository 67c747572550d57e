"""The writer's stage with a FAKE writer, the checks of its drafts, and the user's corrections."""

import csv
from dataclasses import replace

import pytest

from crossneedle.corpus.blanks import Blank, blanks_in
from crossneedle.corpus.question_file import read_questions
from crossneedle.domain.conflicts import Conflict, ConflictSet, Value, Wording
from crossneedle.domain.errors import UserError
from crossneedle.domain.hashing import digest
from crossneedle.inference.questions import prompts
from crossneedle.inference.questions.checks import (
    QuestionFault,
    fault_of_draft,
    is_answered,
    leak_in,
    question_in,
)
from crossneedle.io.tables import read_table
from support.fake_openai import Http
from support.stages import InProcess
from support.writers import TEXTS, FakeWriter, final_facts, questions_of, write_blanks, written_study

GERMAN = "In welchem Jahr wurde das Depot K0 eröffnet?"
OWN = "Seit wann gibt es das Depot K0?"
LONG = (
    "Depot K7 has 30 doors. After long talks with the town and its two neighbours, the owners opened it to "
    "the general public in {value}. It is red."
)
VALUES = tuple(Value(one, (one,), kind="number", quantity=one) for one in ("1994", "1996"))


@pytest.fixture
def writer():
    with FakeWriter() as fake:
        yield fake


@pytest.fixture
def study(tmp_path, writer):
    return InProcess(tmp_path, written_study(tmp_path, writer))


def blank_of(template=LONG, language="eng", values=VALUES):
    written = tuple(value.id for value in values)
    passages = tuple(template.replace("{value}", one) for one in written)
    return Blank("f", language, Wording("____", passages, written, template), values)


def table_of(study):
    return study.folder / "translations" / "study" / "questions.tsv"


def rows_of(study):
    columns = ("conflict", "language", "question", "state", "note", "passage", "checksum")
    return [row.cells for row in read_table(table_of(study), [columns], ["reviewer"]).rows]


def edit(study, fact, language, **cells):
    """Change one row, and save the table as a German spreadsheet would."""
    rows = [
        row | cells if (row["conflict"], row["language"]) == (fact, language) else row
        for row in rows_of(study)
    ]
    with table_of(study).open("w", encoding="utf-16", newline="") as file:
        table = csv.DictWriter(file, list({**rows[0], **cells}), delimiter=";", quoting=csv.QUOTE_ALL)
        table.writeheader()
        table.writerows(rows)


def test_the_prompts_never_change_since_users_would_pay_again():
    texts = [prompts.drafting_prompt("a <b> ____", "German", one) for one in ("", "7")]
    texts += [prompts.answering_prompt("a 7", "b?"), blank_of().excerpt, blank_of().planted]
    assert digest([prompts.drafting_lead(), prompts.answering_lead(), texts])[:16] == "4e72d401e2a3593e"


def test_the_writer_is_shown_the_same_whichever_value_is_in_which_column():
    one, swapped = blank_of(), blank_of(values=VALUES[::-1])
    assert one.wording.passages[one.planted] == swapped.wording.passages[swapped.planted]
    assert one.excerpt == LONG.replace("{value}", "____").removesuffix(" It is red.")


def test_finished_passages_get_their_blank_where_the_value_stands_alone():
    wording = Wording("____", ("Bus 19945 ran in 1994.", "Bus 19945 ran in 1996."), ("1994", "1996"))
    assert Blank("f", "eng", wording, VALUES).passage == "Bus 19945 ran in ____."


def test_a_translated_blank_is_written_anew_even_if_it_lost_its_mark():
    def facts(**questions):
        wordings = {tag: Wording(text, (), ()) for tag, text in questions.items()}
        return ConflictSet("", "", "", False, (Conflict("f", (), wordings, "f"),), {"f": VALUES})

    given, translated = (
        facts(eng="In ____.", rus="Когда?"),
        facts(eng="In ____.", rus="Когда?", deu="Im Jahr."),
    )
    assert [one.language for one in blanks_in(translated, given, ["deu", "eng", "rus"])] == ["deu", "eng"]


@pytest.mark.parametrize(
    ("reply", "fault"),
    [
        ('<think>1994?</think> Question: "When did depot K7 with its 30 doors open?"', None),
        ("When did depot K7 open? And who owns it?", QuestionFault.NOT_ONE_QUESTION),
        ("Here is one:\nWhen did depot K7 open?", QuestionFault.NOT_ONE_QUESTION),
        ("Depot K7 opened in ____?", QuestionFault.NOT_ONE_QUESTION),
        ("Depot K7 opened long ago.", QuestionFault.NOT_ONE_QUESTION),
        ("", QuestionFault.NOT_ONE_QUESTION),
        ("In welchem Jahr wurde das Depot K7 für alle geöffnet?", QuestionFault.LANGUAGE),
        ("Did depot K7 open in 1996?", QuestionFault.GIVES_A_VALUE),
        ("Did depot K7 really open in 1995, or when?", QuestionFault.GIVES_A_VALUE),
        ("According to the passage, when did depot K7 open?", QuestionFault.POINTS_TO_THE_TEXT),
        ("When did the text editor of depot K7 open?", None),
        (
            "After long talks with the town and its two neighbours, the owners opened it to the general "
            "public in which year?",
            QuestionFault.REPEATS,
        ),
    ],
)
def test_a_draft_is_checked(reply, fault):
    assert fault_of_draft(question_in(reply), blank_of(), ["deu"]) is fault


def test_no_question_may_give_the_pages_own_value_away():
    blank = replace(blank_of(), wording=replace(blank_of().wording, on_page="1995"))
    assert "the page's own value" in leak_in("Was it 1995?", blank)
    assert leak_in("When did bus 19950 first stop there?", blank) is None


def test_the_answer_must_be_the_planted_value_and_no_other_number():
    blank = blank_of()
    planted, other = (VALUES[side].id for side in (blank.planted, 1 - blank.planted))
    replies = [
        f"K7 opened in {planted}.",
        other,
        f"{planted} or {other}",
        f"{planted}, with 30 doors",
        "unknown",
    ]
    assert [is_answered(reply, "When did K7 open?", blank) for reply in replies] == [True, *[False] * 4]


def test_only_what_the_study_asks_is_drafted_counted_and_never_asked_twice(study, writer):
    row = study.forecast(conflicts={"path": "facts.csv", "limit": 1})[0]
    assert (row.task, row.queries, row.stored, writer.asked) == ("question", 4, 0, [])
    study.run()
    assert len(writer.asked) == 4
    study.run(conflicts={"path": "facts.csv"})
    assert len(writer.asked) == len(set(writer.asked)) == 8
    assert questions_of(study)["f0", "deu"] == GERMAN
    assert "4 model-written by fake-writer" in final_facts(study).credit
    assert [(row.queries, row.stored) for row in study.forecast()] == [(8, 8), (len(study.answers()),) * 2]
    assert study.run() == 0
    assert study.planned == []


def test_a_fact_is_asked_only_in_the_languages_that_have_a_question(study, writer, capsys):
    writer.drafts = {
        (0, "English", 1): "Why did depot K0 open?",
        (0, "German", 1): "Öffnete das Depot K0 im Jahr 1100?",
        (0, "German", 2): "In which year did the depot K0 open to the public?",
        **{(1, name, attempt): "No." for name in ("German", "Russian") for attempt in (1, 2)},
    }
    write_blanks(study.folder, range(3))
    study.run(languages=list(TEXTS))
    assert [one for one in questions_of(study) if one[0] != "f2"] == [("f0", "eng"), ("f0", "rus")]
    assert questions_of(study)["f0", "eng"] == "In which year did depot K0 open?"
    assert final_facts(study).left_out == ("f1",)
    assert set(study.answers().filter(category="f0")["l1"]) == {"eng", "rus"}
    told = " ".join("".join(capsys.readouterr()).split())
    assert "1 of 3 in deu" in told
    assert "is not one question (2); the draft is in another language (1)" in told
    edit(study, "f1", "deu", question="Seit wann gibt es das Depot K1?")
    study.run()
    assert questions_of(study)["f1", "deu"] == "Seit wann gibt es das Depot K1?"
    assert final_facts(study).left_out == ()


def test_a_language_with_no_question_left_is_an_error_that_names_the_file(study, writer):
    writer.drafts = {(number, "German", attempt): "No." for number in (0, 1) for attempt in (1, 2)}
    with pytest.raises(UserError, match=r"(?s)No fact is left in deu.*questions\.tsv"):
        study.run()
    assert [row["note"] for row in rows_of(study)][:2] == ["the draft is not one question", ""]


def test_a_failed_call_stops_the_run_and_leaves_out_no_fact(study, writer):
    writer.before = lambda call: Http(400) if "Depot K1 liegt" in call.prompt else None
    with pytest.raises(UserError, match="has not finished 1 of its questions"):
        study.run()
    writer.before = None
    study.run()
    assert study.answers().select("category", "prompt_language").n_unique() == 4
    assert len(writer.asked) == 8


def test_a_correction_asks_only_its_own_queries_again_and_keeps_the_users_remarks(study, writer):
    study.run()
    edit(study, "f0", "deu", question=OWN, reviewer="=Ada")
    edit(study, "f1", "deu", checksum="", question="")
    added = study.run()
    assert added == len(study.answers().filter(category="f0", prompt_language="deu"))
    assert [rows_of(study)[0][one] for one in ("question", "state", "reviewer")] == [
        OWN,
        "corrected",
        "'=Ada",
    ]
    assert study.run() == 0
    assert study.planned == []
    edit(study, "f0", "deu", question="")
    assert study.run() == 0
    assert questions_of(study)["f0", "deu"] == GERMAN
    assert rows_of(study)[0]["reviewer"] == "'=Ada"
    edit(study, "f0", "deu", state="rejected")
    study.run()
    assert (final_facts(study).left_out, read_questions(table_of(study))[0].state) == (("f0",), "dropped")


def test_a_correction_outlives_changes_to_its_page(study):
    study.run()
    edit(study, "f0", "deu", question=OWN)

    def run_with(german=TEXTS["deu"], **keys):
        write_blanks(study.folder, texts=TEXTS | {"deu": german}, **keys)
        study.run()
        (note,) = [row["note"] for row in rows_of(study) if row["question"] == OWN]
        return OWN in questions_of(study).values(), note.partition(":")[0]

    assert run_with(numbers=[1]) == (False, "unused")
    assert run_with(TEXTS["deu"].replace("geöffnet", "geschlossen")) == (False, "unused")
    assert run_with(TEXTS["deu"].replace("Fluss", "See")) == (True, "")
    assert run_with(prefix="renamed") == (True, "")


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (
            {"question": "War es 1101?"},
            "line 2: the question gives away '1101', which is value_b. Reword it.",
        ),
        ({"question": "Es war ____."}, "line 2: the question holds ____"),
        ({"question": "Wann Ã¶ffnete es?"}, "line 2: letters of the question were lost"),
        ({"state": "acepted"}, "Did you mean 'accepted'?"),
        ({"checksum": "v2-1"}, "has format 2"),
    ],
)
def test_a_bad_correction_is_refused_and_left_as_it_is(study, cells, message):
    table_of(study).parent.mkdir(parents=True)
    table_of(study).write_text(
        "conflict\tlanguage\tquestion\tstate\tnote\tpassage\tchecksum\nf0\tdeu\tWann?\t\t\t\t\n"
    )
    edit(study, "f0", "deu", **cells)
    before = table_of(study).read_bytes()
    with pytest.raises(UserError) as error:
        study.run()
    assert message in str(error.value)
    assert table_of(study).read_bytes() == before


def test_no_draft_passes_for_a_correction_however_odd_its_text(study, writer):
    odd = ['=HYPERLINK("x")\t"', '\'-1\n\n"two"; a,b|', "a\u200cb\xa0c\x07\u2028e\u0301", "#N/A"]
    writer.drafts = {(number, "German", attempt): one for number, one in enumerate(odd) for attempt in (1, 2)}
    write_blanks(study.folder, range(len(odd) + 1))
    study.run()
    rows = [row for row in read_questions(table_of(study)) if row.language == "deu"]
    assert [row.state for row in rows] == [*["rejected"] * len(odd), "machine"]
    assert "\t\"'=HYPERLINK" in table_of(study).read_text(encoding="utf-8")


def test_the_writer_stops_at_the_cap(study, writer):
    with pytest.raises(UserError, match="fake stopped at the cap"):
        study.run(model_catalog={"fake": writer.entry(price={"input": 2, "output": 10})}, budget_usd=0)
    assert writer.asked == []
    assert study.forecast()[0].usd > 0


def test_a_table_of_the_first_format_opens(study):
    table_of(study).parent.mkdir(parents=True)
    passages = {tag: text.format(number=0).replace("{value}", "____") for tag, text in TEXTS.items()}
    table_of(study).write_text(
        "\ufeffconflict\tlanguage\tquestion\tstate\tnote\tpassage\tchecksum\n"
        f"f0\tdeu\t{OWN}\taccepted\t\t{passages['deu']}\tv1-user\n"
        f"f0\teng\tAn older draft?\tmachine\t\t{passages['eng']}\tv1-b2a18d87\n",
        encoding="utf-8",
    )
    study.run()
    assert [questions_of(study)["f0", tag] for tag in ("deu", "eng")] == [
        OWN,
        "In which year did depot K0 open?",
    ]


def test_a_workbook_beside_the_table_is_not_passed_over(study):
    table_of(study).parent.mkdir(parents=True)
    table_of(study).with_suffix(".xlsx").touch()
    with pytest.raises(UserError, match=r"rename it to questions\.tsv"):
        study.run()


def test_an_export_has_no_question_of_private_facts_and_reruns_shared_ones_with_no_writer(study, tmp_path):
    study.run()
    study.export()
    files = [path for path in (study.results / "export").rglob("*") if path.is_file()]
    assert not [path for path in files if b"K0" in path.read_bytes()]
    study.run(conflicts={"path": "facts.csv", "licence": "own"})
    colleague = study.export(tmp_path / "sent")
    assert "writer" not in colleague.settings
    assert colleague.run() == 0
    assert colleague.answers()["choice"].equals(study.answers()["choice"])


@pytest.mark.parametrize(
    ("name", "message"),
    [("simulated", "cannot write a question"), ("gpt2", "is a base model"), ("x", "no model")],
)
def test_a_writer_must_be_a_chat_model(study, name, message):
    with pytest.raises(UserError, match=f"writer: .*{message}"):
        study.checked(writer=name)
