"""From the target `sample` to agreement.tsv, with the sheet labelled in place. The reader is simulated."""

import openpyxl

from crossneedle import load_results
from support.studies import Study

CONFLICTS = {"source": "starter", "limit": 6}
SETTINGS = {
    "conflicts": CONFLICTS,
    "languages": ["deu", "eng"],
    "models": ["simulated"],
    "gate": {"max_gap": 0.2},
}


def test_labels_in_place_reach_the_tables_and_the_gate_without_a_call(tmp_path):
    study = Study(tmp_path, SETTINGS)
    assert "put the line `checked: results/study/sample.xlsx`" in study.run("sample")
    calls, sheet = len(study.records()), study.results / "sample.xlsx"
    book = openpyxl.load_workbook(sheet)
    for row in range(2, 8):
        book.active[f"G{row}"] = "Open"
    book.save(sheet)
    filled = sheet.read_bytes()
    study.run("tables", "results/study/gate.tsv", checked="results/study/sample.xlsx")
    results = load_results(study.results)
    assert results.table("agreement").select("language", "checked", "agreed").row(-1) == ("all", 6, 0)
    assert set(results.answers.filter(chosen_by="user")["choice"]) == {"open"}
    assert results.table("gate")["share_both"][0] > 0
    assert (len(study.records()), sheet.read_bytes()) == (calls, filled)
