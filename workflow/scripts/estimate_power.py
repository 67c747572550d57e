import json
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.config.schema import Study
from crossneedle.inference.forecast.build import Forecast
from crossneedle.inference.forecast.packings import costs_by_packing
from crossneedle.inference.forecast.totals import study_bill
from crossneedle.io.jobs import reporting
from crossneedle.report.power import report_power
from crossneedle.runner.material import read_facts, with_articles

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    study = Study.model_validate(json.loads(snakemake.params.settings))
    facts, files = read_facts(study), json.loads(snakemake.params.needles)["files"]
    # Read at most once, and only if something needs it.
    material = cache(partial(with_articles, study, facts))
    if study.writer:
        # Without the languages in which the writer has already failed to give a fact its question.
        facts = Forecast(study, material(), files).corpus_before(None).conflicts
    # The gate sets a study's size, and without articles packing would save nothing.
    compares_packings = study.conflict_source.can_be_packed and (any(study.sizes) or not study.gate)
    costs = (
        costs_by_packing(study, replace(material(), conflicts=facts), files) if compares_packings else None
    )
    bill = (
        study_bill(study, replace(material(), conflicts=facts), files)
        if study.gate and study.models
        else None
    )
    print(report_power(study, Path(snakemake.params.table), facts, costs, bill), flush=True)
