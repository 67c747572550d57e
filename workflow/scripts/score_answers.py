import json
from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.design.study import Design
from crossneedle.inference.plans import finished_responses
from crossneedle.io.jobs import reporting
from crossneedle.scoring.answers import Scorers, write_answers

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    experiment = Design.load(Path(snakemake.input.design)).experiment
    scorers = Scorers(experiment, json.loads(snakemake.params.settings)["spellings"])
    responses = finished_responses(snakemake.input.responses, snakemake.input.models)
    write_answers(scorers, Path(snakemake.input.queries), responses, Path(snakemake.output.answers))
