import json
from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.core.jobs import reporting
from crossneedle.design.build import write_design
from crossneedle.design.study import DesignSettings

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    write_design(
        DesignSettings.model_validate_json(snakemake.params.settings),
        Path(snakemake.input.corpus),
        json.loads(snakemake.params.needles)["files"],
        Path(snakemake.output.design),
        Path(snakemake.output.queries),
    )
