from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.config.conflicts import unit_of
from crossneedle.io.jobs import reporting
from crossneedle.report.latex.document import write_latex

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    awaited = [Path(path) for path in snakemake.output]
    provenance = next(map(Path, snakemake.input.provenance), None)
    write_latex(awaited[0].parents[1], unit_of(snakemake.params.conflicts), awaited, provenance)
