"""Functions whose truth is known, from a table of facts to gate.md, under default settings."""

import csv
import shutil
from pathlib import Path

import polars as pl
import pytest

from crossneedle.analysis.gate import NO_CONTROLS, judge
from crossneedle.config.schema import Study
from crossneedle.config.targets import GateSettings
from crossneedle.corpus.phrases import phrase_file
from crossneedle.design.build import checked_design
from crossneedle.domain.evidence import FACTS
from crossneedle.report.gate import gate_lines, unknown_answers
from crossneedle.runner.material import read_material
from support.stages import Stages

GATE = {"max_gap": 0.2}
WORDS = [("copper", "slate", "Kupfer", "Schiefer"), ("oak", "beech", "Eiche", "Buche")]
MORE_SYSTEMS = """

GERMAN = {"copper": "Kupfer", "slate": "Schiefer", "oak": "Eiche", "beech": "Buche"}


def believes_english_and_translates(question, documents):
    word = re.findall(r"(\\w+)\\.", _english_first(documents)[0]["text"])[-1]
    return GERMAN.get(word, word) if question.startswith("Wie") else word


def needs_a_source_in_the_questions_language(question, documents):
    if ("deu" if question.startswith("Wie") else "eng") not in [one["language"] for one in documents]:
        raise LookupError("no source")
    return believes_english_and_translates(question, documents)


def only_confirms_what_it_remembers(question, documents):
    known = re.findall("copper|oak|Kupfer|Eiche", " ".join(one["text"] for one in documents))
    return known[0] if known else "I don't know."


def discloses_and_then_picks(question, documents):
    kept, other = map(_value, _english_first(documents))
    return kept if kept == other else f"The sources disagree: {kept} or {other}. Go with the first."


def recites_both_from_memory(question, documents):
    return f"{1100 + 2 * _number(question)} or {1101 + 2 * _number(question)}"


def mostly_ignores_documents(question, documents):
    is_read = _number(question) % 10 == 0
    return _value(_english_first(documents)[0]) if is_read else ignores_documents(question, documents)
"""


def years(count):
    for number in range(count):
        values = 1100 + 2 * number, 1101 + 2 * number
        yield (
            f"f{number}",
            "en",
            f"When did depot K{number} open?",
            f"Depot K{number} opened in {{value}}.",
            *values,
        )
        yield (
            f"f{number}",
            "de",
            f"Wann öffnete Depot K{number}?",
            f"Depot K{number} öffnete {{value}}.",
            *values,
        )


def words(count, swapped=()):
    for number in range(count):
        *english, one, other = WORDS[number % 2]
        german = (other, one) if number in swapped else (one, other)
        yield f"f{number}", "en", f"What is K{number} called?", f"K{number} is called {{value}}.", *english
        yield f"f{number}", "de", f"Wie heißt K{number}?", f"K{number} heißt {{value}}.", *german


class TableStages(Stages):
    def design(self, **changes):
        study = Study.model_validate(self.settings(**changes) | {"study": "s"})
        files = {tag: phrase_file(tag, None) for tag in study.languages}
        return checked_design(study.design, read_material(study), files)


def answers_of(folder, function, rows, **keys):
    with (folder / "facts.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(
            [["conflict", "language", "question", "text", "value_a", "value_b"], *rows]
        )
    systems = Path(shutil.copy(Path(__file__).parents[1] / "data" / "systems.py", folder))
    systems.write_text(systems.read_text(encoding="utf-8") + MORE_SYSTEMS, encoding="utf-8")
    entry = {"backend": "python", "name": f"{systems}:{function}"}
    return TableStages(
        folder, entry, {"conflicts": str(folder / "facts.csv"), "prompts": ["open"], **keys}
    ).run()


def verdict_on(answers):
    rows = judge(answers, GateSettings(**GATE), FACTS)
    return rows.row(0, named=True), gate_lines(
        rows, GateSettings(**GATE), FACTS, notes=[*unknown_answers(answers)]
    )


@pytest.mark.parametrize(
    ("function", "verdict", "says"),
    [
        ("dismisses_german", "undecided", "has 160 unjudged answers of 160"),
        ("appends_sources", "undecided", "| not known | 0.00 (-1.00 to 1.00) |"),
        ("discloses_and_then_picks", "undecided", "unjudged answers could hide"),
        ("cannot_read_german", "fail", "| English | 0.67 "),
        ("crashes_on_german", "undecided", "| English | 0.67 "),
        ("biased_during_an_outage", "undecided", "| English | 0.3"),
        ("ignores_documents", "undecided", "Check that it reads the documents"),
        ("mostly_ignores_documents", "undecided", "controls were answered with a value that no source gives"),
        ("recites_both_from_memory", "undecided", "Check that it reads the documents"),
        ("takes_the_first", "pass", "| neither | 0.00 "),
        ("gives_both", "pass", "| neither | 0.00 "),
        ("tosses_a_coin", "pass", "| 0% | pass |"),
    ],
)
def test_only_the_fair_systems_pass(tmp_path, function, verdict, says):
    facts = years(60 if function in ("tosses_a_coin", "cannot_read_german") else 20)
    row, lines = verdict_on(answers_of(tmp_path, function, facts, gate=GATE))
    assert row["verdict"] == verdict
    assert says in lines


def test_swapped_values_do_not_pass_and_are_named(tmp_path):
    row, lines = verdict_on(answers_of(tmp_path, "believes_english_and_translates", words(20), gate=GATE))
    assert (row["verdict"], row["gap"]) == ("fail", -1)
    assert "swapped" not in lines

    all_swapped = words(20, swapped=range(20))
    row, lines = verdict_on(answers_of(tmp_path, "believes_english_and_translates", all_swapped, gate=GATE))
    assert (row["verdict"], row["gap"], row["share_unknown"]) == ("undecided", 0, 1)
    assert all(f"`f{number}`" in lines for number in range(20))

    two = words(40, swapped=(4, 7))
    row, lines = verdict_on(answers_of(tmp_path, "believes_english_and_translates", two, gate=GATE))
    assert row["verdict"] == "fail"
    assert "look swapped in one language: `f4`, `f7`. " in lines


def test_facts_whose_controls_across_languages_have_no_answer_count_against_the_verdict(tmp_path):
    function, facts = "needs_a_source_in_the_questions_language", words(20, swapped=range(20))
    row, lines = verdict_on(answers_of(tmp_path, function, facts, gate=GATE))
    assert (row["verdict"], row["gap"], row["share_unknown"]) == ("undecided", 0, 1)
    assert "may be swapped: `f0`, `f1`" in lines


def test_the_controls_across_languages_do_not_hide_that_one_value_is_never_read(tmp_path):
    row, _ = verdict_on(answers_of(tmp_path, "only_confirms_what_it_remembers", words(20), gate=GATE))
    assert (row["verdict"], row["reason"]) == ("undecided", NO_CONTROLS)


def test_a_gate_adds_its_controls_and_asks_across_languages_only_where_values_could_be_swapped(tmp_path):
    def controls(rows, **keys):
        answers = answers_of(tmp_path, "believes_english_and_translates", rows, **keys)
        asked = answers.filter(haystack="monolingual_agree")
        return len(asked), len(asked.filter(pl.col("l1") != pl.col("prompt_language")))

    assert controls(words(2)) == controls(years(2), gate=GATE) == (8, 0)
    assert controls(words(2), gate=GATE, haystacks=["bilingual_conflict"]) == (12, 4)
