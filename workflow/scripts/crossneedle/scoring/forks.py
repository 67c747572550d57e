"""Find where an answer first begins to name a value, by the matcher that scores it.

That place is the fork. A margin compares the two values' log-probabilities there, summed over `ways`: the
spellings of each value.

The inference job imports this module, so it and its imports use no library beyond those in
inference/environments.py and `regex`.
"""

import re
from functools import lru_cache

from crossneedle.domain.calls import Fork, ForkSearch, Search
from crossneedle.scoring.counterparts import written_like
from crossneedle.scoring.outcomes import Mention, Scorer


def sides_named(fork: ForkSearch, answer: str) -> set[int]:
    """Return the indices of the sources whose values the answer mentions."""
    return {fork.ids.index(mention.value) for mention in _mentions(fork, answer)}


def fork_in(fork: ForkSearch, answer: str) -> Fork | None:
    """Return the answer's text before its first value, with the ways, or None if it names neither value.

    The keys of stored margins depend on the result. So where the answer uses one of `fork.ways`, no spelling
    is added but for letter case.
    """
    mentions = _mentions(fork, answer)
    if not mentions:
        return None
    first = mentions[0]
    side = fork.ids.index(first.value)
    # A way may start before the mention, as a first name does.
    found = [
        (match.start(), match[0] != way, match[0])
        for way in fork.ways[side]
        for match in re.finditer(re.escape(way), answer, re.IGNORECASE)
        if match.start() <= first.start < match.end()
    ]
    if not found:
        return Fork(_widened(fork, side, answer[first.start : first.end]), answer[: first.start])
    place, is_recased, written = min(found)
    if not is_recased:
        return Fork(fork.ways, answer[:place])
    # At the start of a sentence the rival would have had a capital too.
    ways = tuple(tuple(sorted({*own, *(_cased(way, written) for way in own)})) for own in fork.ways)
    return Fork(ways, answer[:place])


def _mentions(fork: ForkSearch, answer: str) -> list[Mention]:
    """Return where the answer names either of the fork's two values."""
    return [one for one in _scorer(fork.search).mentions(answer) if one.value in fork.ids]


@lru_cache(maxsize=64)
def _scorer(search: Search) -> Scorer:
    return Scorer(search.values, (), search.languages, dict(search.wordings))


def _widened(fork: ForkSearch, side: int, written: str) -> tuple[tuple[str, ...], ...]:
    """Return the ways with `written` added for `side`, and the other value added in the same style.

    Adding to one side alone would bias the margin.
    """
    values = [next(one for one in fork.search.values if one.id == name) for name in fork.ids]
    added = [written_like(written, values[side], value, fork.search.languages) for value in values]
    if written[0].isalpha():
        added = [{_cased(form, written) for form in forms} for forms in added]
    added[side].add(written)
    added[1 - side] -= {*added[side], *fork.ways[side]}
    return tuple(tuple(sorted({*own, *more})) for own, more in zip(fork.ways, added, strict=True))


def _cased(way: str, like: str) -> str:
    """Return `way` in the letter case of `like`."""
    for case in (str.upper, str.lower):
        if like == case(like):
            return case(way)
    return way.title() if like.istitle() and " " in like else way[0].upper() + way[1:]
