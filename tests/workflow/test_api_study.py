"""Whole studies against the fake API."""

import os
import random
import re
import signal

from support.api_jobs import KEY, wait_until
from support.fake_openai import DROP, FakeOpenAI, Http, error
from support.fake_openai_batches import FakeBatches
from support.studies import SMALL, Study

CONCURRENCY = 32
QUERIES = 8 * 25 * 5
FAULTS = [
    error(408, retry_after_ms="1"),
    error(429, "Slow down", "rate_limit_exceeded", retry_after_ms="1"),
    error(503, retry_after_ms="1"),
    DROP,
    Http(200, b"<html>"),
]


def tables(study):
    return {path.name: path.read_bytes() for path in (study.results / "tables").glob("*.tsv")}


def study_of(folder, fake):
    entry = {"backend": "openai", "name": "fake", "base_url": fake.url, "concurrency": CONCURRENCY}
    settings = {"corpus": {"source": "starter"}, "sizes": [150], "model_catalog": {"fake": entry}}
    return Study(folder, settings | {"models": ["fake"], "layouts": 8})


def test_faults_and_two_kills_change_no_table(tmp_path):
    chance = random.Random(1)
    with FakeOpenAI() as healthy, FakeOpenAI() as failing:
        failing.before = lambda call: chance.choice(FAULTS) if chance.random() < 0.2 else None
        clean, troubled = study_of(tmp_path / "clean", healthy), study_of(tmp_path / "troubled", failing)
        clean.run("tables")
        for answers in (200, 600):
            process = troubled.start("tables")
            wait_until(lambda answers=answers: len(failing.answered) >= answers, seconds=600, pause=0.01)
            os.killpg(process.pid, signal.SIGKILL)
            process.communicate()
            wait_until(lambda: not failing.in_flight)
        troubled.run("tables")

    assert len(healthy.calls) == QUERIES
    assert len(failing.calls) > 1.15 * QUERIES
    assert "wins.tsv" in tables(clean)
    assert tables(troubled) == tables(clean)
    assert troubled.answers().equals(clean.answers())
    assert len(troubled.records()) == QUERIES
    assert len(failing.answered) - QUERIES <= 2 * CONCURRENCY


def test_two_models_share_the_cap_and_the_one_that_is_suggested_finishes_both(tmp_path):
    with FakeOpenAI() as fake:
        FakeBatches(fake)
        environment = {"OPENAI_BASE_URL": fake.url, "OPENAI_API_KEY": KEY}
        batched = {"backend": "openai", "name": "gpt-5.2", "mode": "batch"}
        models = {"models": ["batched", "gpt-5.2"], "model_catalog": {"batched": batched}}
        study = Study(tmp_path, SMALL | models | {"budget_usd": 0.008})
        output = study.fail("answers", env=environment)
        assert "stopped at the cap" in output
        assert "The model batched did not finish" in output
        assert "The model gpt-5.2 did not finish" in output
        assert 0 < fake.bill <= 0.008
        suggested = min(map(float, re.findall(r"To finish them, set `budget_usd: ([0-9.]+)`", output)))
        output += study.run("answers", env=environment, budget_usd=suggested)
        assert fake.bill <= suggested

    assert set(study.answers()["status"]) == {"ok"}
    assert len(fake.calls) == len(study.answers()) == 64
    assert KEY not in output
    assert not any(KEY.encode() in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
