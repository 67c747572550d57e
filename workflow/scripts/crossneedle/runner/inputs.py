"""Find the files that a config names, and keep a run from moving or deleting any of them."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel

from crossneedle.config.schema import Study
from crossneedle.config.training import ExampleSettings
from crossneedle.corpus.overlap import TRAINED_ON
from crossneedle.domain.errors import UserError
from crossneedle.domain.hashing import digest
from crossneedle.io.files import expanded, file_digest
from crossneedle.runner.outdated import remember_input, replaced_files

# How far below a named folder its files lie, as in translations/STUDY/LANGUAGE/ARTICLE.txt.
_FOLDER_DEPTH = 3


def protect_inputs(study: Study, config_files: Iterable[Path], workdir: Path = Path()) -> None:
    """Refuse an input that lies among the results which this study replaces.

    An input among the results of any study is also noted there, so that no later run removes it.
    """
    results = workdir / "results" / study.study
    named = [("--configfile", path) for path in config_files]
    named += [(key, workdir / path) for key, path in _named_paths(study)]
    named += [(key, link) for key, path in named for link in _links_to_exports(path, _FOLDER_DEPTH)]
    ours = set(map(_file_identity, replaced_files(results)))
    faults = []
    for key, path in named:
        places = list(_real_path_and_links(path))
        for place in places:
            remember_input(place)
        if any(_file_identity(part) in ours for place in places for part in (place, *place.parents)):
            faults.append(
                f"`{key}` names {path}, which lies among the results that a run of the study {study.study} "
                "replaces.\nCopy it to another folder and name the copy, or give `study` another name."
            )
    if faults:
        raise UserError(faults[0])


def training_digest(study: Study, *more: ExampleSettings) -> str:
    """Return a digest of the files that tell what the study's models, and `more`, are trained on."""
    files, scans = [folder / TRAINED_ON for folder in study.adapters.values()], []
    for own in map(study.training_study, filter(None, [*study.trained.values(), study.fine_tuning, *more])):
        files += own.conflict_source.files(own.languages)
        if own.conflict_source.is_scanned:
            from crossneedle.runner.scans import scan_key  # Slow to import.

            scans.append(scan_key(own))
    return digest([scans, [file_digest(path) for path in files if path.is_file()]])


def _named_paths(value: object, key: str = "") -> Iterator[tuple[str, Path]]:
    """Yield each path in the settings with its key. Any text counts if there is a file of that name."""
    if isinstance(value, BaseModel | Mapping):
        for name, inner in dict(value).items():
            yield from _named_paths(inner, f"{key}.{name}" if key else str(name))
    elif isinstance(value, list | tuple):
        for inner in value:
            yield from _named_paths(inner, key)
    elif isinstance(value, Path):
        yield key, value
    elif isinstance(value, str):
        # A function is named as FILE:FUNCTION.
        for text in filter(None, [value, value.rpartition(":")[0]]):
            if "\0" not in text and os.path.lexists(expanded(text)):
                yield key, expanded(text)


def _links_to_exports(folder: Path, depth: int) -> Iterator[Path]:
    """Yield the links in a folder that lead into an export, where texts and a store lie ready for use."""
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.startswith(".") or entry.name == "results":
                continue
            if entry.is_symlink() and any(
                "export" in place.parts for place in _real_path_and_links(Path(entry))
            ):
                yield Path(entry)
            elif depth > 1 and entry.is_dir():
                yield from _links_to_exports(Path(entry), depth - 1)


def _real_path_and_links(path: Path) -> Iterator[Path]:
    """Yield where a path really lies, and every link on the way there."""
    yield Path(os.path.realpath(path))
    for part in (path.absolute(), *path.absolute().parents):
        with suppress(OSError):
            # A loop of links does not exist.
            if part.is_symlink() and part.exists():
                link = part.parent.resolve() / part.name
                yield link
                yield from _real_path_and_links(
                    link.parent / link.readlink() / path.absolute().relative_to(part)
                )


def _file_identity(path: Path) -> object:
    """Return what is equal for two names of one file, also where the file system ignores case."""
    try:
        status = path.stat()
    except OSError:
        return os.path.realpath(path)
    return status.st_dev, status.st_ino
