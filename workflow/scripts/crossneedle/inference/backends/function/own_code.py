"""Find a user's function and the files of theirs that it imports, without running any of it."""

import ast
import os
import sysconfig
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from importlib.util import find_spec
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from crossneedle.domain.errors import UserError
from crossneedle.io.files import INSTALLED, PACKAGE, expanded

_INIT = "__init__.py"
_LIBRARY_FOLDERS = {"site-packages", "dist-packages"}
_IMPORTING_FUNCTIONS = ("import_module", "__import__")
_OURS = PACKAGE if INSTALLED else PACKAGE.parent


class Import(NamedTuple):
    """A dotted name that a file may import."""

    level: int  # its leading dots
    parts: tuple[str, ...]


@dataclass(frozen=True)
class CodeLocation:
    """The file of a user's function, with the folders in which its imports are looked for."""

    file: Path
    # The name by which it is imported. None for a file that is run on its own, as a script is.
    module: str | None
    before_libraries: tuple[Path, ...]
    after_libraries: tuple[Path, ...]

    def imported_files(self) -> set[Path]:
        """Return the user's other files that it imports, directly or not, at its top or in a function."""
        folders = (*self.before_libraries, *self.after_libraries)
        packages = _absolute_import_files(self.module.split("."), folders) if self.module else []
        # The package that the user names is theirs, even if they have installed it.
        home = packages[0].parent if packages and packages[0].name == _INIT else None
        found, waiting = set(), [self.file, *packages]
        while waiting:
            file = waiting.pop()
            is_own = file == self.file or not is_library(file) or (home and file.is_relative_to(home))
            if file in found or not is_own:
                continue
            found.add(file)
            for level, parts in imports_in(file.read_bytes()):
                waiting += (
                    _relative_import_files(parts, file, level)
                    if level
                    else _absolute_import_files(parts, folders)
                )
        return {file for file in found - {self.file} if file.name != _INIT or file.read_bytes().strip()}


def locate(place: str) -> CodeLocation:
    """Return where `file.py` or `package.module` lies, or raise if it is not found."""
    given = [Path(one).absolute() for one in os.environ.get("PYTHONPATH", "").split(os.pathsep) if one]
    usual = (Path.cwd(), *(folder for folder in given if folder.resolve() != PACKAGE.parent))
    if place.endswith(".py"):
        return _locate_file(expanded(place), usual)
    parts, later = place.split("."), (Path.cwd() / "src",)
    files = _absolute_import_files(parts, (*usual, *later))
    if not files or _module_parts(files[-1], len(parts)) != parts:
        raise UserError(
            f"There is no module {place}, in {Path.cwd()} or among the installed packages. "
            'Check the `name` in its entry, or name its file, as in "app/search.py:answer".'
        )
    return CodeLocation(files[-1], place, usual, later)


def is_library(file: Path) -> bool:
    """Return whether a file belongs to Python, to an installed package or to Crossneedle."""
    # Python's own modules, such as `os`, have names like "<frozen os>" in place of a file.
    if file.name.startswith("<frozen "):
        return True
    homes = (Path(sysconfig.get_path("stdlib")), _OURS)
    return not _LIBRARY_FOLDERS.isdisjoint(file.parts) or any(map(file.is_relative_to, homes))


@lru_cache(maxsize=2**12)
def imports_in(code: bytes) -> frozenset[Import]:
    """Return all that `code` may import. A name after `import` may be a module, so it is listed too."""
    try:
        nodes = ast.walk(ast.parse(code))
    except (SyntaxError, ValueError):  # It is reported when the function is loaded.
        return frozenset()
    names = []
    for node in nodes:
        match node:
            case ast.Import():
                names += [alias.name for alias in node.names]
            case ast.ImportFrom():
                start = "." * node.level + (f"{node.module}." if node.module else "")
                names += [start + alias.name for alias in node.names]
            case ast.Call(
                func=ast.Name(id=called) | ast.Attribute(attr=called), args=[ast.Constant(str(name)), *_]
            ):
                if called in _IMPORTING_FUNCTIONS:
                    names.append(name)
    return frozenset(
        Import(len(name) - len(name.lstrip(".")), tuple(name.lstrip(".").split("."))) for name in names
    )


def _locate_file(path: Path, usual: tuple[Path, ...]) -> CodeLocation:
    """Return how to import a file: within its package if it refers to the package, or else alone."""
    if not path.is_file():
        raise UserError(f"There is no file {path}. Check the `name` in its entry.")
    file = Path(os.path.normpath(path.absolute()))
    imports = imports_in(code := file.read_bytes())
    named = {one.parts[0] for one in imports if not one.level}
    packages = list(takewhile(lambda folder: (folder / _INIT).is_file(), file.parents))
    level = max((one.level for one in imports), default=0)
    # A package needs no __init__.py, and then only the imports tell where it begins.
    roots = [folder.parent for folder in file.parents if folder.name in named]
    depth = min(max(len(packages), level), len(file.parents) - 1)
    parts = _module_parts(file, depth + (file.name != _INIT))
    uses_package = level or (packages and (packages[-1].name in named or b"__package__" in code))
    if uses_package and not any("." in part for part in parts):
        return CodeLocation(file, ".".join(parts), (file.parents[depth],), (file.parent, *roots, *usual))
    return CodeLocation(file, None, (file.parent,), (file.parents[depth], *roots, *usual))


def _module_parts(file: Path, count: int) -> list[str]:
    """Return the last `count` parts of the dotted name that a file would have as a module."""
    return list((file.parent if file.name == _INIT else file.with_suffix("")).parts[-count:])


def _relative_import_files(parts: Sequence[str], file: Path, level: int) -> list[Path]:
    """Return the files that a relative import in `file`, with `level` leading dots, runs."""
    packages = file.parents[level - 1 : level]
    return [*(one / _INIT for one in packages if (one / _INIT).is_file()), *_files_within(parts, packages)]


def _absolute_import_files(parts: Sequence[str], folders: Sequence[Path]) -> list[Path]:
    """Return the files that an absolute import runs, from `folders` or else from an installed package."""
    return list(_files_within(parts, folders)) or list(_files_within(parts, _installed_folders(parts[0])))


def _installed_folders(name: str) -> list[Path]:
    """Return the folders in which this Python finds a top-level module, as after `pip install -e`."""
    with suppress(ImportError, ValueError):
        if spec := find_spec(name):
            places = spec.submodule_search_locations or [spec.origin or ""]
            return [Path(place).absolute().parent for place in places if place]
    return []


def _files_within(parts: Sequence[str], folders: Sequence[Path]) -> Iterator[Path]:
    """Yield the files that importing `parts` from `folders` runs: each package's, and then the module's."""
    for part in parts:
        candidates = (one for folder in folders for one in (folder / part / _INIT, folder / f"{part}.py"))
        file = next(filter(os.path.isfile, candidates), None)
        if file is None:
            folders = [folder / part for folder in folders]
            continue
        yield file
        if file.name != _INIT:
            return
        folders = [file.parent]
