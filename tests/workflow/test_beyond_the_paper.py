"""A sparse study with every factor, through the whole workflow, on simulated readers."""

import re
import subprocess
import sys

import polars as pl
import pytest

from crossneedle.analysis.tsv import read_result, read_tsv
from crossneedle.corpus.phrases import SHIPPED
from crossneedle.report.evidence import Evidence
from crossneedle.report.reading import Reading
from support.results import answer_lines
from support.studies import SMALL, Study, environment

SETTINGS = {
    **SMALL,
    "languages": ["deu", "eng", "rus"],
    "pairs": [["deu", "eng"], ["eng", "rus"]],
    "prompt_languages": "pair",
    "layouts": 24,
    "haystacks": ["bilingual_conflict"],
    "name_scripts": ["latin", "native"],
    "prompts": ["name_only", "mine"],
    "prompt_catalog": {"mine": {"deu": "Kurz.", "eng": "<b>Briefly.</b>", "rus": "Кратко."}},
    "margin": True,
    "models": ["reader"],
    "model_catalog": {"reader": {"backend": "simulated", "reader": {"name_scripts": {"Cyrl": -6}}}},
}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("beyond"), SETTINGS)
    study.run()
    return study


def test_the_summary_and_the_report_show_the_comparisons(study):
    summary = (study.results / "summary.txt").read_text(encoding="utf-8")
    assert "Name script: Yes." in summary
    said = answer_lines(Reading(Evidence.load(study.results / "provenance.json", None, None)))
    for label in ("Language bias", "Ranking", "Margin", "Prompts"):
        assert said[label].startswith("None shown."), label
    assert said["Name script"].startswith("Yes. Native names lowered the lead of")
    page = (study.results / "report.html").read_text(encoding="utf-8")
    for section in ("ranking", "margin", "name_scripts", "prompts"):
        assert f'<section id="{section}"' in page
        assert (study.results / "figures" / f"{section}-150-name_only-latin.pdf").is_file()
    assert "Делкрофт</b>" in page
    assert "<b>Briefly" not in page
    assert read_result(study.results, "posteriors/diagnostics.tsv").filter(passed=True).height == 12


def test_a_prompt_that_both_scripts_share_is_asked_once_and_the_plan_knows_the_margins(study):
    answers = study.answers()
    shared = answers.filter(pl.col("l1") != "rus", pl.col("l2") != "rus", name_script="native")
    assert len(study.records()) == 2 * (len(answers) - len(shared))
    assert ((answers["margin"] > 0) == (answers["outcome"] == "x1")).all()
    plan = read_tsv(study.results / "plan.tsv").select("task", "queries", "stored", "tree_tokens_left")
    assert plan.rows() == [(task, len(answers), len(answers), 0) for task in ("answer", "margin")]


def test_audit_shows_the_native_prompt_and_the_margin(study):
    row = (
        study.answers()
        .filter(name_script="native", l1="rus", x1="Delcroft", category="vocalist")
        .row(0, named=True)
    )
    command = [sys.executable, "-m", "crossneedle", "audit", row["query_id"]]
    shown = subprocess.run(
        command, cwd=study.folder, env=environment(), capture_output=True, text=True
    ).stdout
    assert "Джон Делкрофт" in shown.partition("Raw answer")[0]
    assert f"margin: {row['margin']:.4f}, for John Delcroft or Джон Делкрофт against" in shown


def test_a_margin_or_a_replicate_asks_only_what_it_adds_and_power_asks_nothing(tmp_path):
    study = Study(tmp_path, SMALL)
    assert "Replicates for 80%" in study.run("power")
    assert read_tsv(study.results / "power.tsv").height == 3
    assert not study.records()
    calls = []
    for change in ({}, {"margin": True}, {"replicates": 2}, {"margin": False}):
        study.run("answers", **change)
        calls.append(len(study.records()))
    assert calls == [32, 64, 128, 128]
    assert study.answers()["margin"].null_count() == 64


def test_native_without_its_spellings_stops_before_any_call(tmp_path):
    needles = (SHIPPED / "rus.yaml").read_text(encoding="utf-8")
    (tmp_path / "own").mkdir()
    (tmp_path / "own" / "rus.yaml").write_text(
        re.sub(r"native_names:\n(  .*\n)+", "", needles), encoding="utf-8"
    )
    study = Study(tmp_path, {**SETTINGS, "needles": "own"})
    assert "Add `native_names`" in study.fail()
    assert not study.records()
