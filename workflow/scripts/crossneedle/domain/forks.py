"""The fork of an answer: where it first begins to name either value."""

import re
from dataclasses import dataclass

from crossneedle.domain.reasoning import visible_range

# A word may take an ending, if it is long enough not to be found in others by chance.
_SHORTEST_STEM, _LONGEST_ENDING = 4, 3
_MORE_DIGITS_BEFORE, _MORE_DIGITS_AFTER = re.compile(r"\d[.,]?\Z"), re.compile(r"[.,]?\d")


@dataclass(frozen=True, slots=True)
class Fork:
    # For each source, the ways to write its value.
    ways: tuple[tuple[str, ...], ...]
    # What the answer says before it. None until there is an answer.
    before: str | None = None

    def in_answer(self, answer: str) -> "Fork | None":
        """None if the answer holds none of the ways. Reasoning does not count."""
        start, end = visible_range(answer)
        found = [
            (match.start(), match[0] != way, match[0])
            for ways in self.ways
            for way in ways
            for match in re.compile(re.escape(way), re.IGNORECASE).finditer(answer, start, end)
            if _stands_alone(answer, *match.span())
        ]
        if not found:
            return None
        place, recased, written = min(found)
        if not recased:
            return Fork(self.ways, answer[:place])
        # At the start of a sentence the rival would have had a capital too.
        return Fork(
            tuple(tuple(sorted({*ways, *(_cased(way, written) for way in ways)})) for ways in self.ways),
            answer[:place],
        )


def _stands_alone(text: str, start: int, end: int) -> bool:
    if text[start].isdigit() and _MORE_DIGITS_BEFORE.search(text[max(0, start - 2) : start]):
        return False
    if text[end - 1].isdigit() and _MORE_DIGITS_AFTER.match(text, end):
        return False
    if _has_case(text[start]) and _has_case(text[start - 1 : start]):
        return False
    ending = _LONGEST_ENDING if end - start >= _SHORTEST_STEM else 0
    return not all(_has_case(text[place : place + 1]) for place in range(end - 1, end + ending + 1))


def _has_case(letter: str) -> bool:
    """Scripts without capitals may have no spaces either."""
    return letter.lower() != letter.upper()


def _cased(way: str, like: str) -> str:
    for case in (str.upper, str.lower):
        if like == case(like):
            return case(way)
    return way.title() if like.istitle() and " " in like else way[0].upper() + way[1:]
