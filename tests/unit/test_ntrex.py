import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from crossneedle.config.corpus import CorpusSettings
from crossneedle.corpus import download
from crossneedle.corpus.ntrex import DOCUMENTS, all_files, checksum, files_for
from crossneedle.corpus.sources import read_corpus
from crossneedle.design.needles import DEMANDS
from crossneedle.domain.errors import UserError
from crossneedle.io.notices import notice

GERMAN = all_files()["deu"].path


@pytest.fixture
def copy(ntrex, tmp_path):
    (tmp_path / "copy" / "NTREX-128").mkdir(parents=True)
    for file in files_for(["deu"]):
        shutil.copyfile(ntrex / file.path, tmp_path / "copy" / file.path)
    return tmp_path / "copy"


@pytest.fixture
def server(copy, tmp_path, monkeypatch):
    """A loopback stand-in for upstream. It serves `copy`, and tears the next `torn` responses."""
    state = SimpleNamespace(asked=[], torn=0)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.asked.append(self.path[1:])
            if not (copy / self.path[1:]).is_file():
                self.send_error(404)
                return
            content = (copy / self.path[1:]).read_bytes()
            self.send_response(200)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content[:100] if state.torn > 0 else content)
            state.torn -= 1

    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("CROSSNEEDLE_NTREX_URL", f"http://127.0.0.1:{http.server_port}/")
        monkeypatch.setenv("CROSSNEEDLE_HOME", str(tmp_path / "home"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(download._fetch.retry, "sleep", lambda _seconds: None)
        yield state
        http.shutdown()


def read(path, *languages):
    return read_corpus(CorpusSettings(path=path), languages or ["deu", "eng"], DEMANDS)


def test_all_24_languages(ntrex):
    files = [file for file in all_files().values() if file.sha256]
    assert [checksum((ntrex / file.path).read_bytes()) for file in files] == [file.sha256 for file in files]
    corpus = read(ntrex, *(file.language for file in files if file.language != DOCUMENTS))
    assert (len(corpus.articles), sum(article.words for article in corpus.articles)) == (123, 42_034)
    assert {len(article.paragraphs) for article in corpus.articles} == {24}
    assert len({host.article for pair in corpus.hosts.values() for host in pair}) == 8


def test_a_language_that_ntrex_lacks_is_left_to_the_translator(ntrex):
    assert read(ntrex, "deu", "epo").articles[0].paragraphs.keys() == {"deu", "eng"}


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda lines: lines[1:], "do not line up.*1,996 lines"),
        (lambda lines: [lines[0], b"\r\n", *lines[2:]], "line 2 .* is empty"),
        (lambda lines: [b"\xe4", *lines], "not valid UTF-8|not UTF-8"),
    ],
)
def test_damaged_copy(copy, edit, message):
    (copy / GERMAN).write_bytes(b"".join(edit((copy / GERMAN).read_bytes().splitlines(keepends=True))))
    with pytest.raises(UserError, match=message):
        read(copy)


def test_a_copy_that_lacks_a_language(copy):
    with pytest.raises(UserError, match=r"lacks NTREX's file .*zho-CN"):
        read(copy, "cmn")


def test_only_what_is_needed_is_downloaded_and_only_once(server, copy, tmp_path):
    assert read(None) == read(None) == read(copy)
    assert server.asked == [file.path for file in files_for(["deu"])]
    next((tmp_path / "home").rglob("*.deu.txt")).write_text("damaged")
    assert read(None) == read(copy)
    assert server.asked[3:] == [GERMAN]


def test_a_torn_download_is_tried_again(server, copy):
    server.torn = 2
    assert read(None) == read(copy)


def test_a_wrong_download_is_not_kept(server, copy, tmp_path):
    (copy / GERMAN).write_bytes((copy / GERMAN).read_bytes().replace(b"e", b"a", 1))
    with pytest.raises(UserError, match="checksum differs"):
        read(None)
    assert not list((tmp_path / "home").rglob("*deu*"))


def test_a_file_without_a_checksum_must_have_every_line(server, copy):
    dutch = copy / all_files()["nld"].path
    with pytest.raises(UserError, match=r"could not be downloaded.*404"):
        read(None, "nld")
    dutch.write_text("Een zin.\n" * 1996)
    with pytest.raises(UserError, match="1,996 lines instead of 1,997"):
        read(None, "nld")
    dutch.write_text("Een zin.\n" * 1997)
    assert read(None, "nld").articles[0].paragraphs["nld"][0] == "Een zin."


def test_odd_lines_are_mentioned_and_kept(ntrex, capsys):
    notice.cache_clear()
    corpus = read(ntrex, "pol", "spa")
    assert any("," in article.paragraphs["spa"] for article in corpus.articles)
    printed = capsys.readouterr().err
    assert "spa.txt, line 49: the text has no letters" in printed
    assert "pol.txt, line 1422: the text has a control character" in printed


@pytest.mark.parametrize("language", ["deu", "rus", "nld"])
def test_english_in_another_languages_file(copy, language):
    shutil.copyfile(copy / all_files()["eng"].path, copy / all_files()[language].path)
    with pytest.raises(UserError, match=r"repeats the English text. Such articles, 123 of 123"):
        read(copy, language)


def test_a_variety_may_be_like_its_language(copy):
    shutil.copyfile(copy / all_files()["eng"].path, copy / all_files()["eng-GB"].path)
    assert read(copy, "eng-GB").articles[0].paragraphs.keys() == {"eng", "eng-GB"}


def test_another_script_is_an_error_only_in_a_file_that_we_know(copy, capsys):
    for language in ("rus", "kaz"):
        shutil.copyfile(copy / GERMAN, copy / all_files()[language].path)
    with pytest.raises(UserError, match="not in the script of Russian"):
        read(copy, "rus")
    read(copy, "kaz")
    assert "not in the script of Kazakh" in capsys.readouterr().err
