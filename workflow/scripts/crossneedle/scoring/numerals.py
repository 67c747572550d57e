"""Find a number in digits: 1,500 and 1.500, but also 3.5万 and "2 milyon 350 bin".

Nothing is parsed. Each numeral is taken whole, and compared with the forms that the value can have.
"""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cache, lru_cache
from math import gcd
from typing import NamedTuple

import regex

from crossneedle.corpus.conflicts import cldr
from crossneedle.corpus.conflicts.quantities import plain_number
from crossneedle.scoring.text import FoldedText, Hit

_DIGITS = regex.compile(
    r"\d{1,3}(?:([ '])\d{3})(?:\1\d{3})*(?!\d)(?:[.,]\d+)?"
    r"|\d\d?\.\d\d?\.(?=\d{4}(?!\d))"  # the year of a date stands for itself
    r"|\d\d?/\d\d?/(?=\d{4}(?!\d))|(?<=\d{4}-)\d\d-\d\d(?!\d)"
    r"|\d\d?[:h][0-5]\d(?!\d)|(?:(?<![\p{L}\d.)])\.)?\d+(?:[.,]\d+)*"
)
# The lists of words here are model-written.
# Letters right before digits make a label of them, as in "B52", unless they are a currency or a version's v.
_LETTERS_BEFORE = regex.compile(r"\p{Latin}+", regex.REVERSE)
_NO_LABELS = frozenset({"v", "rmb", "rs", "rp", "rm", "tl"})
_MINUS = regex.compile(
    r"(?<![\p{L}\d%°.)-])[-–]\p{Sc}?|[负負]|零下|マイナス|氷点下|(?:영하|마이너스|ลบ) ?"
    r"|(?<!\b(?:au|al|lo|pelo|ao|ou?|plus|or) )\b(?:minus|negative|moins|menos|meno|negatif|hasi|âm"
    r"|минус|мінус|μειον|eksi|sifirin altinda|سالب|ناقص|מינוס|माइनस) ",
    regex.REVERSE,
)
# It folds to a dash, as in the range "14~30". Before a number it means "about", and is no minus.
_TILDE = regex.compile("[~～〜]")
_BELOW_ZERO = regex.compile(
    r"(?: ?°? ?[\p{L}\p{M}]+){0,2}°? (?:below (?:zero|freezing)|unter null|bajo cero|sous zéro|abaixo de zero"
    r"|(?:au-|en )dessous de zéro|poniżej zera|sub zero|ниже нуля|мороза|нижче нуля|تحت الصفر"
    r"|sotto zero|onder nul|под нулата|unter dem gefrierpunkt|negativ[oi]s?\b|(?<=grad )minus(?! \d))"
)
AND_A_HALF = regex.compile(
    r"(?:[ -]\p{L}+)??[ -](?:and[ -]a[ -]half|und ein halb|einhalb|et demie?|y medi[ao]|e mei[ao]|i pół"
    r"|с половиной|з половиною|și jumătate|buçuk|rưỡi|ونصف|וחצי)|[个個]半|(?:[年天岁歳]|時間|[かヶ]月)半"
)
# "2 3/4" and "24/7". Two values with a slash between them are seldom in lowest terms over so small a number.
_FRACTION = regex.compile(r"(?<![\d./,])(?:\d+[ -])?(\d\d?)[/⁄](2|3|4|5|7|8|10|16)(?![./,]?\d)")
# These make another number of the one before them.
GOES_ON = regex.compile(
    r"[ -](?:(?:and (?:a|one|two|three) )(?:third|quarter)|et quart|y cuarto|с четвертью"
    r"|dozen|dutzend|douzaine|docena|дюжин)"
)
# After a name or a word for "version", 3.10 is not 3.1.
_BEFORE_A_VERSION = regex.compile(
    r"(?:\b(?!About|Around|Approximately|Roughly|Only|Just|[A-Z]{3} )\p{L}*\p{Lu}\p{L}* "
    r"|\bv|[Vv]ersi\p{L}+ )",
    regex.REVERSE,
)
_A_VERSION = regex.compile(r"\d\d?\.\d\d?")
_TWO_READINGS = regex.compile(r"[1-9]\d{0,2}([.,])\d{3}")
# Right after the digits, these are no units.
SURE_SCALES = ("k", "K", "M", "B")
# Swahili says "elfu 42".
_SCALE_FIRST = "swa"

# Digits, and the power of ten that the words beside them give.
Terms = tuple[tuple[str, int], ...]


class Numeral(NamedTuple):
    """A number in digits as it stands in a text, with its sign and its scale words."""

    start: int
    end: int
    negative: bool
    # Several where "15 m" may be metres, or where languages differ on a "billion".
    readings: frozenset[Terms]


def numerals(text: FoldedText) -> list[Numeral]:
    """Return every number in digits in a text. Fractions and labels, such as "B52", have no readings."""
    letters, found = text.letters, list[Numeral]()
    fractions = {
        one.start(): one.span()
        for one in _FRACTION.finditer(letters)
        if _is_a_fraction(int(one[1]), int(one[2]))
    }
    for digits in _DIGITS.finditer(letters):
        if found and digits.start() < found[-1].end:
            continue
        if fraction := fractions.get(digits.start()):
            found.append(Numeral(*fraction, False, frozenset()))
            continue
        ways = [way for language in text.languages for way in _readings_with_scales(text, digits, language)]
        start, end = min(way[0] for way in ways), max(way[1] for way in ways)
        readings = frozenset(terms for *span, terms in ways if span == [start, end])
        if digits[0].isdecimal() and (half := AND_A_HALF.match(letters, digits.end())):
            end, readings = half.end(), frozenset([((f"{digits[0]}.5", 0),)])
        if rest := GOES_ON.match(letters, end):
            end, readings = rest.end(), frozenset()
        if _is_a_label(text, start):
            start, readings = max(0, start - 1), frozenset()
        signed = negative_span(text, start, end)
        found.append(Numeral(*(signed or (start, end)), bool(signed), readings))
    return found


def negative_span(text: FoldedText, start: int, end: int) -> tuple[int, int] | None:
    """Return the span of a number together with the sign or the words that make it negative, if any do."""
    minus = _MINUS.match(text.letters, max(0, start - 24), start)
    if minus and not _TILDE.match(text.written(minus.start(), start)):
        return minus.start(), end
    below = _BELOW_ZERO.match(text.letters, end)
    return (start, below.end()) if below else None


def is_another_version(text: FoldedText, hit: Hit, spellings: Sequence[str]) -> bool:
    """Tell whether a hit is a version number that equals the value only as a decimal: 3.10 and 3.1."""
    if not _A_VERSION.fullmatch(digits := text.letters[hit.start : hit.end]):
        return False
    is_measured = regex.match(r" ?[%\p{Sc}]", text.letters[hit.end :]) or text.has_unit_at(hit.end)
    is_named = hit.start and _BEFORE_A_VERSION.match(text.written(max(0, hit.start - 24), hit.start))
    versions = list(filter(_A_VERSION.fullmatch, spellings))
    return bool(is_named and not is_measured and versions and digits not in versions)


def _is_a_fraction(above: int, below: int) -> bool:
    """Tell whether "above/below" is a fraction or "24/7", and not two values with a slash between them."""
    return (above, below) == (24, 7) or (above < below != 7 and gcd(above, below) == 1)


def _is_a_label(text: FoldedText, start: int) -> bool:
    """Tell whether the digits at `start` follow letters that make a label of them, as in "B52"."""
    before = _LETTERS_BEFORE.match(text.letters, max(0, start - 8), start)
    if not before or before[0] in _NO_LABELS or text.written(*before.span()) == "№":
        return False
    return not any(before[0] in cldr.currency_marks(language) for language in text.languages)


def find_numerals(
    value: str, number: Decimal, text: FoldedText, found: Sequence[Numeral], known: str | None
) -> Iterator[Hit]:
    """Yield a hit for each numeral in `found` that is a way to write `number`.

    Where "1.125" could be either value, the `known` language of the answer decides.
    """
    for numeral in found:
        if numeral.negative == (number < 0):
            for terms in numeral.readings:
                if languages := _languages_that_write(abs(number), terms, text.languages):
                    yield Hit(value, numeral.start, numeral.end, 1 if known in languages else 2)


def scale_after(letters: str, stop: int, language: str) -> tuple[int, int]:
    """Return the power of ten that words such as "million" give after `stop`, and where they end."""
    power = 0
    while (scale := cldr.scale_pattern(language).match(letters, stop)) and power < 24:
        step = cldr.scales(language)[scale[1]]
        if power and step < power:
            break
        power, stop = power + step, scale.end()
    return power, stop


def _readings_with_scales(
    text: FoldedText, digits: regex.Match[str], language: str
) -> Iterator[tuple[int, int, Terms]]:
    """Yield each reading of these digits with words such as "million": its span and its terms.

    A term is some digits and their power of ten.
    """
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


def _languages_that_write(number: Decimal, terms: Terms, languages: tuple[str, ...]) -> tuple[str, ...]:
    """Return those of `languages` in which `terms`, pairs of digits and a power of ten, mean `number`."""
    for index, (digits, power) in enumerate(terms):
        part = number.scaleb(-power)
        if index < len(terms) - 1:
            part = Decimal(int(part))
            number -= part.scaleb(power)
        if digits not in _digit_forms(part):
            return ()
        if doubt := _TWO_READINGS.fullmatch(digits):
            role = 0 if part < 1000 else 1
            languages = tuple(one for one in languages if doubt[1] in _decimal_and_group_marks(one)[role])
    return languages


@cache
def _decimal_and_group_marks(language: str) -> tuple[str, str]:
    """Return a language's decimal marks and thousands marks. One that CLDR lacks may use either."""
    return cldr.marks(language) if cldr.locales(language) else (".,", ".,")


@lru_cache(maxsize=256)
def _digit_forms(number: Decimal) -> frozenset[str]:
    """Return every way to write a number in digits, with any decimal mark and any grouping."""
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
