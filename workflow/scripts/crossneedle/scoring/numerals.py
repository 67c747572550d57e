"""Find a number in digits: 1,500 and 1.500, but also 3.5万 and "2 milyon 350 bin".

Nothing is parsed. Each numeral is taken whole, and compared with the forms that the value can have.
"""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cache, lru_cache
from typing import NamedTuple

import regex

from crossneedle.corpus.conflicts import cldr
from crossneedle.corpus.conflicts.quantities import plain_number
from crossneedle.scoring.text import Hit, Text

_DIGITS = regex.compile(
    r"\d{1,3}(?:([ '])\d{3})(?:\1\d{3})*(?!\d)(?:[.,]\d+)?"
    r"|\d\d?\.\d\d?\.(?=\d{4}(?!\d))"  # the year of a date stands for itself
    r"|\d\d?:[0-5]\d(?!\d)|(?:(?<![\p{L}\d.)])\.)?\d+(?:[.,]\d+)*"
)
# "B52", a footnote, and the number of an item in a list.
_LABEL = regex.compile(
    r"(?<=\p{Latin})(?<!usd|eur|gbp|chf|rmb|cny|inr|\brs|\brp|\btl)|(?<=\[)\d\d?\]"
    r"|(?<=(?:^|\n) *)(?:1[.)] (?=[^\n]*\n(?s:.{0,400}?)(?<=\n *)2[.)] )|(?<=1[.)] (?s:.{0,400}))\d[.)] )"
)
_MINUS = regex.compile(r"(?<![\p{L}\d%°.)-])-\p{Sc}?|\b(?:minus|negative|минус|eksi) |负|零下", regex.REVERSE)
_TWO_READINGS = regex.compile(r"[1-9]\d{0,2}([.,])\d{3}")
# Right after the digits, these are no units.
SURE_SCALES = ("k", "K", "M", "B")
# Swahili says "elfu 42".
_SCALE_FIRST = "swa"

# Digits, and the power of ten that the words beside them give.
Terms = tuple[tuple[str, int], ...]


class Numeral(NamedTuple):
    start: int
    end: int
    negative: bool
    # Several where "15 m" may be metres, or where languages differ on a "billion".
    readings: frozenset[Terms]


def numerals(text: Text) -> list[Numeral]:
    letters, found = text.letters, list[Numeral]()
    for digits in _DIGITS.finditer(letters):
        if found and digits.start() < found[-1].end:
            continue
        ways = [way for language in text.languages for way in _ways(text, digits, language)]
        start, end = min(way[0] for way in ways), max(way[1] for way in ways)
        readings = frozenset(terms for *span, terms in ways if span == [start, end])
        minus = _MINUS.match(letters, max(0, start - 12), start)
        if _LABEL.match(letters, start):
            start, readings = max(0, start - 1), frozenset()
        found.append(Numeral(minus.start() if minus else start, end, bool(minus), readings))
    return found


def find_numerals(
    value: str, number: Decimal, text: Text, found: Sequence[Numeral], known: str | None
) -> Iterator[Hit]:
    """Where "1.125" could be either value, the `known` language of the answer decides."""
    for numeral in found:
        if numeral.negative == (number < 0):
            for terms in numeral.readings:
                if languages := _writers(abs(number), terms, text.languages):
                    yield Hit(value, numeral.start, numeral.end, 1 if known in languages else 2)


def scale_after(letters: str, stop: int, language: str) -> tuple[int, int]:
    """The power of ten that the words from `stop` on give, and where they end."""
    power = 0
    while (scale := cldr.scale_pattern(language).match(letters, stop)) and power < 24:
        step = cldr.scales(language)[scale[1]]
        if power and step < power:
            break
        power, stop = power + step, scale.end()
    return power, stop


def _ways(text: Text, digits: regex.Match[str], language: str) -> Iterator[tuple[int, int, Terms]]:
    letters, (start, stop) = text.letters, digits.span()
    for word, power in cldr.scales(language).items() if language == _SCALE_FIRST else ():
        if letters.endswith(f"{word} ", 0, start) and not cldr.is_doubtful(word):
            yield start - len(word) - 1, stop, ((digits[0], power),)
            return
    power, end = scale_after(letters, stop, language)
    if power and cldr.is_doubtful(letters[stop:end]) and not text.written(stop, end).startswith(SURE_SCALES):
        yield start, stop, ((digits[0], power),)
        power, end = 0, stop
    terms = [(digits[0], power)]
    while power and (more := _DIGITS.match(letters, end + letters.startswith(" ", end))):
        lower, after = scale_after(letters, more.end(), language)
        is_tail = len(more[0]) <= power and (more.start() == end or power == 3)
        if not more[0].isdecimal() or lower >= power or not (lower or is_tail):
            break
        terms.append((more[0], lower))
        power, end = lower, after
    yield start, end, tuple(terms)


def _writers(number: Decimal, terms: Terms, languages: tuple[str, ...]) -> tuple[str, ...]:
    """Those of `languages` that write `number` so, when they use these scale words."""
    for index, (digits, power) in enumerate(terms):
        part = number.scaleb(-power)
        if index < len(terms) - 1:
            part = Decimal(int(part))
            number -= part.scaleb(power)
        if digits not in _forms(part):
            return ()
        if doubt := _TWO_READINGS.fullmatch(digits):
            role = 0 if part < 1000 else 1
            languages = tuple(one for one in languages if doubt[1] in _marks(one)[role])
    return languages


@cache
def _marks(language: str) -> tuple[str, str]:
    """A language that CLDR lacks may use either for either."""
    return cldr.marks(language) if cldr.locales(language) else (".,", ".,")


@lru_cache(maxsize=256)
def _forms(number: Decimal) -> frozenset[str]:
    """With CLDR's two decimal marks, its marks between thousands, and its two ways of grouping."""
    whole, _, fraction = plain_number(number).partition(".")
    grouped = {f"{int(whole):,}", regex.sub(r"(?<=\d)(?=(?:\d\d)*\d{3}$)", ",", whole)}
    fractions = {fraction, fraction.ljust(1, "0"), fraction.ljust(2, "0")}
    return frozenset(
        digits + (point + one if one else "")
        for point, groups in ((".", ", '"), (",", ". '"))
        for digits in {whole, *(form.replace(",", mark) for form in grouped for mark in groups)}
        | ({""} if whole == "0" and fraction else set())
        for one in fractions
    )
