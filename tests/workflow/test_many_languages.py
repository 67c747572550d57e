"""From NTREX's facts to an explained ranking, through the workflow."""

import polars as pl
import pytest

import crossneedle
from support.ntrex_stand_ins import with_stand_ins
from support.studies import Study

LANGUAGES = ["bul", "cmn", "deu", "eng", "fra", "mya", "rus", "spa", "ukr", "zul"]
FAMILY = "a_b & <c>"


def test_a_ranking_is_explained_beside_its_controls_and_can_be_shared(ntrex, tmp_path):
    copy = with_stand_ins(ntrex, tmp_path / "ntrex", LANGUAGES, lines=400)
    reader = {"languages": dict.fromkeys(("bul", "rus", "ukr"), 3), "unread": {"mya": 0.9}}
    study = Study(
        tmp_path,
        {
            "conflicts": {"source": "ntrex", "path": str(copy), "values": "true_and_false"},
            "haystacks": ["bilingual_conflict", "closed_book", "comprehension"],
            "models": ["reader"],
            "model_catalog": {"reader": {"backend": "simulated", "reader": reader}},
            "explain": ["script", "mine.csv"],
        },
    )
    rows = [f"{tag},{FAMILY if at % 2 else 'other'}" for at, tag in enumerate(LANGUAGES)]
    (tmp_path / "mine.csv").write_text("\n".join(["language,kin", *rows[1:]]))
    assert "mine.csv has no row for bul" in study.fail("answers")
    assert not study.records()

    (tmp_path / "mine.csv").write_text("\n".join(["language,kin", *rows]))
    (study.results / "latex").mkdir()
    (study.results / "latex" / "methods.tex").write_text("My own.")
    study.run("all", "export")
    assert [path.read_text() for path in study.results.glob("kept/*/latex/methods.tex")] == ["My own."]
    results = crossneedle.load_results(study.results)
    (cyrillic,) = results.table("explained").filter(level="Cyrl").to_dicts()
    assert 0 < cyrillic["ci_low"] < 3 < cyrillic["ci_high"]
    medians = dict(results.draws.group_by("level").agg(pl.col("log_odds").median()).rows())
    for level, median in [
        ("Cyrl", cyrillic["median"]),
        *results.table("ranking")["language", "median"].rows(),
    ]:
        assert medians[level] == pytest.approx(median, abs=1e-3)
    assert results.table("misled").filter(false_language="rus", true_language="eng")["share"].min() > 0.6

    page = (study.results / "report.html").read_text(encoding="utf-8")
    for said in (
        "stronger with script Cyrillic",
        "No property is shown to be a cause",
        "reads the sources: Burmese.",
    ):
        assert said in page
    assert FAMILY not in page
    methods = (study.results / "latex" / "methods.tex").read_text(encoding="utf-8")
    assert "regressed on kin and script" in methods
    assert "a third language" in methods
    figures = {path.name.partition("-")[0] for path in (study.results / "figures").iterdir()}
    assert {"explained", "misled", "ranking"} <= figures

    colleague = study.colleague(tmp_path / "elsewhere")
    colleague.run("tables", conflicts={"source": "ntrex", "path": str(copy), "values": "true_and_false"})
    assert colleague.tables() == study.tables()

    study.run("posteriors", explain=[])
    assert not (study.results / "posteriors/explained.tsv").exists()
