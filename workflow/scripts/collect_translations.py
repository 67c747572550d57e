import json
from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.config.schema import Study
from crossneedle.inference.plans import Plan
from crossneedle.inference.translation.collecting import collect_translations
from crossneedle.io.jobs import reporting
from crossneedle.scoring.leaks import faults_in

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    Plan(snakemake.input.round[0]).refuse_if_failed()
    study = Study.model_validate(json.loads(snakemake.params.settings))
    collect_translations(study, Path(snakemake.input.corpus), Path(snakemake.output.corpus), faults_in)
