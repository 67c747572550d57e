import json
from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.analysis.assemble import write_tables
from crossneedle.config.conflicts import unit_of
from crossneedle.io.jobs import reporting

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    settings = json.loads(snakemake.params.settings)
    write_tables(
        results=Path(snakemake.output[0]).parents[1],
        answers=Path(snakemake.input.answers) if snakemake.input.answers else None,
        count_files=settings["counts"],
        seed=settings["seed"],
        unit=unit_of(snakemake.params.conflicts),
        baseline_model=settings["baseline_model"],
    )
