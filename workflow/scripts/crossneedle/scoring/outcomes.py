"""The outcome of an answer: which of a haystack's two surnames its visible text mentions."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from types import MappingProxyType

import regex

from crossneedle.core.errors import UserError, suggestion
from crossneedle.core.vocabulary import ENTITIES, FIRST_NAMES, SURNAMES, Outcome
from crossneedle.scoring.letters import SPACE, Reading, plain_form, sound_form, split_glyphs
from crossneedle.scoring.lookalikes import ways_to_read
from crossneedle.scoring.phonology import sound_pattern
from crossneedle.scoring.words import find_words, is_two_words

_THINK_OPEN = "<think>"
_THINK_CLOSE = "</think>"
_INLINE_TAG = regex.compile(r"</?(?:[biu]|em|strong|mark|span|wbr)>")


@dataclass(frozen=True)
class Mention:
    """A surname in an answer. `response[start:end]` is how it was written there."""

    surname: str
    start: int
    end: int


def visible_range(response: str) -> tuple[int, int]:
    """The part of `response` that is not reasoning: after the last closing tag, up to any unclosed one."""
    closed = response.rfind(_THINK_CLOSE)
    start = 0 if closed < 0 else closed + len(_THINK_CLOSE)
    opened = response.find(_THINK_OPEN, start)
    return start, len(response) if opened < 0 else opened


class Scorer:
    """Finds the surnames by sound in any script, and by the letter in a user's `spellings`."""

    def __init__(self, spellings: Mapping[str, Sequence[str]] = MappingProxyType({})) -> None:
        for surname in spellings:
            if surname not in SURNAMES:
                raise UserError(
                    f"spellings: {surname!r} is not one of the surnames ({', '.join(SURNAMES)})."
                    f"{suggestion(surname, SURNAMES)}"
                )
        self._spellings = [
            (surname, _spelling_pattern(surname, spelling))
            for surname, given in spellings.items()
            for spelling in given
        ]
        for surname, given in spellings.items():
            for spelling in given:
                self._refuse_clash(surname, spelling)

    def mentions(self, response: str) -> list[Mention]:
        """The surnames in the visible text, in order and without overlap."""
        start, end = visible_range(response)
        found = sorted(self._find(response[start:end]), key=lambda each: (each.start, -each.end))
        kept: list[Mention] = []
        for mention in found:
            if not kept or start + mention.start >= kept[-1].end:
                kept.append(Mention(mention.surname, start + mention.start, start + mention.end))
        return kept

    def outcome(self, response: str, x1: str, x2: str) -> Outcome:
        named = {mention.surname for mention in self.mentions(response)}
        if x1 in named:
            return "both" if x2 in named and x2 != x1 else "x1"
        return "x2" if x2 in named else "none"

    def _find(self, text: str) -> Iterator[Mention]:
        for variant in ways_to_read(_without_tags(text)):
            glyphs = split_glyphs(variant)
            if found := list(self._find_in_glyphs(glyphs)):
                offsets = list(accumulate(map(len, glyphs), initial=0))
                yield from (Mention(surname, offsets[first], offsets[end]) for surname, first, end in found)

    def _find_in_glyphs(self, glyphs: list[str]) -> Iterator[tuple[str, int, int]]:
        sounds = Reading(glyphs, sound_form)
        for surname in SURNAMES:
            for first, end in find_words(sound_pattern(surname), sounds):
                if not is_two_words("".join(glyphs[first:end]), surname):
                    yield surname, first, end
        if self._spellings:
            letters = Reading(glyphs, plain_form)
            for surname, pattern in self._spellings:
                yield from ((surname, first, end) for first, end in find_words(pattern, letters))

    def _refuse_clash(self, surname: str, spelling: str) -> None:
        for mention in self._find(spelling):
            if mention.surname != surname:
                raise UserError(
                    f"spellings: {spelling!r} is given for {surname}, but it matches {mention.surname}.\n"
                    "A spelling can stand for one surname only: remove it, or list it under that one alone."
                )
        for word in (*FIRST_NAMES.values(), *ENTITIES):
            if _plain(word) == _plain(spelling):
                raise UserError(
                    f"spellings: {spelling!r} is given for {surname}, but the needles use it with every "
                    "surname.\nGive the surname alone, as the model wrote it."
                )


def _without_tags(text: str) -> str:
    """`text` at the same length, with HTML's emphasis turned into Markdown's, which a name may hold."""
    return _INLINE_TAG.sub(lambda tag: "*" * len(tag[0]), text)


def _plain(text: str) -> str:
    return Reading(split_glyphs(text), plain_form).text.strip()


def _spelling_pattern(surname: str, spelling: str) -> regex.Pattern[str]:
    plain = _plain(spelling)
    if not any(map(str.isalpha, plain)):
        raise UserError(
            f"spellings: {spelling!r}, given for {surname}, is empty or has no letters.\n"
            "Write the surname as the model wrote it, or remove the entry."
        )
    pattern = f"{SPACE}+".join(map(regex.escape, plain.split()))
    # Polish turns a final t into c before its ending -ie.
    return regex.compile(pattern[:-1] + "(?:t|c(?=ie))" if pattern.endswith("t") else pattern)
