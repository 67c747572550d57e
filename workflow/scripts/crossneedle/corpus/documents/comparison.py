"""Tell whether two values in aligned sentences are the same, differ, or cannot be compared."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import product
from typing import Literal

import regex

from crossneedle.corpus.conflicts import cldr
from crossneedle.corpus.documents.model import Span, Statement
from crossneedle.corpus.documents.stated_values import StatedValue, fold_in_place
from crossneedle.corpus.documents.units import (
    YEARS,
    are_convertible,
    are_same_amount,
    are_unrelated,
    may_be_converted,
    unit_beside,
)
from crossneedle.domain.conflicts import BLANK

Relation = Literal["same", "different", "incomparable"]

_YEAR = regex.compile(r"(?:1[5-9]|20)\d\d")
_PLAIN_NUMBER = regex.compile(r"-?\d+(?:\.\d+)?")
_GROUP_MARK = regex.compile(r"(?<=\d)\W{1,2}(?=\d{3}(?!\d))")
_HOURS_ON_A_CLOCK = 12
_ON_A_CLOCK = regex.compile(r"(?P<hour>[01]?\d|2[0-4])(?:\.(?P<minute>[0-5]\d)|(?P<mark> ?h\b))?(?![.,]?\d)")


@dataclass(frozen=True, eq=False)
class Occurrence:
    """A value with the sentence, the passage and the file in which it stands."""

    value: StatedValue
    statement: Statement
    # The index of its passage in the page, and how far into the page that is, from 0 to 1.
    passage: int
    depth: float

    @cached_property
    def sentence(self) -> str:
        """Return the text of its sentence."""
        return self.statement.text[slice(*self.statement.sentence)]

    @cached_property
    def template(self) -> str:
        """Return its sentence with every number made the same, so that likeness rests on the words alone."""
        return regex.sub(r"\d+(?:[.,]\d+|\s\d{3}(?!\d))*", "10", self.sentence)

    @property
    def without_value(self) -> str:
        """Return its sentence with a blank in its place."""
        return self.sentence[: _offset(self, 0)] + BLANK + self.sentence[_offset(self, 1) :]

    @property
    def is_year(self) -> bool:
        """Tell whether the value looks like a year."""
        written = fold_in_place(self.statement.value)
        return self.value.unit in ("", YEARS) and bool(_YEAR.fullmatch(written))

    def shared_reading(self, other: "Occurrence") -> list[tuple[str, Span | None]]:
        """Return its readings that `other` has too, each with the digits that would be replaced."""
        return [reading for reading in self.value.readings.items() if reading[0] in other.value.readings]


def relation(one: Occurrence, other: Occurrence) -> Relation:
    """Return how two values stand to each other, if they are in the same place of the same statement."""
    a, b = one.value, other.value
    readings = list(product(a.readings, b.readings))
    if a.form == b.form == "number" and a.unit and b.unit and a.unit != b.unit:
        if not are_convertible(a.unit, b.unit):
            # 10 € and $10, or one unit that was taken for another.
            is_same = one.shared_reading(other) and not are_unrelated(a.unit, b.unit)
            return "same" if is_same else "incomparable"
        return "same" if any(are_same_amount(x, a.unit, y, b.unit) for x, y in readings) else "different"
    if {a.form, b.form} == {"name", "number"} and one.shared_reading(other):
        return "same"
    if {a.form, b.form} == {"time", "number"}:
        return _relation_to_time(*((one, other) if b.form == "time" else (other, one)))
    if a.form == b.form and any(x == y or (a.form == "date" and _is_same_day(x, y)) for x, y in readings):
        return "same"
    return "different" if _are_of_one_kind(one, other) else "incomparable"


def is_missing_from(one: Occurrence, other: Occurrence) -> bool:
    """Tell whether the sentence of `other` lacks the value of `one`, in digits and in words.

    It guards against values that were misread, or that a translator spelt out.
    """
    if one.value.form != "number" and one.value.form != "name":
        return True
    own, theirs = (_digit_runs(side, one.value.unit) for side in (one, other))
    digits = regex.sub(r"\D", "", fold_in_place(one.statement.value))
    if digits and own.count(digits) <= theirs.count(digits) and one.value.unit == other.value.unit:
        return False
    words = cldr.folded(other.without_value.replace(BLANK, " "))
    return not any(pattern.search(words) for pattern in _in_words(one.value, other.statement.language))


def _are_of_one_kind(one: Occurrence, other: Occurrence) -> bool:
    """Tell whether two unequal values could answer the same question, as two years could."""
    forms = {one.value.form, other.value.form}
    if _differ_by_a_scale(one.value, other.value):
        return False
    if forms == {"name", "number"}:
        is_as_long = len(one.statement.value) == len(other.statement.value)
        is_bare = not (one.value.unit or other.value.unit or one.is_year or other.is_year)
        return (is_as_long and is_bare) or (one.is_year and other.is_year)
    if len(forms) > 1 or one.is_year != other.is_year or may_be_converted(one.value.unit, other.value.unit):
        return False
    if forms == {"number"}:
        low, high = sorted(Decimal(next(iter(side.value.readings))) for side in (one, other))
        if one.value.unit and other.value.unit:
            return True
        # "From 9 to 5" is "von 9 bis 17".
        is_the_hour = high - low == _HOURS_ON_A_CLOCK and low <= _HOURS_ON_A_CLOCK
        # Where the original has "a" or "both", many a translation has a digit.
        is_a_word = low < 4 and high > 10 * low
        return not (is_the_hour or is_a_word)
    return True


def _differ_by_a_scale(one: StatedValue, other: StatedValue) -> bool:
    """Tell whether two numbers would be equal but for a scale word that went unread, as in £125m or 68k."""
    readings = [next(iter(side.readings)) for side in (one, other)]
    if not all(map(_PLAIN_NUMBER.fullmatch, readings)):
        return False
    low, high = sorted(map(Decimal, readings))
    return any(high == low.scaleb(power) for power in (3, 4, 6, 8, 9))


def _relation_to_time(number: Occurrence, time: Occurrence) -> Relation:
    """Return how a number stands to a time of day. Only one such as 16.30 or "16 h" can differ from it."""
    found = _ON_A_CLOCK.match(fold_in_place(number.sentence), _offset(number, 0))
    if not found:
        return "incomparable"
    if f"{int(found['hour']) % _HOURS_ON_A_CLOCK}:{found['minute'] or '00'}" in time.value.readings:
        return "same"
    return "different" if (found["minute"] or found["mark"]) and not number.value.unit else "incomparable"


def _is_same_day(one: str, other: str) -> bool:
    """Tell whether two ISO dates are the same, though one may lack its year."""
    return one[-5:] == other[-5:] and "--" in (one[:2], other[:2])


def _digit_runs(occurrence: Occurrence, unit: str) -> list[str]:
    """Return the digits of each number in its sentence that could be in `unit`, without their marks."""
    joined, language = _GROUP_MARK.sub("", fold_in_place(occurrence.sentence)), occurrence.statement.language
    return [
        regex.sub(r"\D", "", run[0])
        for run in regex.finditer(r"\d+(?:[.,]\d+)*", joined)
        if not (unit and are_unrelated(unit, unit_beside(joined, *run.span(), language)))
    ]


def _offset(occurrence: Occurrence, side: int) -> int:
    """Return where a value starts (0) or ends (1) within its sentence."""
    return occurrence.statement.span[side] - occurrence.statement.sentence[0]


def _in_words(value: StatedValue, language: str) -> Iterator[regex.Pattern[str]]:
    """Yield a pattern for each way to spell out a whole number in `language`."""
    letter = r"[\p{Latin}\p{Cyrillic}\p{Greek}]"
    for reading in filter(str.isdecimal, value.readings):
        for word in cldr.spelt(int(reading), language):
            yield regex.compile(rf"(?<!{letter}){regex.escape(word)}(?!{letter})")
