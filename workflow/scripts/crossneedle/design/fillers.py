"""Choose the articles around a layout's sources, their order and their languages, and check the sizes.

Every draw is a hash of the seed, the layout and the thing drawn, so no choice depends on another.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from itertools import groupby

from crossneedle.corpus.model import Corpus
from crossneedle.domain.errors import UserError
from crossneedle.domain.hashing import draw
from crossneedle.domain.trials import BLANK_LINE, Document, Layout

_LEAST_FILL_PERCENT = 80
_MOST_SIZES_TRIED = 2000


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


def check_sizes(
    sizes: Iterable[int], arrangements: Collection[Arrangement], words: Collection[int], sources: str
) -> None:
    """`words` holds the length of each article of the corpus."""
    for size in sizes:
        if _works(size, arrangements):
            continue
        hosts = max(arrangement.host_words for arrangement in arrangements)
        reached = min(arrangement.size_reached(size) for arrangement in arrangements)
        cause = (
            f"the {sources} alone take {hosts:,} words"
            if size < hosts
            else f"its whole articles fill only {reached:,} words, under {_LEAST_FILL_PERCENT}% of it"
        )
        raise UserError(
            f"Size {size:,} does not work with this corpus: {cause}.\n"
            f"Set `sizes` within {_working_ranges(arrangements, words)}, or use another corpus."
        )


def _works(size: int, arrangements: Iterable[Arrangement]) -> bool:
    return all(
        arrangement.host_words <= size and 100 * arrangement.size_reached(size) >= _LEAST_FILL_PERCENT * size
        for arrangement in arrangements
    )


def _working_ranges(arrangements: Collection[Arrangement], words: Collection[int]) -> str:
    smallest = max(arrangement.host_words for arrangement in arrangements)
    largest = sum(words) * 100 // _LEAST_FILL_PERCENT
    # The room left over is less than one article, so from here up it is always under a fifth of the size.
    sure_from = min(max(smallest, max(words) * 100 // (100 - _LEAST_FILL_PERCENT)), largest)
    step = max(1, (sure_from - smallest) // _MOST_SIZES_TRIED)
    tried = [*range(smallest, sure_from, step), sure_from, largest]
    runs = [list(run) for works, run in groupby(tried, lambda size: _works(size, arrangements)) if works]
    shown = runs if len(runs) <= 3 else [runs[0], runs[-1]]
    return " or ".join(f"{run[0]:,} to {run[-1]:,}" for run in shown)
