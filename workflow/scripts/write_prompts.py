from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.design.handover import write_prompts
from crossneedle.design.study import Design
from crossneedle.io.jobs import reporting

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    count = write_prompts(Design.load(Path(snakemake.input.design)), Path(snakemake.output.prompts))
    print(f"Wrote {count:,} prompts to {snakemake.output.prompts}", flush=True)
