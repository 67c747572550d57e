"""Empty, broken and rejected replies from the fake API, live and in batches, and what they cost."""

import json
import re
from pathlib import Path

import polars as pl
import pytest

from crossneedle.domain.errors import UserError
from crossneedle.inference.job import answer_shard
from crossneedle.inference.shards import dump_model
from crossneedle.io.files import write_json
from support.api_jobs import Job, described, prompts
from support.designs import paper_scorer
from support.fake_openai import Http, error
from support.fake_openai_batches import FakeBatches

pytest_plugins = ["support.api_fixtures"]

LINES = (Path(__file__).parents[1] / "data" / "reply_cases.jsonl").read_text().splitlines()
CASES = [json.loads(line) for line in LINES]
PRICE = {"input": 2, "output": 10}
UNDER_REASONING = Http(200, {"choices": [{"finish_reason": "stop", "message": {"reasoning": "John"}}]})


@pytest.fixture(params=["live", "batch"])
def job(request, fake, served):
    FakeBatches(fake)
    served.entry["mode"], served.prompts = request.param, prompts(3, 1)
    return served


@pytest.mark.parametrize("case", CASES, ids=[case["case"] for case in CASES])
def test_a_reported_reply(fake, job, case):
    fake.before = lambda call: Http(case["status"], case["body"]) if "Article 0" in call.prompt else None
    reply, *others = job.run()
    assert [other.status for other in others] == ["ok", "ok"]
    if case["expect"] in ("again", "unanswered"):
        assert reply is None
        assert sum("Article 0" in call.prompt for call in fake.calls) == 4
        fake.before = None
        assert job.statuses() == ["ok"] * 3
    elif reply.status == "ok":
        assert paper_scorer().outcome(reply.text, "Delcroft", "Quellman") == case["expect"]
    else:
        assert reply.status == case["expect"]


@pytest.mark.parametrize("status", [400, 403])
def test_rejected_prompts_keep_their_message_and_stop_no_other(fake, job, capsys, status):
    job.prompts = prompts(2, 10)
    fake.before = lambda call: error(status, "Verboten") if "Article 0" in call.prompt else None
    for _ in range(2):
        assert [reply is None for reply in job.run()] == [True] * 10 + [False] * 10
    assert re.search("(?s)10 of its queries got no answer.*Verboten", job.told(capsys))
    assert described(job)["failed"] == 10
    first = pl.read_parquet(job.store / "responses.parquet").row(0, named=True)
    assert (first["status"], first["response"]) == ("failed", f"HTTP {status} (error) Verboten")


@pytest.mark.parametrize(
    ("reply", "words"),
    [(UNDER_REASONING, "every answer under `reasoning`"), (error(400, "Nein"), "rejects.*Nein")],
)
def test_a_fault_of_every_prompt_stops_early(fake, job, reply, words):
    job.prompts, fake.before = prompts(100, 1), lambda call: reply
    with pytest.raises(UserError, match=words):
        job.run(concurrency=2, batch_tokens=10**6)
    assert len(fake.calls) < (30 if job.entry["mode"] == "live" else 110)


def test_half_a_surrogate_pair_in_the_models_name(fake, served):
    fake.after = lambda call, completion: completion.update(model="m\ud83d")
    served.run()
    assert described(served)["answered_with"]["served_model"] == ["m?"]


def test_an_unwritable_store_is_found_before_paying(fake, served):
    (served.store / "answers").touch()
    with pytest.raises(UserError, match="Cannot write to the store"):
        served.run()
    assert not fake.requests


def suggested(stop):
    return float(re.search(r"set `budget_usd: ([\d.]+)`", str(stop.value))[1])


def test_the_cap_holds_on_a_server_that_ignores_the_budget(fake, job):
    job.prompts, job.budget_usd = prompts(40, 1), 1
    fake.answer = lambda prompt: "word " * 7200
    for _ in range(2):
        with pytest.raises(UserError, match="ignores the answer budget") as stop:
            job.run(name="priced", price=PRICE, concurrency=32)
    assert 0.9 < job.spent() <= 1
    job.budget_usd = suggested(stop)
    assert job.statuses() == ["ok"] * 40


def test_the_suggested_cap_finishes_every_priced_model(fake, tmp_path):
    entry = {"name": "priced", "base_url": fake.url, "price": PRICE}
    jobs = [Job(tmp_path, entry | {"seed": seed}, prompts(10, 1, 3000), 0) for seed in (1, 2)]
    other = jobs[1].shard()
    other.save(tmp_path / "plan" / "shards" / "one.json")
    planned = {"model": dump_model(other.model) | {"id": "other"}, "shards": {"one": {}}}
    write_json(tmp_path / "plan" / "plan.json", planned)
    with pytest.raises(UserError, match="those of other") as stop:
        answer_shard(jobs[0].shard(), jobs[0].terminal, [tmp_path / "plan"])
    for job in jobs:
        job.budget_usd = suggested(stop)
        assert job.statuses() == ["ok"] * 10
