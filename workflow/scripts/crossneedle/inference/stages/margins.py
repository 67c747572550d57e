"""Measure margins: the log of how much likelier a model finds one of two values than the other.

A margin is read at the answer's start, or at its fork: the place where the answer first begins to name either
value. The fork follows from the answer, so the job that gets the answer asks for the margin too: see
`job.fork_call`.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import polars as pl

from crossneedle.design.study import Design
from crossneedle.domain.calls import AnswerPayload, Call, ForkSearch, Limits, MarginPayload, Reply
from crossneedle.domain.hashing import canonical_json
from crossneedle.domain.strategies import DIRECT
from crossneedle.inference.forecast.rows import ForecastRow
from crossneedle.inference.job import fork_call
from crossneedle.inference.protocol import Model
from crossneedle.inference.queries import QueryRow, keys_and_limits, plain_calls
from crossneedle.inference.stages.answers import QueryAnswers, WorkWithAnswers
from crossneedle.inference.stages.listing import ANSWERS
from crossneedle.scoring.answers import Scorers

_WAYS = [pl.col(f"names{side}").list.concat(f"others{side}").list.unique().list.sort() for side in "12"]


class Margins(WorkWithAnswers):
    """One model's margins. They are planned and collected with its answers."""

    @cached_property
    def _answers(self) -> QueryAnswers:
        """Return the same model's work in the stage that asks for answers."""
        return self.inputs.work_as(QueryAnswers, ANSWERS, self.model_id)

    @cached_property
    def model(self) -> Model:
        """Return the answering model with the identity under which its margins are stored."""
        return replace(self._answers.model, identity=self._answers.model.margin_identity)

    def calls(self) -> list[Call]:
        """Return the calls without their prompts, which are those of their answers."""
        found = self._calls_of(margin_queries(self.model, self._answers.plain))
        return [call for call in found if call and not call.fork_search]

    def missing_with_answers(self) -> Iterator[tuple[QueryRow, Call]]:
        """Yield each query whose margin the store lacks, with the call to add to the answers' shards."""
        queries = margin_queries(self.model, self._answers.plain)
        lacking = [
            call is not None and (self._answers if call.fork_search else self).is_missing(call)
            for call in self._calls_of(queries)
        ]
        if any(lacking):
            yield from calls_for_job(self._answers.model, self.inputs.design, queries.filter(lacking))

    def answer_columns(self, replies: Sequence[Reply]) -> pl.DataFrame:
        """Return the margins' columns of the table of answers, given the model's answer to each query."""
        queries = self._answers.queries
        if self.model.records_margin == "fork":
            queries = queries.filter(pl.Series([reply.status == "ok" for reply in replies]))
        queries = margin_queries(self.model, queries)
        calls = list(self._calls_of(queries))
        stored = iter(self.replies_to(filter(None, calls)))
        return margin_table(queries, [(call, next(stored)) if call else None for call in calls])

    def forecast(self) -> Iterator[ForecastRow]:
        """Yield a row of plan.tsv for each context length. Any answer still to come counts as one margin."""
        for size in self._answers.forecast_by_size:
            queries, margins = margin_queries(self.model, size.plain), []
            for query, call in zip(queries["query"], self._calls_of(queries), strict=True):
                if call:
                    payload = MarginPayload(call.fork_search.ways, "") if call.fork_search else call.payload
                    answer = size.plain_calls[query]
                    margins.append(replace(answer, key=call.key, limits=call.limits, payload=payload))
            if margins:
                yield self._answers.forecaster.margin_row(size.row, size.calls, margins, self.stored)

    def _calls_of(self, queries: pl.DataFrame) -> Iterator[Call | None]:
        """Yield each query's margin call without its prompt, or None where the answer has no fork.

        Until an answer is stored its fork is not known, and the answer's own call stands in.
        """
        model = self._answers.model
        if model.records_margin != "fork":
            yield from start_calls(model, queries)
            return
        searches = fork_searches(model, self.inputs.design, queries)
        for (key, limits), search in zip(keys_and_limits(model, queries), searches, strict=True):
            answer = Call(key, (), "", limits, payload=AnswerPayload(search))
            reply = self._answers.stored.settled(key, limits)
            yield fork_call(model, answer, reply) if reply else answer


def margin_queries(model: Model, queries: pl.DataFrame) -> pl.DataFrame:
    """Return the queries that get a margin: a single call, with two sources that give different values.

    At the answer's start, neither value may be a prefix of the other: "15" may hold all the probability of
    "150".
    """
    if not model.records_margin:
        return queries.clear()
    conflicting = queries.filter(pl.col("haystack").str.ends_with("_conflict"), strategy=DIRECT.name)
    if model.records_margin == "fork":
        return conflicting
    first, second = pl.col("names1"), pl.col("names2")
    spellings = queries.select("query", first, second).explode("names1").explode("names2")
    nested = spellings.filter(first.str.starts_with(second) | second.str.starts_with(first))
    return conflicting.join(nested, on="query", how="anti", maintain_order="left")


def start_calls(model: Model, queries: pl.DataFrame) -> Iterator[Call]:
    """Yield each query's call for the margin at the answer's start, without its prompt."""
    limits = Limits(0, model.entry.max_model_len)
    for digest, *names in queries.select(f"{model.entry.template}_digest", "names1", "names2").iter_rows():
        key = model.margin_identity.key(digest, canonical_json(names[0] + names[1]))
        yield Call(key, (), "", limits, payload=MarginPayload(tuple(map(tuple, names))))


def fork_searches(model: Model, design: Design, queries: pl.DataFrame) -> Iterator[ForkSearch]:
    """Yield, for each query, the spellings and the matcher's settings that find its values in an answer."""
    scorers = Scorers(design.experiment, model.spellings)
    rows = queries.select(*_WAYS, "x1", "x2", "category", *scorers.language_columns).iter_rows()
    for first, second, x1, x2, conflict, *languages in rows:
        yield ForkSearch((tuple(first), tuple(second)), (x1, x2), scorers.search(conflict, languages))


def calls_for_job(model: Model, design: Design, queries: pl.DataFrame) -> Iterator[tuple[QueryRow, Call]]:
    """Yield each query with the whole call that gets its margin.

    For a fork that is the answer's call, marked so that the job follows it up with the margin.
    """
    answers = plain_calls(model, design, queries)
    if model.records_margin == "fork":
        for (row, answer), search in zip(answers, fork_searches(model, design, queries), strict=True):
            yield row, replace(answer, payload=replace(answer.payload_as(AnswerPayload), fork=search))
        return
    for (row, answer), call in zip(answers, start_calls(model, queries), strict=True):
        facts = answer.payload_as(AnswerPayload).reader_facts
        payload = replace(call.payload_as(MarginPayload), reader_facts=facts)
        yield row, replace(answer, key=call.key, limits=call.limits, stop=None, payload=payload)


def margin_table(queries: pl.DataFrame, measured: Sequence[tuple[Call, Reply] | None]) -> pl.DataFrame:
    """Return each query's margin, and the sum of its two values' probabilities.

    A query whose prompt was too long has no row. One that was not `measured` has no fork, and a probability
    of 0.
    """
    rows: list[tuple[str, float | None, float]] = []
    for query, found in zip(queries["query"], measured, strict=True):
        if found is None:
            rows.append((query, None, 0.0))
        elif found[1].status == "ok":
            logs, count = (
                found[1].details["log_probabilities"],
                len(found[0].payload_as(MarginPayload).ways[0]),
            )
            first, second = _log_of_sum(logs[:count]), _log_of_sum(logs[count:])
            rows.append((query, first - second, min(1.0, math.exp(first) + math.exp(second))))
    return pl.DataFrame(rows, {"query": str, "margin": float, "name_probability": float}, orient="row")


def _log_of_sum(logs: Sequence[float]) -> float:
    """Return the log of the sum of the probabilities that have these logs."""
    return max(logs) + math.log(sum(math.exp(log - max(logs)) for log in logs))
