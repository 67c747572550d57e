"""Write provenance.json, which is published with the report and the export."""

import platform
import subprocess
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from crossneedle import __version__
from crossneedle.corpus.model import Corpus
from crossneedle.domain.conflicts import ConflictSet
from crossneedle.domain.hashing import digest
from crossneedle.inference.plans import left_out
from crossneedle.io.files import ROOT, file_digest, home, read_json, write_json
from crossneedle.report.export.texts import table_rows
from crossneedle.report.public import public_config, public_entry, public_message, short_paths

_LIBRARIES = ("cmdstanpy", "matplotlib", "numpy", "openai", "polars", "snakemake", "statsmodels")


def write_provenance(
    config: Mapping[str, Any],
    design: Path | None,
    models: Sequence[Path],
    provenance_out: Path,
    judge: Path | None = None,
) -> None:
    """Write the study's public settings, software versions, models and the digests of its inputs."""
    reasons = left_out(models)
    finished = [name for name in config["models"] if name not in reasons]
    described = {model["id"]: model for model in map(read_json, models) if model["id"] not in reasons}
    catalog = config["model_catalog"]
    record = {
        "config": public_config({**config, "models": finished}),
        "versions": _versions(),
        "models": {name: public_entry(name, model) for name, model in described.items()},
        "left_out": {name: public_message(reason, catalog[name]) for name, reason in reasons.items()},
        "judge": public_entry(config["judge"], read_json(judge)) if judge else None,
        "counts": _counts(config["counts"]),
        **(_texts(design) if design else {"corpus": None, "needles": {}, "conflicts": None}),
    }
    write_json(provenance_out, record, indent=2)


def _counts(paths: Sequence[str]) -> dict[str, str]:
    """Return the digest of each file of imported counts, under its shortened path."""
    names = short_paths(list(paths))
    return {
        name if names.count(name) == 1 else f"{name} ({number})": file_digest(Path(path))
        for number, (name, path) in enumerate(zip(names, paths, strict=True), start=1)
    }


def _texts(design_file: Path) -> dict[str, Any]:
    """Return the credits and digests of a design's articles, needles and facts."""
    design = read_json(design_file)
    corpus = Corpus.load(design_file.parent / design["corpus"])
    articles = {
        "name": corpus.name,
        "credit": corpus.credit,
        "articles": len(corpus.articles),
        "digest": corpus.digest(),
    }
    return {
        "corpus": articles if corpus.articles else None,
        "needles": {
            language: {"provenance": needles.get("provenance"), "digest": digest(needles)}
            for language, needles in design.get("needles", {}).items()
        },
        "conflicts": _table_of_facts(corpus.conflicts),
    }


def _table_of_facts(given: ConflictSet) -> dict[str, Any] | None:
    """Return the credit, size and digest of the facts' table, or None if it has no row."""
    if not (rows := list(table_rows(given))):
        return None
    return {
        "name": given.name,
        "credit": given.credit,
        "licence": given.licence,
        "count": len(given.conflicts),
        "left_out": given.left_out,
        "digest": digest(rows),
    }


def _versions() -> dict[str, str | None]:
    return {
        "crossneedle": __version__,
        "crossneedle_commit": _commit(),
        "python": platform.python_version(),
        "cmdstan": _cmdstan_version(),
        **{library: version(library) for library in _LIBRARIES},
    }


def _cmdstan_version() -> str | None:
    from cmdstanpy import cmdstan_version, set_cmdstan_path

    # The one that the fits set up, where the machine had none.
    if (built := home() / "cmdstan" / "bin" / "cmdstan").is_dir() and not cmdstan_version():
        set_cmdstan_path(str(built))
    found = cmdstan_version()
    return ".".join(map(str, found)) if found else None


def _commit() -> str | None:
    """Return the checkout's git commit, marked if it has changes, or None outside a checkout."""
    if not (ROOT / ".git").exists():
        return None
    try:
        command = ["git", "-C", str(ROOT), "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return None
