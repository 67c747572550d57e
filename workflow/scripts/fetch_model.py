from typing import TYPE_CHECKING

from crossneedle.inference.engines import fetch_model
from crossneedle.inference.plans import Plan
from crossneedle.io.jobs import reporting

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    fetch_model(Plan(snakemake.input.plan))
