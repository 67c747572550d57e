"""Move results that are out of date to outdated/, so that they never lie beside new ones.

They wait there for the next report. What a config has named as an input, or a user has changed in an export,
is never lost: it goes to kept/.
"""

import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from crossneedle.analysis.schemas import DRAWS, GATE, MODEL_CHANGES, ON_REQUEST, tables_in
from crossneedle.inference.looks import ASKED
from crossneedle.inference.stages.listing import JUDGE_RECORD, STAGES
from crossneedle.io.files import file_digest, read_json, write_json
from crossneedle.io.notices import notice
from crossneedle.report.files import FACT_TABLE, METHODS, METHODS_MARK, OF_A_SCAN

_OUTDATED, _KEPT = "outdated", "kept"
# The digest of facts.tsv, by which a user's edit shows.
FACTS_AS_WRITTEN = "work/facts_digest"
_NAMED = "work/named_as_inputs.json"
_WHOLE = ("answers.parquet", "provenance.json", "figures", "report.html", "summary.txt", "export")
_OF_STAGES = [path for stage in STAGES for path in stage.makes.values() if not path.startswith("work/")]
# No index lists these, and most are made only where a study asks for them.
_OPTIONAL = (
    GATE,
    "gate.md",
    MODEL_CHANGES,
    DRAWS,
    METHODS,
    "prompts.jsonl",
    "examples.jsonl",
    *ON_REQUEST,
    *_OF_STAGES,
)


def downstream(stale: Iterable[str], steps: Iterable[tuple[Collection[str], Collection[str]]]) -> set[str]:
    """Return `stale` and all that is made from it. `steps` has each rule's inputs and outputs, in order."""
    found = set(stale)
    for inputs, outputs in steps:
        if not found.isdisjoint(inputs):
            found.update(outputs)
    return found


def set_aside(results: Path, stale: Collection[str], made: Collection[str], *, runs_models: bool) -> None:
    """Move the stale results to outdated/, with those that the study no longer makes.

    `stale` has outputs of rules, and `made` those of all the study's rules. A user's own files stay.
    """
    paths = {Path(path).relative_to(results) for path in stale}
    names = {path.parts[0] for path in paths if str(path) not in _OPTIONAL}
    optional = [
        results / one for one in _optional_in(results) if Path(one) in paths or str(results / one) not in made
    ]
    of_models = [] if runs_models or not names else [results / "answers.parquet", results / "plan.tsv"]
    for path in [*_files_of(results, names), *optional, *of_models]:
        if path.exists():
            _move_to_outdated(results, path)
    # Their readers must not find a judge or an early stop that the study no longer has.
    for record in (results / JUDGE_RECORD, results / ASKED):
        if names and str(record) not in made:
            record.unlink(missing_ok=True)


def drop_once_replaced(results: Path) -> None:
    """Delete outdated/ if there is a new report."""
    if (results / "report.html").exists():
        _discard(results, results / _OUTDATED)


def what_waits(results: Path) -> str:
    """Return a message that says where the old report is, or "" if none waits in outdated/."""
    if not (results / _OUTDATED / "report.html").exists():
        return ""
    return f"The old report has moved to {results / _OUTDATED}. A run with no target makes a new one."


def replaced_files(results: Path) -> list[Path]:
    """Return every file and folder of a study's results that some run may move, replace or delete."""
    names = ("work", "logs", "plan.tsv", "power.tsv", _OUTDATED, *_optional_in(results))
    return [
        *_files_of(results, (*_WHOLE, "tables", "posteriors", "latex")),
        *(results / one for one in names),
    ]


def _optional_in(results: Path) -> tuple[str, ...]:
    """Return the optional results of a study. In one that never scanned, a facts.tsv is the user's own."""
    has_scanned = (results / "work" / "scan.json").exists()
    return (*_OPTIONAL, *((FACT_TABLE, *OF_A_SCAN) if has_scanned else ()))


def remember_input(place: Path) -> None:
    """Record that a config uses this file, in each results folder that contains it, so that it is kept."""
    # Someone else's results may be read-only.
    with suppress(OSError):
        for results in place.parents:
            if (results / "work" / "made_from.json").is_file():
                noted = {**_noted_inputs(results), str(place.relative_to(results)): place.lstat().st_mtime_ns}
                write_json(results / _NAMED, noted)


def _noted_inputs(results: Path) -> dict[str, int]:
    """Return the paths that `remember_input` recorded here, each with its modification time then."""
    return read_json(results / _NAMED) if (results / _NAMED).is_file() else {}


def _holds_an_input(results: Path, path: Path) -> bool:
    """Tell whether a config has named something at or below `path` that no run has replaced since."""
    noted = ((results / name, changed) for name, changed in _noted_inputs(results).items())
    return any(
        place.is_relative_to(path) and place.exists() and place.lstat().st_mtime_ns == changed
        for place, changed in noted
    )


def _is_an_edited_export(path: Path) -> bool:
    """Tell whether `path` is an export in which something has changed since it was written."""
    # Snakemake touches this file once the folder is finished.
    finished = path / ".snakemake_timestamp"
    return path.name == "export" and finished.is_file() and _last_change(path) > finished.stat().st_mtime


def _is_an_edited_table(results: Path, path: Path) -> bool:
    """Tell whether `path` is a facts.tsv that differs from what a scan wrote."""
    written = results / FACTS_AS_WRITTEN
    return path == results / FACT_TABLE and not (
        written.is_file() and written.read_text() == file_digest(path)
    )


def _is_a_users_methods(results: Path, path: Path) -> bool:
    """Tell whether `path` is a methods.tex that no run wrote."""
    return path == results / METHODS and not path.read_bytes().startswith(METHODS_MARK.encode())


def _last_change(path: Path) -> float:
    """Return the latest modification time of `path` and of everything below it."""
    return max(one.lstat().st_mtime for one in (path, *path.rglob("*")))


def keep_a_copy(results: Path, path: Path) -> Path:
    """Copy `path` to a folder under kept/, named by the time of its last change, and return the copy."""
    changed = datetime.fromtimestamp(_last_change(path), UTC)
    copy = results / _KEPT / f"{changed:%Y%m%dT%H%M%SZ}" / path.relative_to(results)
    copy.parent.mkdir(parents=True, exist_ok=True)
    if not path.is_dir():
        shutil.copy2(path, copy)
    elif not copy.exists():
        partial = copy.with_suffix(".partial")
        shutil.rmtree(partial, ignore_errors=True)
        shutil.copytree(path, partial, symlinks=True).replace(copy)
    return copy


def _move_to_outdated(results: Path, path: Path) -> None:
    """Move a result to outdated/, unless a config has named it as an input."""
    if _holds_an_input(results, path):
        notice(
            f"{path} is out of date, but stays until it is made again, since a config has named it or a "
            f"file in it. A copy is in {keep_a_copy(results, path)}."
        )
        return
    if _is_an_edited_export(path) or _is_an_edited_table(results, path) or _is_a_users_methods(results, path):
        notice(f"{path} is out of date. Since you changed it, a copy is in {keep_a_copy(results, path)}.")
    target = results / _OUTDATED / path.relative_to(results)
    target.parent.mkdir(parents=True, exist_ok=True)
    _discard(results, target)
    path.replace(target)


def _discard(results: Path, path: Path) -> None:
    """Delete a folder, after keeping a copy if a config has named something in it."""
    if _holds_an_input(results, path):
        notice(f"A config has named {path} or a file in it, so it is now in {keep_a_copy(results, path)}.")
    shutil.rmtree(path, ignore_errors=True)


def _files_of(results: Path, names: Collection[str]) -> Iterator[Path]:
    """Yield the files that runs write under each of `names`, which are entries of the results folder."""
    for name in names:
        if name == "latex":
            yield from _latex_files(results / name)
        elif name in _WHOLE:
            yield results / name
        else:
            yield from (results / table for table in tables_in(name))


def _latex_files(folder: Path) -> list[Path]:
    """Return the files of latex/, as its index lists them."""
    index = folder / "index.tsv"
    lines = index.read_text(encoding="utf-8").splitlines()[1:] if index.is_file() else []
    return [index, folder / "all.tex", *(folder / Path(line.partition("\t")[0]).name for line in lines)]
