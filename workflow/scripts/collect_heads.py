import json
from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.analysis.mechanisms import write_mechanisms
from crossneedle.design.study import Design
from crossneedle.inference.attention.planning import probes_of
from crossneedle.inference.plans import Plan
from crossneedle.io.jobs import reporting
from crossneedle.scoring.answers import Scorers

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    design, queries = Path(snakemake.input.design), Path(snakemake.input.queries)
    for plan in snakemake.input.plans:
        Plan(plan).refuse_if_failed()
    models = filter(None, (probes_of(Path(one), design, queries) for one in snakemake.input.descriptions))
    scorers = Scorers(Design.load(design).experiment, json.loads(snakemake.params.settings)["spellings"])
    write_mechanisms(Path(snakemake.output[0]).parents[1], models, scorers)
