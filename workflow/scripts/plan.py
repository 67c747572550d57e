import json
from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.config.schema import Study
from crossneedle.corpus.model import Corpus
from crossneedle.inference.forecast.build import planned_design, write_plan
from crossneedle.inference.forecast.packings import packing_advice
from crossneedle.inference.forecast.samples import sample_prompts
from crossneedle.inference.forecast.terminal import describe
from crossneedle.io.jobs import reporting
from crossneedle.report.words import inert
from crossneedle.runner.material import read_material

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    study = Study.model_validate(json.loads(snakemake.params.settings))
    needles, plan = json.loads(snakemake.params.needles)["files"], Path("results", study.study, "plan.tsv")
    if snakemake.rule == "plan":
        corpus = read_material(study)
        rows = write_plan(study, corpus, needles, plan)
        print(inert("\n".join(sample_prompts(*planned_design(study, corpus, needles)))))
        print(describe(study, rows, plan, packing_advice(study, corpus, needles)), flush=True)
    else:
        write_plan(study, Corpus.load(Path(snakemake.input.corpus)), needles, plan)
