"""The cap on spending, held against the fake API's own bill."""

import re
import time

import pytest

from crossneedle.config.entries import parse_entry
from crossneedle.domain.errors import UserError
from crossneedle.inference.backends.openai.prices import tariff_of
from crossneedle.inference.store.spending import Spending
from crossneedle.io.jobs import USER_ERROR_STATUS
from support.api_jobs import Job, prompts, wait_until
from support.fake_openai import DROP, Http

pytest_plugins = ["support.api_fixtures"]


def test_the_cap_stops_cleanly_and_the_one_it_suggests_finishes(fake, hosted):
    hosted.prompts, hosted.budget_usd = prompts(12, 5, 1200), 0.04
    with pytest.raises(UserError, match="stopped at the cap") as stop:
        hosted.run(concurrency=16)
    first_bill = fake.bill
    assert 0.025 < first_bill <= 0.04
    assert sum(reply is not None for reply in hosted.replies()) == len(fake.calls)

    hosted.budget_usd = float(re.search(r"set `budget_usd: ([\d.]+)`", str(stop.value))[1])
    assert hosted.statuses() == ["ok"] * 60
    assert len(fake.calls) == 60
    predicted = float(re.search(r"would cost about USD ([\d.]*\d)", str(stop.value))[1])
    assert 1 < predicted / (fake.bill - first_bill) < 2


def test_a_cap_one_reservation_above_the_bill_is_enough(fake, hosted, tmp_path):
    hosted.prompts = prompts(20, 2, 300)
    hosted.run()
    tight = Job(tmp_path / "other", hosted.entry, hosted.prompts, budget_usd=fake.bill + 0.005)
    assert tight.statuses(concurrency=32) == ["ok"] * 40


def test_the_cap_holds_across_processes_and_kills(fake, tmp_path):
    fake.before = lambda call: time.sleep(0.01)
    jobs = [Job(tmp_path, {"name": "gpt-5.2", "seed": seed}, prompts(80, 1, 600), 0.2) for seed in (1, 2)]
    running = [job.start() for job in jobs]
    wait_until(lambda: len(fake.answered) >= 15)
    for process in running:
        process.kill()
        process.wait()
    assert USER_ERROR_STATUS in [process.wait() for process in [job.start() for job in jobs]]
    assert 0.08 < fake.bill <= jobs[0].spent() <= 0.2
    assert any(None in job.replies() for job in jobs)

    for job in jobs:
        job.budget_usd = 1
        assert job.statuses() == ["ok"] * 80


@pytest.mark.parametrize("times_out", [False, True], ids=["dropped", "timed out"])
def test_a_reply_that_was_billed_and_lost_still_counts(fake, hosted, times_out):
    def lose_the_first(call, completion):
        if call is not fake.calls[0]:
            return None
        return wait_until(lambda: len(fake.calls) > 1) if times_out else DROP

    hosted.prompts, fake.after = prompts(1, 1, 3000), lose_the_first
    assert hosted.statuses(timeout_seconds=0.5) == ["ok"]
    assert len(fake.answered) >= 2
    # A lost attempt stays at its reservation, which allows a token for each byte.
    assert fake.bill <= hosted.spent() < 5 * len(fake.calls) * fake.calls[0].cost


def test_every_attempt_is_on_disk_before_it_is_sent_and_repeats_stay_under_the_cap(fake, hosted):
    hosted.prompts, hosted.budget_usd, counted = prompts(1, 1, 3000), 0.1, []
    fake.before = lambda call: counted.append(hosted.spent())
    fake.after = lambda call, completion: DROP
    with pytest.raises(UserError, match=r"(?s)stopped at the cap.*may have been billed.*RemoteProtocolError"):
        hosted.run()
    assert counted == pytest.approx([counted[0] * attempt for attempt in (1, 2, 3)])
    assert fake.bill <= hosted.spent() == pytest.approx(counted[-1])
    assert hosted.spent() <= 0.1


def test_flex_that_is_served_at_the_ordinary_tier_is_billed_as_such(fake, hosted):
    fake.after = lambda call, completion: completion.update(service_tier="default")
    assert hosted.run(mode="flex")[0].details["tier"] == "live"
    assert hosted.spent() == pytest.approx(2 * fake.bill, abs=1e-7)


def test_a_server_is_counted_once_it_has_a_price(fake, served):
    served.budget_usd = 0
    assert served.statuses() == ["ok"] * 6
    with pytest.raises(UserError, match="stopped at the cap"):
        served.run(name="priced", price={"input": 2, "output": 10})
    served.budget_usd = 1
    served.run()
    assert served.spent() == pytest.approx(fake.bill, abs=1e-7)


PAGE = Http(200, b"<html>Log in</html>")
PRICE = {"input": 2, "output": 10}


@pytest.mark.parametrize("page", [PAGE, Http(200, {"status": "up"})])
def test_an_address_that_serves_only_pages_stops_the_job_soon_and_stores_nothing(fake, served, page):
    served.prompts, fake.before = prompts(20, 1), lambda call: page
    with pytest.raises(UserError, match=r"(?s)gave no completion.*`base_url`.*/v1.*login page"):
        served.run(price=PRICE, concurrency=4)
    assert len(fake.calls) <= 3 * 4
    assert served.replies() == [None] * 20


def test_pages_count_against_the_cap_and_its_message_names_them(fake, served):
    served.budget_usd, fake.before = 0.005, lambda call: PAGE
    with pytest.raises(UserError, match=r"(?s)stopped at the cap.*the reply was a web page"):
        served.run(price=PRICE)
    assert 0 < served.spent() <= 0.005


def test_pages_after_a_completion_are_retried_however_many(fake, served):
    fake.before = lambda call: PAGE if 2 <= len(fake.calls) <= 8 else None
    assert served.statuses(concurrency=1) == ["ok"] * 6


def test_each_study_has_its_own_account_and_shares_the_answers(fake, hosted):
    hosted.run()
    other = Job(hosted.store, hosted.entry, budget_usd=0, study="renamed")
    assert other.statuses() == ["ok"] * 6
    assert other.spent() == 0 < hosted.spent()


def test_a_reservation_outlives_its_process_and_another_may_settle_it(tmp_path):
    first, second = Spending(tmp_path, "study"), Spending(tmp_path, "study")
    second.settle("unrelated", 0)  # this file is read before the reservation's
    assert first.reserve("call", 3, cap=4, model="m")
    assert not second.reserve("more", 2, cap=4, model="m")
    assert not second.never_fits(2, cap=4)
    first.close()
    assert (second.total(), second.never_fits(2, cap=4)) == (3, True)
    second.settle("call", 1)
    assert not second.never_fits(2, cap=4), "a call that was settled after the refusal has made room"
    assert Spending(tmp_path, "study").total() == second.total() == 1


@pytest.mark.parametrize(
    ("mode", "prompt", "usd"), [("live", 100_000, 0.1), ("batch", 100_000, 0.05), ("live", 300_000, 0.6)]
)
def test_listed_prices_follow_the_mode_and_the_prompts_length(mode, prompt, usd):
    tariff = tariff_of(parse_entry({"backend": "openai", "name": "gpt-6.1-terra"}))
    assert tariff.cost(mode, prompt, 0) == pytest.approx(usd)
    assert tariff.most(mode, prompt, 0) == pytest.approx(1.25 * usd)
