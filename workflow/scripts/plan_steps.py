import json
from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.inference.planning import plan_steps
from crossneedle.inference.plans import Plan
from crossneedle.io.jobs import reporting

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    plan_steps(
        json.loads(snakemake.params.settings), Path(snakemake.input.design), Plan(snakemake.output.plan)
    )
