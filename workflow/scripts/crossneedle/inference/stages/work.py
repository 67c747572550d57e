"""The base class of a stage's work, and the inputs from which it lists its calls.

A stage is one reason to call a model, such as to translate or to answer.
"""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, ClassVar, TypeVar

import polars as pl

from crossneedle.config.local import ADAPTER
from crossneedle.config.schema import Study
from crossneedle.corpus.model import Corpus
from crossneedle.design.study import Design
from crossneedle.domain.calls import Call, Limits, Reply
from crossneedle.domain.errors import UserError
from crossneedle.domain.vocabulary import Status
from crossneedle.inference.backends.inspection import counter_for
from crossneedle.inference.forecast.rows import Forecaster, ForecastRow
from crossneedle.inference.looks import ASKED
from crossneedle.inference.models import resolve_model
from crossneedle.inference.plans import Plan, left_out
from crossneedle.inference.protocol import Model
from crossneedle.inference.queries import QueryRow
from crossneedle.inference.runs import WorkflowRun
from crossneedle.inference.settings import Slice, folder_name, model_settings
from crossneedle.inference.shards import distinct, split
from crossneedle.inference.stages.listing import (
    DESCRIPTION,
    DESIGN,
    GIVEN_CORPUS,
    QUERIES,
    RUN,
    TRAINING,
    Stage,
    corpus_file,
)
from crossneedle.inference.store.answers import Answers, Record
from crossneedle.inference.training.job import adapter_folder

NOT_STORED = Reply("failed", details={"error": "not asked: the model is frozen, and has no stored answer"})
# A model that runs as one job has no `shard_tokens`.
_NO_LIMIT = 2**62

_Work = TypeVar("_Work", bound="StageWork")


class StageInputs:
    """What the stages of one study list their calls from. Each part is read from `results` on first use."""

    # In a forecast nothing has been made yet, so a reply that the store lacks is not lost.
    is_forecast: ClassVar[bool] = False
    # The answers in `results` are those of these settings, and have been scored.
    has_answers = True
    # The look of a gate that stops early, counting from 1. It is 0 for the study itself.
    look = 0

    def __init__(self, results: Path, job: Mapping[str, Any] | None = None) -> None:
        """Remember the study's folder of results. In a job of one stage, `job` has that job's settings."""
        self.results = results
        # For what the works of several models can share, such as rendered prompts.
        self.shared: dict[Hashable, Any] = {}
        self._job = job or {}
        self._works: dict[tuple[Stage, str], StageWork] = {}

    @cached_property
    def study(self) -> Study:
        """Return the part of the study's config that this job's stage was given."""
        return Study.model_validate(self._job["study"])

    @cached_property
    def corpus(self) -> Corpus:
        """Return the articles and conflicts as the user gave them."""
        return Corpus.load(self.results / GIVEN_CORPUS)

    def corpus_before(self, stage: Stage | None) -> Corpus:
        """Return the corpus as the stages before this one leave it, or as all do."""
        return Corpus.load(self.results / corpus_file(self.study, stage))

    @cached_property
    def design(self) -> Design:
        """Load the study's design, which lists its trials and renders their prompts. That is slow."""
        return Design.load(self.results / DESIGN)

    @cached_property
    def queries(self) -> pl.DataFrame:
        """Return the table of queries that all models share."""
        return pl.read_parquet(self.results / QUERIES, glob=False)

    @cached_property
    def asked(self) -> pl.DataFrame | None:
        """Return the `query` ids that each `model` is asked, or None unless the gate stops early."""
        path = self.results / ASKED
        stops_early = self.study.stops_early if self._job.get("study") else not self._job and path.exists()
        return pl.read_parquet(path, glob=False) if stops_early else None

    def queries_of(self, *model_ids: str) -> pl.DataFrame:
        """Return the queries that any of these models is asked."""
        if self.asked is None:
            return self.queries
        own = self.asked.filter(pl.col("model").is_in(model_ids))
        return self.queries.join(own, on="query", how="semi", maintain_order="left")

    @cached_property
    def run(self) -> WorkflowRun:
        """Return the run that this job is part of."""
        return WorkflowRun.load(self.results / RUN)

    @property
    def has_stand_ins(self) -> bool:
        """Tell whether some text of the design stands in for a translation or a question to come."""
        return False

    def work(self, stage: Stage, model_id: str) -> "StageWork":
        """Return one stage's work for one model. It is the same object each time."""
        if (stage, model_id) not in self._works:
            # Imports by name: inference/stages/*.py
            subclass = resolve_name(f"{__package__}.{stage.work}")
            self._works[stage, model_id] = subclass(stage, model_id, self)
        return self._works[stage, model_id]

    def work_as(self, subclass: type[_Work], stage: Stage, model_id: str) -> _Work:
        """Return the same as `work`, for code that needs what the stage's `subclass` adds."""
        work = self.work(stage, model_id)
        assert isinstance(work, subclass)
        return work

    def model_settings(self, stage: Stage, model_id: str) -> Slice:
        """Return the settings that decide how a stage asks one model."""
        own: Slice | None = self._job.get("model")
        if own and (self._job["stage"], own["id"]) == (stage.name, model_id):
            return own
        return model_settings(self.study, model_id, stage.kind)

    def planned_model(self, stage: Stage, model_id: str) -> Model | None:
        """Return the model as the stage's plan has it, or None if there is no such plan yet."""
        plan = Plan(stage.plan_folder(self.results, model_id))
        return plan.model if plan.model_id else None

    def is_left_out(self, model_id: str) -> bool:
        """Tell whether one of the study's `models` did not finish its answers."""
        return bool(left_out([self.results / DESCRIPTION.format(model=folder_name(model_id))]))


class StageWork:
    """One stage's work for one model.

    A subclass lists its `calls`, and `collect`s their replies if its stage makes files. From those, the
    methods here plan, forecast and export it. Override them where the stage knows better.
    """

    # The time that a token of a prompt takes, against one that is only read. It sizes shards and their jobs.
    work_per_token: ClassVar[int] = 1

    def __init__(self, stage: Stage, model_id: str, inputs: StageInputs) -> None:
        self.stage = stage
        self.model_id = model_id
        self.inputs = inputs

    def calls(self) -> Iterable[Call]:
        """Return every call that can be known from the design and the store, whether it is stored or not.

        Their keys come from `self.model.identity.key`, and calls with equal keys are asked once. An export
        lists them again for a renamed model, so their order must not depend on their keys.
        """
        raise NotImplementedError

    def collect(self, outputs: Mapping[str, Path]) -> None:
        """Write the files that the stage `makes`, from the stored replies."""
        raise NotImplementedError

    def foreseen(self) -> Iterable[Call]:
        """Return the calls that a forecast counts. Override it to add estimates of those not yet known."""
        return self.calls()

    def calls_behind(self, answer: QueryRow) -> Iterable[Call]:
        """Return the stage's calls that `audit` shows for one row of answers.parquet."""
        return ()

    def remarks_on(self, answer: QueryRow) -> Iterable[str]:
        """Return the lines that `audit` adds to the scoring of one row of answers.parquet."""
        return ()

    @cached_property
    def model(self) -> Model:
        """Return the model that is called: as it was planned, or else as the settings have it now."""
        return self.inputs.planned_model(self.stage, self.model_id) or self.resolve()

    def resolve(self) -> Model:
        """Return the model as the settings have it now, which may ask the hub for its revision."""
        resolve = partial(resolve_model, kind=self.stage.kind, must_exist=not self.inputs.is_forecast)
        entry = dict(self.settings["entry"])
        if entry.pop("train", None) is None:
            return resolve(self.settings)
        # From here on, a trained model is one with an adapter.
        folder = adapter_folder(self.inputs.work(TRAINING, self.model_id).model)
        if folder.exists() or not self.inputs.is_forecast:
            return resolve(self.settings | {"entry": entry | {ADAPTER: str(folder)}})
        plain = resolve(self.settings | {"entry": entry})
        settings = {**plain.identity.settings, ADAPTER: "still to be trained"}
        return replace(plain, identity=replace(plain.identity, settings=settings))

    @cached_property
    def settings(self) -> Slice:
        """Return the settings that decide how the model is asked."""
        return self.inputs.model_settings(self.stage, self.model_id)

    @cached_property
    def stored(self) -> Answers:
        """Return the model's stored replies of this stage's kind."""
        return Answers(self.model.store, self.model.identity).refresh()

    def is_missing(self, call: Call) -> bool:
        """Tell whether the call must still be sent, because the store has no final reply to it.

        A failure is not final. Nor is an overflow or a cut-off answer, once the limit that caused it has been
        raised. But what failed in this run waits for the next.
        """
        return self.is_missing_under(call.key, call.limits)

    def is_missing_under(self, key: str, limits: Limits) -> bool:
        """Return `is_missing` for a call's key and token limits."""
        if self.stored.settled(key, limits):
            return False
        failure = self.stored.latest(key, "failed")
        return failure is None or failure.created_ns < self.inputs.run.began_ns

    def record(self, key: str, limits: Limits) -> Record | None:
        """Return the stored record that counts for a call's key and token limits, or else its last failure.

        A frozen model is never called, so its last record counts whatever its limits and status.
        """
        last_of: Status | None = None if self.model.entry.frozen else "failed"
        return self.stored.standing(key, limits) or self.stored.latest(key, last_of)

    def replies_to(self, calls: Iterable[Call]) -> list[Reply]:
        """Return the stored reply to each call. See `replies_under` for one that has none."""
        return self.replies_under([(call.key, call.limits) for call in calls])

    def replies_under(self, wanted: Sequence[tuple[str, Limits]]) -> list[Reply]:
        """Return the stored reply for each key and its token limits.

        Where there is none, return a failed reply if the model is frozen (never called) or this is a
        forecast. Otherwise the store has lost it, which raises.
        """
        found = [self.record(key, limits) for key, limits in wanted]
        lost = sum(record is None for record in found)
        if lost and not (self.model.entry.frozen or self.inputs.is_forecast):
            raise UserError(
                f"The store at {self.model.store} has lost {lost:,} {self.stage.kind}s of {self.model_id}.\n"
                "Put it back if it was moved. Otherwise run again, and they will be asked again."
            )
        return [record.reply if record else NOT_STORED for record in found]

    @property
    def label(self) -> str:
        """Return what the progress bars of its jobs are called."""
        return f"{self.model_id}, {self.stage.name}"

    def plan(self, plan: Plan, last_round: Plan | None) -> None:
        """Write the calls that the store lacks into `plan`, split into shards.

        A stage that is planned again within one run, to retry, gets its previous plan as `last_round`.
        """
        plan.write(self.model, self.into_shards(self.missing()), self.label, self.work_per_token)

    def missing(self) -> list[list[Call]]:
        """Return the calls that the store lacks, in groups that share a prefix and so stay in one shard."""
        return [[call] for call in distinct(self.calls()) if self.is_missing(call)]

    def into_shards(self, groups: Sequence[Sequence[Call]]) -> list[list[Call]]:
        """Join groups of calls into shards of about `shard_tokens` each."""
        return split(groups, max(1, self.settings.get("shard_tokens", _NO_LIMIT) // self.work_per_token))

    def collect_despite(self, error: UserError, outputs: Mapping[str, Path]) -> None:
        """Handle an error that kept the calls from being made or collected. By default it stops the run."""
        raise error

    @property
    def has_failed_calls(self) -> bool:
        """Tell whether a collected call got no reply, so that the next run must plan the stage again."""
        return any(reply.status == "failed" for reply in self.replies_to(self.calls()))

    def forecast(self) -> Iterator[ForecastRow]:
        """Yield the stage's rows of plan.tsv."""
        if calls := distinct(self.foreseen()):
            forecaster = Forecaster(self.model, counter_for(self.model))
            yield forecaster.row(calls, has_stand_ins=self.inputs.has_stand_ins)

    def foreseen_corpus(self, corpus: Corpus) -> Corpus:
        """Return the corpus with the texts that this stage adds: the stored ones, and else stand-ins."""
        return corpus

    @property
    def leaves_stand_ins(self) -> bool:
        """Tell whether `foreseen_corpus` has a stand-in for some text."""
        return False

    def keys(self) -> list[str]:
        """Return the keys of the stage's calls, whose stored replies go into an export."""
        return [call.key for call in self.calls()]
