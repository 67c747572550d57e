"""A study of made-up conflicts, from plan to scored answers, by the jobs' own functions in one process."""

import io
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from crossneedle.corpus.phrases import phrase_file
from crossneedle.design.build import query_table
from crossneedle.inference.collecting import collect_answers
from crossneedle.inference.forecast.build import plan_rows
from crossneedle.inference.job import answer_shard
from crossneedle.inference.planning import plan_shards, plan_steps
from crossneedle.inference.plans import Plan
from crossneedle.inference.runs import Run
from crossneedle.runner.models import model_settings
from crossneedle.scoring.answers import Scorers, write_answers
from support.made_up_conflicts import design_with, packable, study_of

TWO = ("deu", "eng")


@dataclass
class Stages:
    """The model's id is `ours`. Keyword arguments change the config for good."""

    folder: Path
    entry: dict
    keys: dict = field(default_factory=dict)
    conflicts: list = field(default_factory=lambda: [packable(number, TWO) for number in range(2)])

    def settings(self, **changes):
        self.keys |= changes
        catalog = {"ours": self.entry} | self.keys.get("model_catalog", {})
        return self.keys | {"models": ["ours"], "model_catalog": catalog, "store": self.folder / "store"}

    def design(self, **changes):
        return design_with(self.conflicts, **self.settings(**changes))

    def plan(self, **changes):
        study, files = study_of(TWO, **self.settings(**changes)), {tag: phrase_file(tag, None) for tag in TWO}
        return plan_rows(study, self.design().corpus, files)

    def run(self, asks_gate=False, **changes):
        """With `asks_gate`, it runs as for the target `gate`. It leaves the answers' ages in `self.ages`."""
        study, design, work = study_of(TWO, **self.settings(**changes)), self.design(), self.folder / "work"
        files = work / "design.json", work / "queries.parquet"
        design.corpus.save(work / "corpus.json")
        design.save(files[0], work / "corpus.json")
        query_table(design).write_parquet(files[1])
        run = Run.begin(work / "run.json", asks_gate=asks_gate)
        steps, plan = None, Plan(work / "models" / "plan")
        if translator := study.step_translator("ours"):
            plan_steps(model_settings(study, translator), files[0], steps := Plan(work / "steps" / "plan"))
            _answer(steps)
        plan_shards(model_settings(study, "ours"), *files, plan, steps, run)
        _answer(plan)
        self.ages = collect_answers(plan.folder, *files, work / "responses.parquet", work / "model.json", run)
        scorers = Scorers(design.experiment, {})
        write_answers(scorers, files[1], [work / "responses.parquet"], work / "answers.parquet")
        return pl.read_parquet(work / "answers.parquet")


def _answer(plan):
    for shard, mark in zip(plan.shards(), plan.marks(), strict=True):
        answer_shard(shard, io.StringIO())
        mark.parent.mkdir(exist_ok=True)
        mark.touch()
