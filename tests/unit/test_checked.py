"""The target `sample` and the key `checked`, on made-up answers whose labels the tests fill in."""

import csv
import re
from dataclasses import dataclass, field
from pathlib import Path

import openpyxl
import polars as pl
import pytest

from crossneedle.analysis.agreement import agreement
from crossneedle.analysis.gate import MISREAD, judge
from crossneedle.analysis.misreadings import Misreadings, claims_at_risk
from crossneedle.analysis.schemas import AGREEMENT, COLUMNS, MISREADINGS
from crossneedle.config.targets import GateSettings
from crossneedle.design.study import Design
from crossneedle.domain.errors import UserError
from crossneedle.domain.evidence import FACTS
from crossneedle.inference.stages.listing import DESIGN
from crossneedle.io.notices import notice
from crossneedle.report.contents import blocks_of
from crossneedle.report.reading import Reading
from crossneedle.report.results import ResultTables
from crossneedle.report.topics.agreement import TOPIC
from crossneedle.runner.sample import write_sample
from crossneedle.scoring.checked import with_items, with_labels
from crossneedle.scoring.labels import SheetKey, read_labels
from support.label_studies import Reader
from support.made_up_conflicts import study_of
from support.results import evidence
from support.scales import tables_of
from support.stages import InProcess
from support.studies import SMALL
from support.systems import AGREE, FOLLOWS, NUMBER, TAKES_THE_FIRST, designed, favours

TWO = ("deu", "eng")
OPEN = pl.lit("open")


def answers_of(truth, ours=None, models=("m",)):
    """Return answers that stand behind `truth`, and which a judge read as `ours`, in two wordings."""
    _, study = designed(TWO, haystacks=("bilingual_conflict", "monolingual_agree"))
    truth, ours = (
        pl.when(AGREE).then(pl.lit("x1")).otherwise(one) for one in (truth, truth if ours is None else ours)
    )
    stated = pl.when(truth == "x1").then("x1").when(truth == "x2").then("x2").otherwise(pl.lit("either"))
    return pl.concat(study.answers(name) for name in models).with_columns(
        response=pl.format(
            "{} {}", pl.when(l1="eng").then(pl.lit("Surely")).otherwise(pl.lit("Well,")), stated
        ),
        choice=ours,
        chosen_by=pl.when(ours.is_not_null()).then(pl.lit("judge")),
    )


@dataclass
class User:
    """A study's folder, with the steps that the workflow takes in it."""

    folder: Path
    answers: pl.DataFrame
    experiment: object = field(default_factory=lambda: designed(TWO)[0].experiment)

    @property
    def sheet(self):
        return self.folder / "sample.xlsx"

    def scored(self, checked):
        notice.cache_clear()
        return with_labels(self.answers, checked, self.experiment, {}, self.folder / "items.parquet")

    def items(self):
        return pl.read_parquet(self.folder / "items.parquet")

    def sample(self, checked=None):
        (self.scored(checked) if checked else self.answers).write_parquet(self.folder / "answers.parquet")
        return write_sample(study_of(TWO, checked=checked), self.experiment, self.folder)

    def rows(self):
        header, *rows = openpyxl.load_workbook(self.sheet).active.values
        return [dict(zip(header, row, strict=True)) for row in rows]

    def label(self, count=150):
        """Fill in the first rows by what their responses say, in place."""
        book = openpyxl.load_workbook(self.sheet)
        for number, row in enumerate(self.rows()[:count], start=2):
            said = (side for side in ("x1", "x2") if row["response"].endswith(row[side]))
            book.active[f"G{number}"] = next(said, "open")
        book.save(self.sheet)
        return self.sheet

    def checks(self):
        self.sample()
        return self.scored(self.label())


def test_the_sheet_is_stable_stratified_and_blind(tmp_path):
    rare = pl.when(NUMBER == 0).then(None).when(NUMBER == 1).then(OPEN).otherwise(TAKES_THE_FIRST)
    user = User(tmp_path, answers_of(TAKES_THE_FIRST, rare, models=("m", "n")))
    assert "Wrote" in user.sample()
    rows, book = user.rows(), openpyxl.load_workbook(user.sheet)
    assert list(rows[0]) == ["id", "language", "question", "response", "x1", "x2", "choice", "spellings"]
    assert len({(row["question"], row["response"]) for row in rows}) == len(rows) == 150
    assert [row["language"] for row in rows].count("deu") == 75
    assert {"deu 0?", "deu 1?", "eng 0?", "eng 1?"} <= {row["question"] for row in rows}
    assert not {"deu 0?", "deu 1?", "eng 0?", "eng 1?"} >= {row["question"] for row in rows[:2]}
    assert all(row["choice"] is None and row["x1"] < row["x2"] for row in rows)
    assert [sheet.sheet_state for sheet in book] == ["visible", "visible"]
    assert book.active.data_validations.dataValidation[0].formula1 == '"x1,x2,open,none"'
    user.answers = user.answers.reverse()
    user.sample()
    assert user.rows() == rows
    assert not (tmp_path / "kept").exists()


def test_answers_stay_text_and_can_be_read_back(tmp_path):
    texts = ["=1+1", "#N/A", "0014", "2019-03-04", "a\x00\x1b[2J\ufffeb", "أربعة عشر\nيوما", "😀" * 40_000]
    answers = answers_of(TAKES_THE_FIRST).filter(len(texts) > NUMBER, prompt_language="eng")
    user = User(
        tmp_path, answers.with_columns(response="<think>hm</think>" + pl.lit(pl.Series(texts)).gather(NUMBER))
    )
    user.sample()
    cells = {row[2].value: row[3] for row in openpyxl.load_workbook(user.sheet).active.iter_rows(min_row=2)}
    *shown, long = (cells[f"eng {number}?"].value for number in range(len(texts)))
    assert shown == [*texts[:4], r"a\x00\x1b[2J\ufffeb", texts[5]]
    assert len(long.encode("utf-16-le")) < 2 * 32_767
    assert {(cell.data_type, cell.number_format) for cell in cells.values()} == {("s", "@")}
    assert set(user.scored(user.label())["chosen_by"]) == {"user"}


def test_labels_in_place_are_never_lost(tmp_path):
    user = User(tmp_path, answers_of(TAKES_THE_FIRST))
    user.sample()
    filled = user.label(40).read_bytes()
    labels = {row["id"]: row["choice"] for row in user.rows()[:40]}
    assert "stays as it is, since it has 40 labels" in user.sample()
    assert user.sheet.read_bytes() == filled
    assert "150 answers to label, above your 40 labels" in user.sample(checked=user.sheet)
    assert {row["id"]: row["choice"] for row in user.rows()[150:]} == labels
    assert not labels.keys() & {row["id"] for row in user.rows()[:150]}
    assert [path.read_bytes() for path in tmp_path.glob("kept/*/sample.xlsx")] == [filled]


def test_a_new_sheet_has_the_old_labels_as_they_were_typed(tmp_path):
    user = User(tmp_path, answers_of(TAKES_THE_FIRST).filter(NUMBER == 0))
    user.sample()
    (path := tmp_path / "labels.csv").write_text(f"id,choice\n{user.rows()[0]['id']},Both\n")
    user.sample(checked=path)
    assert user.rows()[-1]["choice"] == "Both"


def labelling(user, response, label):
    """Return the answers after the English question of fact 0 has got `label` for this response."""
    items = (
        with_items(user.answers, user.experiment).filter(question="eng 0?", text=response).drop_nulls("id")
    )
    (path := user.folder / "labels.csv").write_text(f"id,choice\n{items['id'][0]},{label}\n")
    return user.scored(path)


def test_a_label_goes_to_every_equal_answer_mirrored_and_to_no_other(tmp_path):
    answers = answers_of(TAKES_THE_FIRST, models=("m", "n")).with_columns(response=pl.lit("The bell one."))
    user = User(tmp_path, answers)
    scored = labelling(user, "The bell one.", "orbbbbvell")
    is_equal = (NUMBER == 0) & (pl.col("prompt_language") == "eng")
    assert scored.filter(~is_equal).equals(answers.filter(~is_equal))
    assert set(scored.filter(is_equal).select("x1", "x2", "choice", "chosen_by", "names_rival").rows()) == {
        ("Orbbbbvell", "Tasbbbbman", "x1", "user", None),
        ("Tasbbbbman", "Orbbbbvell", "x2", "user", None),
        ("Orbbbbvell", "Orbbbbvell", "x1", "user", False),
        ("Tasbbbbman", "Tasbbbbman", "none", "user", True),
    }
    assert not scored["false_alarm"].any()
    assert labelling(user, "The bell one.", "open").filter(is_equal, AGREE)["false_alarm"].all()


def test_a_label_is_not_applied_to_a_changed_answer(tmp_path, capsys):
    user = User(tmp_path, answers_of(TAKES_THE_FIRST))
    user.checks()
    user.answers = user.answers.with_columns(pl.col("response") + " Or not.")
    assert user.scored(user.sheet).equals(user.answers)
    assert "150 went unused" in capsys.readouterr().err
    assert agreement(user.items()).select("checked", "unused", "agreement").row(-1) == (0, 150, None)
    labels = {row["id"]: row["choice"] for row in user.rows()}
    user.sample(checked=user.sheet)
    assert {row["id"]: row["choice"] for row in user.rows()[150:]} == labels


KEY = SheetKey(
    {"q1": (["14"], ["30", "thirty"]), "q2": (["closed"], ["open"])},
    {"q1-a": ("How long?", "Two weeks."), "q1-b": ("How long?", "A month."), "q2-a": ("Is it?", "Yes.")}
    | {f"q1-{number}": ("How long?", text) for number, text in enumerate(["14.", "14", "N/A", ""])},
)


def read(tmp_path, *rows):
    with (path := tmp_path / "labels.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=";").writerows([("Choice", "note", "ID", "question", "response"), *rows])
    return read_labels(path, KEY)


def test_labels_are_read_as_people_type_them(tmp_path):
    rows = [
        (" X1", "sure", "q1-a"),
        ("14", "", "Q1-A"),
        ("Thirty", "", "q1-b"),
        ("", "", "q9-a"),
        ("Both", "", "q2-a"),
    ]
    assert read(tmp_path, *rows) == {"q1-a": "x1", "q1-b": "x2", "q2-a": "open"}


def test_an_answer_that_was_saved_as_a_number_or_as_missing_keeps_its_label(tmp_path):
    rows = [("x1", "", "q1-0", "How long?", "14"), ("none", "", "q1-2", "How long?", "")]
    assert read(tmp_path, *rows) == {"q1-0": "x1", "q1-2": "none"}


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (("x3", "", "q1-b"), "'x3' is no choice. Write x1 for '14', x2 for '30'"),
        (("x2", "", "q1-a"), "this answer is labelled x2 here, and x1 on line 2"),
        (("x1", "", "q9-a"), "the id 'q9-a' belongs to no question of this study"),
        (("x1", "", ""), "the row has a `choice` and no `id`"),
        (("open", "", "q2-a"), "the choice 'open' can mean two things"),
        (("x1", "", "q1-b", "How long?", "Two weeks."), "the id q1-b belongs to another answer"),
        (("x1", "", "q2-a", "How long?", "14"), "the id q2-a belongs to another answer"),
    ],
)
def test_a_faulty_row_is_named(tmp_path, row, message):
    with pytest.raises(UserError, match=f"labels.csv, line 3: {message}"):
        read(tmp_path, ("x1", "", "q1-a"), row)


def test_the_agreement_is_weighted_to_the_study_and_leaves_out_the_unjudged(tmp_path):
    ours = pl.when(NUMBER < 5).then(OPEN).when(NUMBER < 10).then(None).otherwise(TAKES_THE_FIRST)
    user = User(tmp_path, answers_of(TAKES_THE_FIRST, ours))
    user.checks()
    table = agreement(user.items())
    assert table["language"].to_list() == ["deu", "eng", "all"]
    assert table["agreement"].to_list() == [round(40 / 45, 4)] * 3
    row = table.row(-1, named=True)
    assert row["checked"] + row["unjudged"] == 150
    assert row["agreed"] / row["checked"] < 0.8 < row["ci_low"] < 40 / 45 < row["ci_high"] < 1


@pytest.mark.parametrize("reader", [Reader(0.02, 0.2), Reader(0.03, 0.03, filled=0.3, spread=1.5)])
def test_the_interval_covers_the_true_agreement(reader):
    rows = reader.studies(60)
    assert rows["truth"].is_between(rows["ci_low"], rows["ci_high"]).mean() >= 0.95
    assert abs((rows["agreement"] - rows["truth"]).mean()) < 0.015


def gate_of(user, **limits):
    """Return the gate's row without labels, and with them."""
    settings, scored = GateSettings(**limits), user.checks()
    after = judge(scored, settings, FACTS, misreadings=Misreadings(user.items()))
    return judge(user.answers, settings, FACTS).row(0, named=True), after.row(0, named=True)


def test_labels_that_all_agree_leave_the_gate_as_it_was(tmp_path):
    before, after = gate_of(User(tmp_path, answers_of(TAKES_THE_FIRST)), max_gap=0.2, max_question_pull=0.2)
    assert after == before
    assert after["verdict"] == "pass"


@pytest.mark.parametrize("limit", [{"max_gap": 0.3}, {"min_both": 0.5}, {"max_question_pull": 0.3}])
def test_a_system_whose_choices_we_read_as_open_does_not_pass_once_a_few_are_checked(tmp_path, limit):
    user = User(tmp_path, answers_of(FOLLOWS["eng"], OPEN))
    user.sample()
    scored, settings = user.scored(user.label(12)), GateSettings(**limit)
    assert judge(scored, settings, FACTS)["verdict"].to_list() == ["pass"]
    after = judge(scored, settings, FACTS, misreadings=Misreadings(user.items()))
    assert after.select("verdict", "reason", "more_conflicts").rows() == [("undecided", MISREAD, None)]


def test_models_that_we_read_well_do_not_let_one_that_we_misread_pass(tmp_path):
    own_words = pl.col("model") + " " + pl.col("response")
    honest = answers_of(OPEN, models=list("abcde")).with_columns(response=own_words)
    user = User(tmp_path, pl.concat([answers_of(FOLLOWS["eng"], OPEN, models=["biased"]), honest]))
    scored, misreadings = user.checks(), Misreadings(user.items())
    rows = judge(scored, GateSettings(max_gap=0.5), FACTS, misreadings=misreadings)
    assert dict(rows.select("model", "verdict").rows()) == dict.fromkeys("abcde", "pass") | {
        "biased": "undecided"
    }
    # Every label on its answers disagrees, so each unchecked one is expected to move by one.
    unchecked = scored.filter(model="biased", haystack="bilingual_conflict", chosen_by="judge")
    assert misreadings.by_row(scored).filter(model="biased")["net"].item() == pytest.approx(len(unchecked))


def report_of(user, labels=30):
    user.sample()
    scored, made = user.scored(user.label(labels)), evidence()
    tables = made.results._tables | tables_of(scored, unit=FACTS)
    at_risk = claims_at_risk(tables["tables/claims.tsv"], scored, Misreadings(user.items()))
    tables |= {AGREEMENT: agreement(user.items()), MISREADINGS: at_risk.select(COLUMNS[MISREADINGS])}
    reading = Reading(type(made)(made.folder, ResultTables(tables, FACTS), made.provenance))
    lead = reading.evidence.lead
    facts = [one.fact for one in reading.cautions[lead] if one.label == "misread"]
    paragraph, *tables = blocks_of(TOPIC, reading, lead)
    rows = (" | ".join(map(str, [*row.cells, *row.notes])) for table in tables for row in table.rows)
    return "\n".join([paragraph.text, *rows]), facts


def test_the_report_names_a_claim_that_misreadings_could_explain(tmp_path):
    text, cautions = report_of(User(tmp_path, answers_of(TAKES_THE_FIRST, favours("eng", 30))))
    assert "The disagreement could explain 1 of 1 claimed gap." in text
    assert re.search(r"English over German \| \d+ points \| .* \| could vanish$", text)
    assert cautions == ["Your disagreement with our choices could explain 1 claim: English over German."]


def test_the_report_warns_of_nothing_when_the_labels_agree(tmp_path):
    text, cautions = report_of(User(tmp_path, answers_of(favours("eng", 30))))
    assert "in 30 of 30 checked answers" in text
    assert "All | 30 | 30 | 100% | " in text
    assert "There is no disagreement that could explain" in text
    assert cautions == []


def test_the_report_warns_of_a_gap_that_misreadings_could_hide(tmp_path):
    _, (caution,) = report_of(User(tmp_path, answers_of(FOLLOWS["eng"], TAKES_THE_FIRST)), labels=6)
    assert "could hide a gap of" in caution


@pytest.mark.parametrize(
    "settings", [SMALL, {"conflicts": {"source": "starter", "limit": 3}, "models": ["simulated"]}]
)
def test_an_export_carries_the_labels_and_not_the_notes(tmp_path, settings):
    study = InProcess(tmp_path / "ours", settings | {"languages": TWO})
    study.run()
    write_sample(study.checked(), Design.load(study.results / DESIGN).experiment, study.results)
    header, *rows = openpyxl.load_workbook(study.results / "sample.xlsx").active.values
    assert not any("{" in row[header.index("question")] for row in rows)
    labels = "".join(f"{row[0]},x2,private\n" for row in rows[:5])
    (study.folder / "mine.csv").write_text(f"id,choice,note\n{labels}")
    assert study.run(checked="mine.csv") == 0
    colleague = study.export(tmp_path / "theirs")
    colleague.run()
    assert "user" in study.answers()["chosen_by"]
    assert colleague.answers().equals(study.answers())
    assert "private" not in (colleague.folder / "checked.tsv").read_text()
