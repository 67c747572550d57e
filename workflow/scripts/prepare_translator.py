import json
from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.config.schema import Study
from crossneedle.core.jobs import reporting
from crossneedle.translation.preparing import prepare_translator

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    prepare_translator(
        Study.model_validate(json.loads(snakemake.params.settings)),
        Path(snakemake.input.plan),
        Path(snakemake.input.corpus) if snakemake.input.corpus else None,
        json.loads(snakemake.params.needles).get("files", {}),
        snakemake.params.runs_here,
        Path(snakemake.output.engine),
        Path(snakemake.output.fetched),
    )
