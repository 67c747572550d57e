"""Find a date, in any order of its fields. Each must be a form of that field of the value."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import regex

from crossneedle.corpus.conflicts import cldr
from crossneedle.scoring.number_words import is_everyday, spelt_forms
from crossneedle.scoring.text import Hit, Text, squeezed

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


class Stated(NamedTuple):
    """A date in a text. 04/03/2019 has two readings."""

    start: int
    end: int
    readings: tuple[Fields, ...]
    weak: bool = False


class _Field(NamedTuple):
    start: int
    end: int
    name: str
    number: int
    # Alone it could be anything: "may", "4".
    weak: bool = False


def fields_of(quantity: str) -> Fields | None:
    found = regex.fullmatch(r"(?:(?P<y>\d{4})|-)-(?P<m>\d\d)(?:-(?P<d>\d\d))?", quantity)
    return {name: int(field) for name, field in found.groupdict().items() if field} if found else None


def find_dates(value: str, fields: Fields, text: Text, found: Sequence[Stated]) -> Iterator[Hit]:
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


def dates(text: Text, known: str | None) -> list[Stated]:
    """The `known` language of the answer decides whether the day or the month is first."""
    fields, found = _fields(text), []
    digits = [
        (one, readings) for one in _IN_DIGITS.finditer(text.letters) if (readings := _read(one, text, known))
    ]
    for one, readings in digits:
        if one["y"] or not any(field.name == "m" and field.start < one.end() + 2 for field in fields):
            found.append(Stated(*one.span(), readings, not one["y"] and not text.is_the_answer(*one.span())))
    fields = [
        one for one in fields if not any(one.start < date.end and date.start < one.end for date in found)
    ]
    index = 0
    while index < len(fields):
        run = next(
            run for shape in _SHAPES if _is_date(run := fields[index : index + len(shape)], shape, text)
        )
        reading = {one.name: one.number for one in run}
        found.append(Stated(run[0].start, run[-1].end, (reading,), len(run) == 1 and run[0].weak))
        index += len(run)
    return found


def _read(digits: regex.Match[str], text: Text, known: str | None) -> tuple[Fields, ...]:
    given = {name: int(digits[name]) for name in "ymd" if digits[name]}
    if not digits["a"]:
        return (given,) if given["m"] <= 12 else ()
    first, second = int(digits["a"]), int(digits["b"])
    readings = {"dm": given | {"d": first, "m": second}, "md": given | {"m": first, "d": second}}
    possible = {order: one for order, one in readings.items() if one["m"] <= 12}
    usual = [one for language in ([known] if known else text.languages) for one in cldr.date_orders(language)]
    orders = {order for mark, order in usual if mark == digits["mark"]} or {order for _, order in usual}
    return tuple(one for order, one in possible.items() if order in orders) or tuple(possible.values())


def _fields(text: Text) -> list[_Field]:
    found = []
    for language in text.languages:
        names = _months(language)
        for name, start, end in text.find(names, _MONTH_ENDINGS):
            found.append(_Field(start, end, "m", names[name], not text.is_the_answer(start, end)))
    for language in text.languages if found else ():
        days = _days(language)
        for word, start, end in text.find(days):
            if word != "on" and not is_everyday(word, language, text):
                found.append(
                    _Field(start, end + text.letters.startswith(("日", "号"), end), "d", days[word], True)
                )
    for one in _NUMBER.finditer(text.letters):
        if one["y"]:
            found.append(_Field(*one.span(), "y", int(one["y"].translate(_FROM_HAN))))
        else:
            is_a_day = one["ordinal"] and text.is_the_answer(*one.span())
            found.append(_Field(*one.span(), "d", int(one["d"]), not is_a_day))
    kept: list[_Field] = []
    for field in sorted(found, key=lambda one: (one.start, -one.end)):
        if not kept or field.start >= kept[-1].end:
            kept.append(field)
    return kept


def _is_date(run: Sequence[_Field], shape: str, text: Text) -> bool:
    if "".join(one.name for one in run) != shape:
        return False
    for left, right in pairwise(run):
        gap = text.letters[left.end : right.start]
        if not _PUNCTUATION.fullmatch(gap) or (left.name == "y" and "," in gap):
            return False
        if not all(any(word in _links(one) for one in text.languages) for word in _WORD.findall(gap)):
            return False
    return True


@cache
def _links(language: str) -> set[str]:
    literals = (regex.sub(r"'([^']*)'|[A-Za-z]", r" \1 ", one) for one in cldr.date_patterns(language))
    return _LINKS | {word for one in literals for word in _WORD.findall(cldr.folded(one))}


@cache
def _months(language: str) -> dict[str, int]:
    """CLDR has the nominative and the genitive. These are the other forms."""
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
        found |= dict.fromkeys(map(squeezed, forms), month)
    return found


@cache
def _days(language: str) -> dict[str, int]:
    uses = ("cardinal", "ordinal")
    return {form: day for day in range(1, 32) for use in uses for form in spelt_forms(day, language, use)}
