import json
from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.analysis.counts import models_in_order
from crossneedle.config.conflicts import unit_of
from crossneedle.io.jobs import reporting
from crossneedle.report.figures import draw_figures
from crossneedle.report.results import ResultTables

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    figures = Path(snakemake.output.figures)
    settings = json.loads(snakemake.params.settings)
    order = models_in_order(settings["models"], settings["counts"])
    draw_figures(ResultTables.load(figures.parent, unit_of(snakemake.params.conflicts), order), figures)
