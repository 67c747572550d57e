"""What the provenance and the report say was sent to an API."""

from types import SimpleNamespace

import pytest

from crossneedle.report.topics.methods import _models_table
from support.api_jobs import described, prompts
from support.fake_openai import error

pytest_plugins = ["support.api_fixtures"]

SAMPLED = "provider's default sampling"


def in_the_report(description):
    results = SimpleNamespace(models=["model"], label=str, origins={"model": None})
    evidence = SimpleNamespace(results=results, provenance={"models": {"model": description}})
    return _models_table(evidence).rows[0].cells[-1]


def rejecting(name, *values):
    return lambda call: error(400, "No", param=name) if call.settings.get(name) in values else None


@pytest.mark.parametrize(
    ("name", "before", "temperature", "effort"),
    [
        ("gpt-4.1", None, 0, None),
        ("gpt-5.2", None, 0, "none"),
        ("gpt-5", None, SAMPLED, "minimal"),
        ("gpt-5.2", rejecting("reasoning_effort", "none", "minimal"), SAMPLED, "low"),
    ],
)
def test_provenance_holds_what_was_sent(fake, hosted, name, before, temperature, effort):
    fake.before = before
    hosted.run(name=name)
    description = described(hosted)
    assert description["answered_with"]["temperature"] == [temperature]
    assert description["answered_with"].get("reasoning_effort") == (effort and [effort])
    assert f"temperature: {temperature}" in in_the_report(description)


def test_a_prompt_that_was_never_sent_was_not_sampled_and_a_mix_shows(fake, served):
    served.prompts = [*prompts(1, 1), *prompts(1, 1, 900)]
    assert served.statuses(max_model_len=300) == ["ok", "overflow"]
    assert described(served)["answered_with"]["temperature"] == [0]
    fake.before = rejecting("temperature", 0)
    served.run(max_model_len=3000)
    assert f"temperature: 0, {SAMPLED}" in in_the_report(described(served))
