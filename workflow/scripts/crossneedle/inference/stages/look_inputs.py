"""The inputs from which the stages list their calls at one look of a gate that stops early."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from crossneedle.domain.errors import UserError
from crossneedle.inference.looks import asked_by, at_look
from crossneedle.inference.plans import Plan
from crossneedle.inference.protocol import Model
from crossneedle.inference.stages.listing import ANSWERS, Stage
from crossneedle.inference.stages.work import StageInputs


class LookInputs(StageInputs):
    """A study's inputs with the queries and the plans of one look. Its replies are read from the store."""

    has_answers = False

    def __init__(self, results: Path, job: Mapping[str, Any], look: int) -> None:
        super().__init__(results, job)
        self.look = look

    @cached_property
    def asked(self) -> pl.DataFrame:
        """Return each model's queries of this look and of those before it."""
        return pl.read_parquet(self.results / asked_by(self.look), glob=False)

    def plans(self, stage: Stage, model_id: str) -> list[Plan]:
        """Return the plans of a stage's rounds at this look, up to the first that made no calls."""
        plans = []
        for folder in stage.folders:
            plans.append(Plan(stage.plan_folder(self.results, model_id, at_look(folder, self.look))))
            if not plans[-1].marks():
                break
        return plans

    def planned_model(self, stage: Stage, model_id: str) -> Model | None:
        """Return the model as the stage's first plan of this look has it, or None if there is none yet."""
        plan = Plan(stage.plan_folder(self.results, model_id, at_look(stage.name, self.look)))
        return plan.model if plan.model_id else None

    def is_left_out(self, model_id: str) -> bool:
        """Tell whether one of the study's `models` did not finish the answers of this look."""
        try:
            for plan in self.plans(ANSWERS, model_id):
                plan.refuse_if_failed()
        except UserError:
            return True
        return False
