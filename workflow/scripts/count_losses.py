from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.analysis.losses import write_losses
from crossneedle.config.conflicts import unit_of
from crossneedle.io.jobs import reporting

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    write_losses(
        Path(snakemake.output[0]).parents[1],
        Path(snakemake.input.answers),
        unit_of(snakemake.params.conflicts),
    )
