"""Read the gate's exit status from gate.tsv, and decide when its files must be made again.

The gate is a pass-or-fail check of language bias. The Snakefile imports this, so it does without polars.
"""

import csv
from pathlib import Path

from crossneedle.analysis.schemas import GATE
from crossneedle.domain.vocabulary import worst_verdict

FAILS, UNDECIDED = 3, 4
_STATUSES = {"pass": 0, "fail": FAILS, "undecided": UNDECIDED}


def status_of(table: Path) -> int:
    """Return the exit status for the verdict in gate.tsv: 0 for pass, 3 for fail and 4 for undecided."""
    with table.open(encoding="utf-8", newline="") as lines:
        return _STATUSES[worst_verdict(row["verdict"] for row in csv.DictReader(lines, delimiter="\t"))]


def is_gate_file_due(path: Path, *, asks_gate: bool, rechecks: bool) -> bool:
    """Tell whether gate.tsv or gate.md must be made again, though its inputs have not changed.

    `asks_gate` means that this run's target is the gate. gate.md is then always due, since it says what was
    asked in this run. `rechecks` means that some system can change unnoticed. Such a system passes only in a
    run that asks or checks its answers, so both files are then due for the gate, and for a new report after a
    pass.
    """
    if asks_gate:
        return rechecks or path.name != GATE
    table, report = path.with_name(GATE), path.with_name("report.html")
    return rechecks and table.exists() and not report.exists() and status_of(table) == 0
