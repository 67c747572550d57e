"""From the example spreadsheet to a report, with a config of two lines. The reader is simulated."""

import subprocess
import sys

from crossneedle import load_results
from support.studies import Study, environment


def test_a_table_reaches_its_report_and_an_edit_asks_only_what_it_changes(tmp_path):
    init = [sys.executable, "-m", "crossneedle", "init", "facts.csv"]
    subprocess.run(init, cwd=tmp_path, env=environment(), check=True)
    study = Study(tmp_path, {"conflicts": "facts.csv", "models": ["simulated"]})
    assert "3 languages, 4 facts, the sources alone" in study.run()
    assert study.answers().height == 120
    assert set(study.answers().filter(outcome="none")["response"]) == {"The text does not say."}
    assert set(study.answers()["kind"]) == {"name", "number", "date", "text"}
    assert set(load_results(study.results).table("claims")["clusters"]) == {4}
    assert "The facts that lean furthest" in (study.results / "report.html").read_text(encoding="utf-8")

    table = tmp_path / "facts.csv"
    table.write_bytes(table.read_bytes().replace(b"{value}", b"**{value}**", 1))
    study.run("answers")
    # One language's passage: with two partners in eight queries each, and twice in the control.
    assert len(study.records()) == 120 + 2 * 8 + 2
