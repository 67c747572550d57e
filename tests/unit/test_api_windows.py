"""A server that is narrower than declared, and a reply whose probe does not finish."""

import pytest

from crossneedle.domain.errors import UserError
from support.api_jobs import prompts, wait_until
from support.fake_openai import error

pytest_plugins = ["support.api_fixtures"]


def narrow(fake, window, manner):
    """Make the fake treat a prompt that is over `window` in that manner."""

    def after(call, completion):
        if completion["usage"]["prompt_tokens"] <= window:
            return None
        if manner == "rejects":
            return error(400, "The prompt is too long")
        completion["usage"]["prompt_tokens"] = window if manner == "cuts" else window // 2 + 2
        return None

    fake.after = after


def asked(fake, job):
    """How often each of the job's prompts was answered, probes aside."""
    return [sum(call.prompt == request.text for call in fake.answered) for request in job.shard().calls]


# The bytes of the shorter prompts show that they fit. The longer ones need a probe.
@pytest.mark.parametrize("words", [4500, 15000])
@pytest.mark.parametrize("manner", ["cuts", "halves", "rejects"])
def test_a_server_narrower_than_declared_stops_the_job_until_it_is_widened(fake, served, manner, words):
    served.prompts = prompts(3, 2, words)
    narrow(fake, 4096, manner)
    with pytest.raises(UserError, match=r"(?s)`max_model_len` is 32,768, but the server.*longer window"):
        served.run(max_model_len=32768)
    assert served.replies() == [None] * 6
    narrow(fake, 32768, manner)
    assert {(reply.status, reply.prompt_tokens > words) for reply in served.run()} == {("ok", True)}


@pytest.mark.parametrize("declared", [None, 4096])
@pytest.mark.parametrize("manner", ["cuts", "halves", "rejects"])
def test_a_prompt_too_long_for_a_true_or_undeclared_window_overflows(fake, served, manner, declared):
    served.prompts = prompts(3, 2, 4500)
    narrow(fake, 4096, manner)
    assert served.statuses(max_model_len=declared) == ["overflow"] * 6
    assert sum(" the the" in call.prompt for call in fake.calls) <= bool(declared)


def test_an_answer_that_ends_well_inside_the_declared_window_stops_the_job(fake, served):
    def cut(call, completion):
        completion["choices"][0]["finish_reason"] = "length"
        completion["usage"] = {"prompt_tokens": 4080, "completion_tokens": 16}

    fake.after = cut
    with pytest.raises(UserError, match="ends an answer at 4,096 tokens"):
        served.run(max_model_len=32768)
    assert served.replies() == [None] * 6


def failing_probes(call):
    return None if call.prompt.startswith("Article") else error(503)


@pytest.mark.parametrize("stop", ["cap", "outage", "kill"])
def test_a_reply_outlives_its_probe_and_is_bought_once(fake, served, stop):
    served.prompts = prompts(1, 1, 900)
    served.entry["price"] = {"input": 2, "output": 10}
    true = fake.billing.count(served.shard().calls[0].text) + 6
    fake.after = lambda call, completion: completion["usage"].update(
        prompt_tokens=completion["usage"]["prompt_tokens"] + 2048 - true
    )
    if stop == "kill":
        fake.before = failing_probes
        process = served.start()
        wait_until(lambda: len(fake.calls) > 1)
        process.kill()
        process.wait()
    else:
        fake.before, served.budget_usd = (None, 0.014) if stop == "cap" else (failing_probes, 10)
        with pytest.raises(UserError, match="stopped at the cap" if stop == "cap" else "HTTP 503"):
            served.run(retry_seconds=0.01)
    assert (served.replies(), asked(fake, served)) == ([None], [1])

    fake.before, served.budget_usd = None, 10
    (reply,) = served.run()
    assert (reply.status, reply.text) == ("ok", fake.answer(fake.calls[0].prompt))
    assert asked(fake, served) == [1]


@pytest.mark.parametrize(("window", "status", "times"), [(1024, "overflow", 1), (8192, "ok", 2)])
def test_a_kept_reply_to_a_cut_prompt_is_never_scored(fake, served, window, status, times):
    served.prompts, fake.before = prompts(1, 1, 900), failing_probes
    narrow(fake, 1024, "cuts")
    fake.answer = lambda prompt: "of a part"
    with pytest.raises(UserError, match="HTTP 503"):
        served.run(retry_seconds=0.01)
    fake.before, fake.answer = None, lambda prompt: "of the whole"
    narrow(fake, window, "cuts")
    (reply,) = served.run()
    assert (reply.status, reply.text) == (status, "of the whole" if status == "ok" else "")
    assert asked(fake, served) == [times]


def test_a_kept_reply_that_left_out_cached_tokens_is_bought_once(fake, served):
    def uncached(call, completion):
        if call.prompt.startswith("Article") and call.prompt.endswith("??"):
            completion["usage"]["prompt_tokens"] = 4

    served.prompts, fake.before, fake.after = prompts(1, 2, 900), failing_probes, uncached
    with pytest.raises(UserError, match="HTTP 503"):
        served.run(retry_seconds=0.01)
    fake.before = None
    assert served.statuses() == ["ok"] * 2
    assert asked(fake, served) == [1, 1]
