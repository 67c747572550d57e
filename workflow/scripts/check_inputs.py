import json
from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.config.schema import Study
from crossneedle.io.jobs import reporting
from crossneedle.runner.checks import check_inputs

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    needles = json.loads(snakemake.params.needles)["files"]
    study = Study.model_validate(json.loads(snakemake.params.settings))
    check_inputs(study, Path(snakemake.input.corpus), needles)
