import json
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from crossneedle.analysis.early_stop import EarlyStop
from crossneedle.design.study import Design
from crossneedle.inference.plans import finished_responses
from crossneedle.io.jobs import reporting
from crossneedle.scoring.answers import Scorers, scored_by_rules, write_answers
from crossneedle.scoring.checked import with_labels

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    settings = json.loads(snakemake.params.settings)
    experiment = Design.load(Path(snakemake.input.design)).experiment
    queries = pl.read_parquet(snakemake.input.queries, glob=False)
    if snakemake.input.judged:
        answers = pl.read_parquet(snakemake.input.judged, glob=False)
    else:
        scorers = Scorers(experiment, settings["spellings"])
        responses = finished_responses(snakemake.input.responses, snakemake.input.models)
        answers = scored_by_rules(scorers, queries, pl.read_parquet(responses, glob=False))
    if checked := settings["checked"]:
        items_out = Path(snakemake.output.checked)
        answers = with_labels(answers, Path(checked), experiment, settings["spellings"], items_out, queries)
    stop = EarlyStop.of(answers, queries)
    write_answers(answers, Path(snakemake.output.answers), stop.metadata if stop else None)
