"""Undo letters that were borrowed from another alphabet for their shape, as the Cyrillic с in "Delсroft"."""

import regex

_LATIN = "aAcCeEHijKkMoOpPTxXyB"
_CYRILLIC = "аАсСеЕНіјКкМоОрРТхХуВ"
_TO_LATIN = str.maketrans(_CYRILLIC + "ΑΕΗΙΚΜΝΟΡΤο", _LATIN + "AEHIKMNOPTo")
_TO_CYRILLIC = str.maketrans(_LATIN, _CYRILLIC)
_MIXED = regex.compile(r"[\p{Cyrillic}\p{Greek}](?:[A-Za-z]|(?<=[A-Za-z].))")


def ways_to_read(text: str) -> tuple[str, ...]:
    """`text`, and where a word mixes alphabets, two copies of the same length that lean to one of them."""
    if text.isascii() or not _MIXED.search(text):
        return (text,)
    return text, text.translate(_TO_LATIN), text.translate(_TO_CYRILLIC)
