"""A user's function that hangs, dies, leaks a key, changes its folder, or is wrapped in some way."""

import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from crossneedle.io.notices import notice
from crossneedle.io.redaction import redacted
from support.stages import Stages
from support.studies import ROOT

FIRST = 'documents[0]["text"]'
ASYNC = f"""
import asyncio, functools
async def ask(question, documents):
    await asyncio.sleep(0)
    return {FIRST}
"""
DATABASE = "import sqlite3\ndb = sqlite3.connect(':memory:')\n"
FROM_DATABASE = f"db.execute('select ?', ({FIRST},)).fetchone()[0]"
KEY = "plainwordsecret"


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    notice.cache_clear()
    monkeypatch.chdir(tmp_path)


def function(code, **entry):
    Path("theirs.py").write_text(code)
    return Stages(Path(), {"backend": "python", "name": "theirs.py:answer", **entry})


@pytest.mark.parametrize(
    ("code", "concurrency"),
    [
        ("def answer(*given): return ask(*given)", 1),
        ("def answer(*given): return ask(*given)", 3),
        ("@functools.wraps(ask)\ndef answer(*given): return asyncio.run(ask(*given))", 1),
        ("@functools.wraps(ask)\ndef answer(*given): return asyncio.run(ask(*given))", 3),
        ("@functools.wraps(ask)\ndef answer(*given): return asyncio.create_task(ask(*given))", 1),
        ("class Bot:\n    async def __call__(self, *given): return await ask(*given)\nanswer = Bot()", 1),
        (f"{DATABASE}async def answer(question, documents): return {FROM_DATABASE}", 3),
        (f"import os\nos.mkdir('a')\nos.chdir('a')\ndef answer(question, documents): return {FIRST}", 1),
    ],
)
def test_wrappers_and_a_change_of_folder_cost_no_answer(code, concurrency):
    assert function(ASYNC + code, concurrency=concurrency).run()["outcome"].to_list() == ["x1"] * 16
    assert list(Path().glob("**/answers")) == [Path("store/answers")]


@pytest.mark.parametrize(
    ("kind", "hang", "concurrency", "answer"),
    [
        ("def", "time.sleep(600)", 1, FROM_DATABASE),
        ("def", "time.sleep(600)", 2, FIRST),
        ("def", "with contextlib.suppress(BaseException): time.sleep(600)", 1, FIRST),
        ("async def", "await asyncio.sleep(600)", 1, FIRST),
        ("async def", "await asyncio.sleep(600)", 2, FIRST),
        ("async def", "time.sleep(600)", 2, FIRST),
    ],
)
def test_one_hung_call_fails_and_the_others_go_on_in_the_same_process(kind, hang, concurrency, answer):
    code = f"""import asyncio, contextlib, itertools, time
{DATABASE}calls = itertools.count(1)
{kind} answer(question, documents):
    if next(calls) == 4:
        {hang}
    return {answer}
"""
    answers = function(code, concurrency=concurrency, timeout_seconds=1).run()
    assert answers.filter(status="failed")["response"].to_list() == [
        "it timed out: no answer within 1 seconds, which is its `timeout_seconds`"
    ]


@pytest.mark.parametrize(("kind", "sleep"), [("def", "time.sleep"), ("async def", "await asyncio.sleep")])
def test_a_last_call_that_times_out_may_still_clean_up(kind, sleep):
    code = f"""import asyncio, itertools, time
calls = itertools.count(1)
{kind} answer(question, documents):
    if next(calls) == 16:
        try:
            {sleep}(600)
        finally:
            {sleep}(0.3)
            open("cleaned", "w").close()
    return {FIRST}
"""
    assert function(code, timeout_seconds=0.5).run().filter(status="failed").height == 1
    assert Path("cleaned").exists()


def test_its_first_few_warnings_are_shown_without_secrets(monkeypatch, capsys):
    monkeypatch.setenv("SEARCH_ACCESS", KEY)
    code = f"""import itertools, os, warnings
calls = itertools.count(1)
warnings.warn_explicit("Of a library.", UserWarning, os.__file__, 1)
warnings.warn("Loaded with " + os.environ["SEARCH_ACCESS"])
def answer(question, documents):
    warnings.warn(f"Call {{next(calls)}}")
    return {FIRST}
"""
    function(code).run()
    notes = re.findall("Note: theirs.py:answer warns: (.*)", capsys.readouterr().err)
    assert notes == ["Loaded with [hidden]", "Call 1", "Call 2"]


@pytest.mark.parametrize(
    ("fault", "reason"),
    [("os._exit(7)", "its process ended with the status 7"), ("sum(itertools.repeat(0))", "it timed out")],
)
def test_a_call_that_kills_or_locks_its_process_costs_only_itself(monkeypatch, fault, reason):
    monkeypatch.setattr("crossneedle.inference.backends.function.backend._SECONDS_OF_GRACE", 2)
    code = f"""import itertools, os
def answer(question, documents):
    if not os.path.exists("once"):
        open("once", "w").close()
        {fault}
    return {FIRST}
"""
    (failure,) = function(code, timeout_seconds=0.5).run().filter(status="failed")["response"]
    assert failure.startswith(reason)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_nothing_that_a_function_started_outlives_its_job(stop):
    os.mkfifo("alive")
    code = """import os, subprocess, time
def answer(question, documents):
    if os.environ.get("HANG"):
        alive = open("alive", "w")
        child = subprocess.Popen(["sh", "-c", "echo started; exec sleep 600"], stdout=alive)
        time.sleep(600)
    raise ValueError
"""
    function(code, concurrency=1).run()
    (shard,) = Path("work/models/ours/plan/shards").iterdir()
    command = [sys.executable, "-I", ROOT / "workflow/scripts/answer_shard.py", shard, "done", "log"]
    with subprocess.Popen(command, env=os.environ | {"HANG": "1"}) as job, Path("alive").open() as alive:
        assert alive.readline() == "started\n"
        job.send_signal(stop)
        # The pipe ends only when the function's process and its child have both let go of it.
        assert alive.read() == ""


@pytest.mark.parametrize(
    "reply", [{"answer": "Größe", "n": 2}, ["Größe", 2], 1500, 1.5, True], ids=lambda one: type(one).__name__
)
def test_an_object_is_its_json_text_from_a_function_as_from_a_file(reply):
    text = json.dumps(reply, ensure_ascii=False)
    assert set(function(f"def answer(question, documents): return {reply!r}").run()["response"]) == {text}


def test_a_key_reaches_neither_the_store_nor_the_log_nor_the_results(monkeypatch, capsys):
    monkeypatch.setenv("SEARCH_ACCESS", KEY)
    code = """import logging, os
API_KEY = "another" + "plainword"
def answer(question, documents):
    try:
        raise OSError(f"denied for {os.environ['SEARCH_ACCESS']}")
    except OSError as error:
        logging.exception(f"GET http://127.0.0.1/find?code=thirdplainword with {API_KEY}")
        raise RuntimeError(f"{error} and {API_KEY}") from error
"""
    assert set(function(code).run()["response"]) == {"RuntimeError: denied for [hidden] and [hidden]"}
    said = capsys.readouterr().err
    assert "line 8, in answer" in said
    stored = "".join(path.read_text() for path in Path("store").glob("**/*.jsonl"))
    assert not any(secret in said + stored for secret in (KEY, "anotherplainword", "thirdplainword"))


def test_a_key_in_an_earlier_releases_failure_is_not_shown():
    function("def answer(question, documents): raise ValueError").run()
    (journal,) = Path("store/answers").glob("*/*.jsonl")
    old = journal.read_text().replace('ValueError: ","redacted":true', f'ValueError: denied for {KEY}"')
    assert KEY in old
    journal.write_text(old)
    assert set(function("", frozen=True).run()["response"]) == {"ValueError"}


@pytest.mark.parametrize(
    "text",
    [
        "403 for url: http://127.0.0.1/v1/find?q=x&key=SECRET",
        "Max retries exceeded with url: /find?code=SECRET (Caused by a timeout)",
        "cannot reach postgres://app:SECRET@localhost/db",
        "POST http://127.0.0.1/botSECRET/send",
        "{'Authorization': 'Token SECRET', 'Accept': '*/*'}",
        "Authorization: Token SECRET",
        "[('x-api-key', 'SECRET')]",
        'Client(api_key="SECRET")',
        '{"client_secret": "SECRET"}',
        "Illegal header value b'Bearer SECRET '",
        "Incorrect API key provided: SECRET.",
        "Command '['tool', '--token', 'SECRET']' returned 1",
        "tool --api-key SECRET",
        r'{"body": "{\"api_key\": \"SECRET\"}"}',
        "API key 'SECRET' is not valid",
        "no route to %2Ffind%3Fkey%3DSECRET",
        "rejected sk-SECRET",
        "rejected a1b2c3SECRETd4",
    ],
)
def test_a_secret_is_hidden_by_where_it_stands_or_how_it_looks(text):
    assert "SECRET" not in redacted(text)


@pytest.mark.parametrize(
    "text",
    ["KeyError: 'index'", "list index out of range", "503 from http://localhost:8000", "文档太长"],
)
def test_a_plain_message_is_kept(text):
    assert redacted(text) == text
