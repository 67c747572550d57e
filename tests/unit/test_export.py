import polars as pl
import pytest

from crossneedle.config.corpus import CorpusSettings
from crossneedle.corpus.phrases import SHIPPED
from crossneedle.corpus.sources import read_corpus
from crossneedle.design.needles import DEMANDS
from crossneedle.report.export.folder import RunFiles, export_study
from crossneedle.report.export.withholding import may_quote
from support.corpus_folders import CorpusFolder

RESPONSES = ["John Delcroft", "Delcroft. The local football team WON the cup-final", None]


@pytest.fixture
def folder(tmp_path):
    return CorpusFolder(tmp_path / "corpus")


@pytest.fixture
def export(folder, tmp_path):
    def run():
        folder.read().save(tmp_path / "as_given.json")
        folder.translate("deu")
        folder.read().save(tmp_path / "corpus.json")
        pl.DataFrame({"response": RESPONSES, "outcome": ["x1", "x1", None], "status": "ok"}).write_parquet(
            tmp_path / "answers"
        )
        files = RunFiles(
            tmp_path / "corpus.json",
            tmp_path / "as_given.json",
            tmp_path / "answers",
            {"eng": SHIPPED / "eng.yaml"},
        )
        export_study(tmp_path, [], files, tmp_path / "export")
        return tmp_path / "export"

    return run


def test_an_open_corpus_is_exported_whole_and_can_be_run_again(folder, export):
    exported = export()
    again = read_corpus(CorpusSettings(source="folder", path=exported / "corpus"), ["deu", "eng"], DEMANDS)
    assert again == folder.read()
    assert pl.read_parquet(exported / "answers.parquet")["response"].to_list() == RESPONSES


def test_restricted_articles_are_left_out(folder, export):
    folder.edit_row("cup-final", licence="CC BY-ND 4.0")
    folder.edit_row("early-snow", licence="ask the editor", source="=1+1")
    folder.edit_row("press-prize", licence="private")
    folder.edit_row("apple-harvest", licence="CC BY 4.0", source="The Orchard Post")
    exported = export()

    everything = b"".join(path.read_bytes() for path in exported.rglob("*") if path.is_file()).decode(
        "latin-1"
    )
    for article in folder.read().articles:
        restricted = article.id in ("cup-final", "early-snow", "press-prize")
        assert {text in everything for texts in article.paragraphs.values() for text in texts} == {
            not restricted
        }
    left_out = pl.read_csv(exported / "left_out.tsv", separator="\t")
    assert left_out["article"].to_list() == ["cup-final", "early-snow", "press-prize"]
    assert left_out["reason"].n_unique() == 3
    assert left_out["source"][1] == "'=1+1"
    credits = (exported / "CREDITS.txt").read_text()
    assert "apple-harvest\n  Source: The Orchard Post\n  Licence: CC BY 4.0\n  Machine-translated" in credits
    assert pl.read_parquet(exported / "answers.parquet").drop("status").rows() == [
        ("John Delcroft", "x1", False),
        (None, "x1", True),
        (None, None, False),
    ]


@pytest.mark.parametrize(
    ("response", "withheld"),
    [
        ("John Delcroft.", False),
        ("**Джон Делкрофт**", False),
        ("जॉन डेलक्रॉफ्ट", False),
        ("Acme buys Globex", True),
        ("第一场雪", True),
    ],
)
def test_only_a_name_cannot_quote_an_article(response, withheld):
    assert (response in may_quote([response])) == withheld
