"""The adapter of examples/service, against its FAKE service on loopback."""

import itertools
import runpy
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import httpx2
import pytest

from crossneedle.domain.errors import UserError
from crossneedle.io.notices import notice
from support.search_service import EXAMPLE, TOKEN, running_service
from support.stages import Stages
from support.studies import ROOT

DOCUMENTS = [{"text": "30 Tage", "language": "deu"}, {"text": "14 days", "language": "eng"}]
ENTRY = {"backend": "python", "name": f"{EXAMPLE / 'adapter.py'}:answer", "concurrency": 4}


@pytest.fixture
def service(tmp_path, monkeypatch):
    notice.cache_clear()
    monkeypatch.chdir(tmp_path)
    with running_service() as service:
        for name, value in service.variables.items():
            monkeypatch.setenv(name, value)
        yield service


def load():
    return runpy.run_path(str(EXAMPLE / "adapter.py"))["answer"]


def on(method, ending, reply):
    return lambda its_method, path: reply if its_method == method and path.endswith(ending) else None


@pytest.mark.parametrize(("name", "kind"), [("adapter.py", "python"), ("ours.yaml", "yaml")])
def test_the_guide_shows_the_tested_file(name, kind):
    guide = (ROOT / "docs" / "guides" / "audit-your-system.md").read_text(encoding="utf-8")
    assert f"```{kind}\n{(EXAMPLE / name).read_text(encoding='utf-8')}```" in guide


def test_it_asks_only_when_every_document_is_searchable(service):
    answer, counts = load(), iter([0, 1])
    service.mode = "biased"

    def slowly(method, path):
        if method == "GET" and (count := next(counts, None)) is not None:
            return 200, {"searchable": count}
        return None

    service.before = slowly
    assert answer("How long?", DOCUMENTS) == "14 days"
    methods = [method for method, _ in service.requests[1:]]
    assert methods == ["PUT", "POST", "GET", "GET", "GET", "POST", "DELETE"]
    assert service.is_as_it_was


def test_queries_at_once_see_only_their_own_documents(service):
    answer, all_loaded = load(), threading.Barrier(8, timeout=30)

    def together(method, path):
        if path.endswith("/ask"):
            all_loaded.wait()

    service.before = together
    texts = [f"{days} days" for days in range(8)]
    with ThreadPoolExecutor(8) as pool:
        answers = pool.map(lambda text: answer("How long?", [{"text": text, "language": "eng"}]), texts)
    assert list(answers) == texts
    assert service.is_as_it_was


@pytest.mark.parametrize(
    ("method", "ending", "reply", "error"),
    [
        ("PUT", "", (403, {}), httpx2.HTTPStatusError),
        ("POST", "/documents", (413, {}), httpx2.HTTPStatusError),
        ("GET", "", (500, {"searchable": 2}), httpx2.HTTPStatusError),
        ("POST", "/ask", (429, {"answer": "Try again in 30 seconds."}), httpx2.HTTPStatusError),
        ("POST", "/ask", (200, {"error": "Try again in 30 seconds."}), KeyError),
    ],
)
@pytest.mark.filterwarnings("error::UserWarning")
def test_an_error_is_no_answer_and_leaves_nothing(service, method, ending, reply, error):
    answer = load()
    service.before = on(method, ending, reply)
    with pytest.raises(error):
        answer("How long?", DOCUMENTS)
    assert service.is_as_it_was


def test_documents_that_never_become_searchable_are_given_up(service):
    answer = load()
    clock = itertools.count(step=50)
    answer.__globals__["time"] = SimpleNamespace(time=time.time, sleep=time.sleep, monotonic=clock.__next__)
    service.before = on("GET", "", (200, {"searchable": 1}))
    with pytest.raises(TimeoutError):
        answer("How long?", DOCUMENTS)
    assert service.asked == 0
    assert service.is_as_it_was


def test_loading_deletes_old_leftovers_and_nothing_else(service):
    now, tail = int(time.time()), "a" * 32
    kept = {f"crossneedle-{now - 900}-{tail}", "crossneedle-1-notes", f"my-crossneedle-1-{tail}", "help"}
    service.collections |= {name: [] for name in (*kept, f"crossneedle-{now - 3700}-{tail}")}
    load()
    assert service.collections.keys() == kept


def test_a_failed_cleanup_keeps_the_answers_and_is_told_once(service, capsys):
    service.before = on("DELETE", "", (503, {}))
    answers = Stages(Path(), ENTRY).run()
    assert answers["outcome"].to_list() == ["x1"] * 16
    assert service.asked == 16
    said = capsys.readouterr().err
    assert said.count(f"Note: {ENTRY['name']} warns: Test documents are left in the service") == 1


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("SEARCH_URL", None, "KeyError: 'SEARCH_URL'"),
        ("SEARCH_TOKEN", f"old{TOKEN}", "401 Unauthorized"),
        ("SEARCH_TOKEN", f"{TOKEN}\n", "Illegal header value"),
    ],
)
def test_a_wrong_setting_stops_the_run_and_shows_no_token(service, monkeypatch, capsys, name, value, cause):
    if value:
        monkeypatch.setenv(name, value)
    else:
        monkeypatch.delenv(name)
    with pytest.raises(UserError, match=cause) as error:
        Stages(Path(), ENTRY).run()
    assert TOKEN not in str(error.value) + capsys.readouterr().err
    assert service.requests == []
