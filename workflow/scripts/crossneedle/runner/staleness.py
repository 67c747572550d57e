"""Decide whether a job's outputs were made from the present settings and code.

Snakemake sees an edit to a rule's script, but not to the modules that the script imports. It also keeps what
it knows in .snakemake/, and takes results that come without that folder for up to date. So we keep a digest
of each job's params and code with the results. Each job has a stamp file among its inputs, which is old while
that digest is current, and new otherwise.
"""

import os
import re
import time
from collections.abc import Collection, Iterable
from functools import cache
from pathlib import Path

from crossneedle.domain.hashing import digest
from crossneedle.io.files import PACKAGE, file_digest, read_json, write_json, write_text

_LONG_AGO = 946_684_800  # the year 2000, which every file system can hold
_IMPORT = re.compile(r"^\s*from (crossneedle[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
# A module that imports others by their names has such a comment, with a pattern for their files.
_IMPORTS_BY_NAME = re.compile(r"^\s*# Imports by name: (\S+)$", re.MULTILINE)


class MadeFrom:
    """A record of what each job's outputs were made from. A job goes by the path of its first output."""

    def __init__(self, record: Path, stamps: Path | None) -> None:
        """Read the record. `stamps` is the folder for stamps, or None in a cluster's job."""
        self._record = record
        self._stamps = stamps
        self._recorded = self._read()
        self._wanted: dict[str, str] = {}

    def stamp(self, job: str, params: object, *, is_due: bool) -> list[str]:
        """Write the job's stamp, and return it as a list of inputs.

        A job that `is_due` runs again whatever its params.
        """
        if self._stamps is None:
            return []
        wanted = digest([job, params])[:24]
        # Alone in its folder, since Snakemake lists a folder once and misses what is written there later.
        path = self._stamps / wanted[:12] / wanted[12:]
        if self._wanted.get(job) != wanted:
            self._wanted[job] = wanted
            # Snakemake overlooks a newer file whose checksum it knows.
            write_text(path, f"{job} {time.time_ns()}\n")
            if self._recorded.get(job) == wanted and not is_due:
                os.utime(path, (_LONG_AGO, _LONG_AGO))
        return [str(path)]

    def has(self, job: str) -> bool:
        """Tell whether the last run that took up this job finished."""
        return job in self._recorded

    def forget(self, jobs: Collection[str]) -> None:
        """Drop the record of jobs that are about to run, so that they run again after a failure or a kill."""
        write_json(self._record, {job: made for job, made in self._read().items() if job not in jobs})

    def remember(self, jobs: Iterable[str]) -> None:
        """Record that the outputs of these jobs are now made from the params that they were stamped with."""
        write_json(
            self._record, self._read() | {job: self._wanted[job] for job in jobs if job in self._wanted}
        )

    def _read(self) -> dict[str, str]:
        return read_json(self._record) if self._record.exists() else {}


def code_digest(script: Path) -> str:
    """Return a digest of `script` and of all the package's modules that it uses."""
    return digest(sorted(map(_digest_of, {script, *modules_used(script)})))[:16]


def modules_used(script: Path) -> set[Path]:
    """Return the files of the package that `script` imports, directly or not, and lazily or not."""
    found: set[Path] = set()
    waiting = [script]
    while waiting:
        new = _imports_of(waiting.pop()) - found
        found |= new
        waiting += new
    return found


_digest_of = cache(file_digest)


@cache
def _imports_of(source: Path) -> frozenset[Path]:
    """Return the files that one module imports, in statements or by name."""
    text = source.read_text(encoding="utf-8")
    paths = {path for pattern in _IMPORTS_BY_NAME.findall(text) for path in PACKAGE.glob(pattern)}
    for module, names in _IMPORT.findall(text):
        target = PACKAGE.joinpath(*module.split(".")[1:])
        if target.is_dir():
            paths |= {target / f"{name}.py" for name in ("__init__", *re.findall(r"\w+", names))}
        else:
            paths.add(target.with_suffix(".py"))
    return frozenset(path for path in paths if path.is_file())
