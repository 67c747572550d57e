"""Stored answers serve the gate only if a sample of them, asked again, comes out the same."""

import json
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

from crossneedle.config.api import ApiEntry
from crossneedle.design.build import query_table
from crossneedle.domain.calls import Reply
from crossneedle.domain.errors import UserError
from crossneedle.inference.models import declared_identity
from crossneedle.inference.protocol import Model
from crossneedle.inference.queries import all_calls
from crossneedle.inference.rechecks import MOST_OF_CONFLICTS, MOST_OF_CONTROLS, sample_for
from crossneedle.inference.releases import needs_recheck
from crossneedle.inference.runs import Ages, WorkflowRun
from crossneedle.inference.store.answers import Answers
from crossneedle.inference.store.checks import Check
from crossneedle.io.notices import notice
from crossneedle.report.gate import age_note
from support.fake_openai import FakeOpenAI
from support.made_up_conflicts import design_with, packable, study_of
from support.stages import TWO, Stages

# What it does stands in a file that its key does not cover, as an index would.
SYSTEM = """
import json, pathlib
def answer(question, documents):
    with open("calls", "a") as calls:
        print(json.dumps([question, documents]), file=calls)
    count = len(pathlib.Path("calls").read_text().splitlines())
    exec(pathlib.Path("behaviour").read_text())
    return documents[0]["text"]
"""
PREFERS_ENGLISH = "documents.sort(key=lambda one: one['language'] != 'eng')"
ALL, SAMPLE = 32, 8


@pytest.fixture
def stages(tmp_path, monkeypatch):
    notice.cache_clear()
    monkeypatch.chdir(tmp_path)
    Path("theirs.py").write_text(SYSTEM)
    behave("")
    conflicts = [packable(number, TWO) for number in range(4)]
    return Stages(Path(), {"backend": "python", "name": "theirs.py:answer"}, conflicts=conflicts)


def behave(code):
    Path("behaviour").write_text(code)
    Path("calls").write_text("")


def calls():
    return Path("calls").read_text().splitlines()


def second_wins(answers):
    return len(answers.filter(outcome="x2"))


def test_new_answers_need_no_recheck_and_each_later_asking_asks_another_sample(stages):
    total = len(stages.run(asks_gate=True, gate={"max_gap": 0.2}))
    assert (len(calls()), stages.ages.new, stages.ages.is_unchecked) == (total, total, False)
    samples = []
    for _ in range(2):
        behave("")
        (row,) = (row for row in stages.plan() if row.task == "recheck")
        stages.run(asks_gate=True)
        samples.append(set(calls()))
        assert len(calls()) == row.queries == stages.ages.sampled <= total / 2
        assert (stages.ages.old, stages.ages.is_unchecked) == (total, False)
    assert samples[0] != samples[1]


def test_a_changed_system_is_asked_afresh_once_and_its_old_answers_are_kept(stages):
    stages.run()
    behave(f"if ' 2?' in question: {PREFERS_ENGLISH}")
    assert (second_wins(stages.run()), calls(), stages.ages.is_unchecked) == (0, [], True)
    assert second_wins(stages.run(asks_gate=True)) == 4
    assert (len(calls()), len(set(calls())), stages.ages.changed, stages.ages.old) == (ALL, ALL, True, 0)
    assert second_wins(stages.run()) == 4
    assert len(calls()) == ALL
    lines = [
        line for path in Path("store/answers").glob("*/*.jsonl") for line in path.read_text().splitlines()
    ]
    assert sum("key" in json.loads(line) for line in lines) == 2 * ALL


@pytest.mark.parametrize(("study", "wins", "asked"), [("other", 0, 0), ("ours", ALL / 2, ALL * 3 / 4)])
def test_a_table_goes_back_to_old_answers_only_past_another_studys_gate(stages, study, wins, asked):
    stages.run(study="ours")
    behave(PREFERS_ENGLISH)
    replace(stages, keys={"study": study}, conflicts=stages.conflicts[:1]).run(asks_gate=True)
    behave(PREFERS_ENGLISH)
    assert (second_wins(stages.run()), len(calls())) == (wins, asked)


@pytest.mark.parametrize(("change", "stop", "total"), [("", 5, SAMPLE), (PREFERS_ENGLISH, 20, ALL)])
def test_an_interrupted_asking_repeats_only_the_call_in_flight(stages, change, stop, total):
    stages.run()
    behave(f"{change}\nif count == {stop}: raise KeyboardInterrupt")
    with pytest.raises(KeyboardInterrupt):
        stages.run(asks_gate=True)
    stages.run(asks_gate=True)
    assert (len(calls()), len(set(calls())), stages.ages.resumed) == (total + 1, total, True)


def test_a_run_that_has_only_the_store_of_a_cancelled_one_checks_its_answers(stages):
    behave(f"if count == {ALL}: raise KeyboardInterrupt")
    with pytest.raises(KeyboardInterrupt):
        stages.run(asks_gate=True)
    Path("work/run.json").unlink()
    behave(PREFERS_ENGLISH)
    assert second_wins(stages.run(asks_gate=True)) == ALL / 2


@pytest.mark.parametrize(
    ("fault", "changed"), [("count == 3", False), ("documents[0]['language'] == 'deu'", True)]
)
def test_a_lasting_failure_is_a_change_and_a_passing_one_is_not(stages, fault, changed):
    stages.run()
    behave(f"if {fault}: raise OSError")
    answers = stages.run(asks_gate=True)
    assert (stages.ages.changed, len(answers.filter(status="failed"))) == (changed, ALL / 2 if changed else 0)


def test_a_system_that_is_down_gets_no_verdict_and_loses_no_answer(stages):
    stages.run()
    behave("raise OSError('down')")
    with pytest.raises(UserError, match="OSError: down"):
        stages.run(asks_gate=True)
    behave("")
    stages.run(asks_gate=True)
    assert (len(calls()), stages.ages.changed) == (SAMPLE, False)


@pytest.mark.parametrize(("entry", "asked"), [({}, ALL), ({"revision": "1"}, 0)])
def test_a_fake_server_is_rechecked_unless_it_has_a_revision(stages, entry, asked):
    with FakeOpenAI(answer=lambda prompt: "Old.") as fake:
        stages.entry = {"backend": "openai", "name": "some-model", "base_url": fake.url, **entry}
        stages.run(asks_gate=True)
        fake.answer = lambda prompt: "New."
        assert len(stages.run(asks_gate=True).filter(response="New.")) == asked
        assert sum("?" in call.prompt and " 0: " in call.prompt for call in fake.calls) == (ALL + asked) / 4
        assert not stages.ages.is_unchecked


def test_a_server_that_the_environment_names_is_rechecked_too(monkeypatch):
    entry = ApiEntry(backend="openai", name="some-model")
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:9/v1")
    assert needs_recheck(entry)
    monkeypatch.delenv("OPENAI_BASE_URL")
    assert not needs_recheck(entry)


def test_the_sample_is_capped_and_has_every_fact_and_language_pair_in_both_orders(tmp_path):
    languages = ("cmn", "deu", "eng", "rus", "tur")
    keys = {"haystacks": ["bilingual_conflict", "monolingual_agree"]}
    design = design_with([packable(number, languages) for number in range(40)], **keys)
    entry = study_of().model_catalog["simulated"]
    model = Model("m", entry, declared_identity("m", entry, "answer"), tmp_path, "s")
    asked, answers = all_calls(model, design, query_table(design)), Answers(tmp_path, model.identity)
    for _, call in asked:
        answers.add(call.key, call.limits, Reply("ok", "Yes."))
    answers.close()
    sample = {call.key for call in sample_for(model, Check("id", "s", time.time_ns()), asked)}
    rows = [row for row, call in asked if call.key in sample and row["l1"] != row["l2"]]
    assert (len(rows), len(sample)) == (MOST_OF_CONFLICTS, MOST_OF_CONFLICTS + MOST_OF_CONTROLS)
    assert list(Counter((row["l1"], row["l2"]) for row in rows).values()) == [10] * 20
    assert set(Counter(row["category"] for row in rows).values()) == {4, 6}


def test_a_note_says_what_was_asked_and_how_old_the_rest_is(tmp_path):
    day, run = 86_400 * 10**9, WorkflowRun(40 * 86_400 * 10**9)
    ages = Ages.of("ours", "revision", [9 * day, 10 * day, 41 * day], run, None)
    assert age_note(ages, run.began_ns) == (
        "`ours`: 1 answer was asked in this run. 2 answers were taken from the store, up to 31 days old "
        "(asked from 1970-01-10 00:00 to 1970-01-11 00:00 UTC). Its `revision` is taken as your word that it "
        "has not changed since."
    )
    ages.save(tmp_path / "ages.json")
    later = age_note(Ages.load(tmp_path / "ages.json", WorkflowRun(50 * day)), 50 * day)
    assert later.startswith("`ours`: nothing was asked in this run. 3 answers were taken from the store")
