"""Compare a model's calls with the store, and write shards for those that are missing."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

import polars as pl

from crossneedle.config.entries import parse_entry
from crossneedle.design.study import Design
from crossneedle.domain.calls import Call
from crossneedle.domain.errors import UserError
from crossneedle.domain.trials import Layout, Trial
from crossneedle.inference.ages import Basis
from crossneedle.inference.backends.inspection import inspector_of
from crossneedle.inference.margins import margin_calls, margin_queries, margin_requests
from crossneedle.inference.plans import Plan
from crossneedle.inference.protocol import Model
from crossneedle.inference.rechecks import Asked, all_calls, check_for, sample_for, with_whole_generation
from crossneedle.inference.releases import needs_recheck, revision_in
from crossneedle.inference.requests import (
    Row,
    as_it_stands,
    identify,
    keys_and_limits,
    requests_for,
    split_plain,
)
from crossneedle.inference.runs import Run
from crossneedle.inference.sharding import WORK_PER_TRANSLATED_TOKEN, split
from crossneedle.inference.shards import Recheck
from crossneedle.inference.steps import Steps, all_translation_calls, distinct
from crossneedle.inference.store.answers import Answers
from crossneedle.inference.store.checks import Checks
from crossneedle.inference.token_drift import notice_token_drift

# A model that runs as one job has no `shard_tokens`.
_NO_LIMIT = 2**62


def plan_steps(settings: Mapping[str, Any], design_file: Path, plan: Plan) -> None:
    """The translations that `translate_first` needs of this model."""
    try:
        model = _model(settings, "translation")
    except UserError as error:
        plan.write_empty(str(error))
        return
    calls = all_translation_calls(model, Design.load(design_file))
    stored = Answers(model.store, model.identity).refresh()
    missing = [[call] for call in calls if not stored.settled(call.key, call.limits)]
    shards = split(missing, max(1, settings.get("shard_tokens", _NO_LIMIT) // WORK_PER_TRANSLATED_TOKEN))
    plan.write(model, shards, f"{model.id}, translating documents", WORK_PER_TRANSLATED_TOKEN)


def plan_shards(
    settings: Mapping[str, Any],
    design: Path,
    queries: Path,
    plan: Plan,
    steps: Plan | None = None,
    run: Run | None = None,
) -> None:
    """`steps` is the finished plan of the translations that come first."""
    table, recheck = pl.read_parquet(queries, glob=False), None
    try:
        if steps:
            steps.refuse_if_failed()
        model = _model(settings, "answer", steps.model if steps else None)
        gating = run if run and run.asks_gate and needs_recheck(model.entry) else None
        if model.identity.generation and not gating:
            model = with_whole_generation(model, Design.load(design), table)
        layouts = [] if model.entry.frozen else _missing_by_layout(model, design, table)
        if gating:
            asked = all_calls(model, Design.load(design), table)
            recheck = _begun_recheck(model, gating, asked)
            layouts = by_layout(asked) if recheck.keys else layouts
    except UserError as error:
        # Raised when its answers are collected, so that it holds up no other model.
        plan.write_empty(str(error))
        return
    shards = split(layouts, settings.get("shard_tokens", _NO_LIMIT))
    plan.write(model, shards, model.id, basis=_basis(model, settings), recheck=recheck)


def _begun_recheck(model: Model, run: Run, asked: Asked) -> Recheck:
    check = check_for(model, run)
    Checks(model.store, model.identity).begin(check)
    return Recheck(check.id, [call.key for call in sample_for(model, check, asked)])


def _basis(model: Model, settings: Mapping[str, Any]) -> Basis:
    if not model.entry.frozen:
        return "sample" if needs_recheck(model.entry) else "revision" if revision_in(model.entry) else "key"
    # The settings have its files unless the user froze it. With no live rival, it may be meant as today's.
    has_other_files = settings.get("files", model.identity.revision) != model.identity.revision
    return "overtaken" if has_other_files and all(dict(settings.get("rivals", ())).values()) else "frozen"


def _model(settings: Mapping[str, Any], kind: str, translator: Model | None = None) -> Model:
    model_id, entry, store = settings["id"], parse_entry(settings["entry"]), Path(settings["store"])
    entry = as_it_stands(model_id, entry, store, dict(settings.get("rivals", ())))
    study = settings["study"], settings.get("budget_usd"), settings.get("margin", False)
    identity, spellings = identify(model_id, entry, store, kind), settings.get("spellings", {})
    return Model(model_id, entry, identity, store, *study, translator=translator, spellings=spellings)


def _missing_by_layout(model: Model, design_file: Path, queries: pl.DataFrame) -> list[list[Call]]:
    plain, stepped = split_plain(model, queries)
    answers = Answers(model.store, model.identity).refresh()
    inspector = inspector_of(model.entry)
    inspector.check_stored(model, answers)
    notice_token_drift(model, answers, design_file, plain)
    missing = _where(plain, (not answers.settled(*asked) for asked in keys_and_limits(model, plain)))
    margins, wanted = Answers(model.store, model.margin_identity).refresh(), margin_queries(model, plain)
    calls = margin_calls(model, lambda: Design.load(design_file), wanted, answers)
    unmeasured = _where(wanted, (bool(call and not margins.settled(call.key, call.limits)) for call in calls))
    if missing.is_empty() and unmeasured.is_empty() and stepped.is_empty():
        return []
    design = Design.load(design_file)
    steps = Steps(model, design)
    further = [
        (row, call) for row in stepped.iter_rows(named=True) for call in steps.calls(Trial.of_row(row))
    ]
    inspector.check_calls(call for _, call in further)
    # A margin goes into its answer's shard, where the haystack is in the cache.
    return by_layout(
        chain(
            ((row, call) for row, call in further if not answers.settled(call.key, call.limits)),
            requests_for(model, design, missing),
            margin_requests(model, design, unmeasured),
        )
    )


def _where(queries: pl.DataFrame, keep: Iterable[bool]) -> pl.DataFrame:
    return queries.filter(pl.Series(list(keep), dtype=pl.Boolean))


def by_layout(requests: Iterable[tuple[Row, Call]]) -> list[list[Call]]:
    """A call that several layouts need goes with one of them."""
    homes: dict[str, Layout | str] = {}
    layouts: dict[Layout | str, list[Call]] = defaultdict(list)
    for row, request in requests:
        layouts[homes.setdefault(request.key, row["pack"] or Trial.of_row(row).layout)].append(request)
    return [distinct(calls) for calls in layouts.values()]
