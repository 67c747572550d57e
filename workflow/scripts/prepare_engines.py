import json
from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.config.schema import Study
from crossneedle.inference.engines import prepare_engines
from crossneedle.inference.plans import Plan
from crossneedle.io.files import write_json
from crossneedle.io.jobs import reporting

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    pythons = prepare_engines(
        Study.model_validate(json.loads(snakemake.params.settings)),
        [Plan(plan) for plan in snakemake.input.plans],
        snakemake.params.runs_here,
        readers_follow=snakemake.params.readers_follow,
    )
    write_json(Path(snakemake.output.engines), pythons)
