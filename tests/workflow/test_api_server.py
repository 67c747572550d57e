"""A study against a real OpenAI-compatible server with a real model."""

import polars as pl
import pytest

from support.studies import SMALL, Study
from support.vllm_server import MODEL, vllm_server


@pytest.mark.model
def test_a_study_on_vllm_serve(tmp_path, vllm_python):
    # Russian haystacks of this size take about 600 tokens, and English ones 200.
    with vllm_server(vllm_python, tmp_path / "server.log", window=448) as url:
        served = {"backend": "openai", "name": MODEL, "base_url": url, "answer_budget": 48}
        catalog = {"chat": served, "base": served | {"template": "base"}}
        design = {"languages": ["eng", "rus"], "prompt_languages": ["eng"], "sizes": [100], "layouts": 2}
        study = Study(tmp_path, SMALL | design | {"models": list(catalog), "model_catalog": catalog})
        study.run("answers")

    answers = study.answers()
    english = answers.filter(l1="eng", l2="eng")
    assert english["status"].to_list() == ["ok"] * 4
    assert english.filter(pl.col("outcome") != "none").height >= 2
    assert set(answers.filter(l1="rus", l2="rus")["status"]) == {"overflow"}
    assert not any("\n" in text.strip() for text in english.filter(model="base")["response"])
    records = study.records()
    assert len(records) == answers.height
    assert {record["details"]["window"] for record in records} == {448}
    assert not any(record["details"].get("shortened") for record in records)
