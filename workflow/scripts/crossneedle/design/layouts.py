"""What a layout fixes, whatever the languages: entity, fillers, order and coins.

Every draw is a hash of the seed, the cluster and the thing drawn, so no choice depends on another.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Literal

from crossneedle.core.hashing import draw
from crossneedle.core.vocabulary import CATEGORIES, ENTITIES, SURNAMES


@dataclass(frozen=True, order=True)
class Layout:
    category: str
    x1: str
    x2: str
    replicate: int = 1

    @property
    def conflicting(self) -> bool:
        return self.x1 != self.x2

    @property
    def cluster(self) -> tuple[int, str, str, str]:
        """What a layout has in common with its mirror (x2, x1)."""
        return (self.replicate, self.category, min(self.x1, self.x2), max(self.x1, self.x2))


def choose_layouts(count: Literal["all"] | int, replicates: int = 1) -> list[Layout]:
    """Conflicting layouts first, each beside its mirror, with the categories in turn."""
    pairs = list(combinations(SURNAMES, 2))
    layouts = []
    # Surnames shift with the category, so that a short trial meets all of them.
    for turn in range(len(pairs)):
        for shift, category in enumerate(CATEGORIES):
            x1, x2 = pairs[(turn + shift) % len(pairs)]
            layouts += [Layout(category, x1, x2), Layout(category, x2, x1)]
    for turn in range(len(SURNAMES)):
        for shift, category in enumerate(CATEGORIES):
            surname = SURNAMES[(turn + shift) % len(SURNAMES)]
            layouts.append(Layout(category, surname, surname))
    chosen = layouts if count == "all" else layouts[:count]
    return [replace(layout, replicate=number) for number in range(1, replicates + 1) for layout in chosen]


class Arrangement:
    """The draws of one layout over one corpus."""

    def __init__(self, layout: Layout, seed: int, words: Mapping[str, int], hosts: tuple[str, str]) -> None:
        self.hosts = hosts
        self.host_words = sum(words[host] for host in hosts)
        self.entity = ENTITIES[draw(seed, layout.cluster, "entity") % len(ENTITIES)]
        self._words = words
        self._candidates = sorted(
            words.keys() - set(hosts), key=lambda article: draw(seed, layout.cluster, "filler", article)
        )
        self._place = {article: draw(seed, layout.cluster, "place", article) for article in words}
        # The mirror takes the opposite coins, so that neither language has more of a cluster's text.
        mirrored = layout.x1 > layout.x2
        self.coins = {
            article: (draw(seed, layout.cluster, "coin", article) + mirrored) % 2
            for article in self._candidates
        }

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

    def articles(self, size: int) -> list[str]:
        """Hosts and fillers, in reading order."""
        return sorted([*self.hosts, *self.fillers(size)], key=self._place.__getitem__)
