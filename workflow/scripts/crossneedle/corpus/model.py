"""The texts that prompts are made of, as later stages see them: articles, and facts."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Self

from pydantic import TypeAdapter

from crossneedle.domain.conflicts import NO_FACTS, ConflictSet
from crossneedle.domain.hashing import digest
from crossneedle.domain.vocabulary import SOURCE_LANGUAGE
from crossneedle.io.files import read_json, write_json


@dataclass(frozen=True)
class Article:
    """A news article or other document, in English and its translations, with its licence."""

    id: str
    # By language, always with English. Each paragraph is NFC, trimmed, one line and never empty, and
    # every language has as many as English.
    paragraphs: Mapping[str, tuple[str, ...]]
    source: str
    licence: str
    # May take a needle.
    adaptable: bool
    # Its text and translations may be passed on.
    shareable: bool

    @cached_property
    def words(self) -> int:
        """Return the length of its English text, in words."""
        return sum(len(paragraph.split()) for paragraph in self.paragraphs[SOURCE_LANGUAGE])


@dataclass(frozen=True)
class Host:
    """An article into which a needle (a sentence with an answer) is inserted, and the paragraph it ends."""

    article: str
    # The needle goes at the end of this paragraph. The first is 1.
    paragraph: int


@dataclass(frozen=True)
class Corpus:
    """A study's articles and facts."""

    name: str
    credit: str
    # Sorted by id.
    articles: tuple[Article, ...]
    # By category.
    hosts: Mapping[str, tuple[Host, Host]]
    # The facts that were read from the source of conflicts.
    conflicts: ConflictSet = NO_FACTS
    # The facts that each model with `train` is trained on, by its id.
    training: Mapping[str, ConflictSet] = field(default_factory=dict)

    def save(self, path: Path) -> None:
        """Write it as JSON."""
        write_json(path, asdict(self))

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read what `save` wrote."""
        return TypeAdapter(cls).validate_python(read_json(path))

    def digest(self) -> str:
        """Return a digest of everything but the facts."""
        fields = asdict(replace(self, conflicts=NO_FACTS, training={}))
        del fields["conflicts"], fields["training"]
        return digest(fields)


NO_ARTICLES = Corpus("none", "", (), {})
