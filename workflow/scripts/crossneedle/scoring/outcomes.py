"""Find the values in an answer's visible text, and tell its outcome: x1, x2, both or none."""

from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from itertools import accumulate

import regex

from crossneedle.domain.conflicts import Value, Wording
from crossneedle.domain.errors import UserError
from crossneedle.domain.reasoning import visible_range
from crossneedle.domain.vocabulary import SOURCE_LANGUAGE, Outcome
from crossneedle.scoring.citations import Aside, asides, links
from crossneedle.scoring.denials import Phrase, denials_of
from crossneedle.scoring.letters import (
    SPACE,
    ConvertedText,
    lookalike_variants,
    plain_form,
    plain_text,
    sound_form,
    split_glyphs,
)
from crossneedle.scoring.phonology import find_whole_words, is_two_words, sound_pattern
from crossneedle.scoring.prose import prose_of
from crossneedle.scoring.text import fold, opens_with_unit
from crossneedle.scoring.values import ValueFinder, ValueMatch

_REACH = 32
_ADDRESS = regex.compile(r"\p{L}[./]\w")
# What a passage counts. A shorter word is more often one such as "in".
_UNIT = regex.compile(r" ?(\p{Han}|\p{L}{4,})")


@dataclass(frozen=True)
class Mention:
    """A value that an answer names, by its id. `response[start:end]` is how it was written there."""

    value: str
    start: int
    end: int
    denied: bool = False


class ScannedAnswer:
    """An answer's visible text, with the values found in it. Spans are offsets into `prose.text`."""

    def __init__(self, response: str, is_unit: Callable[[str], bool]) -> None:
        self._start, end = visible_range(response)
        self._is_unit = is_unit
        self.prose = prose_of(response[self._start : end])
        self.mentions: list[Mention] = []
        # The values whose words stand in it, but more likely as ordinary words.
        self.doubtful: set[str] = set()

    @cached_property
    def asides(self) -> list[Aside]:
        """Return the answer's citations, list numbers and links."""
        return asides(self.prose.text, self._is_unit)

    def in_response(self, mention: Mention) -> Mention:
        """Return the mention with its span in the response as it was written."""
        start, end = self.prose.original_span(mention.start, mention.end)
        return replace(mention, start=self._start + start, end=self._start + end)

    def sets_aside(self, found: ValueMatch) -> bool:
        """Tell whether a match is part of a citation, a list number or a link, and so does not count.

        A match with letters is ignored only in a link. A value that is itself an address always counts.
        """
        written = self.prose.text[found.start : found.end]
        if _ADDRESS.search(written):
            return False
        among = self._links if any(map(str.isalpha, written)) else self.asides
        index = bisect_right(among, found.start, key=lambda one: one.start) - 1
        return index >= 0 and found.end <= among[index].end

    @cached_property
    def _links(self) -> list[Aside]:
        return links(self.prose.text)


class Scorer:
    """A matcher for the values of one conflict, which turns an answer into mentions and an outcome.

    Values that have `sounds` are found by how they sound, in any script. A `ValueFinder` finds all others.
    Raises UserError if one spelling would match two values.
    """

    def __init__(
        self,
        values: Sequence[Value],
        denials: Collection[Phrase] = (),
        languages: Collection[str] = (),
        wordings: Mapping[str, Wording] | None = None,
        known: str | None = None,
    ) -> None:
        others = [value for value in values if not value.sounds]
        self._finder = ValueFinder(others, languages, wordings, known) if others else None
        values = [value for value in values if value.sounds]
        self._companions = frozenset(word for value in values for word in value.companions)
        self._denials = denials_of(frozenset(denials), self._companions, bool(others))
        self._sounds = {value.id: sound_pattern(value.sounds) for value in values if value.sounds}
        # The same answer comes again with its sources in another order.
        self.scan = lru_cache(maxsize=16)(self._scan)
        self._languages = {*languages, SOURCE_LANGUAGE}
        self._numbers = _numbers_in(others, (wordings or {}).values())
        self._units = tuple({found[1] for *_, after in self._numbers if (found := _UNIT.match(fold(after)))})
        self._is_missed = cache(self._is_missed_in)
        given = [(value.id, spelling) for value in values for spelling in value.spellings]
        self._spellings = [(value, _spelling_pattern(value, spelling)) for value, spelling in given]
        for value, spelling in given:
            self._refuse_clash(value, spelling)

    def mentions(self, response: str) -> list[Mention]:
        """Return the values in the visible text, in order and without overlap."""
        scan = self.scan(response)
        return list(map(scan.in_response, scan.mentions))

    def outcome(self, response: str, x1: str, x2: str) -> Outcome:
        """Return which of the two values the answer mentions: "x1", "x2", "both" or "none".

        A value that is only denied does not count. But an answer that names both is "both", even if it denies
        one.
        """
        mentions = self.scan(response).mentions
        if x1 != x2 and {x1, x2} <= {each.value for each in mentions}:
            return "both"
        given = {each.value for each in mentions if not each.denied}
        return "x1" if x1 in given else "x2" if x2 in given else "none"

    def _scan(self, response: str) -> ScannedAnswer:
        """Find the answer's mentions, keep the longest where they overlap, and mark those that are denied."""
        scan = ScannedAnswer(response, self._opens_with_unit)
        kept: list[ValueMatch] = []
        stated = [one for one in self._find(scan.prose.text) if not scan.sets_aside(one)]
        stated += self._numbers_copied_from_passages(scan.prose.text, stated)
        for found in sorted(stated, key=lambda each: (each.start, -each.end)):
            if not found.counts:
                scan.doubtful.add(found.value)
            elif not kept or found.start >= kept[-1].end:
                kept.append(found)
        denied = self._denials.denied(scan.prose.text, [each[:3] for each in kept])
        scan.mentions += (Mention(*each[:3], is_denied) for each, is_denied in zip(kept, denied, strict=True))
        return scan

    def _numbers_copied_from_passages(self, text: str, stated: Sequence[ValueMatch]) -> list[ValueMatch]:
        """Find values that the usual search misses, where the answer copies their context: 7 in "7/10"."""
        named = {one.value for one in stated}
        return [
            ValueMatch(value, *found.span())
            for value, before, written, after in self._numbers
            if value not in named and written in text
            for found in regex.finditer(_copied_number_pattern(before, written, after), text)
            if self._is_missed(value, before + written + after)
        ]

    def _is_missed_in(self, value: str, text: str) -> bool:
        """Tell whether the ordinary search fails to find the value in `text`."""
        scan = ScannedAnswer(text, self._opens_with_unit)
        return all(one.value != value or scan.sets_aside(one) for one in self._find(scan.prose.text))

    def _opens_with_unit(self, written: str) -> bool:
        """Tell whether a text starts with a unit, or with the word that follows a number in a passage."""
        letters = fold(written)
        return letters.lstrip().startswith(self._units) or opens_with_unit(letters, self._languages)

    def _find(self, text: str) -> Iterator[ValueMatch]:
        """Yield every match of a value in `text`, overlapping ones included."""
        for variant in lookalike_variants(text):
            if self._finder:
                yield from self._finder.find(variant)
            if self._sounds and (found := list(self._find_in_glyphs(glyphs := split_glyphs(variant)))):
                offsets = list(accumulate(map(len, glyphs), initial=0))
                yield from (ValueMatch(value, offsets[first], offsets[end]) for value, first, end in found)

    def _find_in_glyphs(self, glyphs: list[str]) -> Iterator[tuple[str, int, int]]:
        """Yield the id and the range of glyphs of each name that is found by sound or by a given spelling."""
        sounds = ConvertedText(glyphs, sound_form)
        for value, sound in self._sounds.items():
            for first, end in find_whole_words(sound, sounds):
                if not is_two_words("".join(glyphs[first:end]), value):
                    yield value, first, end
        if self._spellings:
            letters = ConvertedText(glyphs, plain_form)
            for value, pattern in self._spellings:
                yield from ((value, first, end) for first, end in find_whole_words(pattern, letters))

    def _refuse_clash(self, value: str, spelling: str) -> None:
        """Raise UserError if a spelling given for `value` also matches a rival, or a word that all share."""
        for mention in self._find(spelling):
            if mention.counts and mention.value != value:
                raise UserError(
                    f"spellings: {spelling!r} is given for {value}, but it matches {mention.value}.\n"
                    "A spelling can stand for one value only: remove it, or list it under that one alone."
                )
        for word in self._companions:
            if plain_text(word) == plain_text(spelling):
                raise UserError(
                    f"spellings: {spelling!r} is given for {value}, but the sources use it with every "
                    "value.\nGive the value alone, as the model wrote it."
                )


def _numbers_in(values: Sequence[Value], wordings: Iterable[Wording]) -> list[tuple[str, str, str, str]]:
    """Return each value that a passage gives in digits, by its id, with the text before and after it."""
    found = (
        (value.id, *passage.partition(written))
        for one in wordings
        for value, passage, written in zip(values, one.passages, one.written, strict=False)
        if written[-1:].isdecimal() and written in passage
    )
    return [(value, before[-_REACH:], written, after[:_REACH]) for value, before, written, after in found]


def _copied_number_pattern(before: str, written: str, after: str) -> str:
    """Return a pattern for a whole number beside the few characters on either side of it in its passage."""
    sides = [f"(?<={regex.escape(before[-4:])})" if len(before) >= 4 else "(?!)"]
    sides.append(f"(?={regex.escape(written + after[:3])})" if len(after) >= 3 else "(?!)")
    return rf"(?:{'|'.join(sides)})(?<!\d[.,]?){regex.escape(written)}(?![.,]?\d)"


def _spelling_pattern(value: str, spelling: str) -> regex.Pattern[str]:
    """Compile a pattern for a user's spelling of a name. Raise UserError if it has no letters."""
    plain = plain_text(spelling)
    if not any(map(str.isalpha, plain)):
        raise UserError(
            f"spellings: {spelling!r}, given for {value}, is empty or has no letters.\n"
            "Write the value as the model wrote it, or remove the entry."
        )
    pattern = f"{SPACE}+".join(map(regex.escape, plain.split()))
    # Polish turns a final t into c before its ending -ie.
    return regex.compile(pattern[:-1] + "(?:t|c(?=ie))" if pattern.endswith("t") else pattern)
