"""Write a value in the manner in which an answer wrote the other source's value: "1,800" beside "1,500".

Their log-probabilities are compared only up to the first token that differs, so endings do not matter.
"""

import json
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from itertools import product

import regex
from anyascii import anyascii

from crossneedle.corpus.conflicts import cldr
from crossneedle.corpus.conflicts.quantities import plain_number
from crossneedle.domain.conflicts import Value
from crossneedle.domain.vocabulary import SOURCE_LANGUAGE
from crossneedle.scoring.dates import Fields, fields_of

_NUMERAL = regex.compile(r"\d+(?:[^\p{L}\d]{1,3}\d+)*")
# Where a mark stands between thousands, and where it stands in lakhs and crores.
_GROUPINGS = (regex.compile(r"(?<=\d)(?=(?:\d{3})+$)"), regex.compile(r"(?<=\d)(?=(?:\d\d)*\d{3}$)"))
_LARGEST_SCALE = 12
_WORD_BREAK = regex.compile(r"[\s·・‧•]+")
_TO_CYRILLIC = {"sch": "ш", "sh": "ш", "ch": "ч", "zh": "ж", "kh": "х", "ph": "ф", "th": "т", "ck": "к"}
_TO_CYRILLIC |= {"qu": "кв", "ya": "я", "yu": "ю", "j": "дж", "x": "кс"}
_TO_CYRILLIC |= dict(zip("abcdefghiklmnopqrstuvwyz", "абкдефгхиклмнопкрстуввиз", strict=True))


def written_like(written: str, named: Value, value: Value, languages: Sequence[str]) -> set[str]:
    """Return `value` in the style of `written`, the answer's text for the value `named`. May be empty."""
    if "\\u" in written:
        with suppress(json.JSONDecodeError):
            forms = written_like(json.loads(f'"{written}"'), named, value, languages)
            return {json.dumps(form)[1:-1] for form in forms}
    languages = [*languages, SOURCE_LANGUAGE]
    if not (named.quantity and value.quantity):
        return _words_like(written, named, value)
    own, other = fields_of(named.quantity), fields_of(value.quantity)
    if own or other:
        return _date_like(written, own, other, languages) if own and other else set()
    if numeral := _NUMERAL.search(written):
        return _numeral_like(numeral, Decimal(named.quantity), Decimal(value.quantity))
    return _spelt_like(written, Decimal(named.quantity), Decimal(value.quantity), languages)


def _numeral_like(numeral: regex.Match[str], named: Decimal, number: Decimal) -> set[str]:
    """Write `number` with the separators, scale and digits with which `numeral` writes `named`."""
    digits, marks = _in_digits_of("0", numeral[0]), regex.findall(r"\D+", numeral[0])
    before, after = numeral.string[: numeral.start()], numeral.string[numeral.end() :]
    if (named < 0) != (number < 0):
        before = "-" if number < 0 else ""
    for power, grouping, group, point in product(
        range(_LARGEST_SCALE + 1), _GROUPINGS, ["", *marks[:1]], [*marks[-1:], "."]
    ):
        own, other = (_grouped(abs(one).scaleb(-power), grouping, group, point) for one in (named, number))
        if regex.fullmatch(rf"{regex.escape(own)}(?:(?<=\D\d+)0*|[.,]00?)?", digits):
            return {before + _in_digits_of(numeral[0][0], other) + after}
    return set()


def _grouped(number: Decimal, grouping: regex.Pattern[str], group: str, point: str) -> str:
    """Write a number with `group` between its groups of digits, and `point` before its fraction."""
    whole, _, fraction = plain_number(number).partition(".")
    return grouping.sub(lambda _: group, whole) + (point + fraction if fraction else "")


def _in_digits_of(example: str, text: str) -> str:
    """Write the digits of `text` in the script of the digit `example`."""
    zero = ord(example) - unicodedata.decimal(example)
    return regex.sub(r"\d", lambda digit: chr(zero + int(digit[0])), text)


def _spelt_like(written: str, named: Decimal, number: Decimal, languages: Sequence[str]) -> set[str]:
    """Spell `number` out in each language in which `written` is a way to spell `named`."""
    opening = cldr.folded(written)[:3]
    own, other = (one if one % 1 else int(one) for one in (named, number))
    return {
        form
        for language, use in product(languages, ("cardinal", "year"))
        if any(one.startswith(opening) for one in cldr.spelt(own, language, use))
        for form in cldr.spelt(other, language, use)
    }


def _date_like(written: str, named: Fields, fields: Fields, languages: Sequence[str]) -> set[str]:
    """Return `written` with its day, month and year replaced by those of the date `fields`."""
    months = {
        (found.span(), names[fields["m"]].rstrip("."))
        for locale in (locale for language in languages for locale in cldr.locales(language))
        for context, width in product(("format", "stand-alone"), ("wide", "abbreviated"))
        if not any(map(str.isdecimal, (names := locale.months[context][width])[1]))
        and (found := regex.search(regex.escape(names[named["m"]].rstrip(".")), written, regex.IGNORECASE))
    }
    if not months:
        return {_with_fields(written, named, fields, "ymd" if regex.match(r"\d{4}", written) else "dmy")}
    # "April" is German too, so the other month may have several names.
    longest = max(end - start for (start, end), _ in months)
    return {
        _with_fields(written[:start] + name + written[end:], named, fields, "dy")
        for (start, end), name in months
        if end - start == longest
    }


def _with_fields(written: str, named: Fields, fields: Fields, order: str) -> str:
    """Replace the fields that stand in digits. `order` decides where two of them are the same number."""
    left = [name for name in order if name in named]

    def replaced(digits: regex.Match[str]) -> str:
        name = next((one for one in left if named[one] == int(digits[0]) and one in fields), None)
        if name is None:
            return digits[0]
        left.remove(name)
        width = len(digits[0]) if int(digits[0][0]) == 0 else 1
        return _in_digits_of(digits[0][0], f"{fields[name]:0{width}}")

    return regex.sub(r"\d+", replaced, written)


def _words_like(written: str, named: Value, value: Value) -> set[str]:
    """Return the value's spellings in the script of `written`, or their last words if that is a surname."""
    spellings = {*value.spellings, value.id} if value.sounds else set(value.spellings)
    script = _script(written)
    forms = {one for one in spellings if _script(one) == script}
    if not forms and script == "LATIN":
        forms = set(map(anyascii, spellings))
    if not forms and script == "CYRILLIC":
        forms = {_in_cyrillic(one) for one in spellings if _script(one) == "LATIN"}
    is_a_part = not _WORD_BREAK.search(written) and all(map(_WORD_BREAK.search, named.spellings))
    return {_WORD_BREAK.split(form.strip())[-1] if is_a_part else form for form in forms} - {""}


def _script(text: str) -> str:
    """Return the script of the first letter, as Unicode names it: "LATIN", "CYRILLIC"."""
    letter = next(filter(str.isalpha, text), " ")
    return unicodedata.name(letter, "").partition(" ")[0]


def _in_cyrillic(name: str) -> str:
    """Transliterate a Latin name roughly into Cyrillic."""
    return regex.sub("|".join(_TO_CYRILLIC), lambda found: _TO_CYRILLIC[found[0]], anyascii(name).lower())
