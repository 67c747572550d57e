"""Choose the articles around a layout's sources, their order and their languages, and check the sizes.

A layout fixes a prompt's documents and their order. Fillers are the articles that hold no source.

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
    """The seeded choice, order and languages of the articles around one layout's sources.

    `hosts` are the documents that hold the sources, and `words` has the length of every article and host.
    """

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
        """Return the whole articles that fill `size` words beside the hosts, skipping any that do not fit."""
        room = size - self.host_words
        chosen = []
        for article in self._candidates:
            if self._words[article] <= room:
                room -= self._words[article]
                chosen.append(article)
        return chosen

    def size_reached(self, size: int) -> int:
        """Return how many words the hosts and fillers come to at this size."""
        return self.host_words + sum(self._words[article] for article in self.fillers(size))

    def language_of(self, filler: str, languages: Sequence[str]) -> str:
        """Return which of the sources' `languages` a filler is in."""
        # Sorted, so that the two haystacks of a pair differ in their sources alone.
        return (min, max)[self.coins[filler]](languages)

    def _articles(self, size: int) -> list[str]:
        """Return the ids of the hosts and fillers, in reading order."""
        return sorted([*self.hosts, *self.fillers(size)], key=self._place.__getitem__)


class Shelf:
    """A cache of a corpus's articles as documents, so that thousands of haystacks share one copy."""

    def __init__(self, corpus: Corpus) -> None:
        self.articles = {article.id: article for article in corpus.articles}
        self.words = {article.id: article.words for article in corpus.articles}
        self.document = cache(self._document)

    def _document(
        self, article: str, language: str, passage: str | None = None, joiner: str = "", paragraph: int = 0
    ) -> Document:
        """Return an article as a document, with `passage`, if given, at the end of that `paragraph`."""
        paragraphs = list(self.articles[article].paragraphs[language])
        if passage is not None:
            paragraphs[paragraph - 1] += joiner + passage
        return Document(article, language, self.words[article], "\n".join(paragraphs) + BLANK_LINE, passage)


def check_sizes(
    sizes: Iterable[int], arrangements: Collection[Arrangement], words: Collection[int], sources: str
) -> None:
    """Raise a `UserError` that names the sizes that work, if one of `sizes` does not.

    `words` holds the length of each article of the corpus, and `sources` names the sources in the message.
    """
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
    """Tell whether, in every arrangement, the hosts fit into `size` and the articles fill enough of it."""
    return all(
        arrangement.host_words <= size and 100 * arrangement.size_reached(size) >= _LEAST_FILL_PERCENT * size
        for arrangement in arrangements
    )


def _working_ranges(arrangements: Collection[Arrangement], words: Collection[int]) -> str:
    """Return the ranges of sizes that work, in words such as "300 to 5,000"."""
    smallest = max(arrangement.host_words for arrangement in arrangements)
    largest = sum(words) * 100 // _LEAST_FILL_PERCENT
    # The room left over is less than one article, so from here up it is always under a fifth of the size.
    sure_from = min(max(smallest, max(words) * 100 // (100 - _LEAST_FILL_PERCENT)), largest)
    step = max(1, (sure_from - smallest) // _MOST_SIZES_TRIED)
    tried = [*range(smallest, sure_from, step), sure_from, largest]
    runs = [list(run) for works, run in groupby(tried, lambda size: _works(size, arrangements)) if works]
    shown = runs if len(runs) <= 3 else [runs[0], runs[-1]]
    return " or ".join(f"{run[0]:,} to {run[-1]:,}" for run in shown)
