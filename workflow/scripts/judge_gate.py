import json
from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.config.gate import GateSettings
from crossneedle.inference.left_out import left_out
from crossneedle.io.jobs import reporting
from crossneedle.report.gate import write_gate

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    settings = GateSettings.model_validate(json.loads(snakemake.params.settings)["gate"])
    unfinished = left_out(snakemake.input.models)
    write_gate(Path(snakemake.input.answers), settings, unfinished, Path(snakemake.output.lines))
