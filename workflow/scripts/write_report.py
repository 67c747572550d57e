import json
from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.analysis.counts import models_in_order
from crossneedle.io.jobs import reporting
from crossneedle.report.evidence import Evidence
from crossneedle.report.latex.document import write_methods
from crossneedle.report.page import write_report

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    settings = json.loads(snakemake.params.settings)
    evidence = Evidence.load(
        Path(snakemake.input.provenance),
        Path(snakemake.input.answers) if snakemake.input.answers else None,
        Path(snakemake.input.design) if snakemake.input.design else None,
        models_in_order(settings["models"], settings["counts"]),
    )
    write_report(evidence, Path(snakemake.output.page), Path(snakemake.output.summary))
    write_methods(evidence, Path(snakemake.output.methods))
