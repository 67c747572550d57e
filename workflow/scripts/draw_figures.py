from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.core.jobs import reporting
from crossneedle.figures.draw import draw_figures
from crossneedle.figures.results import Results

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    figures = Path(snakemake.output.figures)
    draw_figures(Results.load(figures.parent), figures)
