"""Find the numbers, dates and times in a reply or a document, and compare them across languages."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import product

import regex

from crossneedle.corpus.conflicts.false_values import NUMERAL, digits_of
from crossneedle.corpus.documents import units
from crossneedle.corpus.documents.model import PagePassage
from crossneedle.corpus.documents.stated_values import stated_values
from crossneedle.domain.trials import Document
from crossneedle.scoring.number_words import spelt_forms
from crossneedle.scoring.text import fold

_MINUS = regex.compile(r"(?:^|[\s(:])[-−]$")
# A smaller number may well have been counted or converted, and so stand in no document.
_FEWEST_DIGITS_COPIED = 3
# A model may rightly turn the years of these languages' calendars into ours.
_WITH_OTHER_ERAS = ("arb", "fas", "heb", "jpn", "tha")


@dataclass(frozen=True)
class Amount:
    """A number, a date or a time in a text."""

    # All that it can mean, as plain digits or an ISO date.
    readings: frozenset[str]
    unit: str = ""
    digits: str = ""  # as written
    is_a_time: bool = False

    def equals(self, other: "Amount") -> bool:
        """Tell whether two amounts are plainly the same. A time is read on a clock of twelve hours."""
        if self.is_a_time and self.digits.strip("0") != other.digits.strip("0"):
            return False
        same_unit = self.unit == other.unit or not (self.unit and other.unit)
        return same_unit and not self.readings.isdisjoint(other.readings)

    def is_part_of(self, other: "Amount") -> bool:
        """Tell whether it equals the other, or is the year of that date."""
        is_its_year = any(date.startswith(f"{self.digits}-") for date in other.readings)
        return self.equals(other) or (is_its_year and bool(self.digits) and not self.unit)

    def may_equal(self, other: "Amount") -> bool:
        """Tell whether two amounts could be one: in other units, on another clock, or a date and its year."""
        pairs = list(product(self.readings, other.readings))
        if units.are_convertible(self.unit, other.unit):
            return any(units.are_same_amount(a, self.unit, b, other.unit) for a, b in pairs)
        is_part = self.is_part_of(other) or other.is_part_of(self) or any(a == b for a, b in pairs)
        return is_part or units.may_be_converted(self.unit, other.unit)

    def stands_in(self, document: Document) -> bool:
        """Tell whether a document gives it, in digits or in words."""
        if any(map(self.equals, amounts_in(document.body, document.language)[0])):
            return True
        spelt = _spelt(self, document.language)
        return not self.unit and (
            self.digits in _numerals_in(document.body) or any(one in fold(document.body) for one in spelt)
        )

    def is_invented_for(self, document: Document) -> bool:
        """Tell whether it is a long number, such as a year, that a document does not hold in any form."""
        if self.unit or len(self.digits) < _FEWEST_DIGITS_COPIED or document.language[:3] in _WITH_OTHER_ERAS:
            return False
        stated = (one for one in amounts_in(document.body, document.language)[0] if not one.unit)
        return not (self.stands_in(document) or any(map(self.may_equal, stated)))


def without(amounts: Sequence[Amount], others: Sequence[Amount]) -> list[Amount]:
    """Return the amounts that equal none of the `others`."""
    return [one for one in amounts if not any(map(one.equals, others))]


@lru_cache(maxsize=4096)
def amounts_in(text: str, language: str) -> tuple[list[Amount], str]:
    """Return the amounts in a text, and the text without them."""
    amounts, rest = [], text
    for one in reversed(stated_values(PagePassage(text), language)):
        start, end = one.span
        sign = "-" if _MINUS.search(text[max(0, start - 2) : start]) else ""
        readings = frozenset(sign + reading for reading in one.readings)
        amounts.append(Amount(readings, one.unit, digits_of(text[start:end]), one.form == "time"))
        rest = f"{rest[:start]} {rest[end:]}"
    return amounts[::-1], rest


@lru_cache(maxsize=1024)
def _numerals_in(text: str) -> set[str]:
    """Return the digits of every number in a text, whether or not it states an amount."""
    return {
        digits_of(one)
        for one in (*(found[0] for found in NUMERAL.finditer(text)), *regex.findall(r"\d+", text))
    }


def _spelt(amount: Amount, language: str) -> Iterator[str]:
    """Yield the ways to write an amount in words, if it is a whole number."""
    for reading in amount.readings:
        if reading.isdecimal() and len(reading) <= 9:
            yield from spelt_forms(int(reading), language, "cardinal")


@cache
def number_words(languages: tuple[str, ...]) -> dict[str, str]:
    """Return the number that each word for 2 to 20 means. The word for 1 is too often an article."""
    spelt = ((number, spelt_forms(number, tag, "cardinal")) for tag in languages for number in range(2, 21))
    return {word: str(number) for number, words in spelt for word in words}
