"""Compare a model's queries with the store, and write shards for those that are missing.

A plan is a folder: `plan.json`, and one file under `shards/` for each job.
"""

import shutil
from collections import defaultdict
from collections.abc import Mapping
from itertools import chain
from pathlib import Path
from typing import Any

import polars as pl

from crossneedle.config.entries import parse_entry
from crossneedle.core.errors import UserError
from crossneedle.core.files import write_json
from crossneedle.design.layouts import Layout
from crossneedle.design.study import Design, recipe_of
from crossneedle.inference.margins import margin_keys_and_limits, margin_queries, margin_requests
from crossneedle.inference.protocol import Model, Request
from crossneedle.inference.requests import identify, keys_and_limits, requests_for
from crossneedle.inference.sharding import split, tree_tokens
from crossneedle.inference.shards import Shard, dump_model
from crossneedle.store.answers import Answers


def plan_shards(settings: Mapping[str, Any], design: Path, queries: Path, plan: Path) -> None:
    # Marks of an older plan would pass for this one's if the store has since lost their answers.
    shutil.rmtree(plan.with_name("answered"), ignore_errors=True)
    # Until it is made again, its absence tells that this plan is unfinished.
    plan.with_name("responses.parquet").unlink(missing_ok=True)
    model_id, entry, store = settings["id"], parse_entry(settings["entry"]), Path(settings["store"])
    try:
        identity = identify(model_id, entry, store)
    except UserError as error:
        # Raised when its answers are collected, so that it holds up no other model.
        write_json(plan / "plan.json", {"problem": str(error), "shards": {}})
        return
    model = Model(
        model_id,
        entry,
        identity,
        store,
        settings["study"],
        settings.get("budget_usd"),
        settings.get("margin", False),
    )
    layouts = _missing_by_layout(model, design, pl.read_parquet(queries, glob=False))
    # An API model is one job, so that its concurrency and budget hold.
    groups = split(layouts, settings.get("shard_tokens", 2**62))
    shards = {}
    for number, requests in enumerate(groups, start=1):
        label = model_id if len(groups) == 1 else f"{model_id}, shard {number} of {len(groups)}"
        shard = Shard(model, requests, label)
        shard.save(plan / "shards" / f"{shard.name}.json")
        shards[shard.name] = {"requests": len(requests), "tokens": tree_tokens(requests)}
    write_json(plan / "plan.json", {"model": dump_model(model), "shards": shards})


def _missing_by_layout(model: Model, design_file: Path, queries: pl.DataFrame) -> list[list[Request]]:
    answers = Answers(model.store, model.identity).refresh()
    missing = queries.filter([not answers.settled(*asked) for asked in keys_and_limits(model, queries)])
    margins, wanted = Answers(model.store, model.margin_identity).refresh(), margin_queries(model, queries)
    unmeasured = wanted.filter(
        pl.Series(
            [not margins.settled(*asked) for asked in margin_keys_and_limits(model, wanted)], dtype=pl.Boolean
        )
    )
    if missing.is_empty() and unmeasured.is_empty():
        return []
    design = Design.load(design_file)
    layouts: dict[Layout, dict[str, Request]] = defaultdict(dict)
    # A margin goes into its answer's shard, where the haystack is in the cache.
    for row, request in chain(
        requests_for(model, design, missing), margin_requests(model, design, unmeasured)
    ):
        layouts[recipe_of(row).layout][request.key] = request
    return [list(requests.values()) for requests in layouts.values()]
