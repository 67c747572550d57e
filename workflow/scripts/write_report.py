from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.io.jobs import reporting
from crossneedle.report.evidence import Evidence
from crossneedle.report.page import write_report

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    evidence = Evidence.load(
        Path(snakemake.input.provenance),
        Path(snakemake.input.answers) if snakemake.input.answers else None,
        Path(snakemake.input.design) if snakemake.input.design else None,
    )
    write_report(evidence, Path(snakemake.output.page), Path(snakemake.output.summary))
