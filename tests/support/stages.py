"""Studies run from plan to scored answers in one process, by the loop over the stages that the jobs run."""

import io
import json
import shutil
from contextlib import chdir
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from crossneedle.analysis.schemas import CHECKED_ITEMS
from crossneedle.config.load import check_study
from crossneedle.corpus.phrases import language_files, phrase_file
from crossneedle.design.build import query_table, write_design
from crossneedle.design.study import Design
from crossneedle.domain.errors import UserError
from crossneedle.domain.hashing import canonical_json, digest
from crossneedle.inference.forecast.build import Forecast
from crossneedle.inference.job import answer_shard
from crossneedle.inference.plans import Plan, left_out
from crossneedle.inference.runs import Ages, WorkflowRun
from crossneedle.inference.settings import folder_name
from crossneedle.inference.stages.listing import (
    ANSWERS,
    CORPUS,
    DESIGN,
    GIVEN_CORPUS,
    JUDGE,
    JUDGE_RECORD,
    JUDGED,
    QUERIES,
    SCORED,
    corpus_file,
    corpus_stages,
    files_named,
    stages_of,
)
from crossneedle.inference.stages.loop import collect_replies, plan_calls
from crossneedle.io.files import file_digest
from crossneedle.report.export.folder import RunFiles, export_study
from crossneedle.report.provenance import write_provenance
from crossneedle.runner.material import read_material
from crossneedle.runner.rerun_export import add_rerun
from crossneedle.scoring.answers import Scorers, scored_by_rules, write_answers
from crossneedle.scoring.cases import with_cases
from crossneedle.scoring.checked import with_labels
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


def read_by_rules(study, results):
    """Return the answers as rules score them, with any judge's cases. A model that was left out raises."""
    made = [made_by(ANSWERS, model_id, results) for model_id in study.models]
    for reason in left_out(one["description"] for one in made).values():
        raise UserError(reason)
    design, responses = (
        Design.load(results / DESIGN),
        pl.read_parquet([one["responses"] for one in made], glob=False),
    )
    scorers = Scorers(design.experiment, study.spellings)
    answers = scored_by_rules(scorers, pl.read_parquet(results / QUERIES, glob=False), responses)
    return with_cases(answers, design, scorers) if study.judge else answers


def score(study, results):
    """Write answers.parquet and return it."""
    answers = pl.read_parquet(results / JUDGED, glob=False) if study.judge else read_by_rules(study, results)
    if study.checked:
        experiment = Design.load(results / DESIGN).experiment
        answers = with_labels(answers, study.checked, experiment, study.spellings, results / CHECKED_ITEMS)
    write_answers(answers, results / "answers.parquet")
    return pl.read_parquet(results / "answers.parquet")


class InProcess(Study):
    """A study of any config, without Snakemake.

    As there, a stage is planned again only if its job's settings or a file that it needs have changed, an
    earlier stage was, or its last plan is unfinished. `planned` names the stages and models of the last run.
    """

    def checked(self, **changes):
        self.settings = {**self.settings, **changes}
        return check_study(json.loads(json.dumps({"study": "study", **self.settings}, default=str)), "a test")

    def forecast(self, **changes):
        """Return the rows of plan.tsv."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with chdir(self.folder):
            study = self.checked(**changes)
            return Forecast(study, read_material(study), language_files(study)).rows()

    def run(self, **changes):
        """Run it as far as answers.parquet, and return how many records that added to the store."""
        self.folder.mkdir(parents=True, exist_ok=True)
        self.planned = []
        with chdir(self.folder):
            study, results, before = self.checked(**changes), self.results, len(self.records())
            read_material(study).save(results / GIVEN_CORPUS)
            WorkflowRun.begin(results / "work" / "run.json", asks_gate=False)
            for stage, model_id in corpus_stages(study):
                self._run_if_due(stage, study, model_id)
            corpus = results / corpus_file(study)
            write_design(study.design, corpus, language_files(study), results / DESIGN, results / QUERIES)
            for stage, model_id in stages_of(study):
                if stage is JUDGE:
                    read_by_rules(study, results).write_parquet(results / SCORED)
                if "corpus" not in stage.makes and not stage.goes_with_answers:
                    self._run_if_due(stage, study, model_id)
            score(study, results)
        return len(self.records()) - before

    def export(self, folder=None):
        """Export it without its tables. With a `folder`, return the study of someone who was sent that."""
        with chdir(self.folder):
            study, results = self.checked(), self.results
            config = study.model_dump(mode="json")
            described = [made_by(ANSWERS, one, results)["description"] for one in study.models]
            judge = results / JUDGE_RECORD if study.judge else None
            write_provenance(config, results / DESIGN, described, results / "provenance.json", judge)
            corpus = results / corpus_file(study)
            run = RunFiles(corpus, results / GIVEN_CORPUS, results / "answers.parquet", language_files(study))
            shutil.rmtree(results / "export", ignore_errors=True)
            export_study(results, [results / "provenance.json"], run, results / "export")
            add_rerun(config, results / GIVEN_CORPUS, results / "export")
        return InProcess(folder, self.colleague(folder).settings) if folder else None

    def _run_if_due(self, stage, study, model_id):
        plan = Plan(stage.plan_folder(self.results, model_id))
        needs = [file for one in stage.needs for file in files_named(one, study, [model_id])]
        made_from = digest(
            [stage.job_settings(study, model_id), [file_digest(self.results / one) for one in needs]]
        )
        record = plan.folder.with_name("made_from")
        follows = any((one.name, its) in self.planned for one, its in stage.earlier(study, model_id))
        if follows or plan.is_unfinished or not record.exists() or record.read_text() != made_from:
            record.unlink(missing_ok=True)
            self.planned.append((stage.name, model_id))
            run_stage(stage, study, model_id, self.results)
            record.write_text(made_from)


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
        run = WorkflowRun.begin(results / "work" / "run.json", asks_gate=asks_gate)
        for stage, model_id in stages_of(study):
            if stage is JUDGE:
                read_by_rules(study, results).write_parquet(results / SCORED)
            if stage is not CORPUS:
                run_stage(stage, study, model_id, results)
        answers = score(study, results)
        self.ages = Ages.load(made_by(ANSWERS, "ours", results)["ages"], run)
        return answers
