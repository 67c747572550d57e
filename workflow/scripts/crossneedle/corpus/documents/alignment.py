"""Pair the values of a page with their counterparts in its translations.

Only sentences with a value are compared, by meaning and in any order. So a translation may gain, lose, split
or move a paragraph, and the time goes to the few sentences that matter.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from crossneedle.corpus.documents.comparison import Occurrence, Relation, is_missing_from, relation
from crossneedle.corpus.documents.embedding import VectorsByText
from crossneedle.corpus.documents.model import Page


class _Cosines(NamedTuple):
    """How alike two sentences must be for their values to be counterparts."""

    # Wherever they stand.
    anywhere: float
    # If they stand at the same place among their pages' paragraphs.
    in_place: float
    # If the page's first language lacks the value, which mostly means that it is spelt out there.
    among_translations: float
    # How far below the best cosine of either sentence the pair may be.
    slack: float


# Equal values are evidence of their own, so their sentences need be less alike than those of unequal ones.
_NEEDED: dict[Relation, _Cosines] = {
    "same": _Cosines(anywhere=0.75, in_place=0.45, among_translations=0.8, slack=0.2),
    "different": _Cosines(anywhere=0.78, in_place=0.62, among_translations=0.9, slack=0.02),
}
# These decide among sentences that are about equally alike, as those of one template are.
_BONUS_FOR_SAME_VALUE = 0.08
_BONUS_IN_PLACE = 0.08
_COST_OF_DISTANCE = 0.04
_COST_OF_PLACE_IN_SENTENCE = 0.01
# These bound the time and the memory that a very long page takes.
_MOST_RIVALS = 24
_ROWS_AT_ONCE = 1000


@dataclass
class AlignedValue:
    """A value of one language, and its counterparts in the later languages."""

    lead: Occurrence
    same: list[Occurrence] = field(default_factory=list)
    different: list[Occurrence] = field(default_factory=list)


class _Candidate(NamedTuple):
    """Two values that could be counterparts. The lowest cost is the likeliest."""

    cost: float
    lead: Occurrence
    found: Occurrence
    how: Relation
    cosine: float


def align(
    versions: Sequence[tuple[Page, Sequence[Occurrence]]], vectors: VectorsByText
) -> list[AlignedValue]:
    """Return one page's values with their counterparts. `versions` has each language's page and values.

    A passage with no counterpart in an earlier language leads its own, so the first language may lack some.
    """
    (first, in_first), *translations = versions
    aligned = {one: AlignedValue(one) for one in in_first}
    for page, occurrences in translations:
        # A passage that stands untranslated on this page has no other counterpart there.
        copied = {one.text for one in page.passages} - {one.statement.text for one in occurrences}
        leads = [one for one in in_first if one.statement.text not in copied]
        pairs = _with_first_language(leads, occurrences, vectors, len(first.passages) - len(page.passages))
        others = list(aligned)[len(in_first) :]
        pairs += _likeliest(
            one
            for one in _candidates(others, _in_unpaired_passages(occurrences, pairs), vectors)
            if one.cosine >= _NEEDED[one.how].among_translations
        )
        for pair in pairs:
            value = aligned[pair.lead]
            (value.same if pair.how == "same" else value.different).append(pair.found)
        aligned |= {one: AlignedValue(one) for one in _in_unpaired_passages(occurrences, pairs)}
    return list(aligned.values())


def _in_unpaired_passages(occurrences: Sequence[Occurrence], pairs: Sequence[_Candidate]) -> list[Occurrence]:
    """Return the values of those passages in which no value has a counterpart."""
    paired = {pair.found.passage for pair in pairs}
    return [one for one in occurrences if one.passage not in paired]


def _with_first_language(
    leads: Sequence[Occurrence], occurrences: Sequence[Occurrence], vectors: VectorsByText, last_offset: int
) -> list[_Candidate]:
    """Return the counterparts between a page's first language and one translation.

    The sure pairs show how many paragraphs the translation has lost or gained so far: its offset, which is
    `last_offset` at the end. A pair with the offset of its sure neighbour is in place.
    """
    candidates = _without_strangers(list(_candidates(leads, occurrences, vectors)))
    sure = sorted(_sure(candidates), key=lambda one: _order(one.found))
    places = [_order(one.found) for one in sure]
    offsets = [0, *(one.lead.passage - one.found.passage for one in sure), last_offset]

    def is_in_place(pair: _Candidate) -> bool:
        before = bisect_left(places, _order(pair.found))
        after = before + (2 if places[before : before + 1] == [_order(pair.found)] else 1)
        return pair.lead.passage - pair.found.passage in (offsets[before], offsets[after])

    pairs = _likeliest(
        # A list in alphabetical order moves its items, so an unequal value gains nothing by its place.
        one._replace(cost=one.cost - _BONUS_IN_PLACE) if one.how == "same" and is_in_place(one) else one
        for one in candidates
        if one.cosine >= _NEEDED[one.how].anywhere or is_in_place(one)
    )
    return pairs + _likeliest(filter(is_in_place, _among_leftovers(leads, occurrences, pairs, vectors)))


def _sure(candidates: Iterable[_Candidate]) -> list[_Candidate]:
    """Return the pairs whose sentences are alike enough wherever they stand."""
    return _likeliest(one for one in candidates if one.cosine >= _NEEDED[one.how].anywhere)


def _without_strangers(candidates: Sequence[_Candidate]) -> list[_Candidate]:
    """Drop the unequal values of two passages that each share a value with another, and none between them.

    Such passages are about different things in like words, as those on two releases of a product are.
    """
    tied = {(one.lead.passage, one.found.passage) for one in _sure(candidates) if one.how == "same"}
    own, theirs = ({tie[side] for tie in tied} for side in (0, 1))
    return [
        one
        for one in candidates
        if one.how == "same"
        or (one.lead.passage, one.found.passage) in tied
        or one.lead.passage not in own
        or one.found.passage not in theirs
    ]


def _among_leftovers(
    leads: Sequence[Occurrence],
    occurrences: Sequence[Occurrence],
    pairs: Sequence[_Candidate],
    vectors: VectorsByText,
) -> Iterator[_Candidate]:
    """Yield the unequal values that could be counterparts, now that their likelier partners are taken.

    The rows of a table are so alike that a row with a slip is often nearer to another than to its own.
    """
    taken = {one for pair in pairs for one in (pair.lead, pair.found)}
    tied = {(_sentence_of(pair.lead), _sentence_of(pair.found)) for pair in pairs}
    paired = {sentence for tie in tied for sentence in tie}
    own, theirs = ([one for one in side if one not in taken] for side in (leads, occurrences))
    for one in _candidates(own, theirs, vectors):
        sentences = (_sentence_of(one.lead), _sentence_of(one.found))
        if one.how == "different" and (sentences in tied or paired.isdisjoint(sentences)):
            yield one


def _sentence_of(occurrence: Occurrence) -> tuple[str, int, int]:
    """Return a key that the values of one sentence share."""
    return occurrence.statement.file, occurrence.passage, occurrence.statement.sentence[0]


def _order(occurrence: Occurrence) -> tuple[int, int]:
    """Return a key that sorts the values of a page as they are read."""
    return occurrence.passage, occurrence.statement.span[0]


def _likeliest(candidates: Iterable[_Candidate]) -> list[_Candidate]:
    """Take the likeliest pairs first, and each value once."""
    taken: set[Occurrence] = set()
    pairs = []
    for one in sorted(candidates, key=lambda one: one.cost):
        if taken.isdisjoint((one.lead, one.found)):
            taken.update((one.lead, one.found))
            pairs.append(one)
    return pairs


def _candidates(
    leads: Sequence[Occurrence], occurrences: Sequence[Occurrence], vectors: VectorsByText
) -> Iterator[_Candidate]:
    """Yield each pair of values whose sentences are alike, and have no much likelier partner."""
    if not (leads and occurrences):
        return
    known, new = (np.stack([vectors[one.template] for one in side]) for side in (leads, occurrences))
    depths = np.array([one.depth for one in leads])
    parts = np.array_split(new, len(new) // _ROWS_AT_ONCE + 1)
    best_of_known = np.max([(known @ part.T).max(axis=1) for part in parts], axis=0)
    for found, vector in zip(occurrences, new, strict=True):
        cosines = known @ vector
        shortfalls = np.maximum(best_of_known, cosines.max()) - cosines
        costs = _COST_OF_DISTANCE * np.abs(depths - found.depth) - cosines
        near = np.flatnonzero((cosines >= _NEEDED["same"].in_place) & (shortfalls <= _NEEDED["same"].slack))
        for index in near[np.argsort(costs[near], kind="stable")[:_MOST_RIVALS]]:
            lead = leads[index]
            how = relation(lead, found)
            needed = _NEEDED.get(how)
            if not needed or cosines[index] < needed.in_place or shortfalls[index] > needed.slack:
                continue
            cost = costs[index] + _COST_OF_PLACE_IN_SENTENCE * _unlikeness(lead, found)
            if how == "same":
                yield _Candidate(cost - _BONUS_FOR_SAME_VALUE, lead, found, how, cosines[index])
            elif is_missing_from(lead, found) and is_missing_from(found, lead):
                yield _Candidate(cost, lead, found, how, cosines[index])


def _unlikeness(one: Occurrence, other: Occurrence) -> float:
    """Return how far two values differ in their units, their days and their places in their sentences."""
    places = [
        (side.statement.span[0] - side.statement.sentence[0]) / len(side.sentence) for side in (one, other)
    ]
    # A wrong month leaves the day as it was.
    days = {next(iter(side.value.readings))[-2:] for side in (one, other) if side.value.form == "date"}
    return abs(places[0] - places[1]) + (one.value.unit != other.value.unit) + (len(days) > 1)
