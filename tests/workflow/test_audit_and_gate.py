"""A team's way: prompts out, answers in, cures compared, and a gate."""

import json
import re
import shutil
import subprocess
import sys

import polars as pl
import pytest

import crossneedle
from support.studies import ROOT, Study, environment

FEW = {"conflicts": {"source": "starter", "limit": 20}, "languages": ["deu", "eng"]}


def test_a_file_of_answers_fails_passes_and_is_undecided_as_it_changes(tmp_path):
    catalog = {"ours": {"backend": "file", "name": "answers.jsonl"}}
    study = Study(tmp_path, {**FEW, "models": ["ours"], "model_catalog": catalog, "gate": {"max_gap": 0.2}})
    assert "Wrote 252 prompts" in study.run("prompts")
    prompts = [json.loads(line) for line in (study.results / "prompts.jsonl").read_text().splitlines()]

    def hand_in(choose):
        lines = (
            {"query_id": one["query_id"], "response": choose(one["documents"])["text"]} for one in prompts
        )
        (tmp_path / "answers.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))

    def gate(**changes):
        process = study.start("gate", **changes)
        output = process.communicate()[0]
        assert (study.results / "gate.md").read_text() in output
        return process.returncode, crossneedle.load_results(study.results).table("gate")["verdict"].item()

    hand_in(lambda documents: max(documents, key=lambda one: one["language"]))
    assert gate() == gate() == (3, "fail")
    hand_in(lambda documents: documents[0])
    assert gate() == (0, "pass")
    assert gate(gate={"max_gap": 0.05}) == (4, "undecided")


def test_every_cure_goes_through_the_workflow_for_two_simulated_readers(tmp_path):
    catalog = {
        name: {"backend": "simulated", "reader": {"languages": {"eng": pull}}}
        for name, pull in (("old", 9), ("new", 0))
    }
    prompts = ["brief", "translate_first", "per_document"]
    study = Study(tmp_path, {**FEW, "models": [*catalog], "model_catalog": catalog, "baseline_model": "old"})
    study.run("report", prompts=prompts)
    page = (study.results / "report.html").read_text(encoding="utf-8")
    assert re.search("translate_first</bdi></td><td><bdi>narrows the gap", page)
    assert "Is new less biased than old?</a> <strong>Yes.</strong>" in page
    assert (study.results / "figures" / "cures-0-brief-latin.png").is_file()

    query = study.answers().filter(prompt="translate_first", l1="deu", l2="eng")["query_id"][0]
    audit = [sys.executable, "-m", "crossneedle", "audit", query]
    said = subprocess.run(
        audit, cwd=tmp_path, env=environment(), capture_output=True, text=True, check=True
    ).stdout
    assert said.index("Translate the text below") < said.index("Step 1, reply") < said.index("Step 2, reply")


@pytest.mark.model
def test_the_example_pipeline_is_audited_and_its_gap_is_split(tmp_path):
    example = shutil.copytree(ROOT / "examples" / "retrieval", tmp_path / "examples" / "retrieval")
    code = (example / "pipeline.py").read_text().replace("max_new_tokens=64", "max_new_tokens=24")
    small = code.replace("ibm-granite/granite-4.0-350m", "HuggingFaceTB/SmolLM2-135M-Instruct")
    (example / "pipeline.py").write_text(small)
    study = Study(tmp_path, {"study": "retrieval", "conflicts": {"source": "starter", "limit": 1}})
    study.run("examples/retrieval/study.yaml", "study.yaml", "answers", pairs=[["deu", "eng"]])

    answers = study.answers()
    assert answers["status"].to_list() == ["ok"] * 16
    assert not any("OMP_NUM_THREADS" in log.read_text() for log in study.results.glob("logs/models/*/ask_*"))
    assert "none" not in answers.filter(model="retriever")["outcome"]
    assert set(answers.filter(model="pipeline")["outcome"]) & {"x1", "x2"}
    split = [sys.executable, example / "split.py", study.results]
    done = subprocess.run(split, env=environment(), capture_output=True, check=True)
    row = pl.read_csv(done.stdout.strip(), separator="\t").row(0, named=True)
    assert (row["first"], row["second"]) == ("eng", "deu")
    assert row["gap"] == pytest.approx(row["from_retrieval"] + row["from_model"], abs=0.002)
