from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.inference.attention.planning import plan_probes, probes_of
from crossneedle.inference.plans import Plan
from crossneedle.io.jobs import reporting

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    given = snakemake.input
    if given.before:
        Plan(given.before[0]).refuse_if_failed()
    probes = probes_of(Path(given.description), Path(given.design), Path(given.queries))
    plan_probes(
        snakemake.wildcards["probe"], probes, snakemake.params.shard_tokens, Plan(snakemake.output.plan)
    )
