"""What the `openai` back end sends, to whom and in which order."""

import time

import pytest

from crossneedle.config.load import check_study
from crossneedle.domain.errors import UserError
from support.api_jobs import KEY, prompts, wait_until
from support.fake_openai import Http, error

pytest_plugins = ["support.api_fixtures"]

CAP = {"max_completion_tokens": 128, "store": False, "service_tier": "default"}
ROOMY = {"max_completion_tokens": 4224}
PRICE = {"input": 1, "output": 1}


@pytest.mark.parametrize(
    ("entry", "sent"),
    [
        ({}, {"reasoning_effort": "none", "temperature": 0}),
        ({"mode": "flex"}, {"reasoning_effort": "none", "temperature": 0, "service_tier": "flex"}),
        ({"reasoning_effort": "high", "seed": 3}, {"reasoning_effort": "high", "seed": 3} | ROOMY),
        ({"name": "gpt-5"}, {"reasoning_effort": "minimal"}),
        ({"name": "o4-mini"}, {"reasoning_effort": "low"} | ROOMY),
        ({"name": "gpt-4.1"}, {"temperature": 0}),
        (
            {"name": "gpt-6-luna"},
            {"reasoning_effort": "none", "temperature": 0, "prompt_cache_options": {"mode": "explicit"}},
        ),
    ],
)
def test_a_hosted_model_gets_what_it_accepts(fake, hosted, entry, sent):
    hosted.run(**entry)
    assert len(fake.calls) == 6
    settings = fake.calls[0].settings
    assert settings == CAP | sent | {name: settings[name] for name in ("model", "prompt_cache_key")}


def test_a_server_gets_the_plainest_request(fake, served):
    served.run(chat_template_kwargs={"enable_thinking": False}, extra_body={"top_k": 1})
    plain = {"model": "some-model", "max_tokens": 128, "temperature": 0}
    assert fake.calls[0].settings == plain | {"chat_template_kwargs": {"enable_thinking": False}, "top_k": 1}
    assert {call.prompt for call in fake.calls} == {request.text for request in served.shard().calls}
    assert served.replies()[0].details["served_model"] == "some-model"
    assert not (served.store / "spending").exists()


def test_our_own_choices_give_way_and_declared_ones_do_not(fake, hosted, capsys):
    def choosy(call):
        if call.settings.get("reasoning_effort") in ("none", "minimal"):
            return error(400, "Unsupported value", "unsupported_value", "reasoning_effort")
        return None

    fake.before = choosy
    details = hosted.run(name="gpt-6-luna")[0].details
    assert (details["reasoning_effort"], details.get("temperature")) == ("low", None)
    assert fake.answered[0].settings["max_completion_tokens"] == 4224
    assert "its answers are sampled" in hosted.told(capsys)
    with pytest.raises(UserError, match="Unsupported parameter: 'temperature'"):
        hosted.run(temperature=0)


@pytest.mark.parametrize(
    ("owner", "sent"),
    [
        ("vllm", {"repetition_penalty": 1, "skip_special_tokens": False}),
        ("library", {"reasoning_effort": "none"}),
    ],
)
def test_vllm_and_ollama_get_what_they_need(fake, served, owner, sent):
    fake.routes["GET", "/v1/models"] = lambda *_: Http(
        200, {"data": [{"id": "some-model", "owned_by": owner}]}
    )
    served.run(chat_template_kwargs={"enable_thinking": False})
    assert all(sent.items() <= call.settings.items() for call in fake.calls)


def test_a_server_that_wants_the_newer_name_for_the_cap(fake, served):
    wrong = error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    fake.before = lambda call: wrong if "max_tokens" in call.settings else None
    assert served.statuses() == ["ok"] * 6


def test_a_base_model_gets_completions_and_its_stop_rule(fake, served):
    fake.answer = lambda prompt: "\n John Delcroft\nQuestion: Who else?"
    fake.after = lambda call, completion: completion["choices"][0].update(finish_reason="length")
    served.stop = "line"
    assert {(reply.status, reply.text) for reply in served.run(template="base")} == {
        ("ok", "\n John Delcroft")
    }
    assert [path for _, path, _ in fake.requests].count("/v1/completions") == 6
    assert "stop" not in fake.calls[0].settings


@pytest.mark.parametrize("name", ["gpt-5.2", "gpt-6-luna"])
def test_a_haystacks_first_question_fills_the_cache_for_the_others(fake, hosted, name):
    hosted.prompts = prompts(3, 5, words=1200)
    fake.before = lambda call: time.sleep(0.05)
    replies = hosted.run(name=name, mode="flex", concurrency=6)
    assert [reply.cached_tokens > 1024 for reply in replies] == [False, True, True, True, True] * 3
    assert sum("written_tokens" in reply.details for reply in replies) == (3 if name == "gpt-6-luna" else 0)
    assert 3 < fake.most_in_flight <= 6
    assert hosted.spent() == pytest.approx(fake.bill, abs=1e-7)
    assert sum(reply.details["cost_usd"] for reply in replies) == pytest.approx(fake.bill)


def test_a_context_too_short_to_cache_makes_no_one_wait(fake, served):
    served.prompts = prompts(1, 4)
    fake.before = lambda call: wait_until(lambda: fake.most_in_flight == 4, seconds=5)
    assert served.statuses(retry_seconds=0) == ["ok"] * 4
    assert len(fake.calls) == 4


def test_nothing_meant_for_openai_reaches_another_server(fake, served, monkeypatch):
    for name in ("OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_ADMIN_KEY"):
        monkeypatch.setenv(name, KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Secret: {KEY}")
    served.run()
    assert KEY not in str(fake.requests)
    assert not any("authorization" in headers for *_, headers in fake.requests)

    served.run(name="another", api_key_env="OPENAI_API_KEY")
    assert [name for name, value in fake.calls[-1].headers.items() if KEY in value] == ["authorization"]


def test_a_missing_key_matters_only_while_answers_are_missing(fake, hosted, monkeypatch):
    hosted.run()
    monkeypatch.delenv("OPENAI_API_KEY")
    assert hosted.statuses() == ["ok"] * 6
    with pytest.raises(UserError, match="OPENAI_API_KEY is not set"):
        hosted.run(seed=2)


def test_a_model_that_is_shut_down_names_its_successor(fake, hosted):
    with pytest.raises(UserError, match=r"(?s)shut down on 2026-12-11.*successor is gpt-6-luna"):
        hosted.run(name="gpt-5-nano-2025-08-07")
    fake.routes["GET", "/v1/models/gpt-5.2"] = lambda *_: Http(200, {"shutdown_date": "2020-01-01"})
    with pytest.raises(UserError, match="shut down on 2020-01-01"):
        hosted.run(name="gpt-5.2")
    assert not fake.calls


def test_a_coming_shutdown_is_announced(fake, hosted, capsys):
    fake.routes["GET", "/v1/models/.*"] = lambda *_: Http(200, {"shutdown_date": "2999-01-01"})
    assert hosted.statuses() == ["ok"] * 6
    assert "will be shut down on 2999-01-01" in hosted.told(capsys)


def test_a_hosted_model_with_no_known_price_does_not_start(fake, hosted):
    with pytest.raises(UserError, match="price of brand-new is not known"):
        hosted.run(name="brand-new")
    assert not fake.requests
    assert hosted.statuses(price=PRICE) == ["ok"] * 6


@pytest.mark.parametrize(
    ("change", "keyed"),
    [
        ({"mode": "batch", "concurrency": 1, "price": PRICE, "api_key_env": "A", "batch_tokens": 5}, False),
        ({"base_url": "http://127.0.0.1:9/v1", "timeout_seconds": 1, "retry_seconds": 1}, False),
        ({"temperature": 0}, True),
        ({"reasoning_effort": "low"}, True),
        ({"extra_body": {"top_k": 1}}, True),
        ({"chat_template_kwargs": {"enable_thinking": False}}, True),
    ],
)
def test_what_is_part_of_an_answers_key(served, change, keyed):
    assert (served.shard().calls[0].key != served.shard(**change).calls[0].key) == keyed


@pytest.mark.parametrize(
    "entry",
    [
        {"base_url": f"http://me:{KEY}@127.0.0.1:9/v1"},
        {"base_url": f"http://127.0.0.1:9/v1?key={KEY}"},
        {"base_url": KEY},
        {"api_key_env": KEY},
        {"api_key": KEY},
        {"extra_body": {"api_key": KEY}},
    ],
)
def test_a_key_in_the_config_is_refused_and_not_repeated(entry):
    study = {
        "study": "s",
        "models": ["m"],
        "model_catalog": {"m": {"backend": "openai", "name": "m", **entry}},
    }
    with pytest.raises(UserError, match=next(iter(entry))) as refusal:
        check_study(study, "my.yaml")
    assert KEY not in str(refusal.value)
