import json
from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.cli.checks import check_inputs
from crossneedle.core.jobs import reporting

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    needle_files = dict(zip(snakemake.params.languages, map(Path, snakemake.input.needles), strict=True))
    check_inputs(json.loads(snakemake.params.settings), needle_files)
