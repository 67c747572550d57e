"""Find the unit or the currency beside a number, and convert between units."""

from fractions import Fraction
from functools import cache

import regex

from crossneedle.corpus.conflicts import cldr
from crossneedle.domain.vocabulary import SOURCE_LANGUAGE

YEARS = "duration-year"
# Each unit's size in the smallest of its kind.
_SIZES = {
    "duration-second": 1,
    "duration-minute": 60,
    "duration-hour": 3600,
    "duration-day": 86_400,
    "duration-week": 7 * 86_400,
    "duration-month": 2_629_800,
    YEARS: 12 * 2_629_800,
    **{
        f"digital-{prefix}byte": 1000**power
        for power, prefix in enumerate(["", "kilo", "mega", "giga", "tera"])
    },
}
# A month has 28 to 31 days, and a gigabyte 1,000 or 1,024 megabytes.
_ROUNDING = Fraction(9, 100)
_SIGNS = {
    "%": "concentr-percent",
    "٪": "concentr-percent",
    "$": "USD",
    "€": "EUR",
    "£": "GBP",
    **dict.fromkeys(("°", "º", "degree", "degrees", "grad", "degrés", "grados", "градус", "度"), "degrees"),
    # A discount of 20% is 8折, and a share of 20% is 2成 or 2割.
    **dict.fromkeys("折成割", "tenths"),
}
# Other units of one or two Latin letters are too often words, as "in" is.
_SHORT = frozenset({"km", "cm", "mm", "kg", "g", "ml", "lb", "oz", "ft", "mi", "ms", "°c", "°f", "an"})
_LETTER = r"[\p{Latin}\p{Cyrillic}\p{Greek}\p{Arabic}\p{Hebrew}\p{Devanagari}]"
_SIGN_BEFORE = regex.compile(r"(%|\p{Sc}|\b(?:usd|eur|gbp|chf)) ?", regex.REVERSE)
# A range names its unit once, after its second number.
_REST_OF_A_RANGE = regex.compile(r"(?: ?[-–至到] ?| \p{L}{1,3} )\d+(?:[.,]\d+)?")
# Translators turn amounts in these into others, in a unit that we may not know.
_OFTEN_CONVERTED = regex.compile(
    r"[A-Z]{3}|\p{Sc}|degrees|temperature.*|.*-(?:inch|foot|yard|mile|pound|ounce|stone|gallon|pint|acre)"
)
_MONEY_OR_SHARE = regex.compile(r"[A-Z]{3}|\p{Sc}|concentr-percent")
_SIGN_AFTER = regex.compile(r" ?(\p{Sc})")


def unit_beside(folded: str, start: int, end: int, language: str) -> str:
    """Return the id of the unit or currency of the number at this place in a folded text, or ""."""
    ids = _unit_ids(language)
    if rest := _REST_OF_A_RANGE.match(folded, end):
        end = rest.end()
    if found := _unit_pattern(language).match(folded, end):
        return ids[found[1] or found[2]]
    sign = _SIGN_AFTER.match(folded, end) or _SIGN_BEFORE.match(folded, max(0, start - 5), start)
    return ids.get(sign[1], sign[1]) if sign else ""


def are_convertible(one: str, other: str) -> bool:
    """Tell whether amounts in these two units can be compared, as days and weeks can."""
    return one in _SIZES and other in _SIZES and one.split("-")[0] == other.split("-")[0]


def are_unrelated(one: str, other: str) -> bool:
    """Tell whether one unit is of time and the other of money or per cent, which no one confuses."""
    return any(
        a.startswith("duration") and _MONEY_OR_SHARE.fullmatch(b) for a, b in ((one, other), (other, one))
    )


def may_be_converted(one: str, other: str) -> bool:
    """Tell whether unequal numbers in these units could be one amount. An unknown unit is ""."""
    return (one != other or one == "degrees") and any(map(_OFTEN_CONVERTED.fullmatch, (one, other)))


def are_same_amount(number: str, unit: str, other_number: str, other_unit: str) -> bool:
    """Tell whether two amounts in convertible units are the same but for rounding: 30 days and 1 month."""
    one, other = Fraction(number) * _SIZES[unit], Fraction(other_number) * _SIZES[other_unit]
    return bool(abs(one - other) <= _ROUNDING * max(one, other))


@cache
def _unit_ids(language: str) -> dict[str, str]:
    """Return the id of each unit and currency by its names. English abbreviations serve every language."""
    english = {word: unit for word, unit in cldr.unit_ids(SOURCE_LANGUAGE).items() if len(word) <= 3}
    names = english | cldr.unit_ids(language) | cldr.currency_ids(language)
    return {
        word: unit
        for word, unit in names.items()
        if word in _SHORT or unit.startswith("digital") or not regex.fullmatch(r"[a-z]{1,2}", word)
    } | _SIGNS


@cache
def _unit_pattern(language: str) -> regex.Pattern[str]:
    """Return a pattern for a unit after a number. A long name may have an ending, as "Tagen" has."""
    every = cldr.any_of(_unit_ids(language))
    long = cldr.any_of(word for word in _unit_ids(language) if len(word) >= 4)
    ends = rf"(?!(?<={_LETTER}){_LETTER})"
    return regex.compile(rf"[ -]?(?:({every}){ends}|({long}){_LETTER}{{1,4}}{ends})")
