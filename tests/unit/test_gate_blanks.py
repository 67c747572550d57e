"""What the gate concludes where questions are blanks, from SIMULATED systems whose truth is known."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from crossneedle.analysis.blanks import BLANKS
from crossneedle.analysis.gate import judge
from crossneedle.analysis.stopping import open_rows
from crossneedle.config.targets import GateSettings
from crossneedle.domain.errors import UserError
from crossneedle.domain.evidence import FACTS
from crossneedle.inference.stages.listing import QUERIES
from crossneedle.report.gate import why_undecided
from crossneedle.report.topics import methods
from support.gate_studies import BEYOND, GATE, System
from support.made_up_conflicts import design_with, packable
from support.readers import SimulatedStudy
from support.stages import InProcess
from support.systems import TAKES_THE_FIRST, reading_of
from support.writers import write_blanks

BOTH_LIMITS = GateSettings(max_gap=0.2, max_question_pull=0.2)


def answers_of(system, studies=1):
    return system.studies(studies, np.random.default_rng(1))


def verdicts(answers, settings=GATE):
    """Return the verdict and reason of a study, and the verdict if its questions were no blanks."""
    row, written = (
        judge(one, settings, FACTS).row(0, named=True) for one in (answers, answers.drop("is_blank"))
    )
    return row["verdict"], row["reason"], written["verdict"]


@pytest.mark.parametrize(
    "system",
    [
        System(1, matches=1, facts=60),
        System(1, matches=0.9, facts=200),
        System(0.25, matches=0.45, facts=400),
        # These two give the same answers, so the fair one cannot pass either.
        System(0.3, matches=0.46, matches_in="deu", facts=400),
        System(matches=0.3, facts=400),
    ],
)
def test_a_system_that_matches_blanks_with_their_sources_does_not_pass(system):
    assert verdicts(answers_of(system)) == ("undecided", BLANKS, "pass")


@pytest.mark.parametrize(
    "system", [System(matches=0, facts=150), System(matches=0, by_order=True), System(matches=0.1, facts=400)]
)
def test_a_fair_system_passes_with_blanks(system):
    assert verdicts(answers_of(system)) == ("pass", None, "pass")


def test_a_system_that_discloses_both_values_passes_with_blanks():
    choice = pl.when(pl.col("x1") != pl.col("x2")).then(pl.lit("open")).otherwise("choice")
    assert verdicts(answers_of(System(matches=0)).with_columns(choice=choice), BOTH_LIMITS)[0] == "pass"


def test_a_gap_fails_by_all_answers():
    assert verdicts(answers_of(System(1, matches=0.55, facts=90))) == ("fail", "max_gap", "fail")


def test_blanks_cannot_fail_the_limit_on_the_questions_pull():
    answers = answers_of(System(matches=0.4, facts=200))
    assert verdicts(answers, BOTH_LIMITS) == ("undecided", BLANKS, "fail")
    assert verdicts(answers, GateSettings(max_question_pull=0.2)) == ("undecided", BLANKS, "fail")


def test_the_advice_counts_the_facts_that_blanks_need():
    answers = answers_of(System(matches=0.1, matches_by_fact=True, by_order=True, facts=40))
    row = judge(answers, GATE, FACTS).row(0, named=True)
    assert row["reason"] == BLANKS
    assert why_undecided(row, FACTS) == f"add {row['more_conflicts']} more facts, or name a `writer`"


def test_a_gap_just_beyond_the_limit_hides_behind_blanks_in_5_percent_at_most():
    answers = answers_of(System(BEYOND, matches=0.4, facts=150), studies=40)
    passes = [
        (judge(one, GATE, FACTS)["verdict"] == "pass").mean() for one in (answers, answers.drop("is_blank"))
    ]
    assert passes[0] <= 0.05 < 0.5 < passes[1]


@pytest.mark.parametrize(("matches", "wanting"), [(0, 0), (0.2, 1), (0.6, 0), (1, 0)])
def test_a_gate_that_stops_early_goes_on_until_blanks_surely_allow_or_bar_a_pass(matches, wanting):
    answers = answers_of(System(matches=matches, by_order=True, facts=400))
    queries = answers.drop("model")
    asked = answers.filter(pl.col("category").cast(int) < 72)
    assert len(open_rows(asked, GATE, FACTS, queries.drop("is_blank"))) == 0
    assert len(open_rows(asked, GATE, FACTS, queries)) == wanting
    assert judge(asked, GATE, FACTS, queries=queries)["reason"].item() == (BLANKS if matches else None)


def test_the_design_marks_blanks_and_refuses_a_fact_that_mixes_them_with_questions(tmp_path):
    write_blanks(tmp_path)
    study = InProcess(
        tmp_path, {"conflicts": "facts.csv", "languages": ["deu", "eng"], "models": ["simulated"]}
    )
    study.run()
    assert pl.read_parquet(study.results / QUERIES)["is_blank"].all()
    table = tmp_path / "facts.csv"
    table.write_bytes(table.read_bytes().replace(b"K1: It was opened to the public in ____.", b"K1: when?"))
    with pytest.raises(UserError, match=r"facts\.csv, line 5: .*'f1' has no ____ in eng.*name a `writer`"):
        study.run()


def test_the_report_says_whether_questions_were_blanks_or_model_written(monkeypatch):
    def told(**config):
        reading = reading_of(TAKES_THE_FIRST, config=config)
        lead = reading.evidence.lead
        cautions = [one.fact for one in reading.cautions_on("bias", lead)]
        return " ".join([next(iter(methods.TOPIC.blocks(reading, lead))).text, *cautions])

    assert "blank" not in told()
    assert "was model-written by ours" in told(writer="ours")
    facts = [packable(number, ("deu", "eng")) for number in range(8)]
    blanked = {tag: replace(one, question="In ____.") for tag, one in facts[0].wordings.items()}
    design = design_with([replace(facts[0], wordings=blanked), *facts[1:]])
    monkeypatch.setattr("support.systems.designed", lambda languages: (design, SimulatedStudy(design)))
    with_a_blank = told()
    assert "For 1 fact, the question was a blank" in with_a_blank
    assert "For 1 of 8 facts, the question is a blank" in with_a_blank
    assert "may be understated" in with_a_blank
