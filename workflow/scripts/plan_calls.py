import json
from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.inference.plans import Plan, plans_among
from crossneedle.inference.stages.loop import plan_calls
from crossneedle.io.jobs import reporting

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    plan_calls(
        Path(snakemake.params.results),
        json.loads(snakemake.params.job),
        Plan(snakemake.output.plan),
        plans_among(snakemake.input.before),
    )
