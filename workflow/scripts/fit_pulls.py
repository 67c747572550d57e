import json
from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.analysis.posteriors.pulls import write_pulls
from crossneedle.analysis.posteriors.sampling import Options
from crossneedle.io.jobs import reporting

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    settings = json.loads(snakemake.params.settings)
    (label,), options = settings["labels"][0], Options("weak", settings["seed"], snakemake.threads)
    write_pulls(Path(snakemake.output[0]).parents[1], Path(snakemake.input.answers), label, options)
