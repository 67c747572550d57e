from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.io.jobs import reporting
from crossneedle.report.figures import draw_figures
from crossneedle.report.results import Results
from crossneedle.report.terms import terms_of

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    figures = Path(snakemake.output.figures)
    draw_figures(Results.load(figures.parent, terms_of(snakemake.params.conflicts)), figures)
