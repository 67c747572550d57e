"""The outcome of an answer: which of a haystack's two values its visible text gives."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate

import regex

from crossneedle.domain.conflicts import Value, Wording
from crossneedle.domain.errors import UserError
from crossneedle.domain.reasoning import visible_range
from crossneedle.domain.vocabulary import Outcome
from crossneedle.scoring.denials import Phrase, denials_of
from crossneedle.scoring.letters import SPACE, Reading, plain_form, plain_text, sound_form, split_glyphs
from crossneedle.scoring.lookalikes import ways_to_read
from crossneedle.scoring.phonology import sound_pattern
from crossneedle.scoring.values import Finder
from crossneedle.scoring.words import find_words, is_two_words

_INLINE_TAG = regex.compile(r"</?(?:[biu]|em|strong|mark|span|wbr)>")


@dataclass(frozen=True)
class Mention:
    """A value in an answer, by its id. `response[start:end]` is how it was written there."""

    value: str
    start: int
    end: int
    denied: bool = False


class Scorer:
    """Finds the paper's surnames by their sounds and spellings, and all other values through a `Finder`."""

    def __init__(
        self,
        values: Sequence[Value],
        denials: Collection[Phrase] = (),
        languages: Collection[str] = (),
        wordings: Mapping[str, Wording] | None = None,
        known: str | None = None,
    ) -> None:
        others = [value for value in values if not value.sounds]
        self._finder = Finder(others, languages, wordings, known) if others else None
        values = [value for value in values if value.sounds]
        self._companions = frozenset(word for value in values for word in value.companions)
        self._denials = denials_of(frozenset(denials), self._companions, bool(others))
        self._sounds = {value.id: sound_pattern(value.sounds) for value in values if value.sounds}
        # The same answer comes again with its sources in another order.
        self.remembered = lru_cache(maxsize=16)(self.mentions)
        given = [(value.id, spelling) for value in values for spelling in value.spellings]
        self._spellings = [(value, _spelling_pattern(value, spelling)) for value, spelling in given]
        for value, spelling in given:
            self._refuse_clash(value, spelling)

    def mentions(self, response: str) -> list[Mention]:
        """The values in the visible text, in order and without overlap."""
        start, end = visible_range(response)
        text = _without_tags(response[start:end])
        kept: list[Mention] = []
        for mention in sorted(self._find(text), key=lambda each: (each.start, -each.end)):
            if not kept or mention.start >= kept[-1].end:
                kept.append(mention)
        denied = self._denials.denied(text, [(each.value, each.start, each.end) for each in kept])
        return [
            Mention(each.value, start + each.start, start + each.end, is_denied)
            for each, is_denied in zip(kept, denied, strict=True)
        ]

    def outcome(self, response: str, x1: str, x2: str) -> Outcome:
        """A denial takes a win away and never makes one: an answer that rejects one of two has found both."""
        mentions = self.remembered(response)
        if x1 != x2 and {x1, x2} <= {each.value for each in mentions}:
            return "both"
        given = {each.value for each in mentions if not each.denied}
        return "x1" if x1 in given else "x2" if x2 in given else "none"

    def _find(self, text: str) -> Iterator[Mention]:
        for variant in ways_to_read(text):
            if self._finder:
                yield from (Mention(*found) for found in self._finder.find(variant))
            if self._sounds and (found := list(self._find_in_glyphs(glyphs := split_glyphs(variant)))):
                offsets = list(accumulate(map(len, glyphs), initial=0))
                yield from (Mention(value, offsets[first], offsets[end]) for value, first, end in found)

    def _find_in_glyphs(self, glyphs: list[str]) -> Iterator[tuple[str, int, int]]:
        sounds = Reading(glyphs, sound_form)
        for value, sound in self._sounds.items():
            for first, end in find_words(sound, sounds):
                if not is_two_words("".join(glyphs[first:end]), value):
                    yield value, first, end
        if self._spellings:
            letters = Reading(glyphs, plain_form)
            for value, pattern in self._spellings:
                yield from ((value, first, end) for first, end in find_words(pattern, letters))

    def _refuse_clash(self, value: str, spelling: str) -> None:
        for mention in self._find(spelling):
            if mention.value != value:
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


def _without_tags(text: str) -> str:
    """`text` at the same length, with HTML's emphasis turned into Markdown's, which a name may hold."""
    return _INLINE_TAG.sub(lambda tag: "*" * len(tag[0]), text)


def _spelling_pattern(value: str, spelling: str) -> regex.Pattern[str]:
    plain = plain_text(spelling)
    if not any(map(str.isalpha, plain)):
        raise UserError(
            f"spellings: {spelling!r}, given for {value}, is empty or has no letters.\n"
            "Write the value as the model wrote it, or remove the entry."
        )
    pattern = f"{SPACE}+".join(map(regex.escape, plain.split()))
    # Polish turns a final t into c before its ending -ie.
    return regex.compile(pattern[:-1] + "(?:t|c(?=ie))" if pattern.endswith("t") else pattern)
