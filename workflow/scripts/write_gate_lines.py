import json
from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.config.conflicts import unit_of
from crossneedle.config.targets import GateSettings
from crossneedle.inference.plans import left_out
from crossneedle.inference.runs import Ages, WorkflowRun
from crossneedle.io.files import read_json
from crossneedle.io.jobs import reporting
from crossneedle.report.gate import age_note, judge_notes, refuse_silent_models, write_gate_lines

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    run = WorkflowRun.load(Path(snakemake.params.run))
    if run.asks_gate:
        refuse_silent_models(Path(snakemake.input.answers))
    ages = [Ages.load(path, run) for path in map(Path, snakemake.input.ages) if path.stat().st_size]
    settings = json.loads(snakemake.params.settings)
    answers, table = Path(snakemake.input.answers), Path(snakemake.input.table)
    judge = read_json(Path(snakemake.input.judge[0])) if snakemake.input.judge else None
    notes = judge_notes(answers, table, Path(snakemake.input.design), settings["spellings"], judge)
    write_gate_lines(
        answers,
        table,
        GateSettings.model_validate(settings["gate"]),
        unit_of(snakemake.params.conflicts),
        Path(snakemake.output.lines),
        left_out(snakemake.input.models),
        [*notes, *(age_note(one, run.began_ns) for one in ages)],
    )
