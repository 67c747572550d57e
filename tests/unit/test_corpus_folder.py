import os
import shutil

import pytest

from crossneedle.config.corpus import CorpusSettings
from crossneedle.corpus import folder as folder_reader
from crossneedle.corpus import manifest
from crossneedle.corpus.licences import rights_of
from crossneedle.corpus.model import Corpus, Host
from crossneedle.corpus.paragraphs import MAX_ARTICLE_BYTES, read_paragraphs
from crossneedle.corpus.sources import contents_digest, corpus_files
from crossneedle.domain.errors import UserError
from support.corpus_folders import CorpusFolder


@pytest.fixture
def folder(tmp_path):
    return CorpusFolder(tmp_path / "corpus")


def test_the_example(folder, tmp_path):
    corpus = folder.read()
    assert len(corpus.articles) == 12
    assert corpus.hosts["ceo"] == (Host("freight-prices", 2), Host("new-warehouse", 1))
    assert folder.article("library-hours").paragraphs == {
        "eng": (
            "The library will stay open longer",
            "From next month, the city library will be open every day until ten in the evening.",
            "Students had asked for the change in a public letter.",
        )
    }
    corpus.save(tmp_path / "corpus.json")
    assert Corpus.load(tmp_path / "corpus.json") == corpus


def test_the_digest_follows_the_text_and_not_its_place(folder, tmp_path):
    before = folder.read().digest()
    assert CorpusFolder(tmp_path / "elsewhere").read().digest() == before
    folder.write("eng/cup-final.txt", "Another text.")
    assert folder.read().digest() != before


def test_translations_are_used_where_there_are_any(folder):
    folder.write("German/Cup-Final.md", "Eins {x}.\n\n*Zwei*.")
    folder.write("fr/cup-final.txt", "Not asked for, so never read.")
    assert folder.article("cup-final").paragraphs.keys() == {"deu", "eng"}
    assert folder.article("cup-final").paragraphs["deu"] == ("Eins {x}.", "Zwei.")
    assert "deu" not in folder.article("early-snow").paragraphs


@pytest.mark.parametrize("written", ["cup-final.txt", "eng/cup-final.txt", ".\\en\\CUP-FINAL"])
def test_ways_to_name_an_article(folder, written):
    clean = folder.read()
    folder.edit_row("cup-final", article=written)
    folder.edit_row("press-prize", host="Editor_2", paragraph="1.0")
    assert folder.read() == clean


def test_english_may_lie_beside_the_manifest(folder):
    clean = folder.read()
    for path in (folder.path / "eng").iterdir():
        path.rename(folder.path / path.name)
    assert folder.read() == clean


def test_files_that_are_not_used_are_mentioned(folder, capsys):
    folder.write("eng/forgotten.txt", "Text.")
    folder.write("Germn/cup-final.txt", "Eins.\n\nZwei.")
    folder.read()
    printed = capsys.readouterr().err
    assert "does not list eng/forgotten.txt" in printed
    assert "nothing was read from Germn" in printed


@pytest.mark.parametrize(
    ("article", "cells", "message"),
    [
        (
            "press-prize",
            {"article": "pres-prize"},
            "line 5: the host 'pres-prize' is missing. Did you mean 'press-prize'",
        ),
        ("press-prize", {"host": "", "paragraph": ""}, "no host for: editor 2"),
        ("press-prize", {"host": "editor 1"}, "already host 'editor 1'"),
        ("press-prize", {"host": "editr 2"}, "Did you mean 'editor 2'"),
        ("press-prize", {"paragraph": "3"}, "paragraph 3 of the host 'press-prize', which has 2"),
        ("press-prize", {"paragraph": "0"}, "from 1 to 2"),
        ("press-prize", {"paragraph": ""}, "a host needs the `paragraph`"),
        ("press-prize", {"licence": "CC BY-ND 4.0"}, "a needle would change the host"),
        ("press-prize", {"licence": ""}, "no licence allows"),
        ("cup-final", {"paragraph": "1"}, "no `host`"),
        ("cup-final", {"article": "early-snow.txt"}, "already listed"),
        ("cup-final", {"article": ""}, "article is empty"),
        ("cup-final", {"licence": "CC BY 4.0", "source": ""}, "requires credit"),
        ("cup-final", {"article": "../outside.txt"}, "leaves the corpus folder"),
        ("cup-final", {"article": "eng\\..\\..\\outside"}, "leaves the corpus folder"),
        ("cup-final", {"article": "/outside.txt"}, "leaves the corpus folder"),
        ("cup-final", {"article": "C:\\outside.txt"}, "leaves the corpus folder"),
    ],
)
def test_manifest_faults(folder, article, cells, message):
    folder.edit_row(article, **cells)
    with pytest.raises(UserError, match=message):
        folder.read()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("deu/cup-final.txt", "Eins.\n\nZwei.\n\nDrei.", "has 3 paragraphs, but .* has 2"),
        ("deu/cup-final.txt", " \n", "holds no text"),
        ("deu/cup-final.txt", "Eins.\n\nQUELLMANS Tor.", "paragraph 2 already holds 'Quellman'"),
        ("eng/cup-final.txt", "Cinderfax won.", "already holds 'Cinderfax'"),
        ("cup-final.md", "Again.", "same article in one language"),
        ("manifest.csv", "", "Keep one manifest"),
        pytest.param("eng/cup-final.txt", "x" * (MAX_ARTICLE_BYTES + 1), "limit", id="huge"),
    ],
)
def test_file_faults(folder, name, content, message):
    folder.write(name, content)
    with pytest.raises(UserError, match=message):
        folder.read()


def test_a_link_may_not_leave_the_folder(folder, tmp_path):
    shutil.move(folder.path / "eng", tmp_path / "outside")
    (folder.path / "eng").symlink_to(tmp_path / "outside")
    with pytest.raises(UserError, match="leaves the corpus folder"):
        folder.read()


@pytest.mark.parametrize(
    ("module", "limit"), [(manifest, "MAX_ARTICLES"), (folder_reader, "MAX_CORPUS_BYTES")]
)
def test_limits(folder, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 11)
    with pytest.raises(UserError, match="limit"):
        folder.read()


def test_a_missing_folder_is_reported_by_the_reader_alone(folder):
    shutil.rmtree(folder.path)
    assert corpus_files(folder.settings, ["eng"]) == []
    with pytest.raises(UserError, match="does not exist"):
        folder.read()


def test_any_change_to_the_files_is_seen(folder):
    def state():
        return contents_digest(corpus_files(folder.settings, ["deu", "eng"]))

    states = [state()]
    path = folder.write("de/cup-final.txt", "Eins.")
    states.append(state())
    os.utime(folder.write("de/cup-final.txt", "Zwei."), (0, 0))
    states.append(state())
    path.unlink()
    assert len(set(states)) == 3
    assert state() == states[0]


@pytest.mark.parametrize("settings", [{"source": "folder"}, {"source": "starter", "path": "x"}, {"path": ""}])
def test_settings_that_make_no_sense(settings):
    with pytest.raises(ValueError, match="`path`"):
        CorpusSettings(**settings)


@pytest.mark.parametrize(
    ("rights", "licences"),
    [
        (
            (True, True),
            ["CC0", "CC0-1.0", "Public Domain", "cc-by-4.0", "CC BY-NC-SA 3.0 IGO", "MIT License", "own"],
        ),
        ((True, True), ["My own text", "Creative Commons Attribution-ShareAlike 4.0 International"]),
        ((True, True), ["https://creativecommons.org/licenses/by/4.0/", "Apache-2.0", "CC BY 3.0 DE"]),
        ((True, False), ["private", "own, private"]),
        ((False, False), ["CC BY-ND 4.0", "CC-BY-NC-ND", "Creative Commons Attribution-NoDerivatives 4.0"]),
        (
            (False, False),
            ["", "All rights reserved", "not CC BY", "unknown", "CC", "CC BY, no changes", "CC BY no"],
        ),
    ],
)
def test_licences(rights, licences):
    assert {licence: rights_of(licence)[:2] for licence in licences} == dict.fromkeys(licences, rights)


@pytest.mark.parametrize(
    ("name", "text", "paragraphs"),
    [
        (
            "a.txt",
            "Headline\nThe first paragraph is here.\nThe end.",
            ("Headline", "The first paragraph is here.", "The end."),
        ),
        (
            "a.txt",
            "One paragraph that has\nbeen wrapped at about\ntwenty letters.",
            ("One paragraph that has been wrapped at about twenty letters.",),
        ),
        ("a.txt", "One.\nStill one.\n \n\n  Two  *as* is.", ("One. Still one.", "Two *as* is.")),
        (
            "a.md",
            "---\ntitle: x\n---\nHead\n====\n\n![a](b.png)\n\n> A &amp; `b`<br>c\n\n<!-- note -->",
            ("Head", "A & b c"),
        ),
        (
            "a.md",
            "3. Oktober\n\n- one\n- two\n\n***\n\n    Indented.",
            ("3. Oktober", "one", "two", "Indented."),
        ),
        (
            "a.txt",
            "Snow in town\nIt fell today.\nAll is white.",
            ("Snow in town", "It fell today.", "All is white."),
        ),
        ("a.txt", "They went to\nBerlin by rail.", ("They went to Berlin by rail.",)),
        ("a.md", "#\xa0Head\n\nText.", ("Head", "Text.")),
        ("a.md", "| a | b |\n|---|---|\n| 1 | 2 |", ("a b", "1 2")),
    ],
)
def test_paragraphs(tmp_path, name, text, paragraphs):
    (tmp_path / name).write_text(text)
    assert read_paragraphs(tmp_path / name) == paragraphs


def test_a_file_without_blank_lines_is_never_split_silently(tmp_path, capsys):
    path = tmp_path / "a.txt"
    path.write_text("The first sentence.\nThe second one too.")
    assert len(read_paragraphs(path, expected=1)) == 1
    assert len(read_paragraphs(path)) == 2
    assert "each line was read as a paragraph" in capsys.readouterr().err
    path.write_text(
        "A paragraph that has been wrapped by\nan editor.\nAnother that has been wrapped in the\nsame way."
    )
    with pytest.raises(UserError, match="line 2: it is unclear"):
        read_paragraphs(path)


@pytest.mark.parametrize(
    ("language", "text", "message"),
    [
        ("rus", None, r"rus/cup-final.txt repeats the English text"),
        ("deu", None, r"deu/cup-final.txt repeats the English text"),
        ("rus", "Der Verein gewann.\n\nAlle feierten.", "not in the script of Russian"),
        ("deu", "Команда выиграла.\n\nВсе рады.", "not in the script of German"),
        ("cmn", "這支球隊贏了。\n\n觀眾們都很高興。", "not in the script of Chinese"),
    ],
)
def test_a_text_must_be_in_its_folders_language(folder, language, text, message):
    folder.write(f"{language}/cup-final.txt", text or (folder.path / "eng/cup-final.txt").read_text())
    with pytest.raises(UserError, match=message):
        folder.read([language, "eng"])


def test_only_varieties_of_one_language_may_share_a_text(folder):
    folder.write("en-GB/cup-final.txt", (folder.path / "eng/cup-final.txt").read_text())
    for language in ("rus", "ukr"):
        folder.write(f"{language}/cup-final.txt", "Команда выиграла.\n\nВсе рады.")
    assert folder.article("cup-final", ["eng-GB", "rus"]).paragraphs.keys() == {"eng", "eng-GB", "rus"}
    with pytest.raises(UserError, match=r"ukr/cup-final.txt repeats the Russian text"):
        folder.read(["rus", "ukr"])


@pytest.mark.parametrize(
    ("language", "lines"),
    [
        ("tha", ("ทีมฟุตบอลท้องถิ่นชนะการแข่งขัน", "แฟนบอลฉลองกันทั้งคืน", "เมืองจะจัดขบวนแห่")),
        ("jpn", ("地元チームが優勝", "ファンは歓喜", "市は来週パレードを開く。")),
        ("cmn", ("本地球队夺冠", "球迷彻夜庆祝", "市政府将于下周举行游行。")),
    ],
)
def test_a_paragraph_to_a_line_in_a_script_without_spaces(tmp_path, language, lines):
    (path := tmp_path / "a.txt").write_text("\n".join(lines), encoding="utf-8")
    assert read_paragraphs(path, expected=3) == lines
    assert read_paragraphs(path, expected=1) == ("".join(lines),)


def test_odd_paragraphs_are_mentioned_and_kept(tmp_path, capsys):
    (path := tmp_path / "a.md").write_text("In\n2019.\n\n***\n\n,\n\nIt\x92s so.", encoding="utf-8")
    assert read_paragraphs(path) == ("In 2019.", ",", "It\x92s so.")
    printed = capsys.readouterr().err
    assert "a.md, line 6: the text has no letters" in printed
    assert "a.md, line 8: the text has a control character" in printed
