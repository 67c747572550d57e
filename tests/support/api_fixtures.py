"""Fixtures of the tests of the `openai` back end, which name this module in `pytest_plugins`."""

import time
from types import SimpleNamespace

import pytest
from openai import _base_client

from crossneedle.inference.backends.openai import batch, batch_api
from crossneedle.io.notices import notice
from support.api_jobs import KEY, Job
from support.fake_openai import FakeOpenAI


@pytest.fixture
def pauses(monkeypatch):
    """The seconds that the SDK chose to wait before each retry. It waits a millisecond in their place."""
    chosen = []

    def sleep(seconds):
        chosen.append(seconds)
        time.sleep(0.001)

    monkeypatch.setattr(_base_client, "time", SimpleNamespace(**vars(time) | {"sleep": sleep}))
    return chosen


@pytest.fixture
def fake(monkeypatch, pauses):
    """The fake API, also in the place of the hosted one. Pauses are cut short."""
    monkeypatch.setattr(batch, "FIRST_PAUSE", 0.002)
    monkeypatch.setattr(batch_api, "SECONDS_TO_APPEAR", 0.1)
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
