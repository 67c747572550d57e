import json
from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.inference.plans import plans_among
from crossneedle.inference.stages.loop import collect_replies
from crossneedle.io.jobs import reporting

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    collect_replies(
        Path(snakemake.params.results),
        json.loads(snakemake.params.job),
        plans_among(snakemake.input.calls),
        {name: Path(path) for name, path in snakemake.output.items()},
    )
