"""Find a fact's values in an answer by their written forms: numbers, dates, names and other words."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

import regex

from crossneedle.corpus.conflicts import cldr
from crossneedle.corpus.conflicts.quantities import plain_number
from crossneedle.domain.conflicts import Value, Wording
from crossneedle.domain.errors import UserError
from crossneedle.domain.vocabulary import SOURCE_LANGUAGE
from crossneedle.scoring.dates import dates, fields_of, find_dates, find_times, time_of
from crossneedle.scoring.lexicon import LEXICON, entries
from crossneedle.scoring.number_words import find_number_words, is_in_a_larger_number
from crossneedle.scoring.numerals import (
    SURE_SCALES,
    Numeral,
    find_numerals,
    is_another_version,
    numerals,
    scale_after,
)
from crossneedle.scoring.spellings import spellings_of
from crossneedle.scoring.text import FoldedText, Hit, splits_a_span

# The lists of words here are model-written. This one joins two answers: "13. oder 27. Oktober".
_OR = regex.compile(
    r"[ .,]*(?:[/–、-]|or|and|to|vs|oder|und|bzw|или|либо|и|або|veya|ya da|ve"
    r"|或者?|还是|和|または|か|또는|ou?|[yeu]"
    r"|et|η|και|sau|și|hoặc|hay|và|او|و|או|या|और|বা|หรือ|และ|atau|lub|albo|ili|eller|au)[ .]*(?:the )?"
)
# "Source 2" and "two sources" speak of the haystack.
_SOURCE = (
    r"(?:source|do[ck]ument|passage|text|quelle|источник|документ|текст|kayna|belge|fuente|surs|πηγ)\p{L}*"
    r"|来源|文档|文本|资料|段落|nguồn|(?:ال)?مصدر|स्रोत|แหล่ง"
)
_BEFORE_SOURCE = regex.compile(rf" ?[个份]?(?:{_SOURCE})")
_AFTER_SOURCE = regex.compile(rf"(?<=(?:{_SOURCE}) ?#?)")
_THAI_YEAR = regex.compile(r"(?<=(?:พ\.? ?ศ\.?|ปี) ?)")
_MONEY = regex.compile(r"\p{Sc} ?(\d+(?:\.\d\d?)?) ?([kKMB])")
YES_OR_NO = frozenset(map(cldr.folded, entries("yes", LEXICON) | entries("no", LEXICON)))
# A yes or a no is a reply only as a clause of its own, or after a copula.
_BEFORE_A_REPLY = regex.compile(r"(?:\A|[^\p{L}\p{M}\d ]|\b(?:is|ist|lautet|est|es|é)|是) *", regex.REVERSE)
_AFTER_A_REPLY = regex.compile(r" *(?:\Z|[^\p{L}\p{M}\d '-]|- )|的|です")
_QUOTED_LETTERS = 16


class ValueMatch(NamedTuple):
    """A value that was found, with its span in the text as it was written."""

    value: str
    start: int
    end: int
    # False where the words are more likely ordinary ones, as "one" is in "one of the sources".
    counts: bool = True


class ValueFinder:
    """A matcher for `values` as `languages` and English write them. `known` is the answer's language.

    A part of a value, such as a surname or a date's year, counts only if `wordings` are given, and only if
    they do not use it for something else.
    """

    def __init__(
        self,
        values: Sequence[Value],
        languages: Collection[str],
        wordings: Mapping[str, Wording] | None,
        known: str | None,
    ) -> None:
        self._languages = tuple(sorted({*languages, SOURCE_LANGUAGE}))
        self._wordings, self._known = wordings, known
        self._spellings = spellings_of(tuple(values))
        self._written = {one.id: one.spellings or (one.quantity or "",) for one in reversed(values)}
        self._times = [(one.id, time) for one in values if (time := time_of(one))]
        quantities = [(one.id, given, fields_of(given)) for one in values if (given := _quantity_of(one))]
        self._dates = [(value, fields) for value, _, fields in quantities if fields]
        self._numbers = [(value, Decimal(quantity)) for value, quantity, fields in quantities if not fields]
        self._refuse_clashes()

    def find(self, written: str) -> Iterator[ValueMatch]:
        """Yield each value in order. The longest match wins."""
        text = FoldedText(written, self._languages)
        by_span: dict[tuple[int, int], list[Hit]] = {}
        for hit in self._hits(text):
            by_span.setdefault((hit.start, -hit.end), []).append(hit)
        kept, reached = [], 0
        for _, hits in sorted(by_span.items()):
            best = min(hits, key=lambda one: (one.rank, one.weak, bool(one.part)))
            if best.start >= reached:
                reached = best.end
                is_clear = all(one.value == best.value for one in hits if one.rank == best.rank)
                if is_clear and (best.weak or not best.part or self._is_distinctive(best.part)):
                    kept.append(best)
        for index, hit in enumerate(kept):
            beside = (_are_alternatives(hit, one, text) for one in kept[max(0, index - 1) : index + 2])
            counts = not hit.weak or (self._wordings is not None and any(beside))
            if hit.value is not None and (counts or not hit.part):
                yield ValueMatch(hit.value, *text.span(hit.start, hit.end), counts)

    def _hits(self, text: FoldedText) -> Iterator[Hit]:
        """Yield every candidate match of a number, a date, a time or a spelling. They may overlap."""
        found = numerals(text)
        spans = [(one.start, one.end) for one in found]
        hits = [
            hit for value, number in self._numbers for hit in self._number_hits(value, number, text, found)
        ]
        if self._dates:
            stated = dates(text, self._known)
            yield from (
                hit for value, fields in self._dates for hit in find_dates(value, fields, text, stated)
            )
        if self._times:
            yield from find_times(self._times, text.letters)
        for spelling in self._spellings:
            hits += (
                hit._replace(weak=True)
                if _is_yes_or_no_within_sentence(hit, text) and not self._is_quoted(hit, text)
                else hit
                for hit in spelling.find(text)
                if not self._is_in_a_number(hit, spelling.value, text)
            )
        small = {value for value, number in self._numbers if number in (1, 2)}
        for hit in hits:
            if not splits_a_span(hit.start, hit.end, spans) and not (
                hit.value in small and _refers_to_sources(hit, text)
            ):
                yield hit

    def _number_hits(
        self, value: str, number: Decimal, text: FoldedText, found: Sequence[Numeral]
    ) -> Iterator[Hit]:
        """Yield the candidate matches of one number: in digits, in words, and as a Thai year."""
        for hit in find_numerals(value, number, text, found, self._known):
            if not is_another_version(text, hit, self._written[value]):
                yield hit
        yield from find_number_words(value, number, text)
        if "tha" in self._languages and 1000 < number < 2200:
            years = find_numerals(value, number + cldr.BUDDHIST_ERA, text, found, self._known)
            yield from (one for one in years if _THAI_YEAR.match(text.letters, one.start))

    def _is_in_a_number(self, hit: Hit, value: Value, text: FoldedText) -> bool:
        """Tell whether a spelling is part of a larger number, as "twenty" is in "twenty-five"."""
        if value.kind != "number" or any(map(str.isdecimal, text.letters[hit.start : hit.end])):
            return False
        number = Decimal(value.quantity or 10)
        return any(is_in_a_larger_number(text, hit.start, hit.end, number, one) for one in self._languages)

    def _is_quoted(self, hit: Hit, text: FoldedText) -> bool:
        """Tell whether a hit has the same letters around it as its value has in a passage."""
        return any(
            text.letters.endswith(before[-_QUOTED_LETTERS:], 0, hit.start)
            and text.letters.startswith(after[:_QUOTED_LETTERS].rstrip(" .。"), hit.end)
            for wording in (self._wordings or {}).values()
            for passage in map(cldr.folded, wording.passages)
            for before, after in pairwise(passage.split(text.letters[hit.start : hit.end]))
            # A passage that is the value alone would be quoted by any sentence.
            if any(map(str.isalpha, before + after))
        )

    def _is_distinctive(self, part: str) -> bool:
        """Tell whether a part of a value points to it: the conflict's texts do not use it otherwise."""
        return self._wordings is not None and part not in self._context

    @cached_property
    def _context(self) -> str:
        """Return the question and the passages, folded and without their values."""
        wordings = (self._wordings or {}).values()
        texts = [one.question for one in wordings]
        texts += (
            a.replace(b, " ") for one in wordings for a, b in zip(one.passages, one.written, strict=True)
        )
        return cldr.folded("\n".join(texts))

    def _refuse_clashes(self) -> None:
        """Raise UserError if a spelling is empty, or is given for two values."""
        owners: dict[str, Value] = {}
        for spelling in self._spellings:
            value = spelling.value
            if not spelling.letters:
                raise UserError(
                    f"spellings: {spelling.written!r}, given for {value.id}, is empty.\n"
                    "Write the value as the model wrote it, or remove the entry."
                )
            owner = owners.setdefault(spelling.letters, value)
            # 1.125 is one number in English and another in German.
            if owner.id != value.id and not (owner.quantity and value.quantity):
                raise UserError(
                    f"spellings: {spelling.written!r} is given for {value.id}, but it matches {owner.id}.\n"
                    "A spelling can stand for one value only: remove it, or list it under that one alone."
                )


def with_scales(values: Sequence[Value], wordings: Mapping[str, Wording]) -> tuple[Value, ...]:
    """Return the values, plus a scaled copy of any that a passage scales: 5000000 for 5 in "5 million"."""
    scaled = []
    for language, wording in wordings.items():
        for value, passage, written in zip(values, wording.passages, wording.written, strict=True):
            if value.quantity and not fields_of(value.quantity):
                number = Decimal(value.quantity)
                for after in passage.split(written)[1:]:
                    if power := _scale_of(after[:24], language):
                        scaled.append(
                            replace(value, spellings=(), quantity=plain_number(number.scaleb(power)))
                        )
    return (*values, *dict.fromkeys(scaled))


@lru_cache(maxsize=64)
def _scale_of(after: str, language: str) -> int:
    """Return the power of ten that the words after a number give it, or 0 if they may be a unit."""
    letters = cldr.folded(after)
    power, end = max(scale_after(letters, 0, one) for one in (language, SOURCE_LANGUAGE))
    return 0 if cldr.is_doubtful(letters[:end]) and not after.startswith(SURE_SCALES) else power


def _quantity_of(value: Value) -> str | None:
    """Return the number or date that a value stands for. "$740M" is one, though it is stored as text."""
    for money in filter(None, map(_MONEY.fullmatch, () if value.quantity else value.spellings)):
        return plain_number(Decimal(money[1]).scaleb(cldr.scales(SOURCE_LANGUAGE)[money[2].lower()]))
    return value.quantity


def _is_yes_or_no_within_sentence(hit: Hit, text: FoldedText) -> bool:
    """Tell whether a hit is a word for yes or no that is part of a sentence: "there is no fee"."""
    if text.letters[hit.start : hit.end] not in YES_OR_NO:
        return False
    return not (
        _BEFORE_A_REPLY.match(text.letters, 0, hit.start) and _AFTER_A_REPLY.match(text.letters, hit.end)
    )


def _are_alternatives(hit: Hit, other: Hit, text: FoldedText) -> bool:
    """Tell whether `other` is a sure match of a rival value, joined to `hit` by a word such as "or"."""
    gap = text.letters[min(hit.end, other.end) : max(hit.start, other.start)]
    is_sure = not other.weak or text.letters[other.start : other.end] in YES_OR_NO
    return other.value not in (None, hit.value) and is_sure and bool(_OR.fullmatch(gap))


def _refers_to_sources(hit: Hit, text: FoldedText) -> bool:
    """Tell whether a number labels or counts the sources, as in "source 2" and "two sources"."""
    is_counted = (
        text.letters[hit.start].isalpha() and hit.rank and _BEFORE_SOURCE.match(text.letters, hit.end)
    )
    return bool(is_counted or _AFTER_SOURCE.match(text.letters, hit.start))
