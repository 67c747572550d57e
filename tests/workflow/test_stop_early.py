"""A gate that stops early, through Snakemake, on functions that count their calls."""

import polars as pl

import crossneedle
from support.rounds import Depots

FACTS, QUERIES_OF_A_FACT = 60, 12


def test_a_system_that_has_changed_is_asked_afresh_in_rounds(tmp_path):
    study = Depots(tmp_path, FACTS).behave_as("believes_english")
    assert study.gate()[0] == 3
    assert study.take_calls().total() == 24 * QUERIES_OF_A_FACT
    status, said = study.behave_as("takes_the_first").gate()
    assert status == 0, said
    calls = study.take_calls()
    assert calls.total() == len(calls) == 48 * QUERIES_OF_A_FACT


def test_each_model_stops_at_its_own_verdict_and_the_rest_is_asked_once_on_request(tmp_path):
    study = Depots(tmp_path, FACTS, entry={"revision": "1"}, models=["old", "ours"])
    old = {"backend": "python", "name": "systems.py:believes_english", "revision": "1"}
    study.behave_as("fails_on_a_few_facts").settings["model_catalog"]["old"] = old
    status, said = study.gate("report")
    assert status == 3, said
    assert "The gate stopped early, after 48 of 60 facts and 864 of 1,440 queries." in said
    assert "By model, old: fail; ours: pass." in said
    asked = study.answers().group_by("model").agg(pl.col("category").n_unique()).sort("model")
    assert asked.rows() == [("old", 24), ("ours", 48)]
    # Not even the calls that failed in the first round were made again.
    calls, failed = study.take_calls(), len(study.answers().filter(status="failed"))
    assert failed > 0
    assert calls.total() == len(calls) == 48 * QUERIES_OF_A_FACT

    claims = crossneedle.load_results(study.results).table("claims")
    assert not claims["claimed"].any()
    assert claims["p_adjusted"].is_null().all()
    summary = (study.results / "summary.txt").read_text(encoding="utf-8")
    assert "estimates lean outward" in " ".join(summary.split())
    page = (study.results / "report.html").read_text(encoding="utf-8")
    assert "estimates lean outward" in page
    assert "old believes English over German" in page
    assert "sign-flip" not in page

    study.run("tables", gate={"max_gap": 0.2})
    rest = study.take_calls()
    assert len(rest & calls) == failed
    assert len(rest | calls) == FACTS * QUERIES_OF_A_FACT
    assert crossneedle.load_results(study.results).table("claims").filter(model="old")["claimed"].item()
