import json
from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.core.jobs import reporting
from crossneedle.inference.planning import plan_shards

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    plan_shards(
        json.loads(snakemake.params.settings),
        Path(snakemake.input.design),
        Path(snakemake.input.queries),
        Path(snakemake.output.plan),
    )
