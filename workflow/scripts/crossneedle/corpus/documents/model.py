"""The things that a scan reads and finds: pages and their passages, facts, and disagreements."""

from collections.abc import Mapping
from dataclasses import dataclass

from crossneedle.domain.conflicts import Kind

Span = tuple[int, int]


@dataclass(frozen=True)
class PagePassage:
    """A paragraph, a list item or a table's row, as one trimmed line of NFC text."""

    text: str
    # The parts of the text in which no number is a fact, such as inline code and links to sections.
    excluded: tuple[Span, ...] = ()


@dataclass(frozen=True)
class PageFile:
    """A file that holds one page in one language, before it is read. Its fields are those of `Page`."""

    name: str
    language: str
    file: str


@dataclass(frozen=True)
class Page:
    """The prose of one file."""

    # Its path without language and suffix, as in "shop/returns". Its translations mostly have the same.
    name: str
    language: str
    # Its path within the scanned folder, with forward slashes.
    file: str
    title: str
    passages: tuple[PagePassage, ...]


@dataclass(frozen=True)
class Skipped:
    """A file, a passage or a value that gave no fact, with the reason."""

    file: str
    # One of a few fixed phrases, by which they are counted, such as "was never translated".
    reason: str
    # The error and its fix, or the text that was left out.
    detail: str = ""


@dataclass(frozen=True)
class Statement:
    """A number or a date where it stands in a passage."""

    language: str
    file: str
    text: str
    # Where the value stands in the text, and where its sentence does.
    span: Span
    sentence: Span

    @property
    def value(self) -> str:
        """Return the value as it is written."""
        return self.text[slice(*self.span)]


@dataclass(frozen=True)
class Disagreement:
    """A place where a page and its translation give different values."""

    page: str
    # That of the language which the others are held against.
    one: Statement
    other: Statement


@dataclass(frozen=True)
class FoundFact:
    """A statement in several languages, with two values that can stand in the place of its own."""

    id: str
    page: str
    # Facts that are no independent evidence of each other have the same.
    group: str
    kind: Kind
    # Each value in plain digits or as an ISO date.
    quantities: tuple[str, str]
    statements: Mapping[str, Statement]
    # By language, the two values as its passage would write them.
    written: Mapping[str, tuple[str, str]]
    # By language, the quantity that its page gives. It is one of the two only where the pages disagree.
    on_page: Mapping[str, str]


@dataclass(frozen=True)
class Extraction:
    """All that the extractor found in a set of pages."""

    facts: tuple[FoundFact, ...]
    disagreements: tuple[Disagreement, ...]
    skipped: tuple[Skipped, ...]
