"""Find the documents in a folder, and give each its language and the name of its page."""

from dataclasses import dataclass
from pathlib import Path

from crossneedle.corpus.documents.model import Skipped
from crossneedle.domain.errors import UserError
from crossneedle.io.languages import language_named_by
from crossneedle.io.text import listing


@dataclass(frozen=True)
class PageFile:
    """A file that holds one page in one language."""

    name: str
    language: str
    # Its path within the scanned folder, with forward slashes.
    file: str


def find_files(folder: Path) -> tuple[list[PageFile], list[Skipped]]:
    """Return the files to read, and those that are left out. Raises `UserError` for an unfit folder."""
    listing(folder)
    files = []
    for path in sorted(folder.rglob("*")):
        if path.suffix not in (".html", ".md", ".txt"):
            continue
        relative = path.relative_to(folder)
        *folders, stem = relative.with_suffix("").parts
        language = language_named_by(folders[0]) if folders else None
        name, _, tag = stem.rpartition(".")
        if name and (tagged := language_named_by(tag)) and (language == tagged or not language):
            files.append(PageFile("/".join([*folders[bool(language) :], name]), tagged, relative.as_posix()))
        elif language:
            files.append(PageFile("/".join([*folders[1:], stem]), language, relative.as_posix()))
    if len({file.language for file in files}) < 2:
        raise UserError(f"{folder} has no pages in two languages. Use en/returns.html or returns.en.html.")
    return files, []
