import json
from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.analysis.cures import model_changes
from crossneedle.analysis.schemas import MODEL_CHANGES
from crossneedle.analysis.tsv import read_observations, write_result
from crossneedle.config.conflicts import unit_of
from crossneedle.io.jobs import reporting

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    settings = json.loads(snakemake.params.settings)
    rows = model_changes(
        read_observations(Path(snakemake.input.answers)),
        settings["models"],
        settings["baseline_model"],
        settings["seed"],
        unit_of(snakemake.params.conflicts),
    )
    write_result(Path(snakemake.output.table).parent, MODEL_CHANGES, rows)
