import json
from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.core.jobs import reporting
from crossneedle.inference.engines import prepare_engines

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    prepare_engines(
        [Path(plan) for plan in snakemake.input.plans],
        json.loads(snakemake.params.settings)["vllm_python"],
        snakemake.params.runs_here,
        Path(snakemake.output.engines),
    )
