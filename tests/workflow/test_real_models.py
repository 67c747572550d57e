"""Real models, through the whole workflow. They are downloaded on first use."""

import os
import shutil
import signal
import time

import polars as pl
import pytest

from crossneedle.analysis.tsv import read_result
from crossneedle.design.study import Design
from support.forward_pass import PlainModel, plain_margins
from support.studies import SMALL, Study

pytestmark = pytest.mark.model

SMOLLM = "HuggingFaceTB/SmolLM2-135M-Instruct"
SHORT = {**SMALL, "sizes": [100], "prompt_languages": ["eng"]}


def test_vllm_uses_its_prefix_cache_and_agrees_with_transformers(tmp_path, vllm_python):
    entry = {"name": SMOLLM, "dtype": "float32", "answer_budget": 32}
    catalog = {"vllm": {**entry, "backend": "vllm"}, "plain": entry}
    settings = {**SHORT, "layouts": 2, "prompt_languages": ["deu", "eng"], "margin": True}
    study = Study(tmp_path, {**settings, "models": list(catalog), "model_catalog": catalog})
    study.run("tables", vllm_python=vllm_python)

    sent = {"vllm": [], "transformers": []}
    for record in study.records():
        if "token_digest" in record["details"]:
            sent[record["details"]["engine"].split()[0]].append(record["details"]["token_digest"])
    assert len(set(sent["vllm"])) == 16
    assert sorted(sent["vllm"]) == sorted(sent["transformers"])

    ours, plain = (study.answers().filter(model=model) for model in catalog)
    assert (ours["response"] == plain["response"]).sum() >= 14
    assert ours.filter(pl.col("outcome").is_in(["x1", "x2"]), prompt_language="eng").height >= 6
    assert ours["cached_tokens"].sum() > 0.4 * ours["prompt_tokens"].sum()
    assert read_result(study.results, "tables/cells.tsv").height == 4

    design = Design.load(study.results / "work" / "design.json")
    expected = plain_margins(PlainModel(SMOLLM), design, ours.gather_every(5))
    assert ours["margin"].gather_every(5).to_list() == pytest.approx(expected, abs=1e-3)
    assert plain["margin"].to_list() == pytest.approx(ours["margin"].to_list(), abs=1e-3)
    assert plain["name_probability"].to_list() == pytest.approx(ours["name_probability"].to_list(), rel=1e-3)


def test_a_killed_run_resumes_and_deleted_results_come_back_with_no_model(tmp_path):
    catalog = {"smollm2-135m": {"chunk_size": 2, "answer_budget": 24}}
    study = Study(tmp_path, {**SHORT, "models": list(catalog), "model_catalog": catalog})
    process = study.start("answers")
    while len(study.records()) < 4:
        assert process.poll() is None, process.communicate()[0]
        time.sleep(0.05)
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
    left = 16 - len(study.records())
    assert left > 0

    assert f"{left}/{left} answers" in study.run("answers")
    assert len({record["key"] for record in study.records()}) == len(study.records()) == 16

    before = study.answers()
    shutil.rmtree(tmp_path / "results")
    no_model = {"HF_HOME": str(tmp_path / "empty"), "HF_HUB_OFFLINE": "1"}
    assert "loading" not in study.run("answers", env=no_model)
    assert study.answers().equals(before)


def test_gpt2_gets_the_base_template_and_overflows_where_it_must(tmp_path):
    settings = {**SHORT, "layouts": 2, "sizes": [100, 1000], "models": ["gpt2"]}
    study = Study(tmp_path, settings)
    study.run("tables")
    fitting, too_long = (study.answers().filter(size=size) for size in (100, 1000))

    ok = fitting.filter(status="ok")
    assert ok.height > fitting.height / 2
    assert not ok["response"].str.strip_chars_start().str.contains("\n").any()

    assert too_long["status"].to_list() == ["overflow"] * 8
    assert too_long["outcome"].null_count() == 8
    assert too_long["prompt_tokens"].min() > 1024
    outcomes = read_result(study.results, "tables/outcomes.tsv").filter(size=1000)
    assert (outcomes["none"].sum(), outcomes["unanswered"].sum()) == (0, 8)
