"""Group facts into packs, each of which shares one haystack.

A haystack is the documents that come before a question. Facts of one cluster are not independent evidence.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import permutations

import regex

from crossneedle.domain.conflicts import Conflict, ConflictSet
from crossneedle.domain.hashing import digest, draw
from crossneedle.domain.vocabulary import SOURCE_LANGUAGE

# A run of digits, a word of a script that has capitals, or else one letter, since spaces cannot be relied on.
_TOKEN = regex.compile(r"\d+|\p{LC}[\p{LC}\p{M}]*|\p{L}")
# How many packs before the last may change to take in its conflicts.
_PACKS_REOPENED = 3


@dataclass(frozen=True)
class Pack:
    """The facts that share a haystack, in order. Their first sources follow it, and so do their second."""

    id: str
    conflicts: tuple[str, ...]

    def swaps(self, conflict: str) -> tuple[bool, bool]:
        """Return whether a fact's languages, and its values, are in the opposite order to the first's."""
        place = self.conflicts.index(conflict)
        # Half swap each, and neither in a rhythm that a model could take up.
        return place.bit_count() % 2 == 1, (place // 2).bit_count() % 2 == 1


@dataclass(frozen=True)
class _PackCandidate:
    """A fact, reduced to what decides whether it can share a pack with another."""

    id: str
    cluster: str
    words: int
    questions: frozenset[str]
    values: frozenset[str]
    text: str  # of its questions and values

    def clashes_with(self, other: "_PackCandidate") -> bool:
        """Tell whether the two share a cluster or a question, or one's value occurs in the other."""
        return (
            self.cluster == other.cluster
            or not self.questions.isdisjoint(other.questions)
            or any(value in other.text for value in self.values)
            or any(value in self.text for value in other.values)
        )


@dataclass(frozen=True)
class _PackLimits:
    """The most facts, and the most words, that a pack may hold."""

    conflicts: int
    words: float

    def takes(self, members: Sequence[_PackCandidate], one: _PackCandidate) -> bool:
        """Tell whether `one` can join `members`: it fits, and clashes with none of them."""
        return (
            len(members) < self.conflicts
            and one.words + sum(member.words for member in members) <= self.words
            and not any(map(one.clashes_with, members))
        )


def pack_up(
    given: ConflictSet, languages: Collection[str], most: int, size: int, seed: int, replicate: int
) -> list[Pack]:
    """Return packs of up to `most` facts and `size` words, of the facts that have all of `languages`.

    Each fact goes into the first pack that has room and nothing that clashes with it. The first replicate
    takes them in the order of `limit`, so that a higher limit keeps the earlier packs.
    """
    order = ("conflict",) if replicate == 1 else ("pack", replicate)
    held = (conflict for conflict in given.conflicts if conflict.wordings.keys() >= set(languages))
    waiting = [
        _candidate(given, conflict, languages)
        for conflict in sorted(held, key=lambda conflict: draw(seed, *order, conflict.id))
    ]
    least = min((one.words for one in waiting), default=0)
    room = _PackLimits(most, size or float("inf"))
    packs: list[list[_PackCandidate]] = []
    unfilled: list[list[_PackCandidate]] = []
    for one in waiting:
        if (members := next((some for some in unfilled if room.takes(some, one)), None)) is None:
            packs.append(members := [])
            unfilled.append(members)
        members.append(one)
        if len(members) == most or least + sum(member.words for member in members) > room.words:
            unfilled.remove(members)
    # A few conflicts left over would cost a whole haystack.
    reopened = [list(members) for members in packs[-1 - _PACKS_REOPENED : -1]]
    if packs and all(_fit_in_by_exchange(reopened, one, room) for one in packs[-1]):
        packs[-1 - _PACKS_REOPENED :] = reopened
    return [_pack([one.id for one in members], seed, replicate) for members in packs]


def _fit_in_by_exchange(
    packs: Sequence[list[_PackCandidate]], one: _PackCandidate, room: _PackLimits
) -> bool:
    """Make room for `one` by moving a fact from one pack to another. Return whether that worked."""
    for host, refuge in permutations(reversed(packs), 2):
        for place, member in enumerate(host):
            if room.takes(refuge, member) and room.takes(host[:place] + host[place + 1 :], one):
                host[place] = one
                refuge.append(member)
                return True
    return False


def passage_words(conflict: Conflict) -> int:
    """Return the words in a fact's longer passage, in English or else in the first of its languages."""
    wording = conflict.wordings.get(SOURCE_LANGUAGE) or next(iter(conflict.wordings.values()))
    return max(len(passage.split()) for passage in wording.passages)


def _pack(conflicts: Sequence[str], seed: int, replicate: int) -> Pack:
    """Return the pack of these facts, in a seeded order."""
    placed = tuple(sorted(conflicts, key=lambda conflict: draw(seed, "place in pack", replicate, conflict)))
    return Pack(digest(placed)[:16], placed)


def _candidate(given: ConflictSet, conflict: Conflict, languages: Collection[str]) -> _PackCandidate:
    """Describe a fact for packing, by these languages alone, so that another language changes no pack."""
    wordings = [conflict.wordings[language] for language in languages]
    questions = _as_tokens(wording.question for wording in wordings)
    values = _as_tokens(
        [
            *conflict.plain,
            *(spelling for wording in wordings for spelling in (*wording.written, *wording.spellings)),
            *(value.quantity for value in given.values[conflict.id] if value.quantity),
        ]
    )
    words = len(conflict.plain) * passage_words(conflict)
    return _PackCandidate(
        conflict.id, conflict.cluster, words, questions, values, "|".join(questions | values)
    )


def _as_tokens(texts: Iterable[str]) -> frozenset[str]:
    """Return the texts in lower case, with a space around each token, so that 15 is not found in 1500."""
    return frozenset(f" {' '.join(_TOKEN.findall(text.casefold()) or [text])} " for text in texts)
