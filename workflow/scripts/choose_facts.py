import json
from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.config.schema import Study
from crossneedle.io.jobs import reporting
from crossneedle.runner.looks import write_look

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    study = Study.model_validate(json.loads(snakemake.params.settings))
    write_look(
        study, Path("results", study.study), int(snakemake.wildcards["look"]), Path(snakemake.output.asked)
    )
