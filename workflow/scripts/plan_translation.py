import json
from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.config.schema import Study
from crossneedle.core.jobs import reporting
from crossneedle.translation.planning import plan_translation

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    plan_translation(
        Study.model_validate(json.loads(snakemake.params.settings)),
        Path(snakemake.input.corpus) if snakemake.input.corpus else None,
        Path(snakemake.output.plan),
        retrying=snakemake.wildcards["round"] == "retries",
    )
