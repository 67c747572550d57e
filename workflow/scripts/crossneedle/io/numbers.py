"""Parse whole numbers as people and spreadsheets write them."""

import re
import unicodedata
from decimal import Decimal

# Groups of three digits, with one kind of separator. A full stop is left out: it may be a decimal point.
_GROUPED = re.compile(r"[+-]?[1-9][0-9]{0,2}([,_'’ \u00a0\u2009\u202f])[0-9]{3}(?:\1[0-9]{3})*")
_LARGEST = 2**53
# No haystack has fewer words, so `[2,500]` cannot be two sizes.
_SMALLEST_SIZE = 20


def whole_number(value: object) -> int:
    """Return the integer that `value` spells, such as 25000 for "25,000" or "2.5E+04".

    Raises a `ValueError`, whose message has no full stop, for anything else and for an ambiguous "25.000".
    """
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        raise ValueError(f"{'an empty value' if value is None else repr(value)} is not a whole number")
    # A decimal goes by its spelling, since `25.000` in a config is not 25.
    number = int(value) if isinstance(value, int) else _from_text(str(value))
    if abs(number) > _LARGEST:
        raise ValueError("the number is too large")
    return number


def without_thousands_commas(sizes: str) -> str:
    """Return a list such as `[1,000, 2,500]` with only the commas that separate its sizes.

    Raises a `ValueError` where a comma could be of either kind, as in `[100,250]`.
    """

    def without_marks(run: re.Match[str]) -> str:
        first, *others = groups = run[0].split(",")
        if _GROUPED.fullmatch(run[0]):
            certain = len(others) == 1 and (",0" in sizes or int(first) < _SMALLEST_SIZE)
            if certain or set(others) == {"000"}:
                return "".join(groups)
        elif not any(group.startswith("0") or len(group) == 1 for group in groups):
            return run[0]
        raise ValueError(
            f"'{run[0]}' is ambiguous, since a comma may mark thousands or separate sizes. "
            "Write each size with digits alone and a space after its comma, as in [1000, 2500]"
        )

    # No number with thousands starts with "0,", so that is the size 0.
    return re.sub("(?<![0-9])(?!0,)[0-9]+(,[0-9]+)+", without_marks, sizes)


def _from_text(written: str) -> int:
    """Return the integer that `written` spells, in the digits of any script."""
    text = "".join(str(unicodedata.decimal(character, character)) for character in written.strip())
    text = text.replace("\u2212", "-")
    if not text:
        raise ValueError("an empty value is not a whole number")
    if len(text) > 40:
        raise ValueError(f"'{text[:20]}...' is not a whole number")
    if re.fullmatch(r"[+-]?[1-9][0-9]{0,2}\.[0-9]{3}", text):
        raise ValueError(
            f"'{text}' is ambiguous, since the full stop may mark thousands or decimals: "
            f"write {text.replace('.', '')} for thousands"
        )
    if re.fullmatch(r"[+-]?[1-9][0-9]{0,2}(\.[0-9]{3})+(,0+)?", text):
        return int(text.partition(",")[0].replace(".", ""))
    if re.fullmatch(r"[+-]?[0-9]([.,][0-9]+)?[eE][+]?[0-9]{1,2}", text):
        exact = Decimal(text.replace(",", "."))
        if exact == int(exact):
            return int(exact)
    for digits in (text, re.sub(r"[.,]0+$", "", text)):
        if re.fullmatch(r"[+-]?[0-9]+", digits) or _GROUPED.fullmatch(digits):
            return int(re.sub(r"[^0-9+-]", "", digits))
    raise ValueError(f"'{text}' is not a whole number")
