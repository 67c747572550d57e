import json
from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.config.conflicts import unit_of
from crossneedle.config.targets import GateSettings
from crossneedle.inference.ages import Ages
from crossneedle.inference.left_out import left_out
from crossneedle.inference.runs import Run
from crossneedle.io.jobs import reporting
from crossneedle.report.gate import age_note, write_gate

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with reporting(snakemake.log[0]):
    settings = GateSettings.model_validate(json.loads(snakemake.params.settings)["gate"])
    unfinished = left_out(snakemake.input.models)
    run = Run.load(Path(snakemake.params.run))
    ages = [Ages.load(path, run) for path in map(Path, snakemake.input.ages) if path.stat().st_size]
    notes = [age_note(one, run.began_ns) for one in ages]
    unchecked = [one.model for one in ages if one.is_unchecked]
    write_gate(
        Path(snakemake.input.answers),
        settings,
        unit_of(snakemake.params.conflicts),
        unfinished,
        Path(snakemake.output.lines),
        notes,
        unchecked,
    )
