import json
from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.core.jobs import reporting
from crossneedle.provenance.record import write_provenance

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    write_provenance(
        json.loads(snakemake.params.settings),
        json.loads(snakemake.params.left_out),
        Path(snakemake.input.design) if snakemake.input.design else None,
        [Path(path) for path in snakemake.input.models],
        Path(snakemake.output.provenance),
    )
