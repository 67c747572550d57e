"""The margin: how much likelier one person's name is than the other's, as the start of the answer."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from crossneedle.core.hashing import canonical_json
from crossneedle.design.study import Design
from crossneedle.inference.protocol import Model, Request
from crossneedle.inference.requests import requests_for
from crossneedle.store.answers import Limits, Reply


def margin_queries(model: Model, queries: pl.DataFrame) -> pl.DataFrame:
    return queries.filter(pl.col("x1") != pl.col("x2")) if model.records_margin else queries.clear()


def margin_keys_and_limits(model: Model, queries: pl.DataFrame) -> list[tuple[str, Limits]]:
    """Of each row of `margin_queries`, with no prompt rendered."""
    limits = Limits(0, model.entry.max_model_len)
    rows = queries.select(f"{model.entry.template}_digest", "names1", "names2").iter_rows()
    return [
        (model.margin_identity.key(prompt_digest, canonical_json(names1 + names2)), limits)
        for prompt_digest, names1, names2 in rows
    ]


def margin_requests(
    model: Model, design: Design, queries: pl.DataFrame
) -> Iterator[tuple[Mapping[str, Any], Request]]:
    asked = zip(requests_for(model, design, queries), margin_keys_and_limits(model, queries), strict=True)
    for (row, request), (key, limits) in asked:
        yield row, replace(request, key=key, limits=limits, stop=None, names=(*row["names1"], *row["names2"]))


def margin_table(queries: pl.DataFrame, replies: Sequence[Reply]) -> pl.DataFrame:
    """For each row of `margin_queries` that did not overflow, the margin and what both names hold."""
    rows = []
    for (query, names1), reply in zip(queries.select("query", "names1").iter_rows(), replies, strict=True):
        if reply.status == "ok":
            logs = reply.details["log_probabilities"]
            first, second = _log_of_sum(logs[: len(names1)]), _log_of_sum(logs[len(names1) :])
            rows.append((query, first - second, min(1.0, math.exp(first) + math.exp(second))))
    return pl.DataFrame(rows, {"query": str, "margin": float, "name_probability": float}, orient="row")


def _log_of_sum(logs: Sequence[float]) -> float:
    return max(logs) + math.log(sum(math.exp(log - max(logs)) for log in logs))
