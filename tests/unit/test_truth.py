"""True against false values, and what a model remembers with no source."""

from dataclasses import replace

import polars as pl
import pytest

from crossneedle.analysis.rounds import Rounds
from crossneedle.analysis.truth import favoured_by_memory, misled
from crossneedle.config.load import check_study
from crossneedle.corpus.conflicts.table import read_conflict_table
from crossneedle.corpus.phrases import phrase_file
from crossneedle.design.build import checked_design, query_table
from crossneedle.domain.errors import UserError
from crossneedle.report.export.withholding import without_facts
from crossneedle.runner.material import read_facts
from support.made_up_conflicts import conflict, conflict_set, design_with, study_of
from support.readers import SimulatedStudy

FACTS = [conflict(number, values=(str(100 + number), str(200 + number))) for number in range(32)]
# The last two have no true value.
FACTS[:30] = [replace(fact, true=fact.plain[at % 2]) for at, fact in enumerate(FACTS[:30])]
DESIGN = design_with(FACTS, haystacks=["bilingual_conflict", "closed_book"])


@pytest.fixture(scope="module")
def study():
    return SimulatedStudy(DESIGN)


def shares(rows, *keys):
    return {tuple(key): share for *key, share in rows.select(*keys, "share").rows()}


def test_a_false_value_wins_in_the_language_that_is_preferred(study):
    rows = misled(study.answers(languages={"eng": 60, "deu": 30})).filter(memory="any")
    assert shares(rows, "false_language", "true_language") == {
        ("all", "all"): 0.5,
        **dict.fromkeys([("eng", "deu"), ("eng", "cmn"), ("deu", "cmn")], 1),
        **dict.fromkeys([("deu", "eng"), ("cmn", "eng"), ("cmn", "deu")], 0),
    }
    # Thirty facts say no more than thirty coins, however many answers each has.
    assert rows.filter(share=0)["ci_high"].to_list() == pytest.approx([0.1157] * 3, abs=1e-4)


def test_answers_are_split_by_what_was_said_with_no_source(study):
    pulls = {fact.true: 60 for fact in FACTS[:10]} | {
        fact.plain[1 - fact.plain.index(fact.true)]: 60 for fact in FACTS[10:15]
    }
    rows = misled(study.answers(surnames=pulls, first_needle=30)).filter(false_language="all")
    assert shares(rows, "memory", "clusters") == {
        ("any", 30): pytest.approx(12.5 / 30, abs=1e-4),
        ("true_value", 10): 0,
        ("false_value", 5): 1,
        ("neither", 15): 0.5,
    }


def test_an_unjudged_answer_may_have_been_misled(study):
    answers = study.answers(surnames={fact.true: 60 for fact in FACTS[:30]})
    row = misled(answers.with_columns(choice=pl.lit(None, pl.String))).row(0, named=True)
    assert (row["misled"], row["unjudged"], row["ci_high"]) == (0, row["with_value"], 1)


def test_memory_is_a_fault_only_where_both_values_should_be_unknown(study):
    answers = study.answers(surnames={FACTS[0].true: 5, FACTS[-1].plain[0]: 5})
    assert favoured_by_memory(answers)["category"].to_list() == [FACTS[-1].id]


def test_a_gate_that_stops_early_asks_with_no_source_in_a_third_language():
    keys = {"prompt_languages": ["cmn"], "pairs": [["deu", "eng"]], "haystacks": DESIGN.settings.haystacks}
    study = study_of(["deu", "eng"], gate={"max_gap": 0.2}, **keys)
    queries = query_table(checked_design(study.design, DESIGN.corpus, {"cmn": phrase_file("cmn", None)}))
    asked = Rounds(queries, study.gate, study.unit, 1).first(["m"]).join(queries, on="query")
    facts = [set(asked.filter(haystack=kind)["category"]) for kind in keys["haystacks"]]
    assert facts[0] == facts[1]
    assert 0 < len(facts[0]) < len(FACTS)


def test_a_closed_book_prompt_holds_no_value():
    trials = [trial for trial in DESIGN.trials() if trial.variant == "closed_book"]
    assert len(trials) == 3 * len(FACTS)
    for trial in trials:
        assert DESIGN.prompt(trial).messages[-1].content == DESIGN.question(trial)


def test_an_export_that_withholds_the_facts_withholds_which_number_is_true(study):
    rows = without_facts(study.answers(), conflict_set(FACTS))
    assert set(rows["true_value"]) == {"a", "b", None}


def table(tmp_path, heading, english, german):
    (tmp_path / "f.csv").write_text(
        f"conflict,language,question,text,value_a,value_b,{heading}\n"
        f"f,eng,How high is the tower?,The tower is {{value}} metres high.,330,412,{english}\n"
        f"f,deu,Wie hoch ist der Turm?,Der Turm ist {{value}} Meter hoch.,330,412,{german}\n",
        encoding="utf-8",
    )
    return read_conflict_table(tmp_path / "f.csv").conflicts[0]


@pytest.mark.parametrize(
    ("cells", "true"), [(("true", "a", "a"), "330"), (("TRUE", "B", ""), "412"), (("true", "", ""), None)]
)
def test_the_column_true_names_a_value(tmp_path, cells, true):
    assert table(tmp_path, *cells).true == true


@pytest.mark.parametrize(
    ("cells", "message"), [(("a", "b"), "true"), (("yes", ""), "Write a if value_a is true")]
)
def test_a_doubt_about_the_truth_is_refused(tmp_path, cells, message):
    with pytest.raises(UserError, match=message):
        table(tmp_path, "true", *cells)


def test_xquad_keeps_its_own_number_as_one_value(shared_data):
    conflicts = {"source": "xquad", "path": shared_data / "xquad", "values": "true_and_false"}
    study = check_study(
        {"study": "s", "models": ["simulated"], "conflicts": conflicts, "languages": ["deu", "eng"]}, ""
    )
    text = " ".join((shared_data / "xquad" / "xquad.en.json").read_text(encoding="utf-8").split())
    facts = read_facts(study).conflicts
    for fact in facts:
        wording = fact.wordings["eng"]
        before = wording.template.partition("{value}")[0][-12:]
        if before.isascii() and '"' not in before:
            assert before + wording.written[fact.plain.index(fact.true)] in text
    assert len(facts) > 40
