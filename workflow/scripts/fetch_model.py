from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.core.files import read_json
from crossneedle.core.jobs import reporting
from crossneedle.inference.fetching import fetch_model
from crossneedle.inference.shards import parse_model

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    fetch_model(parse_model(read_json(Path(snakemake.input.plan) / "plan.json")["model"]))
