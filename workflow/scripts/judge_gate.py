import json
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from crossneedle.analysis.gate import judge
from crossneedle.analysis.misreadings import Misreadings
from crossneedle.analysis.schemas import GATE
from crossneedle.analysis.tsv import read_observations, write_result
from crossneedle.config.schema import Study
from crossneedle.inference.runs import Ages, WorkflowRun
from crossneedle.io.jobs import reporting

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    study = Study.model_validate(json.loads(snakemake.params.settings))
    assert study.gate
    run = WorkflowRun.load(Path(snakemake.params.run))
    ages = [Ages.load(path, run) for path in map(Path, snakemake.input.ages) if path.stat().st_size]
    unchecked = [one.model for one in ages if one.is_unchecked]
    answers = read_observations(Path(snakemake.input.answers))
    misreadings = Misreadings.load(Path(snakemake.input.checked)) if snakemake.input.checked else None
    queries = pl.read_parquet(snakemake.input.queries, glob=False)
    rows = judge(answers, study.gate, study.unit, unchecked, misreadings, queries, study.language_pairs())
    write_result(Path(snakemake.output.table).parent, GATE, rows)
