import json
from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.core.jobs import reporting
from crossneedle.scoring.answers import study_scorer, write_answers

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    scorer = study_scorer(json.loads(snakemake.params.settings)["spellings"], Path(snakemake.input.design))
    responses = [Path(path) for path in snakemake.input.responses]
    write_answers(scorer, Path(snakemake.input.queries), responses, Path(snakemake.output.answers))
