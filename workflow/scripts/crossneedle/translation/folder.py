"""Where a study's plain files lie. The Snakefile imports this, so it stays light."""

import re
from collections.abc import Iterator
from pathlib import Path

from crossneedle.config.schema import Study
from crossneedle.core.errors import UserError
from crossneedle.core.hashing import digest
from crossneedle.translation.plain_files import read_plain_file


def study_folder(study: Study) -> Path:
    """Each study has its own, since another may have another corpus or translator."""
    return study.translations / study.study


def plain_path(study: Study, language: str, article: str) -> Path:
    name = re.sub(r"[/\\%]|^\.", lambda unsafe: f"%{ord(unsafe[0]):02X}", article)
    return study_folder(study) / language / f"{name}.txt"


def plain_paths(study: Study) -> Iterator[tuple[str, Path]]:
    """The files that exist, each after its language."""
    for language in study.languages:
        for path in sorted((study_folder(study) / language).glob("[!.]*.txt")):
            yield language, path


def contents(study: Study) -> str:
    """A digest of the user's texts alone: it changes with an edit, and not when we write a file."""
    found: list[tuple[str, ...]] = []
    for language, path in plain_paths(study):
        try:
            paragraphs = read_plain_file(path, language).paragraphs
        except UserError as error:
            # It is for the job to report.
            found.append((str(error),))
        else:
            found += [
                (language, path.name, one.english, one.text, one.state) for one in paragraphs if one.is_users
            ]
    return digest(sorted(found))[:16]
