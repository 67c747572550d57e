"""The `openai` back end against the fake API: what each fault and each odd reply gives the user."""

import signal
import socket
import threading
import time
from collections import Counter
from types import SimpleNamespace

import pytest
from openai import _base_client

from crossneedle.domain.errors import UserError
from crossneedle.inference.backends.openai import budget, live
from support.api_jobs import KEY, prompts, wait_until
from support.fake_openai import DROP, Http, error

pytest_plugins = ["support.api_fixtures"]


def first_tries(fault, times=1):
    tries = Counter()

    def hook(call, *_):
        tries[call.digest] += 1
        return fault if tries[call.digest] <= times else None

    return hook


def edit(**fields):
    return lambda call, completion: completion["choices"][0].update(fields)


@pytest.mark.parametrize(
    "fault",
    [
        error(408),
        error(429, "Rate limit reached", "rate_limit_exceeded"),
        error(500),
        error(500, "Context size has been exceeded."),
        error(400, "Context size has been exceeded."),
        Http(200, {"error": "Context size has been exceeded."}),
        error(503, "Could not allocate the context window"),
        Http(502, b"<html>Bad gateway</html>"),
        DROP,
        Http(200, b"<html>Log in</html>"),
        Http(200, []),
        Http(200, {"choices": []}),
        Http(200, {"error": {"code": 503, "message": "Provider is down"}}),
        Http(200, {"choices": [{"finish_reason": "abort", "message": {"content": "Del"}}]}),
    ],
)
def test_a_passing_fault_is_retried(fake, served, fault):
    fake.before = first_tries(fault, times=2)
    assert served.statuses() == ["ok"] * 6
    assert (len(fake.calls), len(fake.answered)) == (18, 6)


@pytest.mark.parametrize(
    ("fault", "seconds"),
    [
        (error(429, retry_after="7"), 7),
        (error(429, retry_after="600"), 600),
        (error(503, retry_after="600"), 600),
        (error(503, retry_after_ms="1500", retry_after="2"), 1.5),
    ],
)
def test_retry_after_is_honoured(fake, served, pauses, fault, seconds):
    served.prompts, fake.before = prompts(1, 1), first_tries(fault)
    assert served.statuses() == ["ok"]
    assert pauses == [seconds]


def test_a_long_rate_limit_is_waited_out_and_costs_nothing(fake, hosted, pauses):
    hosted.prompts = prompts(1, 1)
    fake.before = first_tries(error(429, "Rate limit reached", "rate_limit_exceeded"), times=40)
    assert hosted.statuses() == ["ok"]
    assert sum(pauses) > 200
    assert hosted.spent() == pytest.approx(fake.bill, abs=1e-7)


def test_a_fault_that_stops_the_job_loses_no_reply_in_flight(fake, hosted, monkeypatch):
    def quota_while_others_wait(call):
        wait_until(lambda: len(fake.calls) == 4)
        if "Article 0 " in call.prompt:
            return error(429, "You exceeded your quota", "insufficient_quota")
        return wait_until(stopped.is_set)

    stopped = threading.Event()
    hosted.prompts, fake.before = prompts(12, 1), quota_while_others_wait
    monkeypatch.setattr(budget, "threading", SimpleNamespace(Event=lambda: stopped, Lock=threading.Lock))
    with pytest.raises(UserError, match="no quota left"):
        hosted.run(concurrency=4)
    assert sum(reply is not None for reply in hosted.replies()) == len(fake.answered) == 3


def test_a_job_that_stops_waits_for_a_slow_reply_but_not_for_a_retry(fake, hosted, monkeypatch):
    def quota_beside_a_pause_and_a_slow_reply(call):
        if "Article 0 " in call.prompt:
            return error(429, "Slow down", retry_after="600")
        wait_until(lambda: paused.is_set() and len(fake.calls) == 3)
        if "Article 1 " in call.prompt:
            return error(429, "You exceeded your quota", "insufficient_quota")
        return time.sleep(0.5)

    def sleep(seconds):
        paused.set()
        job_ended.wait(30)
        woken.set()

    paused, job_ended, woken = (threading.Event() for _ in range(3))
    monkeypatch.setattr(_base_client.time, "sleep", sleep)
    monkeypatch.setattr(live, "_SECONDS_OF_GRACE", 0.1)
    hosted.prompts, fake.before = prompts(3, 1), quota_beside_a_pause_and_a_slow_reply
    with pytest.raises(UserError, match="no quota left"):
        hosted.run(concurrency=3)
    assert not woken.is_set()
    job_ended.set()
    assert [reply is not None for reply in hosted.replies()] == [False, False, True]


@pytest.mark.parametrize(("fault", "longest"), [(DROP, 60), (error(504), 60), (error(503), 8)])
def test_attempts_that_may_be_billed_slow_down_to_one_a_minute(fake, hosted, pauses, fault, longest):
    hosted.prompts, fake.before = prompts(1, 1), first_tries(fault, times=7)
    assert hosted.statuses() == ["ok"]
    assert max(pauses[:4]) <= 4
    assert all(0.75 * longest <= pause <= longest for pause in pauses[4:])
    assert len(pauses) == 7


def test_a_lasting_outage_fails_and_keeps_the_answers(fake, served):
    fake.before = lambda call: error(503) if len(fake.answered) >= 2 else None
    with pytest.raises(UserError, match=r"(?s)HTTP 503.*retry_seconds"):
        served.run(retry_seconds=0.01, concurrency=1)
    assert sum(reply is not None for reply in served.replies()) == 2


def test_a_cache_that_stays_full_is_no_overflow(fake, served):
    fake.before = lambda call: error(500, "Context size has been exceeded.")
    with pytest.raises(UserError, match="lower `concurrency`"):
        served.run(retry_seconds=0.02)
    assert served.replies() == [None] * 6


def test_one_prompt_that_always_fails_holds_up_no_other(fake, served):
    served.prompts = prompts(30, 1)
    fake.before = lambda call: error(500) if "Article 0 " in call.prompt else None
    served.run(retry_seconds=0, concurrency=2)
    assert sum(reply is None for reply in served.replies()) == 1


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (error(429, "You exceeded your quota", "insufficient_quota"), "no quota left.*Add credit"),
        (error(429, "", "project_spend_limit_exceeded"), "no quota left"),
        (error(402, "Insufficient balance"), "no quota left"),
        (error(401, "Incorrect API key"), "does not accept the key in OPENAI_API_KEY"),
        (error(404, "The model does not exist", "model_not_found"), "does not serve gpt-5.2.*`name`"),
        (Http(200, {"error": "Unexpected endpoint or method."}), "does not serve"),
        (error(429, "Request too large on tokens per min (TPM)"), "higher rate limit"),
        (
            error(429, "Daily limit", retry_after="36000"),
            r"not to try again soon \(retry-after: 36000\).*Run again later",
        ),
        (error(400, "max_completion_tokens is too large: 128"), "rejects the request.*too large"),
    ],
)
def test_a_fault_that_will_not_pass_stops_at_once(fake, hosted, fault, words):
    fake.before = lambda call: fault
    with pytest.raises(UserError, match=f"(?s){words}"):
        hosted.run(concurrency=1)
    assert len(fake.calls) == 1
    assert hosted.spent() == 0


@pytest.mark.parametrize("fault", [error(503, x_should_retry="false"), error(503, retry_after="36000")])
def test_a_server_that_asks_for_no_retry_soon_gets_none(fake, served, pauses, fault):
    fake.before = lambda call: fault
    with pytest.raises(UserError, match=r"(?s)asks us not to try again soon.*Run again later"):
        served.run(concurrency=1)
    assert pauses == []


def test_a_password_in_the_environments_address_reaches_no_message(fake, hosted, monkeypatch, capsys):
    monkeypatch.setenv("OPENAI_BASE_URL", fake.url.replace("//", "//me:hunter2@"))
    fake.before = lambda call: DROP
    with pytest.raises(UserError, match=f"{fake.url} failed 3 times") as stop:
        hosted.run(retry_seconds=0)
    assert "hunter2" not in str(stop.value) + "".join(capsys.readouterr())


def test_nothing_listening(served):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}/v1"
        with pytest.raises(UserError, match=f"(?s)nothing answers at {url}.*Start the server"):
            served.run(base_url=url)


@pytest.mark.parametrize(
    "rejection",
    [
        error(400, "Input tokens exceed the configured limit", "context_length_exceeded"),
        error(400, "This model's maximum context length is 8192 tokens."),
        error(500, "the request exceeds the available context size"),
        error(500, "", "exceed_context_size_error"),
        error(502, "", "context_length_exceeded"),
        Http(413, b"Request Entity Too Large"),
    ],
)
def test_a_prompt_rejected_as_too_long_overflows(fake, served, rejection):
    fake.before = lambda call: rejection if "Article 1" in call.prompt else None
    assert served.statuses() == ["ok"] * 3 + ["overflow"] * 3


def test_a_declared_window_holds_and_raising_it_asks_only_the_overflow(fake, served):
    served.prompts = [*prompts(1, 1, words=20), *prompts(1, 1, words=150), *prompts(1, 1, words=900)]
    assert served.statuses(max_model_len=300) == ["ok", "overflow", "overflow"]
    assert len(fake.calls) == 2, "a prompt that cannot fit is not sent"
    assert served.statuses(max_model_len=3000) == ["ok"] * 3
    assert len(fake.calls) == 4


def test_reasoning_that_uses_up_the_budget(fake, hosted, capsys):
    def think(call, completion):
        if "Article 0" in call.prompt and call.settings["max_completion_tokens"] < 500:
            edit(finish_reason="length", message={"content": ""})(call, completion)
            used = {"completion_tokens": 128, "completion_tokens_details": {"reasoning_tokens": 128}}
            completion["usage"] |= used

    fake.after = think
    assert hosted.statuses() == ["cut_off"] * 3 + ["ok"] * 3
    assert hosted.replies()[0].details["reasoning_tokens"] == 128
    assert "3 answers were cut off. Raise `answer_budget`" in hosted.told(capsys)
    assert hosted.statuses(answer_budget=500) == ["ok"] * 6
    assert len(fake.calls) == 9


def test_an_answer_cut_by_the_window_waits_for_a_wider_one(fake, served):
    def cut(call, completion):
        edit(finish_reason="length")(call, completion)
        completion["usage"] = {"prompt_tokens": 290, "completion_tokens": 10}

    fake.routes["GET", "/v1/models"] = lambda *_: Http(
        200, {"data": [{"id": "some-model", "max_model_len": 300}]}
    )
    fake.after = cut
    assert served.statuses() == served.statuses(answer_budget=200) == ["cut_off"] * 6
    assert len(fake.calls) == 6
    with pytest.raises(UserError, match="the server's window is 300"):
        served.run(max_model_len=600)
    fake.after = None
    del fake.routes["GET", "/v1/models"]
    assert served.statuses() == ["ok"] * 6


@pytest.mark.parametrize(
    ("after", "status", "text"),
    [
        (edit(message={"content": None, "refusal": "I cannot."}), "refused", "I cannot."),
        (edit(message={"content": None}, finish_reason="content_filter"), "refused", ""),
        (lambda *_: error(400, "Your prompt was flagged", "invalid_prompt"), "refused", ""),
        (edit(message={"content": "A"}, finish_reason="END_TURN"), "ok", "A"),
        (edit(message={"content": "A"}, native_finish_reason="MAX_TOKENS"), "cut_off", "A"),
        (edit(message={"content": ""}, finish_reason="RECITATION"), "refused", ""),
        (edit(message={"content": None}, finish_reason="length"), "cut_off", ""),
        (edit(message={"content": "A"}, finish_reason=None), "ok", "A"),
        (edit(message={"content": "A", "reasoning_content": "B"}), "ok", "A"),
        (edit(message={"content": [{"type": "thinking"}, {"type": "text", "text": "A"}]}), "ok", "A"),
    ],
)
def test_the_status_of_an_odd_reply(fake, served, after, status, text):
    fake.after = after
    assert {(reply.status, reply.text) for reply in served.run()} == {(status, text)}


@pytest.mark.parametrize(
    "usage",
    [None, {}, "none", {"prompt_tokens": 0, "completion_tokens": 0}, {"prompt_tokens_details": None}],
)
def test_missing_usage_is_ok_and_billed_at_its_most(fake, hosted, usage):
    fake.after = lambda call, completion: completion.update(usage=usage)
    assert {(reply.status, reply.prompt_tokens) for reply in hosted.run()} == {("ok", None)}
    assert hosted.spent() > fake.bill


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_job_loses_no_answer_that_it_received(fake, hosted, stop):
    hosted.prompts = prompts(30, 2)
    fake.before = lambda call: time.sleep(0.02)
    job = hosted.start(concurrency=4)
    wait_until(lambda: len(fake.answered) >= 10)
    job.send_signal(stop)
    assert job.wait() != 0
    wait_until(lambda: not fake.in_flight)
    stored = sum(reply is not None for reply in hosted.replies())
    assert len(fake.answered) - (4 if stop == signal.SIGKILL else 0) <= stored < 60
    assert hosted.spent() >= fake.bill
    before = len(fake.calls)
    assert hosted.statuses() == ["ok"] * 60
    assert len(fake.calls) - before == 60 - stored


def test_ctrl_c_ends_a_job_that_waits_out_a_long_rate_limit(fake, hosted):
    fake.before = lambda call: error(429, "Slow down", retry_after="600")
    job, log = hosted.start(concurrency=1), hosted.store / "log"
    wait_until(lambda: log.exists() and "attempt 1 failed" in log.read_text(encoding="utf-8"))
    job.send_signal(signal.SIGINT)
    assert job.wait(timeout=120) == 130
    assert (len(fake.calls), hosted.spent()) == (1, 0)


def test_an_echoed_key_reaches_no_file(fake, hosted):
    faults = [
        error(500, f"Bad {KEY}"),
        error(400, f"Too many tokens for {KEY}"),
        None,
        error(400, f"No, {KEY}"),
    ]
    fake.before = lambda call: faults.pop(0) if faults else None
    fake.answer = lambda prompt: f"Your key is {KEY}"
    assert hosted.start(concurrency=1).wait() == 0
    written = b"".join(path.read_bytes() for path in hosted.store.rglob("*") if path.is_file())
    assert written.count(b"[key]") >= 4
    assert KEY.encode() not in written
