"""Plan a model's attention records, or its knock-outs, that the store lacks."""

from pathlib import Path

import polars as pl

from crossneedle.design.study import Design
from crossneedle.inference.attention.probes import Probes
from crossneedle.inference.left_out import left_out
from crossneedle.inference.planning import by_layout
from crossneedle.inference.plans import Plan
from crossneedle.inference.sharding import split


def probes_of(description: Path, design: Path, queries: Path) -> Probes | None:
    """None for a model that did not finish. `description` lies beside the plan of its answers."""
    if left_out([description]):
        return None
    model = Plan(description.with_name("plan")).model
    return Probes(model, Design.load(design), pl.read_parquet(queries, glob=False))


def plan_probes(kind: str, probes: Probes | None, shard_tokens: int, plan: Plan) -> None:
    if probes is None:
        plan.write_empty()
        return
    stored, model = probes.stored[kind], probes.models[kind]
    missing = (
        (one.row, call) for one, call in probes.calls(kind) if not stored.settled(call.key, call.limits)
    )
    plan.write(model, split(by_layout(missing), shard_tokens), f"{model.id}, {kind}")
