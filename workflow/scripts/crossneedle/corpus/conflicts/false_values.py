"""Invent two false values for a number in a real passage, and write them as the passage would.

Translators often keep the English decimal and thousands marks, which their own locale would misread.
Prompts depend on these functions, so their results must not change.
"""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cache
from typing import NamedTuple, TypeVar

from babel import Locale
from babel.plural import PluralRule

from crossneedle.domain.hashing import draw

_Number = TypeVar("_Number")

# A mark before three digits groups them, after pairs in Hindi. One before fewer is the decimal mark.
NUMERAL = re.compile(
    r"\d{1,3}(?:(?:,\d\d)*[.,،٬ \u00a0\u2009\u202f]\d{3})*(?:[.,،٫](?P<decimals>\d\d?))?(?!\d)|\d+"
)

_MAJORITY = Decimal("50.001")
_MOST_YEARS_OFF = 10
_THOUSANDTHS_OFF = range(50, 251)
_PER_CENT = re.compile(r" ?(%|per ?cent)")
# As in "340 miles (550 km)", on either side.
_BEFORE_CONVERSION = re.compile(r"( to [\d,.]+)?( [a-z]+){1,2} \([\d,.]+ [a-z]")
_AFTER_CONVERSION = re.compile(r"\d( [a-z]+){1,2} \($")
# A fixed set, so that the choice of values does not depend on a study's languages.
_PLURAL_LANGUAGES = ("ar", "de", "el", "en", "es", "hi", "ro", "ru", "th", "tr", "vi", "zh")
_SPELT = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen twenty"
)


def quantity(numeral: re.Match[str]) -> Decimal:
    """Return the number that a match of `NUMERAL` stands for."""
    return Decimal(re.sub(r"\D", "", numeral[0])).scaleb(-len(numeral["decimals"] or ""))


def quantities(text: str) -> list[Decimal]:
    """Return every number that is written in digits in `text`."""
    return [quantity(numeral) for numeral in NUMERAL.finditer(text)]


def digits_of(text: str) -> str:
    """Return the digits of a text, of whatever script, in ASCII."""
    return "".join(str(unicodedata.decimal(sign)) for sign in text if sign.isdecimal())


def written_like(numeral: re.Match[str], value: Decimal) -> str:
    """Return `value` in the numeral's digits and with its marks. It must need no more marks than that has."""
    zero = ord(numeral[0][0]) - unicodedata.decimal(numeral[0][0])
    plain = f"{value:.{len(numeral['decimals'] or '')}f}".replace(".", "")
    digits = [chr(zero + int(digit)) for digit in plain]
    backwards = [digits.pop() if old.isdecimal() else old for old in reversed(numeral[0]) if digits]
    return "".join([*digits, *reversed(backwards)])


class Flaws(NamedTuple):
    """The signs that would betray a pair of values as false, worst first, so the best pair sorts first."""

    # The truth stands beside it in another unit.
    converted: bool
    less_round: bool
    # In how many languages the noun beside it would need another form.
    plurals: int
    # How far off the values are, if one passes another number, as the start of a range may pass its end.
    out_of_order: Decimal
    # As 19 is part of 1943.
    part_of_a_number: bool
    # Turkish joins a suffix to a number, which follows the sound of its last word.
    other_ending: bool


def false_values(
    numeral: re.Match[str], question: str = "", *, is_year: bool, present: int, lowest: Decimal
) -> Iterator[tuple[Flaws, tuple[Decimal, Decimal]]]:
    """Yield (flaws, pair) for each plausible pair of false values for a number in a paragraph.

    One is as far below the number as the other is above, and neither stands in the paragraph or the question,
    or is under `lowest`. A year should stay on its side of `present`, in which the paragraph was written.
    """
    true, text = quantity(numeral), f"{numeral.string} {question}"
    is_per_cent = bool(_PER_CENT.match(text, numeral.end()))
    others = set(quantities(text))
    if is_year:
        others.add(present + Decimal("0.5"))
    if is_per_cent:
        others.add(_MAJORITY)
    others.discard(true)
    words = set(re.findall("[a-z]+", text.lower()))
    taken = others | {Decimal(number) for number, word in enumerate(_SPELT.split()) if word in words}
    # Per cents stay under 100, and no number gains a group of digits.
    ceiling = 100 if is_per_cent else 10 ** max(len(str(int(true))), 3)
    converted = _BEFORE_CONVERSION.match(text, numeral.end()) or _AFTER_CONVERSION.search(
        text[: numeral.start()]
    )
    unit = Decimal(1) if is_year else _last_nonzero_place(true)
    for distance in map(Decimal, range(1, _MOST_YEARS_OFF + 1)) if is_year else _distances(true, unit):
        low, high = pair = (true - distance, true + distance)
        if low < lowest or high >= ceiling or taken.intersection(pair):
            continue
        # 8.0 would be answered as 8.
        if unit < 1 and any(_last_nonzero_place(value) != unit for value in pair):
            continue
        flaws = Flaws(
            converted=bool(converted) and not is_year,
            less_round=distance % unit != 0,
            # A year counts nothing.
            plurals=0 if is_year else _plural_changes(true, *pair),
            out_of_order=distance / true if any(low < other < high for other in others) else Decimal(0),
            part_of_a_number=any(written_like(numeral, value) in text for value in pair),
            other_ending=distance % (10 * unit) != 0,
        )
        yield flaws, pair


def true_and_false(true: _Number, false: Sequence[_Number], seed: int, fact: str) -> tuple[_Number, _Number]:
    """Return the true value and one of the two false ones. The seed decides which, and their order."""
    rival = false[draw(seed, "false value", fact) % 2]
    return (true, rival) if draw(seed, "true first", fact) % 2 else (rival, true)


def _last_nonzero_place(number: Decimal) -> Decimal:
    """Return the place value of the last digit that is not zero: 100 for 5,100, and 0.1 for 8.8."""
    return Decimal(10) ** int(number.normalize().as_tuple().exponent)


def _distances(true: Decimal, unit: Decimal) -> set[Decimal]:
    """Return how far a false value may be from `true`: a twentieth to a quarter of it, or one step.

    A step is `unit`, or half of a `unit` above 1, so that 20 can become 15 and 25.
    """
    steps = [unit, unit / 2] if unit > 1 else [unit]
    near = {step * math.floor(true * off / 1000 / step) for step in steps for off in _THOUSANDTHS_OFF}
    return (near | {steps[-1]} if steps[-1] * 20 > true else near) - {Decimal(0)}


def _plural_changes(*numbers: Decimal) -> int:
    """Count the extra plural forms that a noun needs after these numbers, summed over twelve languages."""
    return sum(len(set(map(plural_form, numbers))) - 1 for plural_form in _plural_forms())


@cache
def _plural_forms() -> list[PluralRule]:
    return [Locale(code).plural_form for code in _PLURAL_LANGUAGES]
