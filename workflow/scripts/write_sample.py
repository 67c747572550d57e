import json
from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.config.schema import Study
from crossneedle.design.study import Design
from crossneedle.io.jobs import reporting
from crossneedle.runner.sample import write_sample

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    study = Study.model_validate(json.loads(snakemake.params.settings))
    experiment = Design.load(Path(snakemake.input.design)).experiment
    print(write_sample(study, experiment, Path(snakemake.input.answers).parent), flush=True)
