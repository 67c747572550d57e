import json
from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.core.jobs import reporting
from crossneedle.translation.gaps import pass_on

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    languages = json.loads(snakemake.params.settings)["languages"]
    pass_on(Path(snakemake.input.corpus), languages, Path(snakemake.output.corpus))
