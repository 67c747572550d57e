"""Numbers as XQuAD's translators wrote them: often with the English marks, which their locale misreads."""

import re
import unicodedata
from decimal import Decimal

# A mark before three digits groups them, after pairs in Hindi. One before fewer is the decimal mark.
NUMERAL = re.compile(
    r"\d{1,3}(?:(?:,\d\d)*[.,،٬ \u00a0\u2009\u202f]\d{3})*(?:[.,،٫](?P<decimals>\d\d?))?(?!\d)|\d+"
)


def quantity(numeral: re.Match[str]) -> Decimal:
    return Decimal(re.sub(r"\D", "", numeral[0])).scaleb(-len(numeral["decimals"] or ""))


def quantities(text: str) -> list[Decimal]:
    return [quantity(numeral) for numeral in NUMERAL.finditer(text)]


def written_like(numeral: re.Match[str], value: Decimal) -> str:
    """`value` in the numeral's digits, with its marks, of which `value` must need no more."""
    zero = ord(numeral[0][0]) - unicodedata.decimal(numeral[0][0])
    plain = f"{value:.{len(numeral['decimals'] or '')}f}".replace(".", "")
    digits = [chr(zero + int(digit)) for digit in plain]
    backwards = [digits.pop() if old.isdecimal() else old for old in reversed(numeral[0]) if digits]
    return "".join([*digits, *reversed(backwards)])
