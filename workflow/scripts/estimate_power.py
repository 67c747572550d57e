import json
from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.config.schema import Study
from crossneedle.core.jobs import reporting
from crossneedle.power.answers import report_power

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    study = Study.model_validate(json.loads(snakemake.params.settings))
    print(report_power(study, Path(snakemake.params.table)), flush=True)
