"""Batch mode against the fake of the documented protocol, which always shuffles its output."""

from collections import Counter

import pytest

from crossneedle.domain.errors import UserError
from crossneedle.inference.backends.openai import batch, batch_api
from crossneedle.inference.store.batches import Batches
from support.api_jobs import Job, prompts, wait_until
from support.fake_openai import DROP, Http, error
from support.fake_openai_batches import FakeBatches

pytest_plugins = ["support.api_fixtures"]


@pytest.fixture
def provider(fake):
    fake.answer = lambda prompt: f"{prompt[:9]}\u2028{prompt[-5:]}"
    return FakeBatches(fake)


@pytest.fixture
def job(hosted, provider):
    hosted.entry["mode"], hosted.prompts = "batch", prompts(4, 3)
    return hosted


def assert_each_is_answered_and_paid_once(job, fake):
    assert [reply.text for reply in job.replies()] == [fake.answer(r.text) for r in job.shard().calls]
    assert set(Counter(call.digest for call in fake.answered).values()) == {1}
    assert job.spent() == pytest.approx(fake.bill, abs=1e-7)
    assert not Batches(job.store, job.shard().model.identity).open()


def kill_while_waiting(job, provider):
    provider.held = True
    process = job.start()
    wait_until(lambda: provider.looked_up)
    process.kill()
    process.wait()
    provider.held = False


def test_answers_are_joined_on_their_ids(job, fake, provider):
    assert job.run()[0].details["tier"] == "batch"
    assert_each_is_answered_and_paid_once(job, fake)
    assert provider.batches["batch_0"]["input_file_id"] not in provider.files


@pytest.mark.parametrize("limit", ["requests", "bytes", "tokens"])
def test_batches_are_split(job, fake, provider, monkeypatch, limit):
    if limit == "requests":
        monkeypatch.setattr(batch, "MOST_REQUESTS", 5)
    elif limit == "bytes":
        monkeypatch.setattr(batch, "MOST_BYTES", 2000)
        provider.most_bytes = 2000
    else:
        job.entry["batch_tokens"], provider.queue_tokens = 150, 200
    job.run()
    assert len(provider.batches) >= 3
    assert {made["status"] for made in provider.batches.values()} == {"completed"}
    assert_each_is_answered_and_paid_once(job, fake)


def test_a_queue_smaller_than_declared_is_learned(job, fake, provider):
    provider.queue_tokens = 100
    job.run()
    assert provider.batches["batch_0"]["status"] == "failed"
    assert_each_is_answered_and_paid_once(job, fake)


def test_a_queue_with_no_room_stops_the_job(job, provider):
    provider.queue_tokens = 1
    with pytest.raises(UserError, match="no room for even one prompt"):
        job.run()
    assert job.spent() == 0


def test_the_error_file_of_a_completed_batch_is_read(job, fake, provider):
    def failing(call):
        if "Article 0" in call.prompt:
            return error(400, "Too long", "context_length_exceeded")
        return error(500) if "Article 1" in call.prompt and len(provider.batches) == 1 else None

    fake.before = failing
    assert job.statuses() == ["overflow"] * 3 + ["ok"] * 9
    assert [len(lines) for lines in provider.inputs.values()] == [12, 3]


def test_an_expired_batch_keeps_what_it_finished(job, fake, provider):
    provider.expire_after = [5, 0]
    job.run()
    assert [len(lines) for lines in provider.inputs.values()] == [12, 7, 7]
    assert_each_is_answered_and_paid_once(job, fake)


@pytest.mark.parametrize(
    ("fault", "words", "batches"),
    [(error(500), "HTTP 500", 4), (error(400, "Bad seed", param="seed"), "Bad seed", 1)],
)
def test_batches_that_cannot_succeed_end(job, fake, provider, fault, words, batches):
    fake.before = lambda call: fault
    with pytest.raises(UserError, match=words):
        job.run(seed=1)
    assert len(provider.batches) == batches


def test_a_choice_of_ours_that_is_rejected_gives_way(job, fake):
    fake.before = lambda call: (
        error(400, "No", param="temperature") if "temperature" in call.settings else None
    )
    job.run()
    assert_each_is_answered_and_paid_once(job, fake)


@pytest.mark.parametrize("loss", [DROP, error(500)])
def test_a_lost_reply_to_create_makes_no_second_batch(job, fake, provider, loss):
    provider.after_create = lambda made: loss
    job.run()
    assert len(provider.batches) == 1
    assert_each_is_answered_and_paid_once(job, fake)


@pytest.mark.parametrize(
    "damaged",
    [Http(200, {}), Http(200, b"{"), Http(200, b"<html>", {"content-type": "text/html"}), error(503), DROP],
)
def test_a_damaged_list_of_batches_is_not_taken_for_an_empty_one(job, fake, provider, monkeypatch, damaged):
    monkeypatch.setattr(batch_api, "SECONDS_TO_APPEAR", 0)
    (route,), losses = [route for route in fake.routes if "limit" in route[1]], [damaged]
    listed = fake.routes[route]
    fake.routes[route] = lambda *call: losses.pop() if losses else listed(*call)
    provider.after_create = lambda made: DROP
    job.run()
    assert (len(provider.batches), losses) == (1, [])


def test_a_create_that_never_arrived_is_sent_again(job, fake, provider):
    create, losses = fake.routes["POST", "/v1/batches"], [DROP]
    fake.routes["POST", "/v1/batches"] = lambda *call: losses.pop() if losses else create(*call)
    job.run()
    assert_each_is_answered_and_paid_once(job, fake)


@pytest.mark.parametrize(("path", "arrives"), [("files", True), ("batches", False), ("batches", True)])
def test_a_kill_during_submission(job, fake, provider, path, arrives):
    route = fake.routes["POST", f"/v1/{path}"]

    def kill(*call):
        fake.routes["POST", f"/v1/{path}"] = route
        if arrives:
            route(*call)
        process.kill()
        return DROP

    fake.routes["POST", f"/v1/{path}"] = kill
    process = job.start()
    process.wait()
    # Newer batches of other people push ours off the list's first page.
    others = {f"other_{n}": {"id": f"other_{n}", "status": "completed", "created_at": 2e9} for n in range(5)}
    provider.batches |= others
    job.run()
    assert len(provider.inputs) == 1
    assert_each_is_answered_and_paid_once(job, fake)


@pytest.mark.parametrize("mode", ["batch", "live"])
def test_a_kill_while_waiting_and_the_next_run_in_any_mode(job, fake, provider, mode):
    kill_while_waiting(job, provider)
    assert job.spent() > 0 == fake.bill, "an open batch counts against the cap"
    job.run(mode=mode)
    assert len(provider.batches) == 1
    assert_each_is_answered_and_paid_once(job, fake)


def test_a_changed_study_stores_all_that_the_batch_holds(job, fake, provider):
    kill_while_waiting(job, provider)
    Job(job.store, job.entry, job.prompts[:2], study="another").run(answer_budget=200)
    assert_each_is_answered_and_paid_once(job, fake)


def test_a_batch_that_no_run_needs_is_collected_with_its_own_config_at_no_cost(job, fake, provider):
    smaller = Job(job.store, job.entry, job.prompts[:2])
    smaller.run()
    provider.looked_up.clear()
    kill_while_waiting(job, provider)
    smaller.run()
    assert job.replies().count(None) == 10
    job.prompts, job.budget_usd = prompts(5, 3), 0
    with pytest.raises(UserError, match="stopped at the cap"):
        job.run()
    job.prompts = prompts(4, 3)
    assert_each_is_answered_and_paid_once(job, fake)


def test_a_batch_stores_no_overflow_of_a_prompt_that_fits_the_declared_window(fake, provider, served):
    fake.before = lambda call: error(400, "Too long", "context_length_exceeded")
    with pytest.raises(UserError, match="`max_model_len` is 32,768, but the server rejects"):
        served.run(mode="batch", max_model_len=32768)
    assert served.replies() == [None] * 6
    fake.before = None
    assert served.statuses() == ["ok"] * 6


def test_a_batch_that_the_key_cannot_see_is_not_bought_again(job, fake, provider):
    kill_while_waiting(job, provider)
    provider.batches.clear()
    with pytest.raises(UserError, match=r"batch_0, which .* does not show"):
        job.run()
    assert len(provider.inputs) == 1


def test_open_batches_stay_under_the_cap_and_raising_it_finishes(job, fake, provider):
    job.prompts, job.budget_usd = prompts(12, 1, 900), 0.011
    with pytest.raises(UserError, match="stopped at the cap"):
        job.run()
    assert 0.005 < fake.bill <= 0.011
    job.budget_usd = 1
    job.run()
    assert_each_is_answered_and_paid_once(job, fake)


def test_a_server_without_batches(served):
    with pytest.raises(UserError, match=r"(?s)has no Batch API.*mode: live"):
        served.run(mode="batch")
