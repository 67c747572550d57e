"""Find the documents in a folder, and give each its language and the name of its page."""

import os
from collections import deque
from dataclasses import replace
from pathlib import Path

from crossneedle.corpus.documents.model import PageFile, Skipped
from crossneedle.corpus.documents.suffixes import READABLE, is_unreadable_document, split_suffix
from crossneedle.domain.errors import UserError
from crossneedle.io.languages import english_name
from crossneedle.io.text import listing

UNREADABLE = "could not be read"
_INSTALLED = frozenset({"node_modules", "bower_components", "site-packages", "__pycache__"})
# A site may have folders called results, store or translations too, so ours are known by what they hold.
_IN_RESULTS = ("logs", "work", "facts.tsv", "report.html")
_OUR_TRANSLATION = b"# Crossneedle "
_LAYOUTS = (
    "Keep a folder for each language, as in en/returns.html and de/returns.html, or put the language in the "
    "file's name, as in returns.en.md and returns.de.md. One language may go without, as in returns.md "
    "beside returns.de.md. Pages are HTML, Markdown or .txt files."
)
_MOST_QUOTED = 3


def find_files(folder: Path) -> tuple[list[PageFile], list[Skipped]]:
    """Return one file for each page and language, and the documents that are left out.

    It reads a few files of each language. Raises a `UserError` unless it finds two languages.
    """
    # Slow to import, and the Snakefile imports this module.
    from crossneedle.corpus.documents.layout import assign_languages

    documents, skipped = _documents_in(folder)
    found, without_language = assign_languages(folder, documents)
    files, doubles = _one_for_each_page(found)
    skipped = sorted([*skipped, *without_language, *doubles], key=lambda one: one.file)
    require_two_languages(folder, {file.language for file in files}, skipped)
    return files, skipped


def require_two_languages(folder: Path, languages: set[str], skipped: list[Skipped]) -> None:
    """Raise a `UserError` that names the layouts that work, unless there are two languages."""
    if len(languages) > 1:
        return
    has = f"pages only in {english_name(min(languages))}" if languages else "no pages of a known language"
    lines = [f"{folder} has {has}, and a scan needs two languages. {_LAYOUTS}"]
    first_of_each = {one.reason: one for one in reversed(skipped)}
    lines += [f"{one.file} {one.reason}. {one.detail}" for one in list(first_of_each.values())[:_MOST_QUOTED]]
    raise UserError("\n".join(lines))


def _documents_in(folder: Path) -> tuple[list[str], list[Skipped]]:
    """Return the paths of the files that can be read, each file once, and the documents that cannot."""
    waiting = deque(listing(folder))
    root = folder.resolve()
    seen = {root}
    # Links come last, so that a file or folder goes by its own name.
    links: deque[Path] = deque()
    documents, skipped = [], []
    while waiting or links:
        is_link = not waiting
        path = (waiting or links).popleft()
        file = path.relative_to(folder).as_posix().encode(errors="replace").decode()
        try:
            if not is_link and path.is_symlink():
                links.append(path)
            elif _is_of_interest(path) and (target := _target_of(path, root)) not in seen:
                seen.add(target)
                if folder / file != path:
                    skipped.append(Skipped(file, UNREADABLE, "Its name is not in UTF-8. Rename it."))
                elif path.is_dir():
                    waiting += listing(path)
                elif is_unreadable_document(path.name):
                    fix = "Save it as HTML, Markdown or plain text, not compressed."
                    skipped.append(Skipped(file, "is of a kind that is not read", fix))
                elif not _is_our_translation(path):
                    documents.append(file)
        except (UserError, OSError) as error:
            skipped.append(Skipped(file, UNREADABLE, str(error)))
    return sorted(documents), skipped


def _is_of_interest(path: Path) -> bool:
    """Return whether a path is a document, or a folder that is neither installed nor a study's results."""
    if not path.is_dir():
        return split_suffix(path.name)[1] in READABLE or is_unreadable_document(path.name)
    is_study = path.parent.name == "results" and any((path / ours).exists() for ours in _IN_RESULTS)
    return not (is_study or path.name in _INSTALLED or (path / "pyvenv.cfg").exists())


def _is_our_translation(path: Path) -> bool:
    """Return whether a file is one in which users correct a study's translations or questions."""
    if path.suffix != ".txt" or not path.is_file() or not os.access(path, os.R_OK):
        return False
    with path.open("rb") as file:
        return _OUR_TRANSLATION in file.read(2 * len(_OUR_TRANSLATION))


def _target_of(path: Path, root: Path) -> Path:
    """Return where a path leads. Refuse a link out of the folder, whose text nobody meant to give us."""
    if not path.exists():
        raise UserError(f"{path} is a link that leads nowhere. Mend it, or remove it.")
    target = path.resolve()
    if not target.is_relative_to(root):
        raise UserError(f"{path} is a link that leads out of the folder. Copy what it leads to there.")
    return target


def _one_for_each_page(found: list[PageFile]) -> tuple[list[PageFile], list[Skipped]]:
    """Return the best file for each page and language, with one spelling of its name, and the others."""
    spellings: dict[str, str] = {}
    kept: dict[tuple[str, str], PageFile] = {}
    doubles = []
    for one in sorted(found, key=lambda one: READABLE.index(split_suffix(one.file)[1])):
        name = spellings.setdefault(one.name.casefold(), one.name)
        first = kept.setdefault((name, one.language), replace(one, name=name))
        if first.file != one.file:
            doubles.append(Skipped(one.file, "is a second file for its page", f"{first.file} was read."))
    return [kept[key] for key in sorted(kept)], doubles
