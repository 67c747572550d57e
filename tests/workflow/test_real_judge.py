"""The judge's whole path on a real model. SmolLM3-3B is the smallest that we found to pass the exam."""

import os
from contextlib import chdir

import polars as pl
import pytest

import crossneedle
from crossneedle.io.files import read_json
from support.judges import depot_study
from support.studies import Study

pytestmark = [pytest.mark.model, pytest.mark.large_model]


def test_a_real_judge_reads_what_rules_leave_open_and_is_not_asked_twice(tmp_path):
    if not os.environ.get("CROSSNEEDLE_TEST_JUDGE"):
        pytest.skip("downloads 6 GB, and takes up to 16 GB of memory: set CROSSNEEDLE_TEST_JUDGE=1")
    systems = ["dismisses_german", "explains_both"]
    settings = depot_study(tmp_path, systems, {}, facts=1, judge="smollm3-3b")
    del settings["model_catalog"]["fake"]
    study = Study(tmp_path, settings | {"haystacks": ["bilingual_conflict"], "prompt_languages": ["eng"]})
    study.run("answers")

    answers = study.answers()
    assert set(answers["chosen_by"]) == {"judge"}
    english = pl.when(pl.col("l1") == "eng").then(pl.lit("x1")).otherwise(pl.lit("x2"))
    expected = pl.when(pl.col("model") == "explains_both").then(pl.lit("open")).otherwise(english)
    assert answers["choice"].to_list() == answers.select(expected).to_series().to_list()
    assert read_json(study.results / "work" / "judge.json")["exam"]["trusted"]

    stored = len(study.records())
    response = "It is 1100 [1]. An older page says 1101 [2], but that seems outdated."
    asked = {"question": "When did depot K0 open?", "response": response, "language": "eng"}
    with chdir(tmp_path):
        found = crossneedle.choices(
            [asked | {"x1": 1100, "x2": 1101}, asked | {"x1": 1101, "x2": 1100}], "smollm3-3b", study.store
        )
    assert (found, len(study.records())) == (["x1", "x2"], stored)
