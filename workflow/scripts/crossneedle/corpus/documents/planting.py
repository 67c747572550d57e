"""Make a fact of aligned values: plant two false values where they agree, and swap them where they differ."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import combinations

from crossneedle.corpus.conflicts import cldr
from crossneedle.corpus.conflicts.false_values import (
    NUMERAL,
    false_values,
    quantities,
    quantity,
    written_like,
)
from crossneedle.corpus.conflicts.quantities import plain_number
from crossneedle.corpus.documents.comparison import Occurrence
from crossneedle.corpus.documents.stated_values import ORDINAL_ENDING, fold_in_place
from crossneedle.corpus.writing import length
from crossneedle.domain.hashing import draw

# Why a value gives no fact.
NOT_A_QUANTITY = "is part of a name, a time of day, or not in plain digits"
TOO_SHORT = "has too few words around it to ask about"
NOT_ALONE = "stands twice in its passage, or beside one of the values that would replace it"
NO_FALSE_VALUES = "has no plausible false values that an answer could not take for citations"
WOULD_NOT_FIT = "cannot be replaced without changing the words beside it"

# A chat system cites its sources by small numbers.
_LOWEST = Decimal(3)
_LOWEST_WITH_DECIMALS = Decimal("0.1")
# Fixed, and not read from the clock, so that a rerun gives the same prompts.
_WRITTEN_IN = 2026
# Every month has these, none can be taken for a month, and all end in "th".
_FALSE_DAYS = (*range(13, 21), *range(24, 29))
_FEWEST_DAYS_APART = 3
_FEWEST_LETTERS = 12
_WORD_FOLLOWS = re.compile(r" [^\W\d]{3}")


class Unusable(Exception):
    """Raised for a value that cannot be replaced. Its argument is the reason."""


@dataclass(frozen=True)
class Slot:
    """A value in its passage, with the digits that another value would replace."""

    occurrence: Occurrence
    # In plain digits, or an ISO date.
    quantity: str
    # The digits of the number, or of the date's day, as a match in the passage.
    numeral: re.Match[str]

    @classmethod
    def of(cls, occurrence: Occurrence, others: Iterable[Occurrence] = ()) -> "Slot":
        """Return the slot of a value, read in a way that `others` allow too, or raise `Unusable`."""
        value, text = occurrence.value, occurrence.statement.text
        readings = [one for one in value.readings if all(one in other.value.readings for other in others)]
        if not readings or (value.form == "date" and readings[1:]):
            raise Unusable(NOT_A_QUANTITY)
        digits = value.readings[readings[0]]
        # Swiss German groups digits with an apostrophe, which `NUMERAL` would not read.
        numeral = digits and NUMERAL.fullmatch(re.sub("(?<=\\d)['’](?=\\d)", ",", text), *digits)
        # In 3万5千, no one numeral holds the value.
        if not numeral or (value.form == "number" and quantities(text[numeral.end() : value.span[1]])):
            raise Unusable(NOT_A_QUANTITY)
        if length("".join(filter(str.isalpha, occurrence.sentence))) < _FEWEST_LETTERS:
            raise Unusable(TOO_SHORT)
        if quantities(numeral.string).count(quantity(numeral)) > 1 and value.form == "number":
            raise Unusable(NOT_ALONE)
        return cls(occurrence, readings[0], numeral)

    @property
    def is_date(self) -> bool:
        """Tell whether the value is a date with a day."""
        return self.occurrence.value.form == "date"

    @property
    def scale(self) -> Decimal:
        """Return what its digits are multiplied by, as by a million in "1.5 million"."""
        return Decimal(self.quantity) / quantity(self.numeral) if quantity(self.numeral) else Decimal(1)

    def written(self, other: str) -> str:
        """Return how the passage would write another quantity in this place, or raise `Unusable`."""
        if other == self.quantity:
            return self.occurrence.statement.value
        return self._written_date(other) if self.is_date else self._written_number(Decimal(other))

    def keeps_its_grammar(self, other: str) -> bool:
        """Tell whether the noun after the number has the same form after `other`."""
        statement = self.occurrence.statement
        if (
            self.is_date
            or self.occurrence.is_year
            or not _WORD_FOLLOWS.match(statement.text, self.numeral.end())
        ):
            return True
        numbers = (quantity(self.numeral), (Decimal(other) / self.scale).normalize() + 0)
        return all(
            len(set(map(one.plural_form, numbers))) == 1 for one in cldr.locales(statement.language)[:1]
        )

    def _written_number(self, number: Decimal) -> str:
        """Return a number with the digits, marks and scale words of this one."""
        statement, digits = self.occurrence.statement, number / self.scale
        if digits in quantities(self.numeral.string):
            raise Unusable(NOT_ALONE)
        decimal_mark = cldr.marks(statement.language)[0] or "."
        for form in (written_like(self.numeral, digits), plain_number(digits).replace(".", decimal_mark)):
            if quantities(form) == [digits]:
                marks = str.maketrans(self.numeral[0], statement.text[slice(*self.numeral.span())])
                return form.translate(marks) + statement.text[self.numeral.end() : statement.span[1]]
        raise Unusable(WOULD_NOT_FIT)

    def _written_date(self, date: str) -> str:
        """Return this date with another day. One in another month or year cannot be written."""
        statement, day = self.occurrence.statement, int(date[-2:])
        if date[:-2] != self.quantity[:-2]:
            raise Unusable(WOULD_NOT_FIT)
        (start, end), text = statement.span, statement.text
        digits = written_like(self.numeral, Decimal(day))
        # An ISO date, or one such as 05.03.2024, keeps its two places.
        if len(self.numeral[0]) == 2 and not any(map(str.isalpha, statement.value)):
            digits = digits.rjust(2, written_like(self.numeral, Decimal(0)))
        rest = re.sub(f"^{ORDINAL_ENDING}", lambda old: _ending(day, old[0]), text[self.numeral.end() : end])
        return text[start : self.numeral.start()] + digits + rest


def _ending(day: int, old: str) -> str:
    """Return the ordinal ending of a day in English, or none for French "1er"."""
    return "" if old == "er" else {1: "st", 2: "nd", 3: "rd"}.get(day if day < 20 else day % 10, "th")


def planted_values(slot: Slot, seed: int) -> tuple[str, str]:
    """Return two false values for a slot, or raise `Unusable`. Only its passage and `seed` decide."""
    options = _false_dates(slot) if slot.is_date else _false_numbers(slot)
    if not options:
        raise Unusable(NO_FALSE_VALUES)
    key = (slot.occurrence.sentence, slot.quantity)
    low, high = min(options, key=lambda pair: draw(seed, "documents", *key, pair[0], pair[1]))
    return (high, low) if draw(seed, "documents order", *key) % 2 else (low, high)


def _false_numbers(slot: Slot) -> Sequence[tuple[str, str]]:
    """Return the pairs of false numbers that have the fewest flaws."""
    is_whole = slot.scale == 1 and not slot.numeral["decimals"]
    lowest = _LOWEST if is_whole else _LOWEST_WITH_DECIMALS
    options = [
        (flaws, (plain_number(low * slot.scale), plain_number(high * slot.scale)))
        for flaws, (low, high) in false_values(
            slot.numeral, is_year=slot.occurrence.is_year, present=_WRITTEN_IN, lowest=lowest
        )
        if not flaws.converted
    ]
    fewest = min((flaws for flaws, _ in options), default=None)
    return [pair for flaws, pair in options if flaws == fewest]


def _false_dates(slot: Slot) -> Sequence[tuple[str, str]]:
    """Return pairs of other days in the same month, nearest first, that are no numbers of the passage."""
    true, taken = int(slot.quantity[-2:]), quantities(fold_in_place(slot.numeral.string))
    days = sorted((day for day in _FALSE_DAYS if day not in taken), key=lambda day: abs(day - true))[:6]
    return [
        (f"{slot.quantity[:-2]}{early}", f"{slot.quantity[:-2]}{late}")
        for early, late in combinations(sorted(days), 2)
        if late - early >= _FEWEST_DAYS_APART
    ]


def can_be_cited(slot: Slot) -> bool:
    """Tell whether a value is so small a whole number that an answer could hold it as a citation."""
    return slot.quantity.isdecimal() and int(slot.quantity) < _LOWEST
