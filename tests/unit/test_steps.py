"""Strategies of several calls, against a FAKE API."""

import re
from collections import Counter

import polars as pl
import pytest

from crossneedle.domain.errors import UserError
from support.fake_openai import error
from support.stages import Stages

pytest_plugins = ["support.api_fixtures"]

CURES = ["brief", "translate_first", "both_orders", "per_document"]


def first_value(prompt):
    if prompt.startswith("Translate the"):
        return "<think>Easy.</think> Translated " + prompt.rpartition("\n")[2]
    return f"<think>Or Tasbbbbman, or Orbbbbvell?</think>{re.search(r'(Or|Tas)[a-z]+', prompt)[0]}"


@pytest.fixture
def stages(fake, tmp_path):
    fake.answer = first_value
    entry = {"backend": "openai", "name": "priced", "base_url": fake.url, "price": {"input": 2, "output": 10}}
    return Stages(tmp_path, entry, {"prompts": CURES})


def test_each_step_is_asked_once_as_the_plan_says_and_never_again(stages, fake):
    translations, answers = stages.plan()
    assert (translations.task, translations.queries, answers.queries) == ("translation", 8, 16 + 16 + 16)
    first = stages.run(shard_tokens=1)
    assert set(Counter(call.digest for call in fake.calls).values()) == {1}
    assert len(fake.calls) == translations.queries + answers.queries
    assert [(row.stored, row.usd_live) for row in stages.plan()] == [(8, 0), (48, 0)]
    assert stages.run().equals(first)
    assert len(fake.calls) == 56


def test_a_reader_of_the_first_source_discloses_under_both_orders_and_per_document(stages, fake):
    answers = stages.run(haystacks=["bilingual_conflict", "bilingual_agree"])
    conflicts = answers.filter(haystack="bilingual_conflict")
    assert set(conflicts.select("prompt", "outcome").rows()) == {
        ("brief", "x1"),
        ("translate_first", "x1"),
        ("both_orders", "both"),
        ("per_document", "both"),
    }
    shown = dict(answers.filter(x1="Orbbbbvell", x2="Orbbbbvell").select("prompt", "response").rows())
    assert (shown["per_document"], shown["both_orders"]) == ("Orbbbbvell", "Orbbbbvell")
    assert not answers["false_alarm"].any()
    asked = (
        "Translated deu 0: Orbbbbvell.\n\neng 0: Tasbbbbman.\n\neng 0? Answer in as few words as possible."
    )
    assert asked in [call.prompt for call in fake.calls]
    tokens = dict(answers.group_by("prompt").agg(pl.col("prompt_tokens").sum()).rows())
    assert tokens["both_orders"] == 2 * tokens["brief"] < tokens["translate_first"]


def test_a_failed_step_loses_its_queries_alone_and_is_all_that_is_asked_again(stages, fake):
    def rejecting(call):
        if call.prompt.startswith("Translate the") and call.prompt.endswith("deu 0: Orbbbbvell."):
            return error(400, "Not this one.")
        return None

    fake.before = rejecting
    failed = stages.run().filter(status="failed")
    assert (
        failed.select("prompt", "prompt_language", "outcome").rows() == [("translate_first", "eng", None)] * 2
    )
    fake.before, asked = None, len(fake.answered)
    assert set(stages.run()["status"]) == {"ok"}
    assert len({call.digest for call in fake.answered[asked:]}) == 1 + 2


def test_the_cap_covers_the_translations_and_the_next_run_goes_on(stages, fake):
    stages.entry |= {"answer_budget": 32, "concurrency": 1}
    with pytest.raises(UserError, match="stopped at the cap"):
        stages.run(budget_usd=0.004)
    assert 0 < fake.bill <= 0.004
    assert all(call.prompt.startswith("Translate the") for call in fake.calls)
    stages.run(budget_usd=1)
    assert len(fake.answered) == 56


def test_a_translator_translates_in_the_models_place(stages, fake):
    stages.run(translator="other", model_catalog={"other": stages.entry | {"name": "priced-other"}})
    asked = {(call.settings["model"], call.prompt.startswith("Translate the")) for call in fake.calls}
    assert asked == {("priced-other", True), ("priced", False)}


def test_steps_leave_the_margins_of_plain_queries_as_they_are(tmp_path):
    stages = Stages(
        tmp_path, {"backend": "simulated", "answer_budget": {"both_orders": 500}}, {"margin": "fork"}
    )
    answers = stages.run(prompts=CURES, shard_tokens=1)
    assert set(answers.drop_nulls("margin")["prompt"]) == {"brief"}
    alone = Stages(tmp_path / "alone", stages.entry, {"margin": "fork"}).run()
    assert answers.filter(prompt="brief").equals(alone)
