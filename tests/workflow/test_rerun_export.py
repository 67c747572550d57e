"""A colleague runs an export again, and no model is called."""

import json
import shutil

from crossneedle.config.load import load_study
from support.studies import ROOT, SMALL, Study

SYSTEM = "def answer(question, documents):\n    return documents[-1]['text']\n"


def test_only_the_studys_own_calls_are_exported_and_they_suffice(tmp_path, monkeypatch):
    (tmp_path / "ours.py").write_text(SYSTEM)
    settings = {
        "conflicts": {"path": ROOT / "resources" / "conflicts" / "example.tsv", "licence": "own"},
        "spellings": {"640": ["0640", "6,400"]},
        "languages": ["deu", "eng"],
        "prompts": ["brief", "per_document"],
        "margin": "fork",
        "models": ["simulated", "ours"],
        "model_catalog": {"ours": {"backend": "python", "name": "ours.py:answer", "margin": False}},
    }
    Study(tmp_path, SMALL | {"study": "other"}).run("answers")
    study = Study(tmp_path, settings)
    others = {record["key"] for record in study.records()}
    study.run("export")

    colleague = study.colleague(tmp_path / "elsewhere")
    monkeypatch.chdir(colleague.folder)
    given = {record["key"] for record in colleague.records()}
    assert given
    assert given.isdisjoint(others)
    assert load_study([colleague.folder / "study.yaml"]).spellings == {"640": ("0640", "6,400")}
    assert not list(colleague.folder.rglob("*.py"))
    before = set(colleague.store.glob("answers/*/*.jsonl"))
    colleague.run("tables")
    assert colleague.tables() == study.tables()
    (written,) = set(colleague.store.glob("answers/*/*.jsonl")) - before
    assert json.loads(written.with_name("model.json").read_text())["backend"] == "file"


def test_own_articles_are_run_again_only_if_all_may_be_passed_on(tmp_path):
    manifest = (
        shutil.copytree(ROOT / "resources" / "corpora" / "starter", tmp_path / "articles") / "manifest.tsv"
    )
    own = {"corpus": {"source": "folder", "path": "articles"}, "prompts": ["name_only", "translate_first"]}
    study = Study(tmp_path, SMALL | own)
    study.run("export")
    colleague = study.colleague(tmp_path / "elsewhere")
    colleague.run("tables")
    assert colleague.tables() == study.tables()
    assert len(colleague.records()) == len(study.records())

    manifest.write_text(manifest.read_text().replace("CC0-1.0", "private", 1))
    said = (
        "cannot be run again, and holds none of the store: its prompts hold texts that may not be passed on"
    )
    assert said in study.run("export")
    assert said in (study.results / "export" / "README.txt").read_text()
    assert {"store", "study.yaml"}.isdisjoint(path.name for path in (study.results / "export").iterdir())


def test_public_data_is_named_since_a_copy_would_read_differently(tmp_path, shared_data):
    corpus = {"source": "ntrex", "path": shared_data / "ntrex"}
    conflicts = {"source": "xquad", "path": shared_data / "xquad", "limit": 3}
    keys = {"languages": ["deu", "eng"], "sizes": [2500], "margin": "fork", "models": ["simulated"]}
    study = Study(tmp_path, keys | {"corpus": corpus, "conflicts": conflicts})
    study.run("export")
    colleague = study.colleague(tmp_path / "elsewhere")
    assert colleague.settings["corpus"] == {"source": "ntrex"}
    assert colleague.settings["conflicts"] == {"source": "xquad", "limit": 3}
    colleague.run("answers", corpus=corpus, conflicts=conflicts)
    assert len(colleague.records()) == len(study.records())
