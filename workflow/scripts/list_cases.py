import json
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from crossneedle.design.study import Design
from crossneedle.inference.plans import finished_responses
from crossneedle.io.jobs import reporting
from crossneedle.scoring.answers import Scorers, scored_by_rules
from crossneedle.scoring.cases import with_cases

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    design = Design.load(Path(snakemake.input.design))
    scorers = Scorers(design.experiment, json.loads(snakemake.params.settings)["spellings"])
    queries = pl.read_parquet(snakemake.input.queries, glob=False)
    responses = finished_responses(snakemake.input.responses, snakemake.input.models)
    answers = scored_by_rules(scorers, queries, pl.read_parquet(responses, glob=False))
    with_cases(answers, design, scorers).write_parquet(snakemake.output.scored)
