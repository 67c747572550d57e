"""The exit status of the target `gate`."""

from pathlib import Path

from crossneedle.analysis.tsv import read_tsv

FAILS, UNDECIDED = 3, 4


def status_of(table: Path) -> int:
    verdicts = set(read_tsv(table)["verdict"])
    return 0 if verdicts == {"pass"} else FAILS if "fail" in verdicts else UNDECIDED
