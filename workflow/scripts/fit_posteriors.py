import json
from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.analysis.posteriors.sampling import Options
from crossneedle.analysis.posteriors.study import write_posteriors
from crossneedle.config.conflicts import unit_of
from crossneedle.io.jobs import reporting

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    write_posteriors(
        results=Path(snakemake.output[0]).parents[1],
        options=Options(**json.loads(snakemake.params.settings), threads=snakemake.threads),
        unit=unit_of(snakemake.params.conflicts),
        explains=snakemake.params.explains,
    )
