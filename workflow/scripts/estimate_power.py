import json
from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.config.schema import Study
from crossneedle.domain.conflicts import NO_FACTS
from crossneedle.inference.forecast.packings import costs_by_packing
from crossneedle.io.jobs import reporting
from crossneedle.report.power import report_power
from crossneedle.runner.material import read_material

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    study = Study.model_validate(json.loads(snakemake.params.settings))
    conflicts, costs = NO_FACTS, None
    if study.unit.samples_facts:
        corpus = read_material(study)
        conflicts = corpus.conflicts
        costs = costs_by_packing(study, corpus, json.loads(snakemake.params.needles)["files"])
    print(report_power(study, Path(snakemake.params.table), conflicts, costs), flush=True)
