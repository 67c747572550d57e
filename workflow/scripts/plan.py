import json
from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.config.schema import Study
from crossneedle.core.jobs import reporting
from crossneedle.plan.build import write_plan
from crossneedle.plan.terminal import describe

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    study, plan = Study.model_validate(json.loads(snakemake.params.settings)), Path(snakemake.params.plan)
    needles = json.loads(snakemake.params.needles)["files"]
    rows = write_plan(study, Path(snakemake.input.corpus), needles, plan)
    if snakemake.rule == "plan":
        Path(snakemake.params.mark).unlink(missing_ok=True)
        print(describe(study, rows, plan), flush=True)
