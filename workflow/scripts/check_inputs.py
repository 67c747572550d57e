import json
from typing import TYPE_CHECKING

from crossneedle.cli.checks import check_inputs
from crossneedle.core.jobs import reporting

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    check_inputs(json.loads(snakemake.params.settings), json.loads(snakemake.params.needles)["files"])
