from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.core.jobs import reporting
from crossneedle.inference.fetching import fetch_model

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    fetch_model(Path(snakemake.input.plan), Path(snakemake.output.fetched))
