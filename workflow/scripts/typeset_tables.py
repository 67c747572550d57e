from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.core.jobs import reporting
from crossneedle.latex.document import write_latex

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    write_latex(results=Path(snakemake.output[0]).parents[1], awaited=map(Path, snakemake.output))
