"""Compute the digest of a user's function and the files that it imports, which keys its answers."""

import os
from collections.abc import Mapping
from pathlib import Path

from crossneedle.config.systems import PythonEntry
from crossneedle.domain.hashing import digest
from crossneedle.inference.backends.function.own_code import CodeLocation, locate
from crossneedle.inference.backends.inspection import SystemInspector
from crossneedle.inference.store.revisions import note_imports, seen_imports
from crossneedle.io.files import file_digest


class FunctionInspector(SystemInspector[PythonEntry]):
    """An inspector of a user's function, whose answers are keyed by a digest of its code."""

    def files_digest(self, store: Path) -> str:
        """Return a digest of the function's file and of the user's files that it imports.

        A file that was found only at run time counts once it has changed, so that finding it changes no key.
        """
        source = locate(self.entry.place)
        code = _code_digest(source.file, source.imported_files())
        changed = {
            path: now
            for path, then in seen_imports(store, code).items()
            if (file := source.file.parent / path).is_file() and (now := file_digest(file)) != then
        }
        return digest([code, changed]) if changed else code


def note_loaded(source: CodeLocation, store: Path, loaded: Mapping[Path, str]) -> None:
    """Store the digests of `loaded` files that reading the source does not find, as through `sys.path`."""
    imported = source.imported_files()
    paths = {os.path.relpath(file, source.file.parent): loaded[file] for file in loaded.keys() - imported}
    # Libraries keep the code that they download or generate in hidden folders, such as ~/.cache.
    others = {
        path: content
        for path, content in paths.items()
        if path != source.file.name and not any(part[0] == "." for part in Path(path).parts if part != "..")
    }
    note_imports(store, _code_digest(source.file, imported), others)


def _code_digest(file: Path, imported: set[Path]) -> str:
    """Return a digest of a file and those that it imports. With no imports it is the file's own.

    Stored answers are found by this: never change it.
    """
    others = sorted((one.name, file_digest(one)) for one in imported)
    return digest([file_digest(file), others]) if others else file_digest(file)
