"""Azure, headers and prompt caches, against a FAKE API."""

import json

import pytest

from crossneedle.config.entries import parse_entry
from crossneedle.domain.errors import UserError
from crossneedle.inference.backends.openai.prices import likely_cost, tariff_of
from support.api_jobs import prompts
from support.fake_openai import error

pytest_plugins = ["support.api_fixtures"]

SECRET = "team-0123456789abcdefghij"
PRICE = {"input": 3, "cached_input": 0.3, "output": 15}


def test_azure_gets_its_deployment_version_and_own_key(served, fake, monkeypatch):
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", SECRET)
    monkeypatch.setenv("AZURE_OPENAI_AD_TOKEN", "not asked for")
    path = r"/openai/deployments/gpt-6-prod/chat/completions\?api-version=2024-10-21"
    fake.routes["POST", path] = lambda _, body, headers: fake.complete(
        json.loads(body) | {"model": "x"}, headers
    )
    azure = {"base_url": fake.url.removesuffix("/v1"), "name": "gpt-6-prod", "api_version": "2024-10-21"}
    with pytest.raises(UserError, match="price of gpt-6-prod is not known"):
        served.run(**azure)
    assert served.statuses(price=PRICE) == ["ok"] * 6
    assert {(call.headers["api-key"], call.headers.get("authorization")) for call in fake.calls} == {
        (SECRET, None)
    }
    assert not {"reasoning_effort", "prompt_cache_options"} & fake.calls[0].settings.keys()
    assert served.spent() > 0


@pytest.mark.parametrize("header", ["X-Team-Token", "authorization"])
def test_a_header_comes_from_the_environment_and_reaches_no_file(served, fake, monkeypatch, capsys, header):
    with pytest.raises(UserError, match=f"needs the header {header}, and the environment variable TEAM is"):
        served.run(headers_env={header: "TEAM"})
    monkeypatch.setenv("TEAM", f"Bearer {SECRET}")
    fake.answer = lambda prompt: f"Delcroft, says {SECRET}"
    fake.before = lambda call: error(400, f"Not for {SECRET}.") if call.prompt.endswith("???") else None
    served.run()
    assert {call.headers[header.lower()] for call in fake.calls} == {f"Bearer {SECRET}"}
    files = b"".join(path.read_bytes() for path in served.store.rglob("*") if path.is_file()).decode()
    assert "Not for [key]" in files
    assert SECRET not in files + served.told(capsys)


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"headers_env": {"X-Token": SECRET}}, "and not its value"),
        ({"api_version": "2024-10-21"}, "the Azure resource alone"),
        (
            {"api_version": "v", "base_url": "http://127.0.0.1:9/openai/deployments/x"},
            "the Azure resource alone",
        ),
    ],
)
def test_a_faulty_entry_is_refused(keys, said):
    with pytest.raises(ValueError, match=said):
        parse_entry({"backend": "openai", "name": "x", **keys})


@pytest.mark.parametrize(("name", "marks"), [("anthropic/claude-sonnet-4.5", 6), ("claude-sonnet-4-5", 0)])
def test_only_claude_through_openrouter_has_its_haystack_marked(served, fake, name, marks):
    served.prompts = prompts(words=1500)
    served.run(name=name)
    contents = [call.messages[-1]["content"] for call in fake.calls if "Article" in call.prompt]
    marked = [parts for parts in contents if not isinstance(parts, str)]
    assert len(marked) == marks
    for haystack, question in marked:
        assert haystack["cache_control"] == {"type": "ephemeral"}
        assert question.keys() == {"type", "text"}


def test_a_provider_is_priced_by_the_cache_that_it_has(served):
    served.prompts = prompts(haystacks=1, questions=5, words=30_000)

    def in_prompts(name, **keys):
        """The cost of five questions, against that of one with no cache."""
        entry = parse_entry(
            {"backend": "openai", "name": name, "price": PRICE, "base_url": served.entry["base_url"]} | keys
        )
        requests = served.shard().calls
        return likely_cost(requests, entry, tariff_of(entry), "live") / likely_cost(
            requests[:1], entry, tariff_of(entry), "live"
        )

    assert in_prompts("claude-sonnet-4-5") == pytest.approx(5, rel=0.01)
    assert in_prompts("other", cache="none") == pytest.approx(5, rel=0.01)
    assert in_prompts("anthropic/claude-sonnet-4.5") == pytest.approx(1.25 + 4 * 0.1, rel=0.02)
    assert in_prompts("other") == pytest.approx(1 + 4 * 0.1, rel=0.02)
