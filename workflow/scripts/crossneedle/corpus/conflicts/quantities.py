"""Read the number or the date that a value stands for, as each row's language writes it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cache

import regex

from crossneedle.corpus.conflicts import cldr
from crossneedle.domain.conflicts import Kind, Value
from crossneedle.domain.errors import UserError
from crossneedle.domain.vocabulary import SOURCE_LANGUAGE

_ISO = regex.compile(r"(\d{4})-(\d\d)(?:-(\d\d)(?:[ t]00:00(?::00(?:\.0+)?)?(?:z|\+00:?00)?)?)?")
_IN_DIGITS = regex.compile(r"(\d{1,4})([./-]) ?(\d\d?)\2 ?(\d{1,4})(?:\.| ?[гр]\.?)?")
_NUMBER = regex.compile(r"(?P<before>\D*?)(?P<minus>-?)\p{Sc}?(?P<digits>\d+(?:[., ']\d+)*)(?P<after>\D*)")
_SYMBOLS = regex.compile(r"[\p{Sc}%‰٪°+ .]*")
_DECIMAL = regex.compile(r"(\d+)(?:([.,])(\d+))?")
_GROUPED = regex.compile(r"([1-9]\d{0,2}(?:([., '])(?:\d{2,3}\2)*\d{3}))(?:(?!\2)[.,](\d+))?")
# Beside a date stand only short words: "of", "года", "ngày".
_LONG_WORD = regex.compile(r"\p{L}{5}|\p{Han}{3}")
_MOST_DIGITS = 24


@dataclass(frozen=True)
class _Meanings:
    """The quantities that one spelling can stand for."""

    possible: frozenset[str]
    # What a reader of its language takes it for, if that is clear.
    usual: str | None = None
    # Nothing stands in it that was not understood, as "km" does in "12 km".
    complete: bool = True


def value_of(id: str, spellings: Mapping[str, Sequence[str]], kind: Kind | None) -> Value:
    """Return a value with its kind, and with the number or date that its spellings agree on, if any.

    `spellings` are by language, and the first of each stands in the passage. Raises a `UserError` if the
    languages give different quantities, or leave a doubt.
    """
    every = tuple(dict.fromkeys(one for row in spellings.values() for one in row))
    if kind in ("name", "text") or not any(letter.isdecimal() for one in every for letter in one):
        return Value(id, every, kind=kind or "text")
    dates = {} if kind == "number" else _meanings_by_row(spellings, "date", kind)
    numbers = {} if dates else _meanings_by_row(spellings, "number", kind)
    if kind == "date":
        numbers = {row: one for row, one in numbers.items() if all(map(_is_year, one.possible))}
    if kind or dates or any(one.complete for one in numbers.values()):
        quantity = _agreed_quantity(dates or numbers)
        return Value(id, every, kind=kind or ("date" if dates else "number"), quantity=quantity)
    # Text such as "12 km" is also found by its number, if the rows agree on one.
    with suppress(UserError):
        return Value(id, every, kind="text", quantity=_agreed_quantity(numbers))
    return Value(id, every, kind="text")


def plain_number(number: Decimal) -> str:
    """Return a number in digits, with no exponent and no zeros that end its decimals."""
    return f"{number.normalize():f}"


def numbers_meant(folded: str, language: str) -> list[str]:
    """Return the numbers that digits and their scale words can stand for, with the usual reading first."""
    found = _number_meanings(folded, language, declared=False)
    return sorted(found.possible, key=lambda one: (one != found.usual, one)) if found else []


def _meanings_by_row(
    spellings: Mapping[str, Sequence[str]], read_as: Kind, kind: Kind | None
) -> dict[str, _Meanings]:
    """Return what each language's spelling can mean, keyed by how a message names that row.

    A later spelling counts only where the first leaves a doubt.
    """
    read = _date_meanings if read_as == "date" else _number_meanings
    rows = {}
    for language, row in spellings.items():
        found = [
            (one, reading)
            for one in row
            if (reading := read(cldr.folded(one).strip(), language, kind is not None)) and reading.possible
        ]
        if found:
            written, first = found[0]
            clear = (one for _, one in found if len(one.possible) == 1 and one.possible <= first.possible)
            rows[f"{written!r} ({language})"] = next(clear, first)
    return rows


def _agreed_quantity(rows: Mapping[str, _Meanings]) -> str | None:
    """Return the one quantity that all rows can mean, or raise a `UserError`. None if there are no rows."""
    if not rows:
        return None
    trusted = [one for one in rows.values() if one.complete] or list(rows.values())
    possible = frozenset.intersection(*(one.possible for one in trusted))
    # An unknown word may be a scale, as in "3 mil.", so of such a row only the digits must agree.
    for reading in rows.values():
        possible = frozenset(
            one for one in possible if _significant_digits(one) in map(_significant_digits, reading.possible)
        )
    usual = possible & {one.usual for one in trusted}
    for left in (possible, usual):
        if len(left) == 1:
            return min(left)
    if possible:
        raise UserError(
            f"{' and '.join(rows)} can mean {' or '.join(sorted(possible))}.\n"
            f"Add the one that you mean as a spelling, such as |{max(possible)}, or write it in each "
            "language's own way."
        )
    meanings = (f"{row} is {one.usual or ' or '.join(sorted(one.possible))}" for row, one in rows.items())
    raise UserError(
        f"One value differs between languages: {', '.join(meanings)}.\n"
        "Give it the same quantity in every row, or set `kind` to text to match only its spellings."
    )


def _significant_digits(quantity: str) -> str:
    return quantity.replace(".", "").strip("0")


def _is_year(quantity: str) -> bool:
    """Return whether a quantity could be a year: it is three or four digits."""
    return quantity.isdecimal() and len(quantity) in (3, 4)


def _number_meanings(text: str, language: str, declared: bool) -> _Meanings | None:
    """Return the numbers that `text` can mean in `language`, or None if it is no number.

    If the user has `declared` the kind, words may stand before the digits.
    """
    found = _NUMBER.fullmatch(text)
    if not found or len(found["digits"]) > _MOST_DIGITS or regex.match(r"0\d", found["digits"]):
        return None
    if not declared and not _SYMBOLS.fullmatch(found["before"]):
        return None
    after, power = found["after"].strip(), 0
    for tag in (language, SOURCE_LANGUAGE):
        while (scale := cldr.scale_pattern(tag).match(after)) and not cldr.is_doubtful(scale[1]):
            after, power = after[scale.end() :].strip(), power + cldr.scales(tag)[scale[1]]
    # "3M" may be a company.
    if regex.fullmatch(r"[kmb]", found["after"]):
        return None
    complete = bool(_SYMBOLS.fullmatch(found["before"] + after))

    def plain(whole: str, fraction: str | None) -> str:
        digits = regex.sub(r"\D", "", whole)
        return plain_number(Decimal(f"{found['minus']}{digits}.{fraction or 0}").scaleb(power))

    decimal_mark, group_mark = cldr.marks(language)
    meanings: dict[str, bool] = {}
    if grouped := _GROUPED.fullmatch(found["digits"]):
        meanings[plain(grouped[1], grouped[3])] = grouped[2] == group_mark
    if decimal := _DECIMAL.fullmatch(found["digits"]):
        is_usual = decimal[2] in (None, decimal_mark)
        # Nobody writes one and a half as 1.500 with another language's mark.
        if is_usual or not grouped or not found["digits"].endswith("0"):
            meanings[plain(decimal[1], decimal[3])] = is_usual
    usual = next((one for one, is_usual in meanings.items() if is_usual), None)
    if language == "tha" and usual and regex.fullmatch(r"2[2-6]\d\d", usual):
        meanings[str(int(usual) - cldr.BUDDHIST_ERA)] = False
    return _Meanings(frozenset(meanings), usual, complete)


def _date_meanings(text: str, language: str, declared: bool) -> _Meanings | None:
    """Return the ISO dates that `text` can mean in `language`, or None if it is no date.

    If the user has `declared` the kind, long words may stand beside the date.
    """
    if iso := _ISO.fullmatch(text):
        return _Meanings(valid_dates(language, iso[1], iso[2], iso[3]))
    if found := _IN_DIGITS.fullmatch(text):
        first, _, second, last = found.groups()
        if len(first) == 4:
            return _Meanings(valid_dates(language, first, second, last))
        if len(last) < 4:
            return None
        by_order = {
            "dm": valid_dates(language, last, second, first),
            "md": valid_dates(language, last, first, second),
        }
        orders = {order for _, order in cldr.date_orders(language)}
        usual = min(by_order[orders.pop()], default=None) if len(orders) == 1 else None
        return _Meanings(by_order["dm"] | by_order["md"], usual)
    for tag in (language, SOURCE_LANGUAGE):
        if month := _month_pattern(tag).search(text):
            rest = f"{text[: month.start()]} {text[month.end() :]}"
            numbers = sorted(regex.findall(r"\d+", rest), key=len)
            year = numbers.pop() if numbers and len(numbers[-1]) in (3, 4) else None
            day = numbers.pop() if numbers else None
            if not numbers and (year or day) and (declared or not _LONG_WORD.search(rest)):
                return _Meanings(valid_dates(language, year, str(cldr.months(tag)[month[1]]), day))
    return None


@cache
def _month_pattern(language: str) -> regex.Pattern[str]:
    """Return a pattern that finds the name of a month in this language."""
    names = cldr.any_of(cldr.months(language))
    letter = r"[\p{Latin}\p{Cyrillic}\p{Greek}]"
    return regex.compile(rf"(?<!{letter})(?!(?<=\d)\d)0?({names})(?!{letter}|(?<=\d)\d)")


def valid_dates(language: str, year: str | None, month: str, day: str | None) -> frozenset[str]:
    """Return a set with the date in ISO form, or an empty set if the calendar has no such date."""
    number = int(year or 2000)  # a leap year
    if language == "tha" and number > 2200:
        number -= cldr.BUDDHIST_ERA
    try:
        whole = date(number, int(month), int(day or 1)).isoformat()
    except (ValueError, OverflowError):
        return frozenset()
    return frozenset([f"-{whole[4:]}" if year is None else whole if day else whole[:7]])
