"""Find the numbers and dates that a passage states, and tell them from its other digits.

Section numbers, addresses, telephone numbers and the like state nothing that a translation must keep.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from operator import gt, lt
from typing import Literal

import regex

from crossneedle.corpus.conflicts import cldr
from crossneedle.corpus.conflicts.quantities import numbers_meant, valid_dates
from crossneedle.corpus.documents.model import PagePassage, Span
from crossneedle.corpus.documents.references import is_a_reference
from crossneedle.corpus.documents.units import unit_beside
from crossneedle.corpus.writing import length
from crossneedle.domain.vocabulary import SOURCE_LANGUAGE

# A `month` is the one in "April 2007", and a `name` is a number that is part of one, as in "Windows 10".
Form = Literal["number", "date", "month", "time", "name"]

# The lists of words here are model-written.
# An ordinal, and a year of another era, which would seem to differ.
_NO_AMOUNT_FOLLOWS = regex.compile(r"第|(?:平成|令和|昭和|民[國国]) ?", regex.REVERSE)
_VERSION = regex.compile(
    r"(?:\b(?:vers[iã]\w*|release|верси\w+|sürüm\w*|v)|版本|バージョン|버전|#) ?", regex.REVERSE
)
_WORD_BEFORE = regex.compile(r"(?<![\p{Latin}\d])\p{Ll}{0,3}\p{Lu}[\p{Latin}/.]*\p{Latin} ", regex.REVERSE)
# How far before a number its context is read, in characters.
_REACH = 40
_OPENS_A_SENTENCE = regex.compile(r"(?:^|[.!?:;。] ?)\W*", regex.REVERSE)
_CAPITALISES_NOUNS = ("deu", "ltz", "gsw")

_ADDRESS = regex.compile(r"(?:https?://|ftp://|www\.)[!-~]+")
_NOT_A_VALUE = regex.compile(
    # An email address, and a file's name.
    r"[\w.+-]+@[\w.-]+|[a-z\d_./-]+\.(?:pdf|html?|md|txt|docx?|png|jpe?g|zip)\b"
    # A citation, a manual page such as ls(1), and the number of an item or a heading.
    r"|\[\^?\d+(?:[,;–-] ?\d+)*\]|\(\d\d?\)|^\d\d?(?:\.\d\d?)*(?:\)|\.(?= ))|^\d\d?(?:\.\d\d?){2,}"
    r"|^\W*\d+ ?:(?!\d)"
    # A name with digits in it, such as UTF-8 or X.509, unless the letters are a currency.
    r"|(?<!\p{Latin})(?!(?:usd|eur|gbp|chf|rs|rp|v)\d)\p{Latin}+(?:[-_/+.]?\d[a-z\d]*)+|[\da-f]+(?::+[\da-f]+){3,}"
    r"|\d+\.x(?!\p{Latin})|(?<!\d)(?:32|64)[- ]?(?:bit|бит|разряд|位|ビット|비트|بت)|\d+\.\d+-\d{4}|\d{8,}"
    # A range as code writes it, a fraction or "24/7", and the years of a copyright.
    r"|\d+\.{2,}\d+|(?<![\d.,])\d\d?/\d\d?(?!\d)|(?:©|copyright) ?[\d, –-]+"
    # A telephone number.
    r"|(?<![\w.,])(?:\+\d|\(?0\d)[\d ()./-]{6,}\d|\(\d{3}\) ?\d{3}[ -]\d{4}|\b\d{3}-\d{4}\b"
    r"|(?<![\d.,])\d{3,4}(?: \d\d? \d{2,4}| \d{3} \d{4})(?: \d{2,4})*(?!\d)"
    # Three or more groups of digits, as in an ISBN or an IP address, unless they are thousands.
    r"|\d+(?:[-/:]\d+){2,}|\d+(?:\.\d+){3}(?:/\d+)?(?<!\.\d{3}\.\d{3})"
)
# A short number to ring has no form of its own.
_TO_RING = regex.compile(
    r"\b(?:call|dial|hotline|helpline|tel|fax|(?:tele)?(?:phone|fon):|rufen|anrufen|appelez|composez|llam[ae]|ligue"
    r"|chiam(?:a|are|ate)|zadzwoń|infolini\w+|arayin|(?:по)?звоните|اتصل|कॉल)(?!\w)|お電話|拨打|致电|撥打|전화하"
)
# Each translation has its own date of last change.
_LAST_CHANGE = regex.compile(
    r"updated|last (?:update|modified|edited|reviewed)|aktuali[sz]|geändert|\bstand:|mise? à jour|ac?tualiza"
    r"|aggiorna|bijgewerkt|güncelle|обновлен|оновлен|تحديث|अपडेट|更新|업데이트"
)
_STOP = r"(?<!\btel)[.!?。।](?!\d)"
_LONGEST_STAMP = 32
_DATES_IN_DIGITS = tuple(
    map(
        regex.compile,
        (
            r"(?<![\d.-])(?P<year>\d{4})([-/.]) ?(?P<month>\d\d?)\2 ?(?P<day>\d\d?)(?![-.]?\d)",
            r"(?<![\d.-])(?P<day>\d\d?)([-/.]) ?(?P<month>\d\d?)\2 ?(?P<year>\d{4})(?![-.]?\d)(?P<either>)",
            r"(?<!\d)(?:(?P<year>\d{4}) ?[年년] ?)?(?P<month>\d\d?) ?[月월](?: ?(?P<day>\d\d?) ?[日号號일])?",
        ),
    )
)
ORDINAL_ENDING = r"(?:st|nd|rd|th|er)\b"
_ORDINAL = regex.compile(ORDINAL_ENDING)
_UNTIL = (
    r" ?(?:[-–—至到]|から|부터|to|through|until|and|bis|und|au|et|al?|ao|y|e|tot|do|по|до|и|ile|الى|से)"
    r"(?: the| zum| el)? ?"
)
_DAY_BEFORE = regex.compile(
    rf"(?<![\d.,:/-])(?P<day>[1-9]\d?)(?:{ORDINAL_ENDING}|\.)?{_UNTIL}", regex.REVERSE
)
_DAY_AFTER = regex.compile(rf"{_UNTIL}(?P<day>[12]\d|3[01]|[1-9])(?![.,:]?\d| ?[ap]m\b)")
_TIME = regex.compile(
    r"(?<![\d.,:])(?P<hour>[01]?\d|2[0-4])"
    r"(?:(?::| ?h ?|\.(?=\d\d (?:uhr|uur|[ap]\.?m)))(?P<minute>[0-5]\d)(?![\d:])"
    r"| ?[時时点點시] ?(?:(?P<minute>[0-5]?\d) ?[分분]|(?P<half>[半반]))"
    r"|(?= ?(?:[ap]\.m\.|[ap]m\b(?! \d)|uhr\b|o'clock|点|點|時(?!間)|시(?!간)))(?!.{0,3} [ap]m \p{L}{6}))"
)
_DIGITS = regex.compile(r"(?<!\d)(?:[1-9]\d{0,2}(?:[ ']\d{3})+(?!\d)(?:[.,]\d+)?|\d+(?:[.,]\d+)*)")
_LATIN_LETTER = regex.compile(r"\p{Latin}")
_MINUS = regex.compile(r"(?<![\p{L}\d%)] ?)-|(?<=\p{L} )-", regex.REVERSE)
_SPELT_NUMBERS = (*range(2, 21), 24, 30, 45, 48, 60, 90)
# The Iranian calendar is so many years behind.
_SOLAR_HIJRI = (621, 622)


@dataclass(frozen=True)
class StatedValue:
    """A number or a date in a passage."""

    span: Span
    form: Form
    # What it can mean, with the usual reading first: plain digits, or an ISO date. Each has the digits to
    # replace for another value, if that can be done.
    readings: Mapping[str, Span | None] = field(hash=False)
    unit: str = ""


def stated_values(passage: PagePassage, language: str) -> list[StatedValue]:
    """Return the values in a passage, in order."""
    folded = fold_in_place(passage.text)
    taken = bytearray(len(folded))

    def take(start: int, end: int) -> bool:
        """Mark a span as read, and tell whether it was free."""
        is_free = not any(taken[start:end])
        taken[start:end] = b"\1" * (end - start)
        return is_free

    for span in (*passage.excluded, *(address.span() for address in _ADDRESS.finditer(folded))):
        take(*span)
    found = [one for one in _dates(passage.text, folded, language) if take(*one.span)]
    if _is_a_stamp(folded, found):
        return []
    found = [
        one
        for date in found
        for one in _with_other_end(date, folded)
        if one.span == date.span or take(*one.span)
    ]
    found += [one for one in _times(folded, language) if take(*one.span)]
    for match in _NOT_A_VALUE.finditer(folded):
        take(*match.span())
    for numbers in (_numbers(passage.text, folded, language), _spelt_amounts(folded, language)):
        found += [one for one in numbers if take(*one.span)]
    return sorted(found, key=lambda one: one.span)


def name_before(text: str, start: int) -> str:
    """Return the word right before this place if it has a capital letter, and otherwise ""."""
    word = _WORD_BEFORE.match(text, max(0, start - _REACH), start)
    return word[0].rstrip() if word else ""


def fold_in_place(text: str) -> str:
    """Return `text` as `cldr.folded` would, except that each character keeps its place."""
    return "".join(map(_folded_character, text))


@cache
def _folded_character(character: str) -> str:
    folded = cldr.folded(character)
    return folded if len(folded) == 1 else character


def _dates(text: str, folded: str, language: str) -> Iterator[StatedValue]:
    """Yield the dates that have a day, and the month of each that has none."""
    for pattern in (*_DATES_IN_DIGITS, _named_date_pattern(language)):
        for found in pattern.finditer(folded):
            written, year, day = found["month"], found["year"], found["day"]
            # "You may 3 times" has no date.
            if written in ("may", "march") and text[found.start("month")].islower():
                continue
            month = written if written.isdecimal() else str(cldr.months(language)[written])
            if not day:
                if year or written.isdecimal():
                    yield StatedValue(found.span("month"), "month", {str(int(month)): None})
                continue
            readings = dict.fromkeys(valid_dates(language, year, month, day), found.span("day"))
            if "either" in found.groupdict():
                readings |= dict.fromkeys(valid_dates(language, year, day, month), found.span("month"))
            if readings:
                yield StatedValue(found.span(), "date", readings)


@cache
def _named_date_pattern(language: str) -> regex.Pattern[str]:
    """Return a pattern for a month's name, with the day and the year if they stand beside it."""
    day = rf"(?<![\d.,])(?P<day>\d\d?)(?:{ORDINAL_ENDING})?"
    month = rf"(?<!\p{{L}})(?P<month>{cldr.any_of(cldr.months(language))})(?![\p{{L}}\d])"
    day_after = rf"|{month}\.? {day}(?![\d:]|[.,]\d)" if language[:3] == SOURCE_LANGUAGE else ""
    return regex.compile(
        rf"(?:{day}(?:\.|º|o|-го)? (?:of |de |d')?{month}{day_after}|{month})"
        r"(?:\.?,? (?:of |del? |năm |عام )?(?P<year>\d{4})(?![.,]?\d))?"
    )


def _with_other_end(date: StatedValue, folded: str) -> list[StatedValue]:
    """Return a date, and the bare day at the other end if it is in a range such as "8 to 14 July".

    Neither end can be replaced, as it might pass the other.
    """
    start, end = date.span
    reading = next(iter(date.readings))
    before, after = _DAY_BEFORE.match(folded, max(0, start - _REACH), start), _DAY_AFTER.match(folded, end)
    for found, is_in_order in ((before, lt), (after, gt)):
        if found and date.form == "date" and is_in_order(int(found["day"]), int(reading[-2:])):
            other = StatedValue(found.span("day"), "date", {f"{reading[:-2]}{found['day']:0>2}": None})
            return [replace(date, readings=dict.fromkeys(date.readings)), other]
    return [date]


def _is_a_stamp(folded: str, dates: Sequence[StatedValue]) -> bool:
    """Tell whether a passage says only when its page was last changed."""
    if len(dates) != 1 or not regex.search(r"\d{4}", folded):
        return False
    start, end = dates[0].span
    return length(folded[:start] + folded[end:]) <= _LONGEST_STAMP and bool(_LAST_CHANGE.search(folded))


def _times(folded: str, language: str) -> Iterator[StatedValue]:
    """Yield the times of day, each read on a clock of twelve hours."""
    for found in _TIME.finditer(folded):
        # German "am" is a word.
        if found["minute"] or language[:3] != "deu" or not folded.startswith(" am", found.end()):
            time = f"{int(found['hour']) % 12}:{30 if found['half'] else int(found['minute'] or 0):02}"
            yield StatedValue(found.span(), "time", {time: None})


def _numbers(text: str, folded: str, language: str) -> Iterator[StatedValue]:
    """Yield the numbers in digits, with their scale words and units."""
    read_to = 0
    for digits in _DIGITS.finditer(folded):
        start = digits.start()
        if start < read_to:
            continue
        read_to, meanings = _with_scales(folded, digits, language)
        unit = unit_beside(folded, start, read_to, language)
        if _NO_AMOUNT_FOLLOWS.match(folded, max(0, start - 3), start):
            continue
        if not unit and (is_a_reference(text, start, read_to) or _is_to_ring(folded, digits)):
            continue
        is_ordinal = _ORDINAL.match(folded, read_to)
        if not meanings or (
            not is_ordinal and _is_part_of_a_name(text, folded, start, read_to, language, unit)
        ):
            yield StatedValue(digits.span(), "name", dict.fromkeys([digits[0].replace(",", "."), *meanings]))
            continue
        is_plain = not (is_ordinal or _MINUS.match(folded, max(0, start - 4), start))
        readings = dict.fromkeys(meanings, digits.span() if is_plain else None)
        if language[:3] == "fas" and regex.fullmatch(r"1[34]\d\d", digits[0]):
            readings |= dict.fromkeys(str(int(digits[0]) + years) for years in _SOLAR_HIJRI)
        yield StatedValue((start, read_to), "number", readings, unit)


def _with_scales(folded: str, digits: regex.Match[str], language: str) -> tuple[int, list[str]]:
    """Return where a number ends with its scale words, and what it can mean. 3万5千 is one number."""
    end = digits.end()
    while (scale := cldr.scale_pattern(language).match(folded, end)) and not cldr.is_doubtful(scale[1]):
        end = scale.end()
    meanings = numbers_meant(folded[digits.start() : end], language)
    if end > digits.end() and meanings and (more := _DIGITS.match(folded, end)):
        end, rest = _with_scales(folded, more, language)
        meanings = [str(int(meanings[0]) + int(one)) for one in rest if (meanings[0] + one).isdecimal()]
    return end, meanings


def _is_to_ring(folded: str, digits: regex.Match[str]) -> bool:
    """Tell whether bare digits are a telephone number, by a word such as "call" in their sentence."""
    if not regex.fullmatch(r"[\d ]{3,}", digits[0]):
        return False
    before, after = (
        folded[max(0, digits.start() - _REACH) : digits.start()],
        folded[digits.end() : digits.end() + _REACH],
    )
    return bool(_TO_RING.search(f"{regex.split(_STOP, before)[-1]} {regex.split(_STOP, after)[0]}"))


def _is_part_of_a_name(text: str, folded: str, start: int, end: int, language: str, unit: str) -> bool:
    """Tell whether a number belongs to a name or a version, as in "3D" or "Windows 10"."""
    if unit:
        return False
    is_a_version = folded.endswith(".0", start, end) or _VERSION.match(folded, max(0, start - _REACH), start)
    if is_a_version or _LATIN_LETTER.match(folded, end):
        return True
    word = name_before(text, start)
    if not word or cldr.folded(word) in cldr.months(language):
        return False
    if not word[1:].islower():
        return True
    opens_its_sentence = _OPENS_A_SENTENCE.match(text, 0, start - len(word) - 1)
    return language[:3] not in _CAPITALISES_NOUNS and not opens_its_sentence


def _spelt_amounts(folded: str, language: str) -> Iterator[StatedValue]:
    """Yield the amounts such as "two weeks". Without a unit, a number in words is too often no value."""
    pattern, numbers = _spelt_pattern(language)
    for found in pattern.finditer(folded):
        if (unit := unit_beside(folded, *found.span(), language)).startswith("duration"):
            yield StatedValue(found.span(), "number", {str(numbers[found[0]]): None}, unit)


@cache
def _spelt_pattern(language: str) -> tuple[regex.Pattern[str], dict[str, int]]:
    """Return a pattern for the everyday numbers in words, and the number that each word means."""
    numbers = {word: number for number in _SPELT_NUMBERS for word in cldr.spelt(number, language)}
    words = cldr.any_of(numbers)
    inside_a_word = r"(?<![\p{Latin}\p{Cyrillic}\p{Greek}\p{Arabic}\p{Hangul}\p{Devanagari}十百千万第周期-])"
    return regex.compile(rf"{inside_a_word}(?!十分)(?:{words})(?![\p{{Latin}}\p{{Cyrillic}}])"), numbers
