"""Real models in transformers, through the whole workflow. They are downloaded on first use."""

import os
import shutil
import signal
import time

import pytest

from crossneedle.analysis.tsv import read_result
from support.studies import SMALL, Study

pytestmark = pytest.mark.model

SHORT = {**SMALL, "sizes": [100], "prompt_languages": ["eng"]}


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
