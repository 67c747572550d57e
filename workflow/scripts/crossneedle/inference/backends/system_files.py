"""The files behind a user's own system. Their digest keys its answers."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from crossneedle.config.systems import PythonEntry, SystemEntry
from crossneedle.domain.errors import UserError
from crossneedle.domain.hashing import digest
from crossneedle.inference.backends.inspection import Inspector
from crossneedle.inference.backends.own_code import Source, locate
from crossneedle.inference.forecast.counting import TokenCounter, estimating
from crossneedle.inference.protocol import Model
from crossneedle.inference.store.keys import Identity
from crossneedle.inference.store.revisions import note_imports, seen_imports
from crossneedle.io.files import file_digest


class SystemInspector(Inspector[SystemEntry]):
    """An inspector of the user's own function or file of answers."""

    def identity(self, declared: Identity, store: Path) -> Identity:
        return replace(declared, revision=revision_of(self.entry, store))

    def files_state(self, store: Path) -> str | None:
        # A file that is missing is reported with the model's plan, so that it holds up no other model.
        with suppress(UserError):
            return revision_of(self.entry, store)
        return None

    def token_counter(self, model: Model) -> TokenCounter:
        return estimating(
            None, "Your own system: the tokens are of what it is handed, and its cost is not known."
        )


def revision_of(entry: SystemEntry, store: Path) -> str:
    if isinstance(entry, PythonEntry):
        return _revision_of_code(locate(entry.place), store)
    if not entry.path.is_file():
        raise UserError(
            f"There is no file {entry.path}. Check the `name` in its entry. "
            "The target `prompts` writes the prompts that it is to answer."
        )
    return file_digest(entry.path)


def refuse_if_changed(model: Model, entry: SystemEntry) -> None:
    """Raise if the files have changed since the plan, or their answers would be stored as the old ones'."""
    if revision_of(entry, model.store) != model.identity.revision:
        raise UserError(f"The files of {entry.name} changed after this run began. Run again.")


def note_loaded(source: Source, store: Path, loaded: Mapping[Path, str]) -> None:
    """Remember the files that a function reached by other ways than `import`, such as through `sys.path`."""
    imported = source.imported_files()
    paths = {os.path.relpath(file, source.file.parent): loaded[file] for file in loaded.keys() - imported}
    # Libraries keep the code that they download or generate in hidden folders, such as ~/.cache.
    others = {
        path: content
        for path, content in paths.items()
        if path != source.file.name and not any(part[0] == "." for part in Path(path).parts if part != "..")
    }
    note_imports(store, _code_digest(source.file, imported), others)


def _revision_of_code(source: Source, store: Path) -> str:
    """A file that was only seen to load counts once it has changed, so that seeing it changes no key."""
    code = _code_digest(source.file, source.imported_files())
    changed = {
        path: now
        for path, then in seen_imports(store, code).items()
        if (file := source.file.parent / path).is_file() and (now := file_digest(file)) != then
    }
    return digest([code, changed]) if changed else code


def _code_digest(file: Path, imported: set[Path]) -> str:
    """Stored answers are found by this: never change it. With no imports it is the file's own digest."""
    others = sorted((one.name, file_digest(one)) for one in imported)
    return digest([file_digest(file), others]) if others else file_digest(file)
