"""What counts towards the cap, against a FAKE API. No public address is resolved or contacted."""

import json

import pytest

from crossneedle.config.entries import parse_entry
from crossneedle.domain.calls import Reply
from crossneedle.domain.errors import UserError
from crossneedle.inference.backends.openai import backend
from crossneedle.inference.backends.openai.bodies import BodyBuilder
from crossneedle.inference.backends.openai.inspector import ApiInspector
from crossneedle.inference.backends.openai.prices import tariff_of
from crossneedle.inference.backends.openai.providers import may_bill
from support.api_jobs import KEY, prompts

pytest_plugins = ["support.api_fixtures"]

PRICE = {"input": 2, "cached_input": 0.2, "output": 10}
PUBLIC = "https://llm.example.com/v1"


def entry_at(url, name="some-model", **keys):
    return parse_entry({"backend": "openai", "name": name, "base_url": url, **keys})


@pytest.fixture
def unconnected(monkeypatch):
    monkeypatch.setattr(backend, "Connection", lambda *_: pytest.fail("A connection was about to be made."))


@pytest.mark.parametrize(
    "host",
    [
        "localhost",
        "127.0.0.1",
        "[::1]",
        "10.1.2.3",
        "192.168.0.9",
        "100.64.0.7",
        "gpu-7",
        "Box.Local.",
        "a.internal",
    ],
)
def test_a_local_address_is_free(host):
    entry = entry_at(f"http://{host}:8000/v1", "gpt-4o")
    assert (may_bill(entry), tariff_of(entry)) == (False, None)


@pytest.mark.parametrize("host", ["llm.example.com", "localhost.example.com", "172.32.0.1", "[2600::1]"])
def test_a_public_address_needs_a_price_before_anything_is_sent(served, unconnected, host):
    with pytest.raises(UserError, match=r"(?s)price of some-model is not known.*\{input: 0, output: 0\}"):
        served.run(base_url=f"https://{host}/v1")


def test_a_price_may_be_zero(served):
    assert backend.open_backend(served.shard(base_url=PUBLIC, price={"input": 0, "output": 0}).model)


def test_stored_answers_need_no_price(served, request):
    texts = [reply.text for reply in served.run()]
    request.getfixturevalue("unconnected")
    assert [reply.text for reply in served.run(base_url=PUBLIC)] == texts


@pytest.mark.parametrize(
    ("url", "name", "usd"),
    [
        ("https://openrouter.ai/api/v1", "anthropic/claude-sonnet-4.5", 3 + 15),
        ("https://api.anthropic.com/v1", "claude-sonnet-4-5", 3 + 15),
        ("https://generativelanguage.googleapis.com/v1beta/openai", "models/gemini-2.5-flash", 0.3 + 2.5),
    ],
)
def test_a_known_providers_price_is_looked_up(url, name, usd):
    assert tariff_of(entry_at(url, name)).cost("live", 1000, 1000) == pytest.approx(usd / 1000)


def test_a_deployments_name_gives_no_price():
    assert tariff_of(entry_at("https://ours.openai.azure.com/openai/v1", "gpt-4o")) is None


def test_thinking_that_shows_only_in_the_total_is_billed_and_capped(fake, served):
    usage = {"prompt_tokens": 100, "completion_tokens": 5, "total_tokens": 1105}
    fake.after = lambda call, completion: completion.update(usage=usage)
    each = (100 * 2 + 1005 * 10) / 1e6
    served.budget_usd = 3.5 * each
    with pytest.raises(UserError, match="stopped at the cap"):
        served.run(price=PRICE)
    assert served.spent() == pytest.approx(len(fake.answered) * each)
    assert len(fake.answered) == 3
    assert {reply.details["reasoning_tokens"] for reply in served.replies() if reply} == {1000}


@pytest.fixture
def azure(fake, served, monkeypatch):
    """A deployment of gpt-6-luna, at the price that the fake charges for it."""
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", KEY)
    fake.routes["POST", "/openai/deployments/ours/chat/completions.*"] = lambda _, body, headers: (
        fake.complete(json.loads(body) | {"model": "gpt-6-luna"}, headers)
    )
    served.prompts = prompts(words=1500)
    served.entry = {
        "name": "ours",
        "base_url": fake.url.removesuffix("/v1"),
        "api_version": "2026-10-01",
        "price": {"input": 0.1, "cached_input": 0.01, "output": 0.5},
        "concurrency": 1,
    }
    return served


def test_azures_cache_writes_are_billed_and_its_cache_is_hit(fake, azure):
    replies = azure.run()
    assert azure.spent() == pytest.approx(fake.bill, rel=1e-3)
    assert [bool(reply.cached_tokens) for reply in replies] == [False, False, True, False, True, True]


def test_cache_writes_that_azure_does_not_report_are_billed(fake, azure):
    fake.after = lambda call, completion: completion["usage"].update(prompt_tokens_details={})
    azure.prompts = azure.prompts[:1]
    azure.run()
    assert azure.spent() == pytest.approx(fake.bill, rel=1e-2)


def test_a_gateways_own_bill_counts_where_it_is_higher(fake, served):
    def bill(call, completion):
        completion["provider"], completion["usage"]["cost"] = "Dear", 0.01

    fake.after = bill
    served.run(price=PRICE)
    assert served.spent() == pytest.approx(0.06)


def test_what_anthropic_ignores_is_neither_sent_nor_recorded_as_applied(served):
    entry = entry_at("https://api.anthropic.com/v1", "claude-sonnet-4-5", reasoning_effort="high", seed=1)
    assert (
        not {"reasoning_effort", "seed"}
        & BodyBuilder(entry).build(served.shard().calls[0], "live", shared=False).keys()
    )
    released = Reply("ok", "Delcroft", details={"tier": "live", "temperature": 0, "reasoning_effort": "high"})
    ignored = {"ignored by the provider"}
    assert ApiInspector(entry).applied_settings([released]) == {
        "temperature": {0},
        "reasoning_effort": ignored,
        "seed": ignored,
    }
