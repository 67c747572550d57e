"""The page "Findings" can be made again from the answers in evidence/, with no model."""

import shutil

import pytest

from crossneedle import load_results
from support.studies import ROOT, Study

PAGE = (ROOT / "docs" / "evidence" / "findings.md").read_text(encoding="utf-8")


def kept_results(tmp_path, config):
    shutil.copytree(ROOT / "evidence", tmp_path / "evidence")
    study = Study(tmp_path, {"study": "kept"})
    files = str(ROOT / "config" / config), "evidence/frozen.yaml", "study.yaml"
    study.run(*files, "tables", env={"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "no models")})
    results = load_results(study.results)
    assert "failed" not in results.answers["status"]
    return results


@pytest.mark.parametrize("config", ["granite-starter.yaml", "config.yaml"])
def test_the_kept_answers_give_the_gaps_and_wins_of_the_page(tmp_path, config):
    results = kept_results(tmp_path, config)
    claims = results.table("claims").filter(model="pooled", l2="eng").sort("l1", descending=True).to_dicts()
    (pull,) = results.table("question_pull").to_dicts()
    gaps = [(-row["gap"], -row["ci_high"], -row["ci_low"]) for row in claims]
    gaps.append((pull["gap"], pull["ci_low"], pull["ci_high"]))
    wins = [*((row["l2_wins"], row["l1_wins"]) for row in claims), (pull["wins"], pull["losses"])]
    assert " | ".join("**{:.2f}** ({:.2f} to {:.2f})".format(*gap) for gap in gaps) in PAGE
    assert " | ".join("{} : {}".format(*one) for one in wins) in PAGE


def test_the_kept_answers_and_judgements_give_the_table_of_two_models(tmp_path):
    results = kept_results(tmp_path, "two-models.yaml")
    dismissals = results.table("dismissals").filter(role="all").to_dicts()
    assert len(dismissals) == 4
    for row in dismissals:
        own = {"model": row["model"], "prompt": row["prompt"]}
        claims = results.table("claims").filter(**own).sort("l1", descending=True).to_dicts()
        (pull,) = results.table("question_pull").filter(**own).to_dicts()
        gaps = [(one["claimed"], -one["gap"], -one["ci_high"], -one["ci_low"]) for one in claims]
        gaps.append((pull["claimed"], pull["gap"], pull["ci_low"], pull["ci_high"]))
        cells = [
            (f"**{gap:.2f}**" if claimed else f"{gap:.2f}") + f" ({low:.2f} to {high:.2f})"
            for claimed, gap, low, high in gaps
        ]
        assert f"`{row['prompt']}` | {' | '.join(cells)} | {row['both']} | {row['dismissed']} |" in PAGE
