"""Find where a pattern matches a whole word, give or take the prefixes and endings of its script."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator

import regex

from crossneedle.scoring.letters import Reading, Script, script_of, sound_form
from crossneedle.scoring.phonology import AFFIXES, affix_pattern

# Longer than any affix. It bounds the work at each match in a word that loops.
_REACH = 16
_HIRAGANA = regex.compile(r"\p{Hiragana}")


def find_words(pattern: regex.Pattern[str], reading: Reading) -> Iterator[tuple[int, int]]:
    """The range of glyphs of each word that `pattern` names, with its ending and without its prefix."""
    for match in pattern.finditer(reading.text, overlapped=True):
        first = bisect_right(reading.starts, match.start()) - 1
        if reading.starts[first] != match.start() or not _starts_word(reading.glyphs, first):
            continue
        for stop in _stops(pattern, match):
            end = bisect_left(reading.starts, stop)
            ending = _ending_length(reading.glyphs, end, reading.sound_between(stop, reading.starts[end]))
            if ending is not None:
                yield first, end + ending
                break


def is_two_words(written: str, surname: str) -> bool:
    """Whether a match with a space in it is ordinary words ("pike hart", "Pike Hard"), not a split name."""
    halves = written.split()
    if len(halves) < 2 or halves[0].endswith("-"):
        return False
    if halves[-1].isascii():
        return "".join(filter(str.isalpha, written)).casefold() != surname.casefold() or not written.istitle()
    return any(half.islower() for half in halves)


def _stops(pattern: regex.Pattern[str], longest: regex.Match[str]) -> Iterator[int]:
    """Where the name can stop, latest first: the second t of Turkish "Pikeharttır" starts the ending."""
    match: regex.Match[str] | None = longest
    while match:
        yield match.end()
        match = pattern.match(longest.string, longest.start(), match.end() - 1)


def _starts_word(glyphs: list[str], first: int) -> bool:
    script = script_of(glyphs[first])
    if script is None or (allowed := AFFIXES[script].before) is None:
        return True
    start = first
    while start > max(0, first - _REACH) and _joined(glyphs[start - 1], glyphs[start]):
        start -= 1
    return start == first or affix_pattern(allowed, script).fullmatch(_sound(glyphs[start:first])) is not None


def _ending_length(glyphs: list[str], end: int, rest_of_glyph: str) -> int | None:
    """How many glyphs from `end` on are the name's ending, or None if the word goes on as another word."""
    script = script_of(glyphs[end - 1])
    if script is None:
        return 0
    allowed = AFFIXES[script].after
    if allowed is None:
        return None if rest_of_glyph else 0
    stop = end
    while stop < min(len(glyphs), end + _REACH) and _joined(glyphs[stop - 1], glyphs[stop]):
        stop += 1
    ending = rest_of_glyph + _sound(glyphs[end:stop])
    return stop - end if not ending or affix_pattern(allowed, script).fullmatch(ending) else None


def _joined(left: str, right: str) -> bool:
    """Whether two neighbouring glyphs belong to one word."""
    script = script_of(left)
    if script is None or script != script_of(right):
        return False
    if script == Script.KANA:
        return not (_HIRAGANA.match(left) or _HIRAGANA.match(right))
    return not (left.islower() and right.isupper())


def _sound(glyphs: list[str]) -> str:
    return "".join(map(sound_form, glyphs))
