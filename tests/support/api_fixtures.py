"""Fixtures of the tests of the `openai` back end, which name this module in `pytest_plugins`."""

import pytest

from crossneedle.inference.backends.openai import batch, batch_calls, retries
from crossneedle.io.notices import notice
from support.api_jobs import KEY, Job
from support.fake_openai import FakeOpenAI


@pytest.fixture
def fake(monkeypatch):
    """The fake API, also in the place of the hosted one. Pauses are cut short."""
    monkeypatch.setattr(retries, "FIRST_PAUSE", 0.002)
    monkeypatch.setattr(batch, "FIRST_PAUSE", 0.002)
    monkeypatch.setattr(batch_calls, "SECONDS_TO_APPEAR", 0.1)
    getattr(notice, "cache_clear", lambda: None)()
    with FakeOpenAI() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        yield server


@pytest.fixture
def served(fake, tmp_path):
    return Job(tmp_path, {"name": "some-model", "base_url": fake.url})


@pytest.fixture
def hosted(fake, tmp_path):
    return Job(tmp_path, {"name": "gpt-5.2-2025-12-11"})
