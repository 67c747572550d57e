"""The back ends `python` and `file`."""

import json
import sys
from dataclasses import replace

import polars as pl
import pytest

from crossneedle.config.load import check_study
from crossneedle.design.handover import write_prompts
from crossneedle.domain.errors import UserError
from crossneedle.io.notices import notice
from support.stages import Stages

LOGGED = """
import json, pathlib
def log(*what):
    with pathlib.Path(__file__).with_name("calls").open("a") as file:
        file.write(json.dumps(what) + "\\n")
"""
ENGLISH = """
def answer(question, documents):
    log(question, documents)
    return next(one["text"] for one in documents if one["language"] == "eng")
"""


@pytest.fixture(autouse=True)
def fresh(monkeypatch):
    notice.cache_clear()
    monkeypatch.setattr(sys, "path", [*sys.path])


def function(folder, code, **entry):
    (folder / "their_system.py").write_text(LOGGED + code)
    return Stages(folder, {"backend": "python", "name": f"{folder}/their_system.py:answer", **entry})


def calls(folder):
    return [json.loads(line) for line in (folder / "calls").read_text().splitlines()]


def test_a_function_gets_its_arguments_and_is_asked_again_only_when_it_changes(tmp_path):
    answers = function(tmp_path, ENGLISH).run(prompts=["open"])
    assert set(answers.select("l1", "outcome").rows()) == {("eng", "x1"), ("deu", "x2")}
    documents = [
        {"text": "deu 0: Orbbbbvell.", "language": "deu", "label": ""},
        {"text": "eng 0: Tasbbbbman.", "language": "eng", "label": ""},
    ]
    assert ["eng 0?", documents] in calls(tmp_path)
    for code, entry, count in ((ENGLISH, {}, 16), (ENGLISH, {"revision": 2}, 32), (ENGLISH + "#", {}, 48)):
        function(tmp_path, code, **entry).run(prompts=["open"])
        assert len(calls(tmp_path)) == count


@pytest.mark.parametrize(
    "code",
    [
        "import threading\nall_in = threading.Barrier(4)\n"
        "def answer(question, documents):\n    all_in.wait(20)\n"
        "    log(threading.get_ident())\n    return 'x'",
        "import asyncio\nall_in = asyncio.Barrier(4)\n"
        "async def answer(question, documents):\n    await asyncio.wait_for(all_in.wait(), 20)\n"
        "    log(id(asyncio.current_task()))\n    return 'x'",
    ],
)
def test_so_many_calls_run_at_once_and_no_more(tmp_path, code):
    assert set(function(tmp_path, code, concurrency=4).run()["status"]) == {"ok"}
    assert len({worker for (worker,) in calls(tmp_path)}) == 4


@pytest.mark.parametrize(
    ("kind", "fault", "reason"),
    [
        ("def", "raise KeyError('index')", "KeyError: 'index'"),
        ("async def", "raise KeyError('index')", "KeyError: 'index'"),
        ("def", "raise SystemExit(2)", "SystemExit: 2"),
        ("def", "return None", "it returned NoneType, and not str"),
    ],
)
def test_a_fault_costs_its_queries_alone_and_only_those_are_asked_again(
    tmp_path, capsys, kind, fault, reason
):
    code = f"{kind} answer(question, documents):\n    log()\n"
    code += f"    if 'deu 1' in question:\n        {fault}\n    return 'x'"
    stages = function(tmp_path, code)
    assert stages.run().filter(status="failed")["response"].to_list() == [reason] * 4
    if "raise" in fault:
        assert f'their_system.py", line 9, in answer\n    {fault}' in capsys.readouterr().err
    stages.run()
    stages.run()
    assert len(calls(tmp_path)) == 16 + 4 + 4


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("import not_installed", "Install what it needs there"),
        ("def answer(:", "SyntaxError"),
        ("def answers(question, documents): ...", "Did you mean 'answers'"),
        ("def answer(question): ...", "must take"),
    ],
)
def test_a_file_that_cannot_serve_is_refused_before_any_call(tmp_path, code, said):
    with pytest.raises(UserError, match=said):
        function(tmp_path, code).run()


@pytest.mark.parametrize(
    ("entry", "keys", "said"),
    [
        ({"backend": "python", "name": "pipeline.py"}, {}, "pipeline.py:answer"),
        ({"backend": "python", "name": "a.py:f", "answer_budget": 9}, {}, "would do nothing"),
        (
            {"backend": "python", "name": "a.py:f"},
            {"prompts": ["translate_first"]},
            "Name a model as `translator`",
        ),
        ({"backend": "file", "name": "a.jsonl"}, {"prompts": ["translate_first"]}, "not known beforehand"),
        ({"backend": "file", "name": "a.jsonl"}, {"margin": "fork"}, "gives no log-probability"),
    ],
)
def test_what_a_system_cannot_do_is_refused(entry, keys, said):
    with pytest.raises(UserError, match=said):
        check_study({"study": "s", "models": ["m"], "model_catalog": {"m": entry}, **keys}, "s")


@pytest.fixture
def offline(tmp_path):
    return Stages(tmp_path, {"backend": "file", "name": str(tmp_path / "answers.jsonl")})


def prompts_of(stages, **changes):
    write_prompts(stages.design(**changes), stages.folder / "prompts.jsonl")
    return [json.loads(line) for line in (stages.folder / "prompts.jsonl").read_text().splitlines()]


def hand_in(stages, lines):
    text = "".join(json.dumps({"query_id": one, "response": response}) + "\n" for one, response in lines)
    (stages.folder / "answers.jsonl").write_text(text)


def from_document(prompts, index):
    return [(line["query_id"], line["documents"][index]["text"]) for line in prompts]


def test_answers_keep_their_ids_and_a_changed_file_is_read_again(offline):
    with pytest.raises(UserError, match="The target `prompts` writes"):
        offline.run()
    prompts = prompts_of(offline)
    assert list(prompts[0]) == ["query_id", "messages", "question", "documents"]
    for index, outcome in enumerate(("x1", "x2")):
        hand_in(offline, from_document(prompts, index))
        answers = offline.run()
        assert answers["outcome"].to_list() == [outcome] * 16
    assert answers["query_id"].to_list() == [f"ours:{line['query_id']}" for line in prompts]


def test_unknown_repeated_and_missing_ids_are_counted_and_none_is_guessed(offline, capsys):
    lines = from_document(prompts_of(offline), 0)
    hand_in(offline, [*lines[3:], lines[3], (lines[4][0], "Another."), ("stray", "x")])
    assert offline.run()["status"].to_list()[:6] == ["failed", "failed", "failed", "ok", "failed", "ok"]
    said = capsys.readouterr().err
    assert "unknown ids, which are not used: 1, such as 'stray'" in said
    assert f"repeated ids: 2, such as '{lines[3][0]}'" in said
    assert f"missing ids, which count as unanswered: 3, such as '{lines[0][0]}'" in said


def test_an_answer_to_an_older_wording_is_not_used(offline):
    hand_in(offline, from_document(prompts_of(offline), 0))
    edited = offline.conflicts[0]
    wordings = {tag: replace(one, question="Now what?") for tag, one in edited.wordings.items()}
    offline.conflicts[0] = replace(edited, wordings=wordings)
    assert set(offline.run().select("category", "status").rows()) == {
        ("fact-00000", "failed"),
        ("fact-00001", "ok"),
    }
    with pytest.raises(UserError, match="answers none of the 16 prompts"):
        offline.run(prompts=["warned"])


def test_a_file_can_answer_steps_and_each_has_one_line(offline):
    prompts = prompts_of(offline, prompts=["brief", "both_orders", "per_document"])
    assert len(prompts) == 16 + 16
    hand_in(offline, from_document(prompts, 0))
    answers = offline.run()
    assert set(answers.filter(pl.col("prompt") != "brief")["outcome"]) == {"both"}
    assert answers["query_id"].is_unique().all()
