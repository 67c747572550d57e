"""Pair pages with their translations, and the values in them with their counterparts.

Only sentences with a value are compared, by meaning and in any order. So a translation may gain, lose, split
or move a paragraph, and the time goes to the few sentences that matter.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from crossneedle.corpus.documents.comparison import Occurrence, is_missing_from, relation
from crossneedle.corpus.documents.embedding import Vectors
from crossneedle.corpus.documents.model import Page

# Cosines. Equal values are evidence of their own, so their sentences need be less alike than unequal ones'.
_ALIKE_WITH_SAME_VALUE = 0.5
_ALIKE_WITH_OTHER_VALUE = 0.72
_ALIKE_PAGES = 0.7
# How far below the best cosine of either sentence a pair may be.
_SLACK_WITH_SAME_VALUE = 0.15
_SLACK_WITH_OTHER_VALUE = 0.02
# What decides among sentences that are about equally alike, as those of one template are.
_BONUS_FOR_SAME_VALUE = 0.08
_COST_OF_DISTANCE = 0.04
_MOST_RIVALS = 24
_OPENING_LENGTH = 600

VectorsByText = Mapping[str, Vectors]


@dataclass
class AlignedValue:
    """A value of one language, and its counterparts in the later languages."""

    lead: Occurrence
    same: list[Occurrence] = field(default_factory=list)
    different: list[Occurrence] = field(default_factory=list)


def opening_of(page: Page) -> str:
    """Return the text by which a page is recognised when its name does not pair it."""
    return " ".join([page.title, *(passage.text for passage in page.passages[:10])])[:_OPENING_LENGTH]


def by_name(pages: Sequence[Page]) -> list[list[Page]]:
    """Return the pages that share each name, in the order given."""
    named: dict[str, list[Page]] = defaultdict(list)
    for page in pages:
        named[page.name].append(page)
    return list(named.values())


def join_translated_names(versions: Sequence[list[Page]], vectors: VectorsByText) -> list[list[Page]]:
    """Join sets of pages whose names were translated too, as returns.html and rueckgabe.html are.

    Two sets are joined if they share no language, and each is the other's nearest in its language. Their
    first pages must be in the order of their languages.
    """
    joined: list[list[Page]] = []
    for language in dict.fromkeys(one[0].language for one in versions):
        new = [one for one in versions if one[0].language == language]
        lacking = [one for one in joined if all(page.language != language for page in one)]
        pairs = _mutually_nearest(*([vectors[opening_of(one[0])] for one in side] for side in (new, lacking)))
        for index, pages in enumerate(new):
            known = lacking[pairs[index]] if index in pairs else None
            if known and {page.language for page in known}.isdisjoint(page.language for page in pages):
                known += pages
            else:
                joined.append(list(pages))
    return joined


def _mutually_nearest(ones: Sequence[Vectors], others: Sequence[Vectors]) -> dict[int, int]:
    """Return the index among `others` of each of `ones` that is its nearest's nearest, and near enough."""
    if not (ones and others):
        return {}
    cosines = np.stack(ones) @ np.stack(others).T
    back = cosines.argmax(axis=0)
    return {
        one: int(other)
        for one, other in enumerate(cosines.argmax(axis=1))
        if back[other] == one and cosines[one, other] >= _ALIKE_PAGES
    }


def align(
    versions: Sequence[tuple[Page, Sequence[Occurrence]]], vectors: VectorsByText
) -> list[AlignedValue]:
    """Return one page's values with their counterparts. `versions` has each language's page and values.

    A value with no counterpart in an earlier language leads its own, so the first language may lack some.
    """
    aligned: list[AlignedValue] = []
    for page, occurrences in versions:
        left = dict.fromkeys(occurrences)
        # A passage that stands untranslated on this page has no other counterpart there.
        copied = {one.text for one in page.passages} - {one.statement.text for one in occurrences}
        translated = [one for one in aligned if one.lead.statement.text not in copied]
        for known, found, is_same in _counterparts(translated, occurrences, vectors):
            (known.same if is_same else known.different).append(found)
            del left[found]
        aligned += map(AlignedValue, left)
    return aligned


def _counterparts(
    aligned: Sequence[AlignedValue], occurrences: Sequence[Occurrence], vectors: VectorsByText
) -> list[tuple[AlignedValue, Occurrence, bool]]:
    """Return each known value that has a counterpart, with it and with whether they are the same.

    The likeliest pairs are taken first, and each value once.
    """
    if not (aligned and occurrences):
        return []
    pairs, used_known, used_new = [], set(), set()
    for _, known, new, is_same in sorted(_candidates([one.lead for one in aligned], occurrences, vectors)):
        if known not in used_known and new not in used_new:
            used_known.add(known)
            used_new.add(new)
            pairs.append((aligned[known], occurrences[new], is_same))
    return pairs


def _candidates(
    leads: Sequence[Occurrence], occurrences: Sequence[Occurrence], vectors: VectorsByText
) -> Iterator[tuple[float, int, int, bool]]:
    """Yield each pair that could be counterparts: its cost, both indexes, and whether they are the same."""
    known, new = (np.stack([vectors[one.template] for one in side]) for side in (leads, occurrences))
    depths = np.array([one.depth for one in leads])
    best_of_known = np.max([(known @ part.T).max(axis=1) for part in _in_parts(new)], axis=0)
    for index, found in enumerate(occurrences):
        cosines = known @ new[index]
        shortfalls = np.maximum(best_of_known, cosines.max()) - cosines
        costs = _COST_OF_DISTANCE * np.abs(depths - found.depth) - cosines
        near = np.flatnonzero((cosines >= _ALIKE_WITH_SAME_VALUE) & (shortfalls <= _SLACK_WITH_SAME_VALUE))
        for place in near[np.argsort(costs[near], kind="stable")[:_MOST_RIVALS]].tolist():
            lead = leads[place]
            how = relation(lead, found)
            if how == "same":
                yield costs[place] - _BONUS_FOR_SAME_VALUE, place, index, True
            elif (
                how == "different"
                and cosines[place] >= _ALIKE_WITH_OTHER_VALUE
                and shortfalls[place] <= _SLACK_WITH_OTHER_VALUE
                and is_missing_from(lead, found)
                and is_missing_from(found, lead)
            ):
                yield costs[place] + _unlikeness(lead, found), place, index, False


def _in_parts(vectors: Vectors) -> list[Vectors]:
    """Split rows into parts, so that a very long page does not fill the memory with cosines."""
    return np.array_split(vectors, len(vectors) // 1000 + 1)


def _unlikeness(one: Occurrence, other: Occurrence) -> float:
    """Return a small cost that pairs the values of two sentences by their places and units."""
    places = [
        (side.statement.span[0] - side.statement.sentence[0]) / len(side.sentence) for side in (one, other)
    ]
    return 0.01 * (abs(places[0] - places[1]) + (one.value.unit != other.value.unit))
