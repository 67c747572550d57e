"""The source `documents`: a folder of pages in several languages, whose numbers and dates give facts."""

import os
from collections import Counter
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import ClassVar

from crossneedle.config.conflicts import ConflictSource, UsualPairs
from crossneedle.corpus.conflicts.table import under_licence
from crossneedle.corpus.documents.files import find_files
from crossneedle.corpus.documents.languages import (
    MOST_FOR_ALL_PAIRS,
    around_the_leading,
    leading_language,
    study_tags,
)
from crossneedle.corpus.documents.model import PageFile
from crossneedle.corpus.documents.scan import Scan, scan_folder
from crossneedle.domain.conflicts import ConflictSet
from crossneedle.domain.errors import UserError
from crossneedle.domain.hashing import digest
from crossneedle.io.files import file_digest


class DocumentsSource(ConflictSource):
    """A user's folder of documents."""

    keys: ClassVar[tuple[str, ...]] = ("path", "limit", "licence")
    needs_path = True
    is_scanned = True
    advice_on_missing_texts = "scan.html tells why. To ask them too, name a `translator`."

    @property
    def folder(self) -> Path:
        assert self.settings.path
        return self.settings.path

    def languages(self) -> list[str]:
        """Return every language in which the folder has a page."""
        return sorted(study_tags(self._page_counts, ()).values())

    def usual_pairs(self, languages: Collection[str]) -> UsualPairs:
        """Return all pairs of a few languages, and of many, the leading one with each other."""
        if len(languages) <= MOST_FOR_ALL_PAIRS:
            return "all"
        tags = study_tags(self._page_counts, languages)
        return around_the_leading(languages, {tags[tag]: count for tag, count in self._page_counts.items()})

    def require_languages(self, languages: Collection[str]) -> None:
        """Refuse a language in which the folder has no page."""
        held = sorted(study_tags(self._page_counts, languages).values())
        if lacking := sorted(set(languages) - set(held)):
            raise UserError(
                f"{self.folder} has no page in {', '.join(lacking)}. It has {', '.join(held)}.\n"
                "Choose `languages` among those, or name a `translator`."
            )

    def tags_to_scan(self, languages: Collection[str]) -> dict[str, str]:
        """Return the folder's languages that a study of `languages` scans, each with the study's tag for it.

        The leading one is always among them: false values come from its text, so no prompt then depends on
        which other languages a study has.
        """
        tags, leading = study_tags(self._page_counts, languages), leading_language(self._page_counts)
        return {tag: named for tag, named in sorted(tags.items()) if named in languages or tag == leading}

    def pages_digest(self, tags: Mapping[str, str]) -> str:
        """Return a digest of the names and contents of the pages in these languages."""
        pages = [page for page in self._files if page.language in tags]
        return digest(
            [(ascii(page), tags[page.language], _contents(self.folder / page.file)) for page in pages]
        )

    def read(self, languages: Collection[str], seed: int) -> ConflictSet:
        """Scan the folder afresh and return its facts, which scoring has yet to check."""
        return self.facts_of(scan_folder(self.folder, self.tags_to_scan(languages), seed, lambda *_: None))

    def facts_of(self, scan: Scan) -> ConflictSet:
        """Return a scan's facts with their credit, under the licence that the config gives."""
        name = self.folder.resolve().name
        credit = f"Passages of the documents in {name}, in which a number or a date was changed"
        return under_licence(replace(scan.facts, name=name, credit=credit), self.settings.licence)

    @cached_property
    def _files(self) -> list[PageFile]:
        return _page_files(self.folder, _state_of(self.folder))

    @cached_property
    def _page_counts(self) -> Counter[str]:
        return Counter(page.language for page in self._files)


@lru_cache(maxsize=1)
def _page_files(folder: Path, _state: str) -> list[PageFile]:
    """Return a folder's pages. Finding them can take seconds, and `_state` is a key of the cache."""
    return find_files(folder)[0]


def _state_of(folder: Path) -> str:
    """Return a digest that changes when a file in the folder does, for which none is opened."""
    found = []
    for place, folders, files in os.walk(folder.absolute()):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for path in (Path(place, name) for name in files):
            with suppress(OSError):
                status = path.stat()
                found.append((ascii(path), status.st_size, status.st_mtime_ns))
    return digest(found)


def _contents(path: Path) -> str | None:
    """Return a file's digest, or None if it cannot be read, which the scan reports."""
    with suppress(OSError):
        if path.is_file():
            return file_digest(path)
    return None
