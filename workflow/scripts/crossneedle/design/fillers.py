"""The articles around a layout's sources: which they are, their order, and a coin for each one's language.

Every draw is a hash of the seed, the layout and the thing drawn, so no choice depends on another.
"""

from collections.abc import Mapping, Sequence
from functools import cache

from crossneedle.corpus.model import Corpus
from crossneedle.domain.hashing import draw
from crossneedle.domain.trials import BLANK_LINE, Document, Layout


class Arrangement:
    """The draws of one layout over one corpus. `words` has the length of every article, `hosts` too."""

    def __init__(self, layout: Layout, seed: int, words: Mapping[str, int], hosts: Sequence[str]) -> None:
        shared = layout.with_mirror
        self.hosts = hosts
        self.host_words = sum(words[host] for host in hosts)
        self._words = words
        self._candidates = sorted(
            words.keys() - set(hosts), key=lambda article: draw(seed, shared, "filler", article)
        )
        self._place = {article: draw(seed, shared, "place", article) for article in words}
        # The mirror takes the opposite coins, so that neither language has more of the two layouts' text.
        mirrored = layout.values[0] > layout.values[-1]
        self.coins = {
            article: (draw(seed, shared, "coin", article) + mirrored) % 2 for article in self._candidates
        }
        self.articles = cache(self._articles)

    def fillers(self, size: int) -> list[str]:
        """Whole articles, skipping those that do not fit."""
        room = size - self.host_words
        chosen = []
        for article in self._candidates:
            if self._words[article] <= room:
                room -= self._words[article]
                chosen.append(article)
        return chosen

    def size_reached(self, size: int) -> int:
        return self.host_words + sum(self._words[article] for article in self.fillers(size))

    def language_of(self, filler: str, languages: Sequence[str]) -> str:
        # Sorted, so that the two haystacks of a pair differ in their sources alone.
        return (min, max)[self.coins[filler]](languages)

    def _articles(self, size: int) -> list[str]:
        """Hosts and fillers, in reading order."""
        return sorted([*self.hosts, *self.fillers(size)], key=self._place.__getitem__)


class Shelf:
    """A corpus's articles as documents. Each is built once and shared, so that thousands of haystacks fit."""

    def __init__(self, corpus: Corpus) -> None:
        self.articles = {article.id: article for article in corpus.articles}
        self.words = {article.id: article.words for article in corpus.articles}
        self.document = cache(self._document)

    def _document(
        self, article: str, language: str, passage: str | None = None, joiner: str = "", paragraph: int = 0
    ) -> Document:
        """With `passage` at the end of that paragraph."""
        paragraphs = list(self.articles[article].paragraphs[language])
        if passage is not None:
            paragraphs[paragraph - 1] += joiner + passage
        return Document(article, language, self.words[article], "\n".join(paragraphs) + BLANK_LINE, passage)
