import json
from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.config.schema import Study
from crossneedle.inference.plans import Plan
from crossneedle.inference.translation.planning import plan_translation
from crossneedle.io.jobs import reporting

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    plan_translation(
        Study.model_validate(json.loads(snakemake.params.settings)),
        Path(snakemake.input.corpus) if snakemake.input.corpus else None,
        Plan(snakemake.output.plan),
        Plan(snakemake.input.before[0]) if snakemake.input.before else None,
    )
