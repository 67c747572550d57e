"""Find dates in an answer, in any order of day, month and year, and times of day on either clock."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

import regex

from crossneedle.corpus.conflicts import cldr
from crossneedle.corpus.conflicts.cldr import folded
from crossneedle.domain.conflicts import Value
from crossneedle.scoring.number_words import is_everyday, spelt_forms
from crossneedle.scoring.text import FoldedText, Hit, without_gaps

# By "y", "m" and "d".
Fields = Mapping[str, int]

_EDGE = r"(?<!\d[.,/:]?)"
_IN_DIGITS = regex.compile(
    rf"{_EDGE}(?:(?P<y>\d{{4}})(?P<mark>[./-]) ?(?P<m>\d\d?)(?:(?P=mark) ?(?P<d>\d\d?))?"
    r"|(?P<a>\d\d?)(?P<mark>[./-]) ?(?P<b>\d\d?)(?P=mark) ?(?P<y>\d{4}|\d\d)"
    r"|(?P<m>\d\d?)[./](?P<y>\d{4})|(?P<a>\d\d?)(?P<mark>[./])(?P<b>\d\d?))(?![.,/]?\d)"
)
_NUMBER = regex.compile(
    rf"(?P<y>(?<!\d|\d\.)\d{{3,4}}(?![.,]?\d)|[零一二三四五六七八九]{{4}}(?=年))[年년]?"
    rf"|{_EDGE}(?P<d>\d\d?)(?!\d|[.,:]\d{{1,3}}(?!\d))"
    r"(?P<ordinal>[日号號일]|(?:st|nd|rd|th|er|o|ησ?|-?г?о|-?е|:e)(?!\p{L}))?"
)
_FROM_HAN = {han: digit for digit, han in cldr.HAN_DIGITS.items()}
# Between the fields, besides the words of CLDR's patterns. Model-written.
_LINKS = {"of", "the", "in", "del", "года", "году", "року", "roku", "yilinin", "yili", "ayinin", "năm"}
_LINKS |= {"ngày", "من", "عام", "سنة", "شهر", "του", "พ", "ศ", "ค", "ปี", "เดือน", "tahun", "mwaka", "सन"}
_WORD = regex.compile(r"[\p{L}\p{M}]+")
_PUNCTUATION = regex.compile(r"[\p{L}\p{M} .,،/'-]{0,16}")
_MONTH_ENDINGS = regex.compile(r"[dt][ae]n?|ে|ের")
_SHAPES = ("dmy", "mdy", "ymd", "ydm", "dm", "md", "my", "ym", "y", "m", "d")

# The lists of words here are model-written.
_TIME = regex.compile(
    r"(?:(?P<am>上午|早上|凌晨|午前|오전|sabah)|(?P<pm>下午|晚上|午後|오후|akșam))? ?"
    r"(?<![\d.,:])(?P<hour>[012]?\d)"
    r"(?:(?P<mark>[:.h])(?P<minute>[0-5]\d)"
    r"| ?(?P<mark>[点點時时시])(?: ?(?P<minute>[0-5]?\d)[分분]?|(?P<half>半))?)?"
    r"(?![.,:]?\d)(?:(?P<word> ?(?:uhr|h|o'clock))(?!\p{L}))?"
    r"(?: ?(?:(?P<am>a\.?m|in the morning|morgens|du matin|утра)"
    r"|(?P<pm>p\.?m|in the (?:afternoon|evening)|nachmittags|abends|du soir|de la tarde|вечера))(?!\p{L}))?"
)
_HALF_A_DAY = 12 * 60


class WrittenDate(NamedTuple):
    """A date as it stands in a text, with its possible readings: 04/03/2019 has two."""

    start: int
    end: int
    readings: tuple[Fields, ...]
    weak: bool = False


class _DateField(NamedTuple):
    """A day, a month or a year that stands in a text."""

    start: int
    end: int
    name: str
    number: int
    # Alone it could be anything: "may", "4".
    weak: bool = False


def fields_of(quantity: str) -> Fields | None:
    """Return the year, month and day that an ISO date has, or None if `quantity` is no date."""
    found = regex.fullmatch(r"(?:(?P<y>\d{4})|-)-(?P<m>\d\d)(?:-(?P<d>\d\d))?", quantity)
    return {name: int(field) for name, field in found.groupdict().items() if field} if found else None


def find_dates(value: str, fields: Fields, text: FoldedText, found: Sequence[WrittenDate]) -> Iterator[Hit]:
    """Yield a hit for each date in `found` that agrees with the value's `fields`, in whole or in part.

    Every date of several fields also yields a hit with no value, which hides the numbers inside it.
    """
    years = (fields["y"], fields["y"] % 100, fields["y"] + cldr.BUDDHIST_ERA) if "y" in fields else ()
    forms = {name: years if name == "y" else (number,) for name, number in fields.items()}
    for stated in found:
        for reading in stated.readings:
            shared = reading.keys() & forms.keys()
            if shared and all(reading[name] in forms[name] for name in shared):
                is_whole = shared == forms.keys() or shared == {"m", "d"}
                part = None if is_whole else text.letters[stated.start : stated.end]
                yield Hit(value, stated.start, stated.end, 2, stated.weak, part)
        if not stated.weak and len(stated.readings[0]) > 1:
            yield Hit(None, stated.start, stated.end, 3)


def dates(text: FoldedText, known: str | None) -> list[WrittenDate]:
    """Return all dates in a text. Its `known` language decides whether the day or the month is first."""
    fields, found = _date_fields_in(text), []
    digits = [
        (one, readings)
        for one in _IN_DIGITS.finditer(text.letters)
        if (readings := _readings_of(one, text, known))
    ]
    for one, readings in digits:
        if one["y"] or not any(field.name == "m" and field.start < one.end() + 2 for field in fields):
            found.append(
                WrittenDate(*one.span(), readings, not one["y"] and not text.is_the_answer(*one.span()))
            )
    fields = [
        one for one in fields if not any(one.start < date.end and date.start < one.end for date in found)
    ]
    index = 0
    while index < len(fields):
        run = next(
            run for shape in _SHAPES if _is_date(run := fields[index : index + len(shape)], shape, text)
        )
        reading = {one.name: one.number for one in run}
        found.append(WrittenDate(run[0].start, run[-1].end, (reading,), len(run) == 1 and run[0].weak))
        index += len(run)
    return found


def _readings_of(digits: regex.Match[str], text: FoldedText, known: str | None) -> tuple[Fields, ...]:
    """Return the dates that digits such as 04/03/2019 can mean in the text's languages."""
    given = {name: int(digits[name]) for name in "ymd" if digits[name]}
    if not digits["a"]:
        return (given,) if given["m"] <= 12 else ()
    first, second = int(digits["a"]), int(digits["b"])
    readings = {"dm": given | {"d": first, "m": second}, "md": given | {"m": first, "d": second}}
    possible = {order: one for order, one in readings.items() if one["m"] <= 12}
    usual = [one for language in ([known] if known else text.languages) for one in cldr.date_orders(language)]
    orders = {order for mark, order in usual if mark == digits["mark"]} or {order for _, order in usual}
    return tuple(one for order, one in possible.items() if order in orders) or tuple(possible.values())


def _date_fields_in(text: FoldedText) -> list[_DateField]:
    """Return whatever could be a day, a month or a year, in order and without overlap."""
    found = []
    for language in text.languages:
        names = _month_names(language)
        for name, start, end in text.find(names, _MONTH_ENDINGS):
            found.append(_DateField(start, end, "m", names[name], not text.is_the_answer(start, end)))
    for language in text.languages if found else ():
        days = _day_words(language)
        for word, start, end in text.find(days):
            if word != "on" and not is_everyday(word, language, text):
                found.append(
                    _DateField(start, end + text.letters.startswith(("日", "号"), end), "d", days[word], True)
                )
    for one in _NUMBER.finditer(text.letters):
        if one["y"]:
            found.append(_DateField(*one.span(), "y", int(one["y"].translate(_FROM_HAN))))
        else:
            is_a_day = one["ordinal"] and text.is_the_answer(*one.span())
            found.append(_DateField(*one.span(), "d", int(one["d"]), not is_a_day))
    kept: list[_DateField] = []
    for field in sorted(found, key=lambda one: (one.start, -one.end)):
        if not kept or field.start >= kept[-1].end:
            kept.append(field)
    return kept


def _is_date(run: Sequence[_DateField], shape: str, text: FoldedText) -> bool:
    """Tell whether fields follow in the order `shape`, with only punctuation or linking words between."""
    if "".join(one.name for one in run) != shape:
        return False
    for left, right in pairwise(run):
        gap = text.letters[left.end : right.start]
        if not _PUNCTUATION.fullmatch(gap) or (left.name == "y" and "," in gap):
            return False
        if not all(any(word in _linking_words(one) for one in text.languages) for word in _WORD.findall(gap)):
            return False
    return True


@cache
def _linking_words(language: str) -> set[str]:
    """Return the words that may stand between the fields of a date, as "of" does."""
    literals = (regex.sub(r"'([^']*)'|[A-Za-z]", r" \1 ", one) for one in cldr.date_patterns(language))
    return _LINKS | {word for one in literals for word in _WORD.findall(cldr.folded(one))}


@cache
def _month_names(language: str) -> dict[str, int]:
    """Return the month of each name, including inflected forms that CLDR lacks."""
    found: dict[str, int] = {}
    for name, month in cldr.months(language).items():
        forms = {name, regex.sub(r"(?<!\d)(?=\d(?!\d))", "0", name), name.removesuffix("σ")}
        if name.endswith("a" if language == "pol" else ("а", "я")):
            forms |= {name[:-1] + ending for ending in ("е", "і", "u")}
        if language == "vie":
            forms |= {
                f"tháng {word}" for word in ("tư" if month == 4 else "", *cldr.spelt(month, language)) if word
            }
        if language == "hin":
            forms |= {name.replace("ंब", "म्ब"), name.replace("क्तू", "क्टू"), name.replace("क्टू", "क्तू")}
        if language == "jpn":
            forms |= {f"{word}月" for word in cldr.spelt(month, language)}
        found |= dict.fromkeys(map(without_gaps, forms), month)
    return found


@cache
def _day_words(language: str) -> dict[str, int]:
    """Return the day of the month that each spelt-out number from 1 to 31 stands for."""
    uses = ("cardinal", "ordinal")
    return {form: day for day in range(1, 32) for use in uses for form in spelt_forms(day, language, use)}


class ClockTime(NamedTuple):
    """A time of day as it stands in a text, in minutes after midnight."""

    start: int
    end: int
    minutes: int
    # Without a word for the half of the day, 7:30 may also be half past seven in the evening.
    is_certain: bool
    # "16.30" may be a price, and "18 h" a duration.
    is_plainly_a_time: bool


def times(letters: str) -> Iterator[ClockTime]:
    """Yield each time of day in a folded text."""
    for found in _TIME.finditer(letters):
        hour, minute = int(found["hour"]), 30 if found["half"] else int(found["minute"] or 0)
        has_period = bool(found["am"] or found["pm"]) and hour <= 12
        if hour < 24 and (has_period or found["mark"] or found["word"]):
            is_certain = has_period or hour > 12 or found["hour"].startswith("0")
            hour = hour % 12 + (12 if found["pm"] else 0) if has_period else hour
            start = found.start() + found[0].startswith(" ")
            is_plain = has_period or found["mark"] == ":"
            yield ClockTime(start, found.end(), 60 * hour + minute, is_certain, is_plain)


@lru_cache(maxsize=16)
def time_of(value: Value) -> ClockTime | None:
    """Return the time of day that one of a value's spellings is, if any is."""
    for letters in (folded(one).strip(" .") for one in value.spellings if any(map(str.isdecimal, one))):
        for time in times(letters):
            if time.is_plainly_a_time and (time.start, time.end) == (0, len(letters)):
                return time
    return None


def find_times(values: Sequence[tuple[str, ClockTime]], letters: str) -> Iterator[Hit]:
    """Yield a hit for each time. One that is no value's hides what stands in it, as "4 am" hides the 4."""
    for stated in times(letters):
        exact = [value for value, time in values if time.minutes == stated.minutes]
        possible = [
            value
            for value, time in values
            if (time.minutes - stated.minutes) % _HALF_A_DAY == 0
            and not (time.is_certain and stated.is_certain)
        ]
        yield from (Hit(value, stated.start, stated.end, 1) for value in exact or possible)
        yield Hit(None, stated.start, stated.end, 3)
