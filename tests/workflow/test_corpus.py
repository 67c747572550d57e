"""A corpus of the user's own, from its folder to an export."""

import os

import polars as pl

from crossneedle.corpus.model import Corpus
from support.corpus_folders import CorpusFolder
from support.studies import SMALL, Study

AS_GIVEN = "results/study/work/corpus_as_given.json"


def own_study(tmp_path):
    folder = CorpusFolder(tmp_path / "my {articles}")
    folder.translate("deu")
    return folder, Study(tmp_path, {**SMALL, "corpus": {"source": "folder", "path": folder.path.name}})


def test_the_corpus_is_read_again_when_a_file_changes(tmp_path):
    folder, study = own_study(tmp_path)

    def german():
        study.run(AS_GIVEN)
        articles = {article.id: article for article in Corpus.load(tmp_path / AS_GIVEN).articles}
        return articles["cup-final"].paragraphs.get("deu")

    assert german()[0].startswith("[deu] The local")
    # As when an old version is restored from an archive.
    os.utime(path := folder.write("deu/cup-final.txt", "Eins.\n\nZwei."), (1e9, 1e9))
    assert german() == ("Eins.", "Zwei.")
    path.unlink()
    assert german() is None
    folder.edit_row("press-prize", paragraph="9")
    assert "paragraph 9 of the host 'press-prize'" in study.fail()
    assert study.records() == []


def test_export(tmp_path):
    folder, study = own_study(tmp_path)
    folder.edit_row("cup-final", licence="All rights reserved")
    study.run("export")
    export = study.results / "export"
    assert len(list((export / "corpus").rglob("*.txt"))) == 2 * 11
    assert not any(b"football" in path.read_bytes() for path in export.rglob("*") if path.is_file())
    assert pl.read_parquet(export / "answers.parquet")["outcome"].equals(study.answers()["outcome"])
    for name in ("tables/claims.tsv", "posteriors/bias.tsv", "provenance.json"):
        assert (export / name).read_bytes() == (study.results / name).read_bytes()
    assert sorted(path.name for path in (export / "needles").iterdir()) == ["deu.yaml", "eng.yaml"]


def test_export_of_imported_counts(tmp_path):
    (tmp_path / "counts.csv").write_text("model,size,winner,loser,wins\nm,1000,deu,eng,9\nm,1000,eng,deu,4\n")
    study = Study(tmp_path, {"models": [], "counts": ["counts.csv"]})
    study.run("export")
    assert (study.results / "export/tables/wins.tsv").is_file()
    assert not (study.results / "export/corpus").exists()
