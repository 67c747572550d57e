"""The penalties of Ollama and llama.cpp, against FAKE servers."""

from contextlib import closing

import pytest

from crossneedle.domain.calls import Reply
from crossneedle.domain.errors import UserError
from crossneedle.inference.backends.openai.inspector import ApiInspector
from crossneedle.inference.store.answers import Answers
from support.api_jobs import described
from support.fake_ollama import NO_PENALTIES, as_ollama
from support.fake_openai import Http

pytest_plugins = ["support.api_fixtures"]


def store_as_released(job, count):
    """Store the first answers as releases did that recorded no server."""
    shard = job.shard()
    with closing(Answers(job.store, shard.model.identity)) as answers:
        for request in shard.calls[:count]:
            answers.add(request.key, request.limits, Reply("ok", "Old", details={"tier": "live"}))


@pytest.mark.parametrize("parameters", [{}, {"presence_penalty": 1.5, "repeat_penalty": 1.05}])
def test_ollama_answers_with_no_penalty_whatever_its_namespace(fake, served, parameters):
    applied = as_ollama(fake, parameters)
    replies = served.run(chat_template_kwargs={"enable_thinking": False})
    assert applied == [NO_PENALTIES] * 6
    assert [(reply.status, "reasoning" in reply.details) for reply in replies] == [("ok", False)] * 6
    assert described(served)["answered_with"]["engine"] == ["Ollama 0.24.0"]


def test_a_declared_penalty_reaches_ollama(fake, served):
    applied = as_ollama(fake)
    served.run(extra_body={"repeat_penalty": 1.3})
    assert applied == [NO_PENALTIES | {"repeat_penalty": 1.3}] * 6


def test_a_repeat_penalty_that_cannot_be_turned_off_is_refused(fake, served):
    as_ollama(fake, own_api=False)
    with pytest.raises(UserError, match=r"(?s)repeat_penalty of 1\.1.*`PARAMETER repeat_penalty 1`"):
        served.run()
    assert not fake.calls
    applied = as_ollama(fake, {"repeat_penalty": 1, "presence_penalty": 1.5}, own_api=False)
    assert served.statuses() == ["ok"] * 6
    assert applied == [NO_PENALTIES] * 6


def test_ollama_behind_a_proxy_is_known_by_its_reply(fake, served, capsys):
    applied = as_ollama(fake, {"presence_penalty": 1.5}, "0.33.0", own_api=False)
    del fake.routes["POST", "/api/show"]
    served.run(concurrency=1)
    assert applied == [NO_PENALTIES | {"presence_penalty": 1.5}, *[NO_PENALTIES] * 6]
    assert described(served)["answered_with"]["repeat_penalty"] == ["not known"]
    assert "only its /v1 can be reached" in served.told(capsys)


def test_answers_under_penalties_are_not_mixed_with_new_ones(fake, served):
    applied = as_ollama(fake)
    store_as_released(served, 2)
    with pytest.raises(UserError, match=r"(?s)2 stored answers .* repeat_penalty 1\.1.*`revision: no-pen"):
        served.run()
    assert not applied
    assert "Old" not in [reply.text for reply in served.run(revision="no-penalties")]


@pytest.mark.parametrize(("parameters", "version"), [({"repeat_penalty": 1}, "0.24.0"), ({}, "0.32.10")])
def test_answers_that_had_no_penalty_are_kept(fake, served, parameters, version):
    applied = as_ollama(fake, parameters, version)
    store_as_released(served, 2)
    assert [reply.text == "Old" for reply in served.run()] == [True] * 2 + [False] * 4
    assert len(applied) == 4


def test_a_base_prompt_that_was_put_into_a_template_is_asked_again_raw(fake, served):
    fake.answer = lambda prompt: "Raw"
    served.entry["template"] = "base"
    store_as_released(served, 2)
    as_ollama(fake, version="0.33.0", template="<user>{{ .Prompt }}</user>")
    with pytest.raises(UserError, match=r"(?s)2 stored answers .* chat template.*`revision: raw`"):
        served.run()
    assert [reply.text for reply in served.run(revision="raw")] == ["Raw"] * 6
    as_ollama(fake, version="0.33.0")
    assert [reply.text for reply in served.run(revision=None)] == ["Old"] * 2 + ["Raw"] * 4


def test_a_base_prompt_is_not_sent_where_it_would_get_a_template(fake, served):
    as_ollama(fake, version="0.33.0", own_api=False, template="<user>{{ .Prompt }}</user>")
    with pytest.raises(UserError, match="`template: base` would not hold"):
        served.run(template="base")
    assert not fake.calls


def test_a_finished_study_is_checked_too_and_opens_without_its_server(fake, served):
    served.entry["name"] = "some-model:8b"
    store_as_released(served, 6)
    model = served.shard().model
    stored = Answers(served.store, model.identity).refresh()
    ApiInspector(model.entry).check_stored(model, stored)
    as_ollama(fake, {"presence_penalty": 1.5}, "0.33.0")
    with pytest.raises(UserError, match=r"6 stored answers .* presence_penalty 1\.5"):
        ApiInspector(model.entry).check_stored(model, stored)


def test_llama_cpp_gets_no_penalty_and_tells_its_window_under_any_name(fake, served):
    listed = {"data": [{"id": "model.gguf", "owned_by": "llamacpp", "meta": {"n_ctx": 1024}}]}
    fake.routes["GET", "/v1/models"] = lambda *_: Http(200, listed)
    assert {reply.details["window"] for reply in served.run()} == {1024}
    assert all((NO_PENALTIES | {"dry_multiplier": 0}).items() <= call.settings.items() for call in fake.calls)
