import json
from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.analysis.mechanisms import write_mechanisms
from crossneedle.inference.plans import Plan
from crossneedle.inference.stages.listing import KNOCKOUT
from crossneedle.inference.stages.probes import ProbeWork
from crossneedle.inference.stages.work import StageInputs
from crossneedle.io.jobs import reporting
from crossneedle.scoring.answers import Scorers

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    inputs, plans = StageInputs(Path(snakemake.output[0]).parents[1]), list(map(Plan, snakemake.input.plans))
    for plan in plans:
        plan.refuse_if_failed()
    # The plan of a model that was left out is empty.
    works = (inputs.work_as(ProbeWork, KNOCKOUT, plan.model_id) for plan in plans if plan.model_id)
    scorers = Scorers(inputs.design.experiment, json.loads(snakemake.params.settings)["spellings"])
    write_mechanisms(inputs.results, (work.probes for work in works), scorers)
