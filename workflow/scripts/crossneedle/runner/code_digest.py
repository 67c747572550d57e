"""Snakemake sees an edit to a rule's script, but not to the modules that the script imports."""

import re
from functools import cache
from pathlib import Path

from crossneedle.domain.hashing import digest
from crossneedle.io.files import PACKAGE, file_digest

_IMPORT = re.compile(r"^\s*from (crossneedle[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def code_digest(script: Path) -> str:
    """A digest of `script` and of the package's modules that it imports, directly or not, lazily or not."""
    return digest(sorted(map(_digest_of, {script, *modules_used(script)})))[:16]


def modules_used(script: Path) -> set[Path]:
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
    paths = set()
    for module, names in _IMPORT.findall(source.read_text(encoding="utf-8")):
        target = PACKAGE.joinpath(*module.split(".")[1:])
        if target.is_dir():
            paths |= {target / f"{name}.py" for name in re.findall(r"\w+", names)}
        else:
            paths.add(target.with_suffix(".py"))
    return frozenset(path for path in paths if path.is_file())
