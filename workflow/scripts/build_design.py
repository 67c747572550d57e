import json
from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.config.design import DesignSettings
from crossneedle.design.build import write_design
from crossneedle.io.jobs import reporting

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    write_design(
        DesignSettings.model_validate(json.loads(snakemake.params.settings)),
        Path(snakemake.input.corpus),
        json.loads(snakemake.params.needles)["files"],
        Path(snakemake.output.design),
        Path(snakemake.output.queries),
    )
