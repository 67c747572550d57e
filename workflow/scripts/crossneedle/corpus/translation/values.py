"""Keep a translator from changing a figure or a name unseen."""

import re
from datetime import date
from decimal import Decimal

from babel import Locale
from babel.dates import format_date, format_skeleton
from babel.numbers import format_decimal

from crossneedle.corpus.conflicts.cldr import locales
from crossneedle.corpus.conflicts.quantities import value_of
from crossneedle.corpus.writing import is_in_script
from crossneedle.domain.conflicts import Value
from crossneedle.domain.errors import UserError

_FIGURE = re.compile(r"\d+(?:[\s.,'’٫٬]\d+)*")
_LEAP_YEAR = "2000"
# It writes a decimal point, as a quantity does, and is no tag of a study.
_PLAIN = "en"


def without_translator(value: Value, written: str, language: str) -> str | None:
    """Return a name, number or date as `language` writes it, or None if it takes a translator.

    `written` is the value as the source language writes it.
    """
    has_words = any(map(str.isalpha, written))
    if value.kind == "name" and is_in_script(written, "Latn", ""):
        return written
    locale = next(iter(locales(language)), None)
    if value.quantity and value.kind == "date" and locale and written != value.quantity:
        return _date(value.quantity, locale)
    if has_words:
        return None
    if value.quantity is None or value.kind == "date" or locale is None:
        return written
    # A year has no mark between its thousands.
    grouped = not written.isdecimal()
    number = format_decimal(
        abs(Decimal(value.quantity)), locale=locale, decimal_quantization=False, group_separator=grouped
    )
    return _FIGURE.sub(number, written, 1)


def is_another_quantity(value: Value, written: str, language: str) -> bool:
    """Return whether the translation `written` means another number or date than `value`."""
    if value.quantity is None:
        return False
    rows = {_PLAIN: [value.quantity], language: [written]}
    try:
        found = value_of(value.id, rows, "date" if value.kind == "date" else "number").quantity
    except UserError:
        return True
    return found not in (None, value.quantity)


def _date(quantity: str, locale: Locale) -> str:
    """Return an ISO date, which may lack its day or its year, as the locale writes it in full."""
    if quantity.startswith("--"):
        return format_skeleton("MMMMd", date.fromisoformat(_LEAP_YEAR + quantity[1:]), locale=locale)
    match [int(part) for part in quantity.split("-")]:
        case [year, month, day]:
            return format_date(date(year, month, day), "long", locale)
        case [year, month]:
            return format_skeleton("yMMMM", date(year, month, 1), locale=locale)
    return quantity
