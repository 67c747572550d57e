"""A corpus as later stages see it. Standard library only, because the inference job imports it."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from crossneedle.core.files import read_json, write_json
from crossneedle.core.hashing import digest
from crossneedle.core.vocabulary import CATEGORIES, SOURCE_LANGUAGE


@dataclass(frozen=True)
class Article:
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
        return sum(len(paragraph.split()) for paragraph in self.paragraphs[SOURCE_LANGUAGE])


@dataclass(frozen=True)
class Host:
    article: str
    # The needle goes at the end of this paragraph. The first is 1.
    paragraph: int


@dataclass(frozen=True)
class Corpus:
    name: str
    credit: str
    # Sorted by id.
    articles: tuple[Article, ...]
    # By category.
    hosts: Mapping[str, tuple[Host, Host]]

    def save(self, path: Path) -> None:
        write_json(path, asdict(self))

    @classmethod
    def load(cls, path: Path) -> Self:
        saved = read_json(path)
        articles = []
        for fields in saved["articles"]:
            paragraphs = {language: tuple(texts) for language, texts in fields.pop("paragraphs").items()}
            articles.append(Article(paragraphs=paragraphs, **fields))
        hosts = {
            category: (Host(**pair[0]), Host(**pair[1]))
            for category in CATEGORIES
            if (pair := saved["hosts"].get(category))
        }
        return cls(saved["name"], saved["credit"], tuple(articles), hosts)

    def digest(self) -> str:
        return digest(asdict(self))
