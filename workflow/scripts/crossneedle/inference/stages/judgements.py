"""The stage that has a judge read the answers which rules leave open."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from crossneedle.domain.calls import Call
from crossneedle.domain.errors import UserError
from crossneedle.domain.trials import Trial
from crossneedle.inference.backends.inspection import counter_for
from crossneedle.inference.forecast.counting import estimating
from crossneedle.inference.forecast.rows import AT_MOST, Forecaster, ForecastRow
from crossneedle.inference.judging import Judge
from crossneedle.inference.models import resolve_model
from crossneedle.inference.plans import Plan
from crossneedle.inference.protocol import Model, in_prefix_order
from crossneedle.inference.queries import FORESEEN, QueryRow
from crossneedle.inference.shards import distinct
from crossneedle.inference.stages.answers import describe_model, scored_from_store
from crossneedle.inference.stages.listing import ANSWERS, FOLLOW_UPS, JUDGE_RECORD, SCORED
from crossneedle.inference.stages.work import StageWork
from crossneedle.io.files import read_json, write_json
from crossneedle.io.notices import notice
from crossneedle.scoring.answers import Scorers
from crossneedle.scoring.cases import FOR_JUDGE, cases_in, parse_case, with_cases
from crossneedle.scoring.judge_prompt import JudgeCase
from crossneedle.scoring.judgements import with_judgements

# A shard is made of such groups, so that its size counts the lead once for all of them.
_CALLS_IN_A_GROUP = 64
# With so many times as many calls to make, the exam is asked first and alone. That loads the model twice.
_WORTH_A_ROUND = 10
# For a forecast: the words of an answer that is still to come, under a short prompt and under any other.
_LIKELY_WORDS = {True: 10, False: 80}


class JudgeWork(StageWork):
    """The judge's reading of all models' open answers.

    It takes a round each for the exam, the cases and their follow-ups. A few cases go with the exam.
    """

    # Its prompts are short, so its replies take much of the time.
    work_per_token = 4

    def resolve(self) -> Model:
        """Return the judge. One with nothing to judge need not exist, as in an export."""
        return resolve_model(
            self.settings, self.stage.kind, must_exist=not self.inputs.is_forecast and bool(self._cases)
        )

    def calls(self) -> list[Call]:
        """Return the calls of the exam, of every case, and of the follow-ups that are known."""
        return self._judge.calls_for(self._judge.with_follow_ups(self._cases))

    def keys(self) -> list[str]:
        """Return the keys of `calls`. The follow-ups are as collected, since an export's store is empty."""
        follow_ups = map(parse_case, read_json(self.inputs.results / FOLLOW_UPS))
        return [call.key for call in self._judge.calls_for([*self._cases, *follow_ups])]

    def plan(self, plan: Plan, last_round: Plan | None) -> None:
        """Write the missing calls. Many of them wait for a passed exam, and what failed for the next run."""
        judge = self._judge
        calls, exam = judge.missing(judge.wanted(self._cases)), distinct(judge.exam_calls)
        if last_round:
            calls = judge.untried(calls) if self._is_trusted else []
        elif not self._is_trusted and len(calls) > _WORTH_A_ROUND * len(exam):
            calls = judge.missing(exam)
        calls = in_prefix_order(list(filter(self.is_missing, calls)))
        groups = [
            calls[start : start + _CALLS_IN_A_GROUP] for start in range(0, len(calls), _CALLS_IN_A_GROUP)
        ]
        plan.write(self.model, self.into_shards(groups), self.label, self.work_per_token)

    @property
    def has_failed_calls(self) -> bool:
        """Tell whether a call that counts has no final reply."""
        return bool(self._judge.missing(self._counted_calls))

    def judged(self) -> pl.DataFrame:
        """Return the answers with the judge's choices, or as rules scored them if it is not believed."""
        if not self._is_trusted:
            return self._scored
        return with_judgements(self._scored, {case: self._judge.judgement_of(case) for case in self._cases})

    def collect(self, outputs: Mapping[str, Path]) -> None:
        """Write the answers with their final choices, and the record of the judge and its exam."""
        judge, answers = self._judge, self.judged()
        replies = self.replies_to(self._counted_calls)
        asked = self._scored[FOR_JUDGE].count()
        unreadable = int(answers["is_unreadable"].sum()) if self._is_trusted else 0
        answers.write_parquet(outputs["answers"])
        write_json(outputs["follow_ups"], list(filter(None, map(judge.follow_up, self._cases))))
        problem = judge.problem_with_exam() if self._cases else None
        result = judge.exam_result()
        record: dict[str, Any] = describe_model(self.model, replies) | {
            "exam": result._asdict() | {"trusted": result.is_trusted} if self._cases else None,
            "problem_with_exam": problem,
            "answers": asked,
            "unreadable": unreadable,
        }
        write_json(outputs["record"], record)
        if problem:
            notice(problem)
        if unreadable:
            notice(
                f"The judge {self.model_id} gave no judgement that can be read for {unreadable:,} of "
                f"{asked:,} answers. {judge.faults_among(self._counted_calls)}".rstrip()
            )

    def forecast(self) -> Iterator[ForecastRow]:
        """Yield a row with the calls for the stored answers, and one more for each answer still to come."""
        judge = self._judge
        to_come = [] if judge.has_failed_exam() else list(self._cases_to_come())
        like = {case: judge.call_for(case) for case in set(to_come)}
        calls = judge.wanted(self._cases) or distinct(judge.exam_calls if to_come else ())
        calls += (replace(like[case], key=f"{FORESEEN}{number}") for number, case in enumerate(to_come))
        if calls:
            row = self._row_of(calls)
            yield replace(row, counted="estimated", note=f"{AT_MOST} {row.note}".strip()) if to_come else row

    def calls_behind(self, answer: QueryRow) -> list[Call]:
        """Return the calls about one answer."""
        if not (cases := self._cases_of(answer)):
            return []
        return [self._judge.call_for(case) for case in self._judge.with_follow_ups(cases)]

    def remarks_on(self, answer: QueryRow) -> Iterator[str]:
        """Yield a line with each judgement of one answer, and one if the judge is not believed."""
        for case in (cases := self._cases_of(answer)):
            if found := self._judge.judgement_of(case):
                value = case.spellings.get(found.choice, [found.choice])[0]
                says = "says" if found.says_conflict else "does not say"
                yield f"judgement: {value}; the answer {says} that the sources disagree"
            else:
                yield "judgement: none that can be read"
        if cases and (problem := self._judge.problem_with_exam()):
            yield problem

    @cached_property
    def _judge(self) -> Judge:
        return Judge(self.model, self.stored)

    @cached_property
    def _is_trusted(self) -> bool:
        return bool(self._cases) and self._judge.exam_result().is_trusted

    @cached_property
    def _counted_calls(self) -> list[Call]:
        """Return the calls whose replies count: all, or the exam's if the judge is not believed."""
        return self.calls() if self._is_trusted or not self._cases else self._judge.exam_calls

    @cached_property
    def _scored(self) -> pl.DataFrame:
        """Return the answers as rules scored them, with their cases. Before that, score the stored ones."""
        inputs = self.inputs
        if inputs.has_answers:
            return pl.read_parquet(inputs.results / SCORED, glob=False)
        scorers = Scorers(inputs.design.experiment, inputs.study.spellings)
        return with_cases(scored_from_store(inputs, scorers), inputs.design, scorers)

    @cached_property
    def _cases(self) -> list[JudgeCase]:
        return cases_in(self._scored[FOR_JUDGE])

    def _cases_of(self, answer: QueryRow) -> list[JudgeCase]:
        """Return the cases of one answer, if this model is the judge behind the study's results."""
        record = self.inputs.results / JUDGE_RECORD
        if not record.is_file() or read_json(record)["id"] != self.model_id:
            return []
        return cases_in(self._scored.filter(query_id=answer["query_id"])[FOR_JUDGE])

    def _cases_to_come(self) -> Iterator[JudgeCase]:
        """Yield a case of the likely length for each reply that a model is still to give."""
        design, models = self.inputs.design, self.inputs.study.models
        asked = [one for one in models if not self.inputs.work(ANSWERS, one).model.entry.frozen]
        due = self._scored.filter(pl.col("model").is_in(asked), status="failed")
        for _, alike in due.group_by("category", "prompt_language", "prompt", "size", maintain_order=True):
            trial = Trial.of_row(alike.row(0, named=True))
            task, wording = design.task_of(trial), design.conflict(trial).wordings[trial.prompt_language]
            first, second = wording.written
            case = JudgeCase(wording.question, "word " * _LIKELY_WORDS[task.short], (first,), (second,))
            yield from [case] * len(alike) * len(task.strategy.readings(design.haystack(trial).documents))

    def _row_of(self, calls: Sequence[Call]) -> ForecastRow:
        """Return the row of these calls, estimated if the judge's tokenizer or template refuses one."""
        counter = counter_for(self.model)
        try:
            return Forecaster(self.model, counter).row(calls)
        except UserError:
            return Forecaster(self.model, estimating(counter.window)).row(calls)
