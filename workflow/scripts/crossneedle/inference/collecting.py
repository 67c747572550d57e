"""Gather a model's answers to the study's queries from the store."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from crossneedle.design.study import Design
from crossneedle.domain.calls import Call, Limits, Reply
from crossneedle.domain.errors import UserError
from crossneedle.domain.trials import Trial
from crossneedle.inference.margins import margin_calls, margin_queries, margin_table
from crossneedle.inference.protocol import Model
from crossneedle.inference.requests import keys_and_limits, split_plain
from crossneedle.inference.shards import parse_model
from crossneedle.inference.steps import TOKEN_COUNTS, Steps, combined, distinct
from crossneedle.inference.store.answers import Answers
from crossneedle.io.files import read_json, write_json

_DESCRIBED = ("engine", "device", "dtype", "window", "served_model")


def collect_answers(
    plan: Path, design: Path, queries_file: Path, responses_out: Path, description_out: Path
) -> None:
    planned = read_json(plan / "plan.json")
    if "problem" in planned:
        raise UserError(planned["problem"])
    model, queries = parse_model(planned["model"]), pl.read_parquet(queries_file, glob=False)
    answers = Answers(model.store, model.identity).refresh()
    plain, stepped = split_plain(model, queries)
    found = dict(zip(plain["query"], _stored(model, answers, keys_and_limits(model, plain)), strict=True))
    lines: dict[str, str] = {}
    for query, calls, reply in _of_steps(model, design, stepped, answers):
        found[query] = reply
        if len(calls) == 1 and "query_id" in calls[0].facts:
            lines.setdefault(calls[0].facts["query_id"], query)
    replies = [found[query] for query in queries["query"]]
    # A file's answer keeps the id that it has there.
    ids = queries["query"].replace({query: line for line, query in lines.items()})
    if model.records_margin == "fork":
        queries_with_margins = queries.filter(pl.Series([reply.status == "ok" for reply in replies]))
    else:
        queries_with_margins = queries
    margins = _margins(model, margin_queries(model, queries_with_margins), answers)
    responses = pl.DataFrame(
        [
            queries["query"],
            (f"{model.id}:" + ids).alias("query_id"),
            pl.Series("status", [reply.status for reply in replies]),
            pl.Series("response", [_writable(_response(reply)) for reply in replies]),
            *(
                pl.Series(name, [getattr(reply, name) for reply in replies], pl.Int64)
                for name in TOKEN_COUNTS
            ),
        ]
    )
    simulated = model.entry.backend == "simulated"
    responses.join(margins, on="query", how="left", maintain_order="left").with_columns(
        model=pl.lit(model.id), origin=pl.lit(model.entry.origin, pl.String), simulated=pl.lit(simulated)
    ).write_parquet(responses_out)

    seen = {
        name: {_writable(reply.details[name]) for reply in replies if reply.details.get(name)}
        for name in _DESCRIBED
    }
    if model.entry.backend == "openai":
        seen |= _sent(replies)
    description = model.identity.declared | {
        "id": model.id,
        "origin": model.entry.origin,
        "simulated": simulated,
        "template": model.entry.template,
        "answered_with": {name: _in_order(values) for name, values in seen.items() if values},
    }
    del description["kind"]
    if failed := sum(reply.status == "failed" for reply in replies):
        description["failed"] = failed
    write_json(description_out, description)


def _of_steps(
    model: Model, design_file: Path, queries: pl.DataFrame, answers: Answers
) -> Iterator[tuple[str, list[Call], Reply]]:
    """Each query with the calls that answer it, and what they add up to."""
    if queries.is_empty():
        return
    design = Design.load(design_file)
    steps = Steps(model, design)

    def stored(records: Answers | None, calls: Iterable[Call]) -> list[Reply]:
        return _stored(model, records, [(call.key, call.limits) for call in calls]) if records else []

    for row in queries.iter_rows(named=True):
        calls = steps.calls(trial := Trial.of_row(row))
        translations = stored(steps.translated, distinct(steps.translations(trial).values()))
        yield row["query"], calls, combined(design.task_of(trial), translations, stored(answers, calls))


def _margins(model: Model, queries: pl.DataFrame, answers: Answers) -> pl.DataFrame:
    calls = list(margin_calls(model, queries, answers))
    records = Answers(model.store, model.margin_identity).refresh()
    replies = iter(_stored(model, records, [(call.key, call.limits) for call in calls if call]))
    return margin_table(queries, [(call, next(replies)) if call else None for call in calls])


def _response(reply: Reply) -> str:
    """A query with no answer shows why, in the server's words if it gave any."""
    reason = reply.details.get("error", "")
    return reason if reply.status == "failed" else reply.text


def _writable(value: Any) -> Any:
    """UTF-8 cannot hold half a surrogate pair, which a server can send."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


def _stored(model: Model, records: Answers, wanted: Sequence[tuple[str, Limits]]) -> list[Reply]:
    replies = [
        reply for key, limits in wanted if (reply := records.settled(key, limits) or records.failure(key))
    ]
    if lost := len(wanted) - len(replies):
        raise UserError(
            f"The store at {model.store} has lost {lost:,} {records.identity.kind}s of {model.id}.\n"
            "Put it back if it was moved. Otherwise run again, and they will be asked again."
        )
    return replies


def _sent(replies: Sequence[Reply]) -> dict[str, set[Any]]:
    """What the requests to an API held, which differs from the entry where a model turns our choice down."""
    # Only a completion has a tier. A prompt that was never sent, or was rejected, was not sampled either.
    answered = [
        reply.details for reply in replies if "tier" in reply.details and "error" not in reply.details
    ]
    sent = {
        "temperature": {details.get("temperature", "provider's default sampling") for details in answered}
    }
    if any("reasoning_effort" in details for details in answered):
        sent["reasoning_effort"] = {
            details.get("reasoning_effort", "provider's default") for details in answered
        }
    return sent


def _in_order(values: set[Any]) -> list[Any]:
    return sorted(values, key=lambda value: (isinstance(value, str), value))
