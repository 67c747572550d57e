import json
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from crossneedle.analysis.cures import model_changes
from crossneedle.analysis.schemas import MODEL_CHANGES
from crossneedle.analysis.tsv import write_result
from crossneedle.config.conflicts import unit_of
from crossneedle.io.jobs import reporting

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    settings = json.loads(snakemake.params.settings)
    rows = model_changes(
        pl.scan_parquet(snakemake.input.answers, glob=False).drop("response").collect(),
        settings["models"],
        settings["baseline_model"],
        settings["seed"],
        unit_of(snakemake.params.conflicts),
    )
    write_result(Path(snakemake.output.table).parent, MODEL_CHANGES, rows)
