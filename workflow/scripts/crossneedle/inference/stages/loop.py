"""Plan, collect and copy the calls of any stage. `forecast.build` forecasts them."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from crossneedle.domain.errors import UserError
from crossneedle.inference.looks import at_look, split_look
from crossneedle.inference.plans import Plan
from crossneedle.inference.protocol import Model
from crossneedle.inference.stages.listing import Stage, stage_in, stages_of
from crossneedle.inference.stages.look_inputs import LookInputs
from crossneedle.inference.stages.work import StageInputs, StageWork
from crossneedle.inference.store.answers import Answers, journal_of

Details = Mapping[str, Any]


def plan_calls(results: Path, job: Mapping[str, Any], plan: Plan, before: Sequence[Plan]) -> None:
    """Write the `plan` of one stage's missing calls to one model. `job` is from `Stage.job_settings`.

    `before` has the finished plans that it waited for. An error is written into the plan, and raised when
    the replies are collected, so that it holds up no other model.
    """
    plan.clear()
    _, look = split_look(plan.stage_folder)
    work = _work_of(results, job, look)
    own_folders = [at_look(folder, look) for folder in work.stage.folders]
    last_round = next((one for one in before if one.stage_folder in own_folders), None)
    try:
        for earlier in before:
            earlier.refuse_if_failed()
        work.plan(plan, last_round)
    except UserError as error:
        plan.write_empty(str(error))


def collect_replies(
    results: Path, job: Mapping[str, Any], plans: Sequence[Plan], outputs: Mapping[str, Path]
) -> None:
    """Write the `outputs` of one stage and model, whose finished `plans` begin with its first round's.

    If anything is left to ask, that plan is marked as unfinished, so that the next run makes it again.
    """
    work = _work_of(results, job)
    try:
        for plan in plans:
            plan.refuse_if_failed()
        work.collect(outputs)
        is_unfinished = work.has_failed_calls and not work.model.entry.frozen
    except UserError as error:
        work.collect_despite(error, outputs)
        is_unfinished = True
    if plans:
        plans[0].mark_unfinished(is_unfinished)


def _work_of(results: Path, job: Mapping[str, Any], look: int = 0) -> StageWork:
    """Return the work of the stage and model that a job is for."""
    # A stage that runs on request is collected even with no model, to say what the config lacks.
    model_id = job["model"]["id"] if job["model"] else ""
    inputs = LookInputs(results, job, look) if look else StageInputs(results, job)
    return inputs.work(stage_in(job["stage"]), model_id)


class _CopiedInputs(StageInputs):
    """A finished study's inputs, in which each model is replaced with its copy."""

    def __init__(self, source: StageInputs, copy_of: Callable[[Model], Model]) -> None:
        super().__init__(source.results)
        self.study, self.design, self.queries = source.study, source.design, source.queries
        self._copy_of = copy_of

    def planned_model(self, stage: Stage, model_id: str) -> Model | None:
        model = super().planned_model(stage, model_id)
        return model and self._copy_of(model)


def exported_works(inputs: StageInputs) -> list[StageWork]:
    """Return the work of each stage and model whose stored replies go into an export of the study."""
    return [inputs.work(stage, model_id) for stage, model_id in stages_of(inputs.study) if stage.is_exported]


def copy_records(
    work: StageWork, copy_of: Callable[[Model], Model], edit: Callable[[Details], Details]
) -> None:
    """Copy the stored replies to one stage's calls, and no others, out of a store that studies may share.

    `copy_of` gives a model as the copy knows it, with another store and perhaps other keys. `edit` gives the
    details that a record has there. A stage's keys follow from earlier stages' replies, so copy in order.
    """
    copy = _CopiedInputs(work.inputs, copy_of).work(work.stage, work.model_id)
    source, target = work.model, copy.model
    renamed = dict(zip(work.keys(), copy.keys(), strict=True))
    journal = journal_of(target.store, target.identity)
    # Two ids may name one model.
    copied = {line["key"] for line in journal.read_new()}
    for line in journal_of(source.store, source.identity).read_new():
        if (key := renamed.get(line["key"])) and key not in copied:
            journal.append(line | {"key": key, "details": edit(line.get("details", {}))})
    journal.close()
    if journal.folder.exists():
        Answers(target.store, target.identity).prepare()
