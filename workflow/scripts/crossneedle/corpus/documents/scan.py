"""Scan a folder of documents, and hold all that the scan found."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Self

from pydantic import TypeAdapter

from crossneedle.corpus.documents.languages import leading_language
from crossneedle.corpus.documents.model import Disagreement, Extraction, FoundFact, Skipped, Statement
from crossneedle.corpus.documents.rows import FactChecker, FaultFinder
from crossneedle.domain.conflicts import ConflictSet
from crossneedle.io.files import read_json, write_json
from crossneedle.io.notices import with_progress


@dataclass(frozen=True)
class Scan:
    """What a scan of a folder found. Its facts have passed every check, and have no name or licence yet."""

    # How many were read, by language.
    pages: Mapping[str, int]
    facts: ConflictSet
    disagreements: tuple[Disagreement, ...]
    skipped_files: tuple[Skipped, ...]
    # Passages and values of the pages that were read.
    skipped_texts: tuple[Skipped, ...]

    def save(self, path: Path) -> None:
        """Write it as JSON."""
        write_json(path, asdict(self))

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read what `save` wrote."""
        return TypeAdapter(cls).validate_python(read_json(path))


def scan_folder(folder: Path, tags: Mapping[str, str], seed: int, fault_of: FaultFinder) -> Scan:
    """Scan the languages that `tags` has, each under the tag that it gives."""
    # Slow to import, and most runs find the scan made.
    from crossneedle.corpus.documents.extract import extract
    from crossneedle.corpus.documents.pages import read_pages

    pages, skipped_files = read_pages(folder, tags)
    found = _renamed(extract(pages, seed), tags)
    counts = dict.fromkeys(sorted(tags.values()), 0) | Counter(tags[page.language] for page in pages)
    conflicts, values, skipped = [], {}, list(found.skipped)
    for fact in with_progress(sorted(found.facts, key=lambda fact: fact.id), "Checking", "facts"):
        checker = FactChecker(fact, leading_language(counts), fault_of)
        if checked := checker.checked():
            conflicts.append(checked[0])
            values[checked[0].id] = checked[1]
        skipped += checker.skipped
    in_order = tuple(sorted(conflicts, key=lambda one: one.id))
    facts = ConflictSet("", "", "", False, in_order, values, was_extracted=True)
    return Scan(counts, facts, found.disagreements, tuple(skipped_files), tuple(skipped))


def _renamed(found: Extraction, tags: Mapping[str, str]) -> Extraction:
    """Return an extraction with each language under its new tag."""

    def statement(one: Statement) -> Statement:
        return replace(one, language=tags[one.language])

    def fact(one: FoundFact) -> FoundFact:
        return replace(
            one,
            statements={tags[tag]: statement(own) for tag, own in one.statements.items()},
            written={tags[tag]: own for tag, own in one.written.items()},
            on_page={tags[tag]: own for tag, own in one.on_page.items()},
        )

    differing = (
        replace(one, one=statement(one.one), other=statement(one.other)) for one in found.disagreements
    )
    return replace(found, facts=tuple(map(fact, found.facts)), disagreements=tuple(differing))
