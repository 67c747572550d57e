import json
from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.config.schema import Study
from crossneedle.inference.forecast.packings import costs_by_packing
from crossneedle.io.jobs import reporting
from crossneedle.report.power import report_power
from crossneedle.runner.material import read_facts, with_articles

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    study = Study.model_validate(json.loads(snakemake.params.settings))
    facts, costs = read_facts(study), None
    if study.conflict_source.can_be_packed:
        files = json.loads(snakemake.params.needles)["files"]
        costs = costs_by_packing(study, with_articles(study, facts), files)
    print(report_power(study, Path(snakemake.params.table), facts, costs), flush=True)
