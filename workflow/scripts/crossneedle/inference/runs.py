"""The run that a job is part of, and which of a model's answers are older than that run.

The gate is the target that passes or fails a system. The run is no param of any rule, because then every run
would make every result again.
"""

import time
from collections.abc import Collection
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Literal

from crossneedle.inference.store.checks import Check
from crossneedle.io.files import read_json, write_json

# Why an old answer may serve the gate. `overtaken` is no reason: a function's files are no longer those
# of its revision, and it is not called, because a newer revision has been.
Basis = Literal["key", "revision", "sample", "frozen", "overtaken"]


@dataclass(frozen=True)
class WorkflowRun:
    """One run of the workflow: when it began, and whether it asks for the gate's verdict."""

    began_ns: int = field(default_factory=time.time_ns)
    asks_gate: bool = False
    # When the first run in this folder of results began. A run can only resume one that came after that.
    first_ns: int = 0
    on_cluster: bool = False

    @classmethod
    def begin(cls, record: Path, *, asks_gate: bool, on_cluster: bool = False) -> "WorkflowRun":
        """Write to `record` that a run begins now, and return that run."""
        now = time.time_ns()
        run = cls(now, asks_gate, cls.load(record).first_ns or now, on_cluster)
        write_json(record, asdict(run))
        return run

    @classmethod
    def load(cls, record: Path) -> "WorkflowRun":
        """Return the run in `record`, or one that begins now if there is no such file."""
        return cls(**read_json(record)) if record.exists() else cls()


@dataclass(frozen=True)
class Ages:
    """How many of a model's answers are from this run, how many are older, and why those are trusted."""

    model: str
    basis: Basis
    run_ns: int  # when the run that collected the answers began
    new: int
    old: int
    # The times of the first and the last answer: of the old ones, and of all.
    old_span: tuple[int, int] | None
    span: tuple[int, int] | None
    sampled: int = 0
    changed: bool = False
    resumed: bool = False

    @classmethod
    def of(
        cls, model: str, basis: Basis, times: Collection[int], run: WorkflowRun, check: Check | None
    ) -> "Ages":
        """Return the ages of answers stored at these `times`.

        Those from before the run, or before its recheck, are old.
        """
        old = [time for time in times if time < (check.begun_ns if check else run.began_ns)]
        ages = cls(model, basis, run.began_ns, len(times) - len(old), len(old), _span(old), _span(times))
        if check is None:
            return ages
        resumed = check.begun_ns < run.began_ns
        return replace(ages, sampled=check.sampled, changed=bool(check.changed), resumed=resumed)

    @classmethod
    def load(cls, path: Path, run: WorkflowRun) -> "Ages":
        """Read saved ages. If an earlier run collected the answers, they are all old and unchecked."""
        ages = cls(**read_json(path))
        if ages.run_ns == run.began_ns:
            return ages
        return cls(ages.model, ages.basis, ages.run_ns, 0, ages.new + ages.old, ages.span, ages.span)

    def save(self, path: Path) -> None:
        """Write the ages as JSON."""
        write_json(path, asdict(self))

    @property
    def is_unchecked(self) -> bool:
        """Tell whether the answers may be of another system than today's, and so allow no verdict."""
        return self.basis == "overtaken" or (self.basis == "sample" and self.old > 0 and not self.sampled)


def _span(times: Collection[int]) -> tuple[int, int] | None:
    """Return the earliest and the latest of the times, or None if there are none."""
    return (min(times), max(times)) if times else None
