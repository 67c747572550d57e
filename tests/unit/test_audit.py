"""The ids of prompts.jsonl lead to their answers, and `audit` shows those."""

import json

import polars as pl
import pytest

from crossneedle.design.handover import write_prompts
from crossneedle.domain.errors import UserError
from crossneedle.runner.audit import audit
from support.stages import Stages

pytest_plugins = ["support.api_fixtures"]

PROMPTS = ["brief", "per_document"]
HEDGING = """
def answer(question, documents):
    return "It is {} An old page has {} That seems outdated.".format(*(one["text"] for one in documents * 2))
"""


@pytest.fixture
def stages(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "hedging.py").write_text(HEDGING)
    return lambda **entry: Stages(tmp_path / "results" / "s", entry, {"prompts": PROMPTS})


def lines_of(stages):
    write_prompts(stages.design(), stages.folder / "prompts.jsonl")
    return [json.loads(line) for line in (stages.folder / "prompts.jsonl").read_text().splitlines()]


def audited(capsys, query_id):
    audit([query_id])
    return capsys.readouterr().out


@pytest.mark.parametrize("backend", ["simulated", "python", "file", "openai"])
def test_each_line_of_the_prompts_leads_to_its_answer(backend, stages, fake, tmp_path, capsys):
    names = {"python": "hedging.py:answer", "file": "answers.jsonl"}
    address = {"base_url": fake.url} if backend == "openai" else {}
    study = stages(backend=backend, name=names.get(backend, "m"), **address)
    lines = {line["query_id"]: line for line in lines_of(study)}
    replies = (json.dumps({"query_id": one, "response": "Hm."}) + "\n" for one in lines)
    (tmp_path / "answers.jsonl").write_text("".join(replies))

    joined = study.run().with_columns(pl.col("prompt_id").str.split(" ")).explode("prompt_id")
    assert set(joined["prompt_id"]) == set(lines)
    for row in joined.filter(prompt="brief").to_dicts():
        assert {one["language"] for one in lines[row["prompt_id"]]["documents"]} == {row["l1"], row["l2"]}
    for prompt in PROMPTS:
        row = joined.filter(prompt=prompt).row(-1, named=True)
        shown = audited(capsys, row["prompt_id"])
        assert shown == audited(capsys, f"ours:{row['prompt_id']}")
        assert all(one["text"] in shown for one in lines[row["prompt_id"]]["documents"])
        assert row["query_id"] in shown
        assert f"query_id: {row['query_id']}" in audited(capsys, row["query_id"])
    for unknown in (f"other:{row['prompt_id']}", "ours:", ""):
        with pytest.raises(UserError, match="There is no query"):
            audit([unknown])


def test_the_choice_is_shown(stages, capsys):
    study = stages(backend="python", name="hedging.py:answer")
    answers = study.run()
    hedged = answers.filter(prompt="brief")["query_id"][0]
    assert "outcome: both\nchoice: unjudged" in audited(capsys, hedged)
    answers.with_columns(choice=pl.lit("open")).write_parquet(study.folder / "answers.parquet")
    assert "choice: open" in audited(capsys, hedged)


def test_an_apis_reasoning_is_shown_for_a_call_and_for_each_step(stages, fake, capsys):
    fake.after = lambda _, reply: reply["choices"][0]["message"].update(reasoning_content="I weigh it.")
    answers = stages(backend="openai", name="m", base_url=fake.url).run()
    for prompt, parts in zip(PROMPTS, (["Raw answer"], ["Step 1, reply", "Step 2, reply"]), strict=True):
        sections = audited(capsys, answers.filter(prompt=prompt)["query_id"][0]).split("===== ")
        assert ["I weigh it." in one for one in sections if one.startswith(tuple(parts))] == [True] * len(
            parts
        )


def test_a_plan_of_another_version_asks_for_a_new_run(stages, capsys):
    study = stages(backend="python", name="hedging.py:answer")
    query_id = study.run()["query_id"][0]
    path = study.folder / "work/models/ours/plan/plan.json"
    plan = json.loads(path.read_text())
    del plan["model"]["spellings"]
    path.write_text(json.dumps(plan))
    with pytest.raises(UserError, match=r"(?s)another version.*Run the study again"):
        audited(capsys, query_id)
