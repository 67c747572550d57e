import threading
from dataclasses import replace

import pytest

from crossneedle.config.entries import parse_entry
from crossneedle.design.build import query_table
from crossneedle.domain.calls import AnswerPayload
from crossneedle.inference import job
from crossneedle.inference.models import identify
from crossneedle.inference.protocol import Model, in_prefix_order, shared_length
from crossneedle.inference.queries import plain_calls
from crossneedle.inference.shards import Shard, split, tree_tokens
from crossneedle.io.files import PACKAGE, WORKFLOW
from crossneedle.runner.staleness import modules_used
from support.designs import design_of


@pytest.fixture
def model(tmp_path):
    entry = parse_entry({"backend": "simulated", "name": "reader"})
    return Model("reader", entry, identify("reader", entry, tmp_path), tmp_path, "test")


def layouts_of(model, **keys):
    design = design_of(**keys)
    by_layout = query_table(design).partition_by("category", "x1", "x2")
    return [[request for _, request in plain_calls(model, design, rows)] for rows in by_layout]


def test_prefix_order_is_the_order_of_the_texts(model):
    requests = [request for layout in layouts_of(model, layouts=2, sizes=[300, 600]) for request in layout]
    assert [request.text for request in in_prefix_order(requests)] == sorted(r.text for r in requests)


def test_the_estimate_of_work_is_near_the_prefix_tree(model):
    requests = layouts_of(model, layouts=2)[0]
    texts = sorted(request.text.encode() for request in requests)
    tree = sum(
        len(text) - shared_length(before, text) for before, text in zip([b"", *texts], texts, strict=False)
    )
    assert 4 * tree_tokens(requests) == pytest.approx(tree, rel=0.1)


def test_shards_are_balanced_and_keep_each_layout_whole(model):
    layouts = layouts_of(model, languages=["deu", "rus"])
    total = sum(map(tree_tokens, layouts))
    shards = split(layouts, total // 4 + 1)
    assert len(shards) == 4
    assert max(map(tree_tokens, shards)) < 1.1 * min(map(tree_tokens, shards))
    assert sorted(r.key for shard in shards for r in shard) == sorted(r.key for one in layouts for r in one)
    home = {request.key: index for index, shard in enumerate(shards) for request in shard}
    assert all(len({home[request.key] for request in layout}) == 1 for layout in layouts)
    assert (len(split(layouts, total)), len(split(layouts, 1)), split([], 1)) == (1, 36, [])


def test_a_shard_file_gives_back_its_prompts(model, tmp_path):
    shard = Shard(model, layouts_of(model, layouts=2)[0], "label")
    shard.save(tmp_path / "shard.json")
    loaded = Shard.load(tmp_path / "shard.json")
    assert loaded.model.identity.digest == model.identity.digest
    assert [replace(r, payload=AnswerPayload()) for r in loaded.calls] == [
        replace(r, payload=AnswerPayload()) for r in shard.calls
    ]


def test_a_settled_shard_opens_no_back_end(model, monkeypatch):
    shard = Shard(model, layouts_of(model, layouts=2)[0], "label")
    assert job.answer_shard(shard) == 125
    monkeypatch.setattr(job, "open_backend", lambda model, calls: pytest.fail("a model was loaded"))
    assert job.answer_shard(shard) == 0


def test_two_jobs_on_one_shard_ask_each_request_once(model):
    shard = Shard(model, layouts_of(model, layouts=2)[0], "label")
    asked = []
    jobs = [threading.Thread(target=lambda: asked.append(job.answer_shard(shard))) for _ in range(2)]
    for one in jobs:
        one.start()
    for one in jobs:
        one.join()
    assert sorted(asked) == [0, 125]


def stages_used(script):
    return {
        path.relative_to(PACKAGE).parts[0] for path in modules_used(WORKFLOW / "scripts" / f"{script}.py")
    }


def test_an_edit_to_a_later_stage_reruns_no_earlier_rule():
    assert "scoring" in stages_used("score_answers")
    assert "scoring" not in stages_used("build_design")
    # The other two use the scorer, which finds where an answer forks.
    for script in ("build_design", "plan_calls", "collect_replies"):
        assert not stages_used(script) & {"tables", "posteriors", "figures", "report"}


def test_an_edit_to_a_module_that_is_imported_by_name_plans_again():
    used = modules_used(WORKFLOW / "scripts" / "plan_calls.py")
    named = ("inference/stages/probes.py", "inference/backends/openai/inspector.py")
    assert {PACKAGE / name for name in named} <= used
