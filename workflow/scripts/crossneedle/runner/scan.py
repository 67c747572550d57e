"""The command `scan`, which scans a folder of documents and needs no config."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from crossneedle.config.catalog import merged
from crossneedle.config.load import OWN_STUDY, check_study, load_study, read_overrides, read_settings
from crossneedle.domain.errors import UserError
from crossneedle.io.files import PROGRAM, expanded
from crossneedle.io.text import listing
from crossneedle.runner.inputs import protect_inputs
from crossneedle.runner.run import (
    command_for,
    snakemake_command,
    start,
    take_config_entries,
    take_config_files,
    workdir_of,
)

TARGET = "scan"
_LONGEST_NAME = 48


def scan(arguments: Sequence[str]) -> None:
    """Run the target `scan`, on the folder among `arguments` or else on the study's own."""
    start(scan_command(arguments))


def scan_command(arguments: Sequence[str]) -> list[str]:
    """Return Snakemake's command line for a scan. A folder that is named comes before any config's."""
    files, rest = take_config_files(arguments)
    entries, rest = take_config_entries(rest)
    folder = _take_folder(rest)
    if folder is None:
        if not files and not entries and not OWN_STUDY.exists():
            raise UserError(f"Name the folder of documents, as in `{PROGRAM} scan help/`.")
        return snakemake_command([TARGET, *arguments])
    workdir = workdir_of(rest)
    path = folder if workdir == Path() else folder.absolute()
    overrides = merged({"conflicts": {"source": "documents", "path": str(path)}}, read_overrides(entries))
    if files or _is_own_studys(folder):
        given, study = read_settings(files, overrides), load_study(files, overrides)
    else:
        given = {"study": _study_name(folder, workdir), **overrides}
        study = check_study(given, "The scan")
    protect_inputs(study, files, workdir)
    return command_for(given, [TARGET, *rest])


def _take_folder(words: list[str]) -> Path | None:
    """Remove the folder from `words` and return it, if one stands there that is no option's value."""
    free = [
        place
        for place, word in enumerate(words)
        if not word.startswith("-")
        and (place == 0 or (expanded(word).is_dir() and words[place - 1][:1] != "-"))
    ]
    if len(free) > 1:
        raise UserError("A scan reads one folder, with the pages of all languages. Name the one above these.")
    if not free:
        return None
    listing(folder := expanded(words.pop(free[0])))
    return folder


def _is_own_studys(folder: Path) -> bool:
    """Tell whether the working folder's crossneedle.yaml is a study of this very folder."""
    with suppress(UserError, OSError):
        return (path := load_study([OWN_STUDY]).conflicts.path) is not None and path.samefile(folder)
    return False


def _study_name(folder: Path, workdir: Path) -> str:
    """Return a name for the scan's results: the folder's, unless a study of that name has answers."""
    plain = re.sub(r"[^\w .,+()-]", "_", folder.resolve().name)[:_LONGEST_NAME].lstrip(". ").rstrip()
    name = plain or "documents"
    while (workdir / "results" / name / "work" / "design.json").exists():
        name += "-scan"
    return name
