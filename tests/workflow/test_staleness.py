"""No result passes for that of another config, with or without .snakemake/. The readers are simulated."""

import json
import shutil
import subprocess

import pytest

from support.studies import SMALL, PlainSnakemake, Study

OTHER = {"other": {"backend": "simulated", "reader": {"languages": {"deu": 3}}}}
WINS = "model,size,winner,loser,wins\ntheirs,150,de,en,13\ntheirs,150,en,de,8\n"


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("finished"), SMALL)
    study.run()
    return study


@pytest.fixture
def copied(finished, tmp_path):
    """The results and the store, with their dates, and nothing else."""
    subprocess.run(["cp", "-a", finished.folder / "results", finished.store, tmp_path], check=True)
    return Study(tmp_path, SMALL)


def test_copied_results_are_up_to_date_for_their_own_config_alone(copied):
    plain = PlainSnakemake(copied.folder, SMALL)
    assert "Nothing to be done" in plain.run("--cores", "1")
    shutil.rmtree(copied.folder / ".snakemake")

    plain.run("--cores", "2", seed=2, sizes=[300], models=["other"], model_catalog=OTHER)
    assert copied.answers().select("model", "size").unique().rows() == [("other", 300)]
    assert len(copied.records()) == 2 * 32
    assert json.loads((copied.results / "provenance.json").read_text())["config"]["seed"] == 2
    assert not (copied.results / "outdated").exists()


def test_results_of_another_config_are_noticed_beside_a_snakemake_folder(finished, copied):
    copied.run("answers", sizes=[300])
    shutil.rmtree(copied.results)
    subprocess.run(["cp", "-a", finished.results, copied.results], check=True)
    subprocess.run(["find", copied.results, "-exec", "touch", "-d", "+1 second", "{}", "+"], check=True)
    copied.run("answers")
    assert set(copied.answers()["size"]) == {300}


def test_new_tables_never_lie_beside_an_old_report(copied):
    (copied.results / "tables" / "notes.txt").write_text("mine")
    report = (copied.results / "report.html").read_bytes()
    assert "The old report has moved to results/study/outdated." in copied.run("tables", sizes=[300])
    left = {str(path.relative_to(copied.results)) for path in copied.results.rglob("*") if path.is_file()}
    assert {name.partition("/")[0] for name in left} == {
        *("answers.parquet", "tables", "plan.tsv", "outdated", "logs", "work")
    }
    assert "tables/notes.txt" in left
    assert (copied.results / "outdated" / "report.html").read_bytes() == report


def test_a_config_that_is_only_planned_leaves_the_results_as_they_are(copied):
    copied.run("plan", languages=["deu", "eng", "rus"])
    assert "Nothing to be done" in copied.run("report", languages=SMALL["languages"])
    copied.run()
    assert "\t32\t32\t" in (copied.results / "plan.tsv").read_text()


def test_a_study_switched_to_counts_keeps_no_answers(copied):
    (copied.folder / "wins.csv").write_text(WINS)
    copied.run("tables", models=[], counts=["wins.csv"])
    assert not (copied.results / "answers.parquet").exists()
    assert not (copied.results / "tables" / "cells.tsv").exists()


@pytest.mark.parametrize(
    "setting",
    [
        {"models": [], "counts": ["results/study/tables/wins.tsv"]},
        {"needles": "results/study/export/needles"},
        {"corpus": {"source": "folder", "path": "./results/study/../study/export/corpus"}},
    ],
)
def test_an_input_among_the_results_is_refused_and_kept(copied, setting):
    assert "Copy it to another folder" in copied.fail("tables", **setting)
    assert (copied.results / "tables" / "wins.tsv").exists()
