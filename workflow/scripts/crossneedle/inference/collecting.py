"""Gather a model's answers to the study's queries from the store."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from crossneedle.design.study import Design
from crossneedle.domain.calls import AnswerPayload, Call, Limits, Reply
from crossneedle.domain.errors import UserError
from crossneedle.domain.reasoning import with_reasoning
from crossneedle.domain.trials import Trial
from crossneedle.inference.ages import Ages
from crossneedle.inference.backends.inspection import inspector_of
from crossneedle.inference.margins import margin_calls, margin_queries, margin_table
from crossneedle.inference.plans import Plan
from crossneedle.inference.protocol import Model
from crossneedle.inference.releases import note_in_use
from crossneedle.inference.requests import keys_and_limits, split_plain
from crossneedle.inference.runs import Run
from crossneedle.inference.steps import PARTS, TOKEN_COUNTS, Steps, combined, distinct
from crossneedle.inference.store.answers import Answers, Record
from crossneedle.inference.store.checks import Checks
from crossneedle.io.files import write_json
from crossneedle.io.notices import notice

_DESCRIBED = ("engine", "device", "dtype", "window", "served_model")
NOT_STORED = Reply("failed", details={"error": "not asked: the model is frozen, and has no stored answer"})


def collect_answers(
    plan: Path,
    design: Path,
    queries_file: Path,
    responses_out: Path,
    description_out: Path,
    run: Run | None = None,
) -> Ages:
    planned = Plan(plan)
    if planned.problem:
        raise UserError(planned.problem)
    model, queries = planned.model, pl.read_parquet(queries_file, glob=False)
    answers = Answers(model.store, model.identity).refresh()
    plain, stepped = split_plain(model, queries)
    asked = keys_and_limits(model, plain)
    found = dict(zip(plain["query"], _stored(model, answers, asked), strict=True))
    lines: dict[str, str] = {}
    for query, calls, reply in _of_steps(model, design, stepped, answers):
        found[query] = reply
        asked += [(call.key, call.limits) for call in calls]
        if len(calls) == 1 and (line := calls[0].payload_as(AnswerPayload).query_id):
            lines.setdefault(line, query)
    replies = [found[query] for query in queries["query"]]
    # A file's answer keeps the id that it has there.
    ids = queries["query"].replace({query: line for line, query in lines.items()})
    if model.records_margin == "fork":
        queries_with_margins = queries.filter(pl.Series([reply.status == "ok" for reply in replies]))
    else:
        queries_with_margins = queries
    margins = _margins(model, design, margin_queries(model, queries_with_margins), answers)
    responses = pl.DataFrame(
        [
            queries["query"],
            (f"{model.id}:" + ids).alias("query_id"),
            pl.Series("status", [reply.status for reply in replies]),
            pl.Series("response", [_writable(_response(reply)) for reply in replies]),
            pl.Series("parts", [_parts(reply) for reply in replies], pl.List(pl.String)),
            *(
                pl.Series(name, [getattr(reply, name) for reply in replies], pl.Int64)
                for name in TOKEN_COUNTS
            ),
        ]
    )
    simulated = model.entry.is_simulated
    responses.join(margins, on="query", how="left", maintain_order="left").with_columns(
        model=pl.lit(model.id), origin=pl.lit(model.entry.origin, pl.String), simulated=pl.lit(simulated)
    ).write_parquet(responses_out)

    seen = {
        name: {_writable(reply.details[name]) for reply in replies if reply.details.get(name)}
        for name in _DESCRIBED
    }
    seen |= inspector_of(model.entry).applied_settings(replies)
    description = model.identity.declared | {
        "id": model.id,
        "origin": model.entry.origin,
        "simulated": simulated,
        "template": model.entry.template,
        "answered_with": {name: _in_order(values) for name, values in seen.items() if values},
    }
    del description["kind"]
    description.pop("generation", None)
    if failed := sum(reply.status == "failed" for reply in replies):
        description["failed"] = failed
    if model.entry.frozen:
        description["frozen"] = True
        if lacking := replies.count(NOT_STORED):
            notice(
                f"{model.id} is frozen, and has no stored answer to {lacking:,} of its {len(replies):,} "
                "queries. They count as unanswered."
            )
    elif any(reply.status == "ok" for reply in replies):
        note_in_use(model.store, model.entry, model.identity)
    write_json(description_out, description)
    if check := planned.check:
        Checks(model.store, model.identity).close(check)
    records = {key: _record(model, answers, key, limits) for key, limits in asked}
    times = [record.created_ns for record in records.values() if record]
    return Ages.of(model.id, planned.basis, times, run or Run(), check)


def _of_steps(
    model: Model, design_file: Path, queries: pl.DataFrame, answers: Answers
) -> Iterator[tuple[str, list[Call], Reply]]:
    """Each query with the calls that answer it, and what they add up to."""
    if queries.is_empty():
        return
    design = Design.load(design_file)
    steps = Steps(model, design)

    def stored(of: Model | None, records: Answers | None, calls: Iterable[Call]) -> list[Reply]:
        return _stored(of, records, [(call.key, call.limits) for call in calls]) if of and records else []

    for row in queries.iter_rows(named=True):
        calls = steps.calls(trial := Trial.of_row(row))
        translations = stored(
            model.translator, steps.translated, distinct(steps.translations(trial).values())
        )
        yield (
            row["query"],
            calls,
            combined(design.task_of(trial), translations, stored(model, answers, calls)),
        )


def _margins(model: Model, design: Path, queries: pl.DataFrame, answers: Answers) -> pl.DataFrame:
    calls = list(margin_calls(model, lambda: Design.load(design), queries, answers))
    records = Answers(model.store, model.margin_identity).refresh()
    replies = iter(_stored(model, records, [(call.key, call.limits) for call in calls if call]))
    return margin_table(queries, [(call, next(replies)) if call else None for call in calls])


def _response(reply: Reply) -> str:
    """A query with no answer shows why, in the server's words if it gave any."""
    if reply.status == "failed":
        return str(reply.details.get("error", ""))
    return with_reasoning(reply.text, reply.details.get("reasoning", ""))


def _parts(reply: Reply) -> list[str] | None:
    return [_writable(part) for part in reply.details[PARTS]] if PARTS in reply.details else None


def _writable(value: Any) -> Any:
    """UTF-8 cannot hold half a surrogate pair, which a server can send."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


def _stored(model: Model, records: Answers, wanted: Sequence[tuple[str, Limits]]) -> list[Reply]:
    found = [_record(model, records, key, limits) for key, limits in wanted]
    if (lost := sum(record is None for record in found)) and not model.entry.frozen:
        raise UserError(
            f"The store at {model.store} has lost {lost:,} {records.identity.kind}s of {model.id}.\n"
            "Put it back if it was moved. Otherwise run again, and they will be asked again."
        )
    return [record.reply if record else NOT_STORED for record in found]


def _record(model: Model, records: Answers, key: str, limits: Limits) -> Record | None:
    """A frozen model cannot be asked under new limits, so its last reply stands whatever its status."""
    return records.standing(key, limits) or records.latest(key, None if model.entry.frozen else "failed")


def _in_order(values: set[Any]) -> list[Any]:
    return sorted(values, key=lambda value: (isinstance(value, str), value))
