"""From the example folder of help pages to a report, with the real embedding model and a simulated reader."""

import shutil
import subprocess
import sys

import pytest

from crossneedle.analysis.tsv import read_result, read_tsv
from support.studies import ROOT, Study, environment


@pytest.mark.model
def test_a_folder_of_documents_leads_to_a_report(tmp_path):
    shutil.copytree(ROOT / "examples" / "help", tmp_path / "help")
    command = [sys.executable, "-m", "crossneedle", "scan", "help/"]
    done = subprocess.run(
        command, cwd=tmp_path, env=environment(), capture_output=True, text=True, check=True
    )
    assert "Read 24 pages in 3 languages" in done.stdout
    slips = read_tsv(tmp_path / "results" / "help" / "disagreements.tsv")
    assert slips.select("page", "value", "other_language", "other_value").rows() == [
        ("battery", "110", "cmn", "160"),
        ("returns", "30", "deu", "14"),
    ]
    assert read_tsv(tmp_path / "results" / "help" / "facts.tsv")["group"].n_unique() >= 45

    study = Study(tmp_path, {"conflicts": {"path": "help/", "limit": 8}, "models": ["simulated"]})
    study.run("report")
    assert len(list(tmp_path.glob("results/*/work/scans/*.json"))) == 1
    assert set(read_result(study.results, "tables/real_disagreements.tsv")["page"]) == {"battery", "returns"}
    report = (study.results / "report.html").read_text(encoding="utf-8")
    assert "14 in German, 30 in English" in report
    assert "numbers and dates that a scan found" in report
