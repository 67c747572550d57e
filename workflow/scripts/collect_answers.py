from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.core.jobs import reporting
from crossneedle.inference.collecting import collect_answers

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    collect_answers(
        Path(snakemake.input.plan),
        Path(snakemake.input.queries),
        Path(snakemake.output.responses),
        Path(snakemake.output.description),
    )
