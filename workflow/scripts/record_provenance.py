import json
from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.io.jobs import reporting
from crossneedle.report.provenance import write_provenance

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    write_provenance(
        json.loads(snakemake.params.settings),
        Path(snakemake.input.design) if snakemake.input.design else None,
        [Path(path) for path in snakemake.input.models],
        Path(snakemake.output.provenance),
        *map(Path, snakemake.input.judge),
    )
