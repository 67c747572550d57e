"""The contract of a stage: its calls are forecast, made once, and exported. Models are simulated or fake."""

import subprocess
import sys
from collections import Counter
from contextlib import chdir

import pytest

from crossneedle.domain.calls import Call, Limits, Reply
from crossneedle.domain.errors import UserError
from crossneedle.domain.hashing import text_digest
from crossneedle.inference.backends.local.tokens import Codec
from crossneedle.inference.stages.listing import (
    ALL_ANSWERS,
    ANSWERS,
    DESIGN,
    QUERIES,
    STAGES,
    TRAINING,
    Stage,
    stages_of,
)
from crossneedle.inference.stages.work import StageInputs, StageWork
from crossneedle.io.files import read_json, write_json
from crossneedle.runner.audit import audit
from support.fake_openai import FakeOpenAI, error
from support.stages import InProcess
from support.studies import environment
from support.tiny_models import save_tiny_model
from support.translators import server_entry, translate_or_read

FACTS = {"conflicts": {"source": "starter", "limit": 2}, "languages": ["deu", "eng"], "models": ["simulated"]}


class Echoes(StageWork):
    """A stage for these tests: a chat model is asked about each distinct answer."""

    def call_about(self, text):
        prompt = f"What does this say? {text}"
        return Call(self.model.identity.key(text_digest(prompt)), (), prompt, Limits(16, None))

    def texts(self):
        replies = (
            one for name in self.inputs.study.models for one in self.inputs.work(ANSWERS, name).replies
        )
        return sorted({reply.text for reply in replies if reply.status == "ok"})

    def calls(self):
        return list(map(self.call_about, self.texts()))

    def calls_behind(self, answer):
        return [self.call_about(answer["response"])]

    def collect(self, outputs):
        write_json(outputs["echoes"], [reply.text for reply in self.replies_to(self.calls())])


@pytest.fixture
def fake():
    with FakeOpenAI(answer=translate_or_read) as server:
        yield server


@pytest.fixture
def echoes(monkeypatch):
    """The stage above, listed for one test."""
    monkeypatch.setitem(sys.modules, "crossneedle.inference.stages.echoes", sys.modules[__name__])
    stage = Stage(
        "echoes",
        "echo",
        "echoes:Echoes",
        lambda study: {"echo"} & study.model_catalog.keys(),
        needs=(DESIGN, QUERIES, ALL_ANSWERS),
        makes={"echoes": "work/echoes.json"},
    )
    STAGES.append(stage)
    yield stage
    STAGES.remove(stage)


def echoing(tmp_path, fake, **entry):
    catalog = {"echo": server_entry(fake.url, price={"input": 2, "output": 10}, concurrency=1, **entry)}
    return InProcess(tmp_path / "ours", FACTS | {"model_catalog": catalog})


def stored_kinds(study):
    return Counter(
        read_json(path.with_name("model.json"))["kind"]
        for path in study.store.glob("answers/*/*.jsonl")
        for line in path.read_text(encoding="utf-8").splitlines()
        if '"key"' in line
    )


def test_each_stage_names_its_work_and_follows_the_stages_that_it_waits_for(tmp_path):
    folders = [folder for stage in STAGES for folder in stage.folders]
    assert len(set(folders)) == len(folders)
    for number, stage in enumerate(STAGES):
        work = type(StageInputs(tmp_path).work(stage, "any"))
        assert work.calls is not StageWork.calls
        assert (work.collect is not StageWork.collect) == bool(stage.makes or stage.on_request)
        assert set(stage.after) <= set(STAGES[:number])


def test_the_calls_of_every_stage_are_made_once_forecast_and_exported(tmp_path, fake, echoes, monkeypatch):
    (tmp_path / "ours").mkdir()
    (tmp_path / "ours" / "facts.csv").write_text(
        "conflict,language,question,text,value_a,value_b\n"
        "bell,en,The old bell is made of ____.,The old bell is made of {value}.,copper,silver\n"
        "roof,en,What is the roof made of?,The new roof is made of {value}.,copper,silver\n"
    )

    # A tiny model says nothing that could be probed, so this one is made to name a value.
    # Asked about the roof in English, it hedges, which is for the judge.
    def reply(codec, encoded, *arguments, **details):
        return Reply(
            "ok", "copper, but silver" if encoded.call.question.startswith("What is the roof") else "copper"
        )

    monkeypatch.setattr(Codec, "reply", reply)

    def write_or_else(prompt, otherwise=fake.answer):
        text, _, request = prompt.rpartition("Text: ")[2].partition("\n")
        if request.startswith("Question:"):
            return text.split()[-1]
        written = {"English:": "What is the bell made of?", "German:": "Woraus ist die Glocke gemacht?"}
        return written.get(request.removeprefix("Question in ")) or otherwise(prompt)

    fake.answer = write_or_else
    tiny = {"name": str(save_tiny_model(tmp_path / "tiny")), "answer_budget": 2, "max_model_len": 1024}
    settings = {
        "conflicts": {"path": "facts.csv", "licence": "own"},
        "languages": ["deu", "eng"],
        "prompts": ["brief", "translate_first"],
        "haystacks": ["bilingual_conflict"],
        "translator": "llm",
        "writer": "llm",
        "margin": "fork",
        "attention": True,
        "models": ["tiny"],
        "judge": "echo",
        "model_catalog": {"tiny": tiny, "llm": server_entry(fake.url), "echo": server_entry(fake.url)},
    }
    study = InProcess(tmp_path / "ours", settings)
    study.run()
    with chdir(study.folder):
        ran = {stage for stage, _ in stages_of(study.checked())}
    # A training makes no call to store, and test_adapters.py forecasts and exports one.
    assert ran | {TRAINING} == {stage for stage in STAGES if not stage.on_request}
    kinds = stored_kinds(study)
    assert set(kinds) == {stage.kind for stage in ran}

    (study.results / "work").rename(tmp_path / "old")
    assert study.run() == 0
    rows = study.forecast()
    assert all(row.queries == row.stored for row in rows)
    forecast = Counter()
    for row in rows:
        forecast[row.task] += row.queries
    # The facts' own translations are finished, so they have no row, and are exported as text.
    assert forecast["translation"] < kinds["translation"]
    kinds["translation"] = forecast["translation"]
    assert forecast == kinds

    colleague, sent = study.export(tmp_path / "theirs"), len(fake.calls)
    # Written questions are exported as text too.
    assert kinds.pop("question") == 4
    assert stored_kinds(colleague) == kinds
    assert (colleague.run(), len(fake.calls)) == (0, sent)
    assert colleague.answers().equals(study.answers())
    assert (colleague.results / "work/echoes.json").read_text() == (
        study.results / "work/echoes.json"
    ).read_text()


def test_a_new_stage_stops_at_the_cap_and_is_priced(tmp_path, fake, echoes):
    study = echoing(tmp_path, fake)
    with pytest.raises(UserError, match="echo stopped at the cap"):
        study.run(budget_usd=0)
    row = study.forecast()[-1]
    assert (row.model, row.task, row.stored, len(fake.calls)) == ("echo", "echo", 0, 0)
    assert row.usd > 0
    assert study.run(budget_usd=1) == row.queries == study.answers()["response"].n_unique()


def test_a_new_stages_failed_call_is_asked_again_and_audit_shows_its_reply(tmp_path, fake, echoes, capsys):
    study = echoing(tmp_path, fake)
    fake.answer = lambda prompt: "An echo."
    fake.before = lambda call: error(400, "No.") if len(fake.calls) == 2 else None
    study.run()
    fake.before = None
    assert (study.run(), study.planned) == (1, [("echoes", "echo")])
    assert (study.run(), study.planned) == (0, [])
    with chdir(study.folder):
        audit([study.answers()["query_id"][0]])
    assert "Echo 1, reply of echo" in (shown := capsys.readouterr().out)
    assert "An echo." in shown


def test_a_new_stages_frozen_model_is_never_called(tmp_path, fake, echoes):
    study = echoing(tmp_path, fake, frozen=True)
    study.run()
    assert not fake.calls
    assert (study.run(), study.planned) == (0, [])


def test_the_snakefile_can_read_the_list_without_importing_any_stage():
    program = "import sys, crossneedle.inference.stages.listing; print(*sys.modules)"
    loaded = set(
        subprocess.check_output([sys.executable, "-c", program], env=environment(), text=True).split()
    )
    assert loaded.isdisjoint({"polars", "numpy", "crossneedle.inference.stages.work"})
