import json
from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.config.schema import Study
from crossneedle.io.jobs import reporting
from crossneedle.report.scan.page import write_scan_page
from crossneedle.report.scan.tables import write_disagreements, write_skipped
from crossneedle.runner.scans import scan_of

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    study = Study.model_validate(json.loads(snakemake.params.settings))
    scan = scan_of(study)
    scan.save(Path(snakemake.output.scan))
    write_disagreements(scan, Path(snakemake.output.disagreements))
    write_skipped(scan, Path(snakemake.output.skipped))
    write_scan_page(scan, study.study, Path(snakemake.output.page))
