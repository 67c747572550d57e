"""Why a language loses, through the workflow."""

import polars as pl
import pytest

import crossneedle
from support.studies import Study

SETTINGS = {"languages": ["deu", "eng"], "haystacks": ["bilingual_conflict"]}


def test_the_section_and_its_files_come_and_go_with_the_keys(tmp_path):
    catalog = {"reader": {"backend": "simulated", "reader": {"languages": {"eng": 4}, "copies": 1}}}
    conflicts = {"source": "starter", "limit": 12}
    study = Study(
        tmp_path, {**SETTINGS, "conflicts": conflicts, "models": ["reader"], "model_catalog": catalog}
    )
    files = [study.results / name for name in ("tables/losses.tsv", "posteriors/pulls.tsv")]
    study.run("report", haystacks=["bilingual_conflict", "solo"], cues=["copies"])
    page = (study.results / "report.html").read_text(encoding="utf-8")
    assert "Being in English draws answers. It counts more than standing first" in page
    assert "Unread or overruled" in page
    assert crossneedle.load_results(study.results).table("pulls")["passed"].all()
    claims = (study.results / "tables/claims.tsv").read_bytes()

    study.run("report", haystacks=["bilingual_conflict"], cues=[])
    assert not any(path.exists() for path in files)
    assert 'id="why' not in (study.results / "report.html").read_text(encoding="utf-8")
    assert (study.results / "tables/claims.tsv").read_bytes() == claims
    assert "side" not in study.answers().columns


@pytest.mark.model
def test_a_real_models_heads_are_recorded_once_and_knocked_out(tmp_path):
    catalog = {"smollm2-135m": {"dtype": "float32", "answer_budget": 24}}
    conflicts = {"source": "starter", "limit": 2}
    study = Study(
        tmp_path, {**SETTINGS, "conflicts": conflicts, "models": [*catalog], "model_catalog": catalog}
    )
    study.run("export", attention=True)
    results = crossneedle.load_results(study.results)
    heads, knockouts = results.table("heads"), results.table("knockout")
    assert (len(heads), heads["chosen"].sum()) == (30 * 9, 14)
    chosen = heads.filter("chosen")
    assert chosen["to_winner"].mean() > chosen["to_loser"].mean()
    changed = dict(knockouts.select("hidden_from", "changed").rows())
    assert changed["none"] == 0 <= changed["random"] < changed["chosen"]

    records = len(study.records())
    colleague = study.colleague(tmp_path / "elsewhere")
    colleague.run("tables", env={"HF_HOME": str(tmp_path / "no-weights"), "HF_HUB_OFFLINE": "1"})
    assert colleague.tables() == study.tables()
    assert len(colleague.records()) == records

    study.run("plan", "tables", shard_tokens=1000)
    assert len(study.records()) == records
    plan = pl.read_csv(study.results / "plan.tsv", separator="\t")
    assert plan["task"].to_list() == ["answer", "attention", "knockout"]
    assert plan["queries"].sum() == plan["stored"].sum() == records
