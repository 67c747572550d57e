"""The margin: how much likelier one value is than the other, at the answer's fork or at its start."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from crossneedle.design.study import Design
from crossneedle.domain.calls import AnswerPayload, Call, ForkSearch, Limits, MarginPayload, Reply
from crossneedle.domain.hashing import canonical_json
from crossneedle.inference.fork_calls import fork_call
from crossneedle.inference.protocol import Model
from crossneedle.inference.requests import keys_and_limits, requests_for
from crossneedle.inference.store.answers import Answers
from crossneedle.scoring.answers import Scorers

_WAYS = [pl.col(f"names{side}").list.concat(f"others{side}").list.unique().list.sort() for side in "12"]


def margin_queries(model: Model, queries: pl.DataFrame) -> pl.DataFrame:
    """At the start, not those where one value opens the other: "15" may hold all the probability of "150"."""
    if not model.records_margin:
        return queries.clear()
    conflicting = queries.filter(pl.col("x1") != pl.col("x2"), pl.col("side").is_null(), strategy="direct")
    if model.records_margin == "fork":
        return conflicting
    first, second = pl.col("names1"), pl.col("names2")
    spellings = queries.select("query", first, second).explode("names1").explode("names2")
    nested = spellings.filter(first.str.starts_with(second) | second.str.starts_with(first))
    return conflicting.join(nested, on="query", how="anti", maintain_order="left")


def margin_calls(
    model: Model, design: Callable[[], Design], queries: pl.DataFrame, answers: Answers
) -> Iterator[Call | None]:
    """For each row of `margin_queries`, with no prompt rendered. None where an answer has no fork.

    A fork follows from its answer, so until that is stored, this is the answer's call. Only forks need
    the `design`, which is slow to load.
    """
    if model.records_margin != "fork":
        yield from _start_calls(model, queries)
        return
    forks = forks_of(model, design(), queries)
    for (key, limits), fork in zip(keys_and_limits(model, queries), forks, strict=True):
        answer, reply = Call(key, (), "", limits, payload=AnswerPayload(fork)), answers.settled(key, limits)
        yield fork_call(model, answer, reply) if reply else answer


def margin_requests(
    model: Model, design: Design, queries: pl.DataFrame
) -> Iterator[tuple[Mapping[str, Any], Call]]:
    """Yield the calls that the margins need. For a fork that is the answer's call, which a job follows up."""
    answers = requests_for(model, design, queries)
    if model.records_margin == "fork":
        for (row, request), fork in zip(answers, forks_of(model, design, queries), strict=True):
            yield row, replace(request, payload=replace(request.payload_as(AnswerPayload), fork=fork))
        return
    for (row, request), call in zip(answers, _start_calls(model, queries), strict=True):
        facts = request.payload_as(AnswerPayload).reader_facts
        payload = replace(call.payload_as(MarginPayload), reader_facts=facts)
        yield row, replace(request, key=call.key, limits=call.limits, stop=None, payload=payload)


def margin_table(queries: pl.DataFrame, measured: Sequence[tuple[Call, Reply] | None]) -> pl.DataFrame:
    """For each of `queries` that did not overflow, the margin and what both values hold.

    They hold nothing in an answer that has no fork.
    """
    rows: list[tuple[str, float | None, float]] = []
    for query, found in zip(queries["query"], measured, strict=True):
        if found is None:
            rows.append((query, None, 0.0))
        elif found[1].status == "ok":
            logs = found[1].details["log_probabilities"]
            count = len(found[0].payload_as(MarginPayload).ways[0])
            first, second = _log_of_sum(logs[:count]), _log_of_sum(logs[count:])
            rows.append((query, first - second, min(1.0, math.exp(first) + math.exp(second))))
    return pl.DataFrame(rows, {"query": str, "margin": float, "name_probability": float}, orient="row")


def forks_of(model: Model, design: Design, queries: pl.DataFrame) -> Iterator[ForkSearch]:
    """Yield each query's fork, as it is before there is an answer."""
    scorers = Scorers(design.experiment, model.spellings)
    rows = queries.select(*_WAYS, "x1", "x2", "category", *scorers.language_columns).iter_rows()
    for first, second, x1, x2, conflict, *languages in rows:
        yield ForkSearch((tuple(first), tuple(second)), (x1, x2), scorers.search(conflict, languages))


def _start_calls(model: Model, queries: pl.DataFrame) -> Iterator[Call]:
    limits = Limits(0, model.entry.max_model_len)
    for digest, *names in queries.select(f"{model.entry.template}_digest", "names1", "names2").iter_rows():
        key = model.margin_identity.key(digest, canonical_json(names[0] + names[1]))
        yield Call(key, (), "", limits, payload=MarginPayload(tuple(map(tuple, names))))


def _log_of_sum(logs: Sequence[float]) -> float:
    return max(logs) + math.log(sum(math.exp(log - max(logs)) for log in logs))
