from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.analysis.agreement import write_agreement
from crossneedle.io.jobs import reporting

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    write_agreement(
        Path(snakemake.output[0]).parents[1], Path(snakemake.input.answers), Path(snakemake.input.checked)
    )
