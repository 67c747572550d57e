import shutil
from typing import TYPE_CHECKING

from crossneedle.io.jobs import reporting

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    shutil.copyfile(snakemake.input.looks[-1], snakemake.output.asked)
