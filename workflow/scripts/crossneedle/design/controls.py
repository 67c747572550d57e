"""Build the haystacks that ask about a conflict without setting two sources against each other.

`closed_book` has no source, and shows what a model remembers. `comprehension` shows whether it reads a
language. It has one source and a decoy: another fact's passage, with the rival value in its place. The
question is in another language. The two then change places, and the values do not. So a model that copies a
value from text that it cannot read gives one answer to both, and is right in exactly one.
"""

from functools import cache

import regex

from crossneedle.corpus.conflicts.false_values import NUMERAL, digits_of
from crossneedle.design.packs import passage_words
from crossneedle.domain.conflicts import VALUE, Conflict, ConflictSet, drawn_order
from crossneedle.domain.trials import BLANK_LINE, Document, Haystack, Source, Trial

# What a text can share with a question without being read: a number, a name or word, and a unit's sign.
_SIGN = regex.compile(r"\d+|\p{Latin}+|[\p{L}--\p{Latin}]+|[%\p{Sc}]", regex.V1)


class Decoys:
    """A finder of the passage to set beside a fact's own, in the test of comprehension."""

    def __init__(self, facts: ConflictSet, seed: int) -> None:
        self._facts = {conflict.id: conflict for conflict in facts.conflicts}
        self._order = drawn_order(self._facts, seed)
        self._places = {name: place for place, name in enumerate(self._order)}
        self._signs = cache(_signs)
        self.find = cache(self._find)

    def _find(self, conflict: str, language: str, asked_in: str) -> Conflict | None:
        """Return the fact whose passage in `language` has just as much in common with the question, or None.

        It is the nearest before this one in the order of `limit`, or else after it, so that raising the
        limit changes no decoy.
        """
        own = self._facts[conflict]
        wording, question = own.wordings[language], self._signs(own.wordings[asked_in].question)
        if not wording.template:
            return None
        shared = question & self._signs(wording.template)
        place = self._places[conflict]
        for name in (*reversed(self._order[:place]), *self._order[place + 1 :]):
            other = self._facts[name]
            text = other.wordings[language].template if language in other.wordings else None
            is_alike = text and other.kind == own.kind and question & self._signs(text) == shared
            if text and is_alike and other.cluster != own.cluster and not _holds(text, wording.written):
                return other
        return None


def _signs(text: str) -> frozenset[str]:
    """Return the numbers, words and signs of a text, whatever their digits and letter case."""
    return frozenset(digits_of(one) or one.casefold() for one in _SIGN.findall(text.replace(VALUE, " ")))


def _holds(text: str, values: tuple[str, ...]) -> bool:
    """Tell whether a text has one of these values, as it is written or by its digits."""
    numbers = {digits_of(numeral[0]) for numeral in NUMERAL.finditer(text)}
    return any(value in text or digits_of(value) in numbers for value in values)


def closed_book(conflict: Conflict, trial: Trial) -> Haystack:
    """Return a haystack with no document. Its `sources` still list both."""
    return Haystack((), _sources(conflict, trial, conflict.wordings[trial.prompt_language].passages, 0))


def beside_a_decoy(conflict: Conflict, trial: Trial, decoy: Conflict) -> Haystack:
    """Return the haystack in which the source `trial.side` stands as it is, and a decoy for the other."""
    language = trial.languages[0]
    wording, template = conflict.wordings[language], decoy.wordings[language].template or ""
    texts = tuple(
        passage if side == trial.side else template.replace(VALUE, written)
        for side, (passage, written) in enumerate(zip(wording.passages, wording.written, strict=True), 1)
    )
    sources = _sources(conflict, trial, texts, passage_words(conflict))
    return Haystack(tuple(source.document for source in sources), sources)


def _sources(conflict: Conflict, trial: Trial, texts: tuple[str, ...], words: int) -> tuple[Source, ...]:
    """Return a source for each of `texts`, which give the trial's values in their order."""
    return tuple(
        Source(value, Document(conflict.id, language, words, text + BLANK_LINE, text), place / 2)
        for place, (value, language, text) in enumerate(
            zip(conflict.plain, trial.languages, texts, strict=True)
        )
    )
