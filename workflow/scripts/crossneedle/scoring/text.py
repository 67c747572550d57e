"""Fold an answer's case and typography for searching, and find whole words in the result."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple

import regex

from crossneedle.corpus.conflicts.cldr import folded, units
from crossneedle.domain.vocabulary import SOURCE_LANGUAGE
from crossneedle.scoring.letters import ConvertedText, split_glyphs
from crossneedle.scoring.lexicon import any_word

_SCRIPTS = ("Latin", "Cyrillic", "Greek", "Arabic", "Hebrew", "Devanagari", "Bengali", "Armenian", "Georgian")
_LETTERS = [rf"[\p{{{script}}}&&[\p{{L}}\p{{M}}]]" for script in _SCRIPTS] + [r"[\p{Katakana}ー]"]
# Thai marks no words, but none parts a vowel from its consonant.
_JOINED = "|".join([*(f"(?<={one}){one}" for one in _LETTERS), r"(?<=\d)\d|\p{M}|(?<=[เ-ไั])|[ะา]"])
_PREFIXES = r"(?<!\p{L})(?:[وف]?(?:[بلك]|[بك]?ال|لل)?|ו?(?:כ?ש)?[בלמכ]?ה?)(?<=\p{L})"
_STARTS = regex.compile(rf"(?!{_JOINED}|(?<=\p{{Hangul}})\p{{Hangul}})|(?<={_PREFIXES})", regex.VERSION1)
_ENDS = regex.compile(f"(?!{_JOINED})", regex.VERSION1)
_REST_OF_WORD = regex.compile(r"[\p{L}\p{M}]{0,16}")
_GAP = regex.compile(r"(?<!\d)[ -]|[ -](?!\d)")
_NOTHING = regex.compile(r"[^\p{L}\d]*")
_ONE_WORD = regex.compile(r"[^\p{L}\d]*(?:\p{Han}{1,3}|(?!\p{Han})[\p{L}\p{M}]{1,16})?[^\p{L}\d]*")
_ENGLISH = regex.compile(r"\b(?:the|of|is|are|were|and|it|there|this|that|not|with|from|by|only)\b")
_folded_glyph = lru_cache(maxsize=1 << 16)(folded)


class Hit(NamedTuple):
    """A candidate match in a folded text. One with no value hides the matches inside it, as a date does."""

    value: str | None
    start: int
    end: int
    # Of two values in the same words the lower rank wins. At the same rank neither does.
    rank: int = 0
    # It could be an ordinary word, and counts only right beside its rival: "one or three".
    weak: bool = False
    # The words, if they are only a part of the value: a surname, or the year of a date.
    part: str | None = None


class FoldedText:
    """A text with its case and typography folded, in `letters`. All offsets are into `letters`."""

    def __init__(self, written: str, languages: tuple[str, ...]) -> None:
        self._written = written
        self._reading = ConvertedText(split_glyphs(written), _folded_glyph)
        self.letters = self._reading.text
        self.languages = languages

    @cached_property
    def is_english(self) -> bool:
        """Tell whether the text has any common English word."""
        return bool(_ENGLISH.search(self.letters))

    @cached_property
    def likely_languages(self) -> tuple[str, ...]:
        """Return English alone if the text looks English, and otherwise all languages that it may be in."""
        return (SOURCE_LANGUAGE,) if self.is_english else self.languages

    @cached_property
    def _without_gaps(self) -> str:
        return without_gaps(self.letters)

    @cached_property
    def _offsets_past_gaps(self) -> list[int]:
        """Return the offset in `letters` of each character that `without_gaps` keeps."""
        gaps = {gap.start() for gap in _GAP.finditer(self.letters)}
        return [index for index in range(len(self.letters)) if index not in gaps]

    @cached_property
    def _offsets(self) -> list[int]:
        """Return where each glyph starts in the text as it was written, and then where the last ends."""
        return list(accumulate(map(len, self._reading.glyphs), initial=0))

    def find(
        self, forms: Iterable[str], endings: regex.Pattern[str] | None = None
    ) -> Iterator[tuple[str, int, int]]:
        """Yield each of `forms` that stands as a whole word, with its span, ignoring spaces and hyphens."""
        for form in filter(self._without_gaps.__contains__, forms):
            for index in occurrences(form, self._without_gaps):
                start, stop = (
                    self._offsets_past_gaps[index],
                    self._offsets_past_gaps[index + len(form) - 1] + 1,
                )
                if self.starts_word(start) and (end := self.word_end(stop, endings)):
                    yield form, start, end

    def starts_word(self, start: int) -> bool:
        """Tell whether a word starts at `start`, perhaps after an Arabic or Hebrew prefix."""
        return bool(_STARTS.match(self.letters, start))

    def word_end(self, stop: int, endings: regex.Pattern[str] | None) -> int | None:
        """Return where the word ends, if it does so at `stop` or after one of `endings`, or else None."""
        if _ENDS.match(self.letters, stop):
            return stop
        rest = _REST_OF_WORD.match(self.letters, stop)
        return rest.end() if rest and rest[0] and endings and endings.fullmatch(rest[0]) else None

    def is_the_answer(self, start: int, end: int) -> bool:
        """Tell whether a span stands where a bare answer would: as the last word, or as the first of two."""
        if _NOTHING.fullmatch(self.letters, 0, start):
            return bool(_ONE_WORD.fullmatch(self.letters, end))
        before = self.letters[start - 1]
        return bool(_NOTHING.fullmatch(self.letters, end)) and (before in "是为有" or not before.isalpha())

    def has_unit_at(self, stop: int) -> bool:
        """Tell whether a unit, such as "days", follows at `stop`."""
        return opens_with_unit(self.letters[stop : stop + 32], self.languages)

    def span(self, start: int, end: int) -> tuple[int, int]:
        """Map a span of the folded text to its span in the text as it was written."""
        starts = self._reading.starts
        return self._offsets[bisect_right(starts, start) - 1], self._offsets[bisect_left(starts, end)]

    def written(self, start: int, end: int) -> str:
        """Return a span of the folded text as it was written."""
        return self._written[slice(*self.span(start, end))]


def fold(written: str) -> str:
    """Fold a text's case and typography, as `FoldedText` does."""
    return "".join(map(_folded_glyph, split_glyphs(written)))


def opens_with_unit(letters: str, languages: Iterable[str]) -> bool:
    """Tell whether a folded text starts with the name of a unit in any of `languages`."""
    return any(_unit(language).match(letters) for language in languages)


@cache
def _unit(language: str) -> regex.Pattern[str]:
    """Compile a pattern for the name of any unit in a language, after an optional space."""
    return regex.compile(f" ?{any_word(units(language))}")


def without_gaps(letters: str) -> str:
    """Remove spaces and hyphens, except between digits."""
    return _GAP.sub("", letters)


def occurrences(part: str, whole: str) -> Iterator[int]:
    """Yield each offset at which `part` stands in `whole`."""
    index = whole.find(part) if part else -1
    while index >= 0:
        yield index
        index = whole.find(part, index + 1)


def splits_a_span(start: int, end: int, spans: Sequence[tuple[int, int]]) -> bool:
    """Tell whether `start` or `end` falls inside one of `spans`, which are in order."""
    for edge in (start, end):
        index = bisect_left(spans, edge, key=lambda span: span[0]) - 1
        if index >= 0 and edge < spans[index][1]:
            return True
    return False
