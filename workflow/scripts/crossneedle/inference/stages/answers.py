"""The stage that asks a model the study's queries, and writes a table of its responses.

A plain query is one call, and any other takes steps, such as translations. A size is a context length. The
gate is the target that passes or fails a system.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

import polars as pl

from crossneedle.domain.calls import AnswerPayload, Call, Reply
from crossneedle.domain.errors import UserError
from crossneedle.domain.reasoning import with_reasoning
from crossneedle.domain.trials import Trial
from crossneedle.inference.backends.inspection import counter_for, inspector_of
from crossneedle.inference.forecast.counting import TokenCounter, estimating
from crossneedle.inference.forecast.rows import Forecaster, ForecastRow
from crossneedle.inference.plans import Plan
from crossneedle.inference.protocol import Model
from crossneedle.inference.queries import (
    FORESEEN,
    TOKEN_COUNTS,
    QueryRow,
    Steps,
    all_calls,
    by_layout,
    combined_reply,
    keys_and_limits,
    plain_calls,
    split_plain,
)
from crossneedle.inference.rechecks import (
    Asked,
    check_for,
    notice_token_drift,
    sample_for,
    with_whole_generation,
)
from crossneedle.inference.releases import needs_recheck, note_in_use, revision_in
from crossneedle.inference.runs import Ages, Basis
from crossneedle.inference.shards import Recheck, distinct
from crossneedle.inference.stages.listing import ANSWERS, STAGES, STEPS
from crossneedle.inference.stages.work import NOT_STORED, StageInputs, StageWork
from crossneedle.inference.store.checks import Checks
from crossneedle.io.files import write_json
from crossneedle.io.notices import notice
from crossneedle.scoring.answers import Scorers, scored_by_rules
from crossneedle.scoring.merging import listed_replies

_DESCRIBED = ("engine", "device", "dtype", "window", "served_model")
_RECHECKED = (
    "It has no `revision`, so the target `gate` asks a sample of its stored answers again: the recheck. "
    "If any comes out differently, all are asked afresh."
)


@dataclass(frozen=True)
class SizeForecast:
    """The forecast of one model's answers at one size, with the calls that it counts."""

    row: ForecastRow
    plain: pl.DataFrame
    # The calls of the plain queries, by query.
    plain_calls: dict[str, Call]
    # Those, and the steps of the other queries.
    calls: list[Call]


class WorkWithAnswers(StageWork):
    """The work of a stage whose calls are made in the answers' jobs, and add columns to their table."""

    def missing_with_answers(self) -> Iterator[tuple[QueryRow, Call]]:
        """Yield the calls to add to the answers' shards, each with the query that it goes with."""
        raise NotImplementedError

    def answer_columns(self, replies: Sequence[Reply]) -> pl.DataFrame:
        """Return the columns to join on `query`, given the reply to each of the study's queries."""
        raise NotImplementedError


class QueryAnswers(StageWork):
    """One model's answers to the study's queries. A model that cannot finish is left out of the results."""

    @property
    def label(self) -> str:
        """Return the model's id and any round of the gate, which name its progress bars."""
        return f"{self.model_id} (round {self.inputs.look})" if self.inputs.look else self.model_id

    @cached_property
    def queries(self) -> pl.DataFrame:
        """Return the study's queries, less those that a gate which stops early spares this model."""
        return self.inputs.queries_of(self.model_id)

    def resolve(self) -> Model:
        """Return the model with its translator, and with the set of stored answers that this run uses.

        A system has several such sets, or generations, if the gate has found that it changed.
        """
        model = super().resolve()
        if translator := self.settings["translator"]:
            model = replace(model, translator=self.inputs.work(STEPS, translator).model)
        if model.identity.generation is None or self._is_rechecked(model):
            return model
        return with_whole_generation(model, self.inputs.design, self.queries)

    @cached_property
    def plain(self) -> pl.DataFrame:
        """Return the queries that are one call each, whose key is known without rendering a prompt."""
        return split_plain(self.model, self.queries)[0]

    def calls(self) -> list[Call]:
        """Return every call that answers a query, with its prompt rendered."""
        return [call for _, call in all_calls(self.model, self.inputs.design, self.queries)]

    def keys(self) -> list[str]:
        """Return the keys of all calls, rendering only the prompts of queries that take steps."""
        steps = (call.key for call in self._step_calls())
        return [*(key for key, _ in keys_and_limits(self.model, self.plain)), *steps]

    def calls_behind(self, answer: QueryRow) -> list[Call]:
        """Return the calls that gave an answer, if it is this model's."""
        return self._steps.calls(Trial.of_row(answer)) if answer["model"] == self.model_id else []

    def plan(self, plan: Plan, last_round: Plan | None) -> None:
        """Write shards of the missing calls, or of all calls if the gate first asks a sample again."""
        model, recheck = self.model, None
        if model.entry.frozen:
            plan.write(model, [], self.label, basis=self._basis())
            return
        self._check_store()
        if self._is_rechecked(model):
            recheck, asked = self._begin_recheck()
        groups = by_layout(asked) if recheck and recheck.keys else self.missing()
        plan.write(model, self.into_shards(groups), self.label, basis=self._basis(), recheck=recheck)

    def _begin_recheck(self) -> tuple[Recheck, Asked]:
        """Return the sample to ask again, and its calls with all that are due if the model has changed.

        The sample of a gate's first look vouches for the stored answers of all later looks.
        """
        model, inputs = self.model, self.inputs
        check = check_for(model, inputs.run)
        Checks(model.store, model.identity).begin(check)
        calls = all_calls(model, inputs.design, inputs.queries if inputs.look == 1 else self.queries)
        sample, due = [call.key for call in sample_for(model, check, calls)], set(self.queries["query"])
        sampled = set(sample)
        return Recheck(check.id, sample), [
            (row, call) for row, call in calls if row["query"] in due or call.key in sampled
        ]

    def missing(self) -> list[list[Call]]:
        """Return the missing calls, grouped by shared articles. A plain query is rendered only if missing."""
        plain, stepped = split_plain(self.model, self.queries)
        lacking = [self.is_missing_under(*asked) for asked in keys_and_limits(self.model, plain)]
        calls: list[tuple[QueryRow, Call]] = []
        if len(stepped):
            steps = Steps(self.model, self.inputs.design).calls_of_queries(stepped)
            calls += ((row, call) for row, call in steps if self.is_missing(call))
        if any(lacking):
            calls += plain_calls(self.model, self.inputs.design, plain.filter(lacking))
        for work in self._companions():
            calls += work.missing_with_answers()
        return by_layout(calls)

    @cached_property
    def replies(self) -> list[Reply]:
        """Return the reply to each of the study's queries, in their order. A query's steps are combined."""
        plain = self.replies_under(keys_and_limits(self.model, self.plain))
        found = dict(zip(self.plain["query"], plain, strict=True))
        translator = self.model.translator and self.inputs.work(STEPS, self.model.translator.id)
        for row, trial, calls in self._stepped:
            wanted = distinct(self._steps.translations(trial).values())
            translations = translator.replies_to(wanted) if translator else []
            found[row["query"]] = combined_reply(
                self.inputs.design, trial, translations, self.replies_to(calls)
            )
        return [found[query] for query in self.queries["query"]]

    @property
    def has_failed_calls(self) -> bool:
        """Tell whether any query got no answer."""
        return any(reply.status == "failed" for reply in self.replies)

    def collect(self, outputs: Mapping[str, Path]) -> None:
        """Write the model's responses, its description and the ages of its answers, and close any recheck."""
        model, replies = self.model, self.replies
        self._response_table().write_parquet(outputs["responses"])
        if model.entry.frozen and (lacking := replies.count(NOT_STORED)):
            notice(
                f"{model.id} is frozen, and has no stored answer to {lacking:,} of its {len(replies):,} "
                "queries. They count as unanswered."
            )
        if not model.entry.frozen and any(reply.status == "ok" for reply in replies):
            note_in_use(model.store, model.entry, model.identity)
        write_json(outputs["description"], describe_model(model, replies))
        plan = Plan(self.stage.plan_folder(self.inputs.results, self.model_id))
        if check := plan.check:
            Checks(model.store, model.identity).close(check)
        asked = [*keys_and_limits(model, self.plain), *((one.key, one.limits) for one in self._step_calls())]
        records = {key: self.record(key, limits) for key, limits in asked}
        times = [record.created_ns for record in records.values() if record]
        Ages.of(model.id, plan.basis, times, self.inputs.run, check).save(outputs["ages"])

    def collect_despite(self, error: UserError, outputs: Mapping[str, Path]) -> None:
        """Leave the model out: its description holds the error, and its other files are empty."""
        outputs["responses"].write_bytes(b"")
        outputs["ages"].write_bytes(b"")
        write_json(outputs["description"], {"id": self.model_id, "problem": str(error)})

    def forecast(self) -> Iterator[ForecastRow]:
        """Yield a row for each size, and one for the sample that the target `gate` would ask again."""
        yield from (size.row for size in self.forecast_by_size)
        if self._is_rechecked(model := self.model):
            check = check_for(model, self.inputs.run)
            if calls := sample_for(model, check, all_calls(model, self.inputs.design, self.inputs.queries)):
                again = replace(model, identity=Checks(model.store, model.identity).identity_of(check))
                yield replace(Forecaster(again, self.counter).row(calls), task="recheck", note=_RECHECKED)

    @cached_property
    def counter(self) -> TokenCounter:
        """Return the model's token counter, or an estimate with a note if its template rejects a prompt."""
        design, counter = self.inputs.design, counter_for(self.model)
        try:
            for prompt, language in product(design.settings.prompts, design.settings.question_languages):
                counter.lead(design.task(prompt, language).lead)
        except UserError as error:
            return estimating(counter.window, str(error))
        return counter

    @cached_property
    def forecaster(self) -> Forecaster:
        """Return the one forecaster of all sizes, so that a prompt which two sizes share is paid for once."""
        return Forecaster(self.model, self.counter)

    @cached_property
    def forecast_by_size(self) -> list[SizeForecast]:
        """Return the forecast of each size."""
        sizes = self.queries.partition_by("size", as_dict=True)
        return [self._forecast_size(size, queries) for (size,), queries in sizes.items()]

    def _forecast_size(self, size: int, queries: pl.DataFrame) -> SizeForecast:
        """Return the forecast of the queries of one size. A step that several need counts once."""
        plain, stepped = split_plain(self.model, queries)
        # Models with one template have the same prompts, so those are rendered once.
        alike = ("plain calls", self.model.entry.template, size, len(plain))
        if alike not in self.inputs.shared:
            rendered = plain_calls(self.model, self.inputs.design, plain, for_job=False)
            self.inputs.shared[alike] = [call for _, call in rendered]
        own = zip(plain["query"], self.inputs.shared[alike], keys_and_limits(self.model, plain), strict=True)
        by_query = {
            query: Call(key, call.context, call.question, limits, call.stop, lead=call.lead)
            for query, call, (key, limits) in own
        }
        trials = map(Trial.of_row, stepped.iter_rows(named=True))
        further = {
            call.key: (call, trial.languages) for trial in trials for call in self._steps.foreseen(trial)
        }
        for call in by_query.values():
            further.pop(call.key, None)
        calls = [*by_query.values(), *(call for call, _ in further.values())]
        languages = [*plain.select("l1", "l2").iter_rows(), *(pair for _, pair in further.values())]
        row = self.forecaster.row(calls, size, languages, has_stand_ins=self.inputs.has_stand_ins)
        if any(key.startswith(FORESEEN) for key in further):
            row = replace(row, counted="estimated")
        return SizeForecast(row, plain, by_query, calls)

    def _companions(self) -> list[WorkWithAnswers]:
        """Return the model's work in the stages whose calls go into this one's shards."""
        stages = (stage for stage in STAGES if stage.goes_with_answers)
        return [self.inputs.work_as(WorkWithAnswers, stage, self.model_id) for stage in stages]

    @cached_property
    def _steps(self) -> Steps:
        """Return the lister of the calls behind the queries that are not plain."""
        return Steps(self.model, self.inputs.design, for_job=False)

    @cached_property
    def _stepped(self) -> list[tuple[QueryRow, Trial, list[Call]]]:
        """Return each query that is not plain, with its trial and the calls that ask its question."""
        rows = split_plain(self.model, self.queries)[1].iter_rows(named=True)
        return [(row, trial := Trial.of_row(row), self._steps.calls(trial)) for row in rows]

    def _step_calls(self) -> Iterator[Call]:
        for _, _, calls in self._stepped:
            yield from calls

    def _is_rechecked(self, model: Model) -> bool:
        """Tell whether this run asks a sample of the model's stored answers again."""
        return self.inputs.run.asks_gate and needs_recheck(model.entry)

    def _check_store(self) -> None:
        """Raise or warn if the stored answers cannot be trusted, or the model cannot answer the steps."""
        inspector = inspector_of(self.model.entry)
        inspector.check_stored(self.model, self.stored)
        notice_token_drift(self.model, self.stored, lambda: self.inputs.design, self.plain)
        inspector.check_calls(self._step_calls())

    def _basis(self) -> Basis:
        """Return the name of the reason to trust the model's old answers, or `overtaken` if there is none."""
        entry, revision = self.model.entry, self.model.identity.revision
        if not entry.frozen:
            return "sample" if needs_recheck(entry) else "revision" if revision_in(entry) else "key"
        # The settings have its files unless the user froze it. With no live rival, it may be today's.
        has_other_files = self.settings.get("files", revision) != revision
        has_live_rival = not all(dict(self.settings.get("rivals", ())).values())
        return "overtaken" if has_other_files and not has_live_rival else "frozen"

    def _response_table(self) -> pl.DataFrame:
        """Return the `responses` with the columns of the stages that go with them, such as any margin."""
        table = self.responses()
        for work in self._companions():
            table = table.join(
                work.answer_columns(self.replies), on="query", how="left", maintain_order="left"
            )
        return table

    def responses(self) -> pl.DataFrame:
        """Return a row for each query with the model's response and its token counts."""
        model, replies, queries = self.model, self.replies, self.queries["query"]
        # A file's answer keeps the id that it has there.
        by_line: dict[str, str] = {}
        for row, _, calls in self._stepped:
            if len(calls) == 1 and (line := calls[0].payload_as(AnswerPayload).query_id):
                by_line.setdefault(line, row["query"])
        ids = queries.replace({query: line for line, query in by_line.items()})
        counts = (pl.Series(name, [getattr(one, name) for one in replies], pl.Int64) for name in TOKEN_COUNTS)
        texts = [_writable(_response(reply)) for reply in replies]
        table = pl.DataFrame(
            [
                queries,
                (f"{model.id}:" + ids).alias("query_id"),
                pl.Series("status", [reply.status for reply in replies]),
                pl.Series("response", texts),
                pl.Series("parts", list(map(listed_replies, texts)), pl.List(pl.String)),
                *counts,
            ]
        )
        return table.with_columns(
            model=pl.lit(model.id),
            origin=pl.lit(model.entry.origin, pl.String),
            simulated=pl.lit(model.entry.is_simulated),
        )


def scored_from_store(inputs: StageInputs, scorers: Scorers) -> pl.DataFrame:
    """Return the stored answers of the models that are not left out, as rules score them."""
    models = [one for one in inputs.study.models if not inputs.is_left_out(one)]
    if not models:
        raise UserError("No model finished its answers.")
    tables = [inputs.work_as(QueryAnswers, ANSWERS, one).responses() for one in models]
    return scored_by_rules(scorers, inputs.queries, pl.concat(tables))


def describe_model(model: Model, replies: Sequence[Reply]) -> dict[str, Any]:
    """Return what provenance.json says of a model: its identity, and the settings that its replies record."""
    seen = {
        name: {_writable(reply.details[name]) for reply in replies if reply.details.get(name)}
        for name in _DESCRIBED
    }
    seen |= inspector_of(model.entry).applied_settings(replies)
    description = model.identity.declared | {
        "id": model.id,
        "origin": model.entry.origin,
        "simulated": model.entry.is_simulated,
        "template": model.entry.template,
        "answered_with": {name: _numbers_then_texts(values) for name, values in seen.items() if values},
    }
    del description["kind"]
    description.pop("generation", None)
    if failed := sum(reply.status == "failed" for reply in replies):
        description["failed"] = failed
    if model.entry.frozen:
        description["frozen"] = True
    return description


def _response(reply: Reply) -> str:
    """Return a reply's text with its reasoning, or for a failed one the reason, in the server's words."""
    if reply.status == "failed":
        return str(reply.details.get("error", ""))
    return with_reasoning(reply.text, reply.details.get("reasoning", ""))


def _writable(value: Any) -> Any:
    """Replace any half of a surrogate pair in a text, which a server can send and UTF-8 cannot hold."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


def _numbers_then_texts(values: set[Any]) -> list[Any]:
    """Return the values sorted, with numbers before strings."""
    return sorted(values, key=lambda value: (isinstance(value, str), value))
