"""Studies run from plan to scored answers in one process, by the loop over the stages that the jobs run."""

import io
import json
from contextlib import chdir
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from crossneedle.config.load import check_study
from crossneedle.corpus.phrases import phrase_file
from crossneedle.design.build import query_table, write_design
from crossneedle.design.study import Design
from crossneedle.domain.errors import UserError
from crossneedle.domain.hashing import canonical_json
from crossneedle.inference.forecast.build import Forecast
from crossneedle.inference.job import answer_shard
from crossneedle.inference.plans import Plan, left_out
from crossneedle.inference.runs import Ages, Run
from crossneedle.inference.settings import folder_name
from crossneedle.inference.stages.listing import ANSWERS, CORPUS, DESIGN, GIVEN_CORPUS, QUERIES, stages_of
from crossneedle.inference.stages.loop import collect_replies, plan_calls
from crossneedle.runner.material import read_material
from crossneedle.scoring.answers import Scorers, write_answers
from support.made_up_conflicts import design_with, packable, study_of
from support.studies import Study

TWO = ("deu", "eng")


def answer_quietly(shard):
    answer_shard(shard, io.StringIO())


def run_stage(stage, study, model_id, results, ask=answer_quietly):
    """Plan, `ask` and collect one stage for one model, as the rules do."""
    job, plans = json.loads(canonical_json(stage.job_settings(study, model_id))), []
    before = [Plan(one.plan_folder(results, its)) for one, its in stage.earlier(study, model_id)]
    for folder in stage.folders if model_id and not stage.goes_with_answers else ():
        plan = Plan(stage.plan_folder(results, model_id, folder))
        plan_calls(results, job, plan, before)
        plans, before = [*plans, plan], [plan]
        for shard, mark in zip(plan.shards(), plan.marks(), strict=True):
            ask(shard)
            mark.parent.mkdir(exist_ok=True)
            mark.touch()
        if not plan.marks():
            break
    if stage.makes or stage.on_request:
        collect_replies(results, job, plans, made_by(stage, model_id, results))


def made_by(stage, model_id, results):
    return {name: results / path.format(model=folder_name(model_id)) for name, path in stage.makes.items()}


def score(study, results):
    """Write answers.parquet and return it. A model that was left out raises its error."""
    made = [made_by(ANSWERS, model_id, results) for model_id in study.models]
    for reason in left_out(one["description"] for one in made).values():
        raise UserError(reason)
    scorers = Scorers(Design.load(results / DESIGN).experiment, study.spellings)
    write_answers(scorers, results / QUERIES, [one["responses"] for one in made], results / "answers.parquet")
    return pl.read_parquet(results / "answers.parquet")


class InProcess(Study):
    """A study of any config. Every stage is planned afresh in each run, so only the store spares a call."""

    def checked(self, **changes):
        self.settings = {"study": "study", **self.settings, **changes}
        return check_study(json.loads(json.dumps(self.settings, default=str)), "a test")

    def forecast(self, **changes):
        """Return the rows of plan.tsv."""
        with chdir(self.folder):
            study = self.checked(**changes)
            return Forecast(study, read_material(study), _needle_files(study)).rows()

    def run(self, asks_gate=False, **changes):
        """Run it as far as answers.parquet, and return how many records that added to the store."""
        self.folder.mkdir(parents=True, exist_ok=True)
        before = len(self.records())
        with chdir(self.folder):
            study = self.checked(**changes)
            results = self.results
            read_material(study).save(results / GIVEN_CORPUS)
            Run.begin(results / "work" / "run.json", asks_gate=asks_gate)
            corpus = GIVEN_CORPUS
            for model_id in CORPUS.models(study):
                run_stage(CORPUS, study, model_id, results)
                corpus = CORPUS.makes["corpus"]
            write_design(
                study.design, results / corpus, _needle_files(study), results / DESIGN, results / QUERIES
            )
            for stage, model_id in stages_of(study):
                if stage is not CORPUS:
                    run_stage(stage, study, model_id, results)
            score(study, results)
        return len(self.records()) - before


def _needle_files(study):
    found = {tag: phrase_file(tag, study.needles) for tag in {*study.languages, *study.question_languages}}
    return {tag: str(path) for tag, path in found.items() if path}


@dataclass
class Stages:
    """A study of made-up conflicts, whose model's id is `ours`. Keyword arguments change it for good."""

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
        return Forecast(study, self.design().corpus, files).rows()

    def run(self, asks_gate=False, **changes):
        """With `asks_gate`, it runs as for the target `gate`. It leaves the answers' ages in `self.ages`."""
        study, design, results = study_of(TWO, **self.settings(**changes)), self.design(), self.folder
        design.corpus.save(results / GIVEN_CORPUS)
        design.save(results / DESIGN, results / GIVEN_CORPUS)
        query_table(design).write_parquet(results / QUERIES)
        run = Run.begin(results / "work" / "run.json", asks_gate=asks_gate)
        for stage, model_id in stages_of(study):
            if stage is not CORPUS:
                run_stage(stage, study, model_id, results)
        answers = score(study, results)
        self.ages = Ages.load(made_by(ANSWERS, "ours", results)["ages"], run)
        return answers
