"""The command `scan`, which scans a folder of documents and needs no config."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from crossneedle.config.load import OWN_STUDY, load_study
from crossneedle.domain.errors import UserError
from crossneedle.io.files import PROGRAM, expanded, write_text
from crossneedle.io.text import listing
from crossneedle.io.yaml_files import as_yaml
from crossneedle.runner.run import option_value, start, snakemake_command, take_config_entries, take_config_files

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
    options = [TARGET, *rest, *(f"--config={entry}" for entry in entries)]
    if folder is None:
        if not files and not entries and not OWN_STUDY.exists():
            raise UserError(f"Name the folder of documents, as in `{PROGRAM} scan help/`.")
        return snakemake_command([*options, *(f"--configfile={file}" for file in files)])
    workdir = option_value(rest, "--directory", "-d")
    conflicts = {"source": "documents", "path": str(folder.absolute() if workdir else folder)}
    if not files and _is_own_studys(folder):
        files = [OWN_STUDY]
    name = load_study(files).study if files else _study_name(folder, Path(workdir or "."))
    with TemporaryDirectory(prefix="crossneedle-") as scratch:
        write_text(own := Path(scratch, "scan.yaml"), as_yaml({"study": name, "conflicts": conflicts}))
        return snakemake_command([*options, *(f"--configfile={file}" for file in (*files, own))])


def _take_folder(words: list[str]) -> Path | None:
    """Remove the folder from `words` and return it, if there is one. It stands before Snakemake's options."""
    if not words or words[0].startswith("-"):
        return None
    listing(folder := expanded(words.pop(0)))
    if words and expanded(words[0]).is_dir():
        raise UserError("A scan reads one folder, with the pages of all languages. Name the one above these.")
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
