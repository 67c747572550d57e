"""A corpus of line-aligned files."""

import shutil

import pytest
from pydantic import ValidationError

from crossneedle.config.corpus import CorpusSettings
from crossneedle.corpus.checks import Demands
from crossneedle.corpus.model import Host
from crossneedle.corpus.sources import contents_digest, corpus_files, read_corpus
from crossneedle.design.needles import DEMANDS
from crossneedle.domain.errors import UserError
from crossneedle.io.notices import notice
from support.corpus_folders import CorpusFolder

ENGLISH = [f"Boat {number} left the harbour." for number in range(1, 13)]
GERMAN = [f"Boot {number} verließ den Hafen." for number in range(1, 13)]


def write(path, lines):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


def read(path, languages=("deu", "eng"), demands=None, **keys):
    notice.cache_clear()
    return read_corpus(CorpusSettings(source="folder", path=path, **keys), languages, demands or Demands())


def lengths(corpus):
    return {article.id: len(article.paragraphs["deu"]) for article in corpus.articles}


@pytest.fixture
def folder(tmp_path):
    write(tmp_path / "devtest" / "eng_Latn.devtest", ENGLISH)
    return write(tmp_path / "devtest" / "deu_Latn.devtest", GERMAN).parent


@pytest.mark.parametrize(
    ("english", "german", "unused"),
    [
        ("eng_Latn.dev", "deu_Latn.dev", "fra_Latn.dev"),
        ("devtest.eng_Latn", "devtest.deu_Latn", "devtest.eng_Latn.bak"),
        ("English.txt", "German.txt", "README.txt"),
        ("newstest2019-src.eng.txt", "newstest2019-ref.deu.txt", "newstest2019-ref.eng-GB.txt"),
        ("newstest2014.en", "newstest2014.de", "newstest2014-deen-src.de.sgm"),
        ("wmt.de-en.en", "wmt.de-en.de", "wmt.fr-en.fr"),
        ("wmt19.en-de.src", "wmt19.en-de.ref", "wmt19.en-de.origlang"),
        ("generaltest2023.en-de.src.en", "generaltest2023.en-de.ref.refA.de", "LICENSE"),
        ("news_en.txt", "flores-deu_Latn_dev.txt", "news_de_CH.txt"),
    ],
)
def test_files_are_known_by_their_names(tmp_path, english, german, unused):
    for name, lines in [(english, ENGLISH), (german, GERMAN), (unused, ["Something else."])]:
        write(tmp_path / name, lines)
    corpus = read(tmp_path)
    assert lengths(corpus) == {"line-000001": 5, "line-000006": 5, "line-000011": 2}
    assert corpus.articles[2].paragraphs == {"eng": tuple(ENGLISH[10:]), "deu": tuple(GERMAN[10:])}


def test_the_two_forms_of_chinese_in_flores_101(tmp_path):
    for name, line in [
        ("eng", "A boat left."),
        ("zho_simpl", "这条船开走了。"),
        ("zho_trad", "這條船開走了。"),
    ]:
        write(tmp_path / f"{name}.devtest", [line] * 2)
    paragraphs = read(tmp_path, ["cmn", "cmn-Hant"]).articles[0].paragraphs
    assert (paragraphs["cmn"][0], paragraphs["cmn-Hant"][0]) == ("这条船开走了。", "這條船開走了。")


@pytest.mark.parametrize(
    ("name", "header", "row"),
    [
        ("../metadata_devtest.tsv", ["URL\tdomain\ttopic"], "{}\twikinews\tboats"),
        ("../DOCUMENT_IDS.tsv", [], "{}"),
        ("en-de.docs", [], "news\t{}"),
    ],
)
def test_a_file_names_each_lines_document(folder, name, header, row):
    write(folder.parent / "metadata_dev.tsv", ["URL", "another-split"])
    rows = [row.format(document) for document in "aaabbbbbbbaa"]
    write(folder / name, header + rows)
    corpus = read(folder)
    assert lengths(corpus) == {"line-000001": 3, "line-000004": 7, "line-000011": 2}
    assert corpus.articles[1].source == "eng_Latn.devtest, b"
    write(folder / name, header + rows[1:])
    with pytest.raises(UserError, match=r"documents of 11 lines, and eng_Latn\.devtest has 12"):
        read(folder)


def test_blank_lines_separate_articles(folder):
    for name, lines in [("eng_Latn", ENGLISH), ("deu_Latn", GERMAN)]:
        write(folder / f"{name}.devtest", ["", *lines[:8], "", " ", *lines[8:], ""])
    assert lengths(read(folder)) == {"line-000002": 8, "line-000012": 4}


def test_only_a_line_feed_ends_a_line(folder):
    text = "\r\n".join(["Ein\u2028Boot fuhr aus.", *GERMAN[1:]])
    (folder / "deu_Latn.devtest").write_bytes(text.encode("utf-16"))
    assert read(folder).articles[0].paragraphs["deu"][:2] == ("Ein Boot fuhr aus.", GERMAN[1])


@pytest.mark.parametrize(
    ("name", "lines", "message"),
    [
        ("deu_Latn.devtest", GERMAN[1:], "has 11 lines, and eng_Latn.devtest has 12"),
        ("deu_Latn.devtest", [GERMAN[0], "", *GERMAN[2:]], "line 2 of .*deu_Latn.devtest is empty"),
        ("deu_Latn.devtest", ENGLISH, "repeats the English text. Such articles, 3 of 3"),
        ("deu_Latn.devtest", ["Лодка ушла."] * 12, "not in the script of German"),
        ("deu_Latn.devtest", ["Herr Delcroft kam.", *GERMAN[1:]], "line 1 already holds 'Delcroft'"),
        ("deu_Latn.devtest", [], "no line feed"),
        ("deu_Latn.dev", GERMAN[::-1], "both named as deu, and differ"),
        ("README", [], "holds 3 articles, and the needles need 8 hosts"),
    ],
)
def test_faults(folder, name, lines, message):
    write(folder / name, lines)
    with pytest.raises(UserError, match=message):
        read(folder, demands=DEMANDS)


def test_the_folder_above_gets_a_hint(folder):
    with pytest.raises(UserError, match=r"no manifest\.tsv.* as .*devtest may"):
        read(folder.parent)


def test_a_language_without_a_file_is_left_to_the_translator(folder, capsys):
    assert read(folder, ["deu", "fin"]).articles[0].paragraphs.keys() == {"deu", "eng"}
    assert "deu_Latn.devtest for deu, no file for fin" in capsys.readouterr().err


def test_the_texts_are_private_unless_a_licence_is_given(folder):
    assert [article.shareable for article in read(folder).articles] == [False] * 3
    shared = read(folder, licence="CC BY-SA 4.0", credit="The Harbour Paper").articles[0]
    assert (shared.shareable, shared.source) == (True, "The Harbour Paper")
    for licence, message in [("CC BY 4.0", "requires credit"), ("free", "do not know")]:
        with pytest.raises(UserError, match=message):
            read(folder, licence=licence)
    with pytest.raises(ValidationError, match="for your own files"):
        CorpusSettings(licence="own")
    assert CorpusSettings().model_dump() == {"source": "ntrex", "path": None}


def test_hosts_are_the_first_short_articles(tmp_path, capsys):
    sizes = [2, 9, 3, 4, 3, 3, 9, 3, 3, 4, 3, 3, 9, 9, 9, 9]
    for name, line in [("eng.txt", "A boat left."), ("deu.txt", "Ein Boot fuhr aus.")]:
        write(tmp_path / name, [text for size in sizes for text in [*[line] * size, ""]])
    hosts = read(tmp_path, demands=DEMANDS).hosts
    assert hosts[DEMANDS.categories[0]] == (Host("line-000014", 2), Host("line-000023", 2))
    assert len({host.article for pair in hosts.values() for host in pair}) == 8
    assert "not chosen to fit their topics" in capsys.readouterr().err
    with pytest.raises(UserError, match="a needle would change"):
        read(tmp_path, demands=DEMANDS, licence="all rights reserved")


def test_any_change_to_the_files_that_are_read_is_seen(folder):
    def state():
        return contents_digest(corpus_files(CorpusSettings(source="folder", path=folder), ["deu"]))

    first = state()
    write(folder / "fra_Latn.devtest", ["Un bateau."])
    assert state() == first
    write(folder / "deu_Latn.devtest", GERMAN[::-1])
    second = state()
    write(folder.parent / "metadata_devtest.tsv", ["URL"])
    assert len({first, second, state()}) == 3


def test_ntrex_as_a_folder_has_its_own_articles(ntrex, tmp_path, capsys):
    own = read_corpus(CorpusSettings(path=ntrex), ["cmn"], Demands())
    corpus = read(ntrex / "NTREX-128", ["cmn"])
    texts = [sorted(article.paragraphs["cmn"] for article in one.articles) for one in (own, corpus)]
    assert texts[0] == texts[1]
    assert "lengths" not in capsys.readouterr().err
    shutil.copyfile(ntrex / "NTREX-128" / "newstest2019-src.eng.txt", tmp_path / "eng.txt")
    first, *rest = (line for article in corpus.articles for line in article.paragraphs["cmn"])
    write(tmp_path / "cmn.txt", [*rest, first])
    read(tmp_path, ["cmn"])
    assert "cmn.txt do not follow the English ones" in capsys.readouterr().err


def test_without_needles_a_manifest_needs_no_hosts_and_may_have_them(tmp_path):
    own = CorpusFolder(tmp_path / "corpus")
    assert read(own.path).articles == own.read().articles
    own.write("manifest.tsv", "article\tsource\tlicence\ncup-final\t\town\n")
    corpus = read(own.path)
    assert ([article.id for article in corpus.articles], corpus.hosts) == (["cup-final"], {})
    with pytest.raises(UserError, match="Remove `licence` and `credit`"):
        read(own.path, licence="own")
