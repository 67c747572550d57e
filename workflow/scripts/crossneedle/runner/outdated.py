"""Overtaken results never lie beside new ones: they wait in outdated/ for the next report."""

import shutil
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from crossneedle.analysis.schemas import CAUSES, GATE, tables_in
from crossneedle.config.schema import Study
from crossneedle.config.systems import SystemEntry
from crossneedle.domain.errors import UserError

_OUTDATED = "outdated"
_WHOLE = ("answers.parquet", "provenance.json", "figures", "report.html", "summary.txt", "export")
# Each is made only where a study asks for it, by a rule of its own.
_OPTIONAL = (GATE, "gate.md", "prompts.jsonl", *CAUSES)


def downstream(stale: Iterable[str], steps: Iterable[tuple[Collection[str], Collection[str]]]) -> set[str]:
    """`stale` and all that is made from it. `steps` has each rule's inputs and outputs, in order."""
    found = set(stale)
    for inputs, outputs in steps:
        if not found.isdisjoint(inputs):
            found.update(outputs)
    return found


def set_aside(results: Path, stale: Collection[str], made: Collection[str], *, runs_models: bool) -> None:
    """`stale` has outputs of rules, and `made` those of all the study's rules. A user's own files stay."""
    paths = {Path(path).relative_to(results) for path in stale}
    names = {path.parts[0] for path in paths if str(path) not in _OPTIONAL}
    optional = [results / one for one in _OPTIONAL if Path(one) in paths or str(results / one) not in made]
    of_models = [] if runs_models or not names else [results / "answers.parquet", results / "plan.tsv"]
    for path in [*_files_of(results, names), *optional, *of_models]:
        if path.exists():
            target = results / _OUTDATED / path.relative_to(results)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.rmtree(target, ignore_errors=True)
            path.replace(target)


def drop_once_replaced(results: Path) -> None:
    if (results / "report.html").exists():
        shutil.rmtree(results / _OUTDATED, ignore_errors=True)


def what_waits(results: Path) -> str:
    """For the end of a run that did not go as far as the report."""
    if not (results / _OUTDATED / "report.html").exists():
        return ""
    return f"The old report has moved to {results / _OUTDATED}. A run with no target makes a new one."


def refuse_inputs_among_results(study: Study, results: Path) -> None:
    """A run would delete or replace them."""
    ours = [*_files_of(results, (*_WHOLE, "tables", "posteriors"))]
    ours += [results / name for name in ("work", "plan.tsv", "power.tsv", _OUTDATED, *_OPTIONAL)]
    given = [("counts", path) for path in study.counts]
    given += [(key, getattr(study, key)) for key in ("needles", "translations", "store")]
    given += [(name, one.path) for name, one in study.model_catalog.items() if isinstance(one, SystemEntry)]
    for key, path in [*given, ("corpus", study.corpus.path)]:
        if path and any(path.resolve().is_relative_to(own.resolve()) for own in ours):
            raise UserError(
                f"`{key}` names {path}, which lies among the results that a run of the study {study.study} "
                "replaces.\nCopy it to another folder and name the copy, or give `study` another name."
            )


def _files_of(results: Path, names: Collection[str]) -> Iterator[Path]:
    for name in names:
        if name == "latex":
            yield from _latex_files(results / name)
        elif name in _WHOLE:
            yield results / name
        else:
            yield from (results / table for table in tables_in(name))


def _latex_files(folder: Path) -> list[Path]:
    index = folder / "index.tsv"
    lines = index.read_text(encoding="utf-8").splitlines()[1:] if index.is_file() else []
    return [index, folder / "all.tex", *(folder / Path(line.partition("\t")[0]).name for line in lines)]
