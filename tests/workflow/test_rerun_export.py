"""A colleague runs an export again, and no model is called."""

import polars as pl

from crossneedle.config.load import load_study
from support.fake_openai import error
from support.studies import ROOT, SMALL, Study

pytest_plugins = ["support.api_fixtures"]

SYSTEM = """
def answer(question, documents):
    if documents[0]["language"] == "deu" and "640" in documents[0]["text"]:
        raise ValueError(f"No index beside {__file__} for SECRET-index")
    return documents[-1]["text"]
"""


def everything_in(folder):
    files = [path for path in folder.rglob("*.*") if path.is_file() and path.suffix != ".parquet"]
    answers = pl.read_parquet(folder / "answers.parquet").write_json()
    return answers + "".join(path.read_text(encoding="utf-8") for path in files)


def test_an_export_holds_only_what_its_study_used_and_reruns_with_no_call(tmp_path, monkeypatch, fake):
    (tmp_path / "ours.py").write_text(SYSTEM)
    fake.before = lambda call: error(400, "No SECRET-tenant") if len(fake.calls) == 9 else None
    served = {"backend": "openai", "name": "/srv/SECRET/m", "base_url": fake.url, "margin": False}
    settings = {
        "conflicts": {"path": ROOT / "resources" / "conflicts" / "example.tsv", "licence": "own"},
        "spellings": {"640": ["0640", "6,400"]},
        "languages": ["deu", "eng"],
        "prompts": ["brief", "per_document"],
        "prompt_catalog": {"unused": {"eng": "SECRET-prompt"}},
        "margin": "fork",
        "gate": {"max_gap": 0.2},
        "store": tmp_path / "store",
        "models": ["simulated", "ours", "served"],
        "model_catalog": {
            "ours": {"backend": "python", "name": f"{tmp_path}/ours.py:answer", "margin": False},
            "served": served | {"extra_body": {"user": "SECRET-tenant"}, "answer_budget": {"unused": 9}},
            "unused": {"name": "SECRET/model"},
        },
    }
    Study(tmp_path, SMALL | {"study": "other"}).run("answers")
    study = Study(tmp_path, settings)
    others = {record["key"] for record in study.records()}
    study.run("all", "export")
    assert "ours" in study.answers().filter(status="failed")["model"]

    colleague = study.colleague(tmp_path / "elsewhere")
    published = everything_in(colleague.folder) + (study.results / "report.html").read_text(encoding="utf-8")
    assert [one for one in ("SECRET", str(tmp_path), str(ROOT), fake.url) if one in published] == []
    monkeypatch.chdir(colleague.folder)
    given = colleague.records()
    assert others.isdisjoint(record["key"] for record in given)
    assert load_study([colleague.folder / "study.yaml"]).spellings == {"640": ("0640", "6,400")}
    assert not list(colleague.folder.rglob("*.py"))

    fake.before, sent = None, len(fake.requests)
    colleague.run("tables", "results/study/gate.tsv")
    assert (len(fake.requests), colleague.records()) == (sent, given)
    assert colleague.tables() == study.tables()
    assert (colleague.results / "gate.tsv").read_bytes() == (study.results / "gate.tsv").read_bytes()
    assert colleague.answers().drop("response").equals(study.answers().drop("response"))
