"""Measure a text's length and check its script, in a way that holds across writing systems."""

from functools import cache

import regex

# ISO 15924 codes that are no single script of Unicode.
_UNICODE_SCRIPTS = {
    "Aran": ("Arab",),
    "Hans": ("Hani",),
    "Hant": ("Hani",),
    "Jpan": ("Hani", "Hira", "Kana"),
    "Kore": ("Hang",),
}
# How many letters of an alphabet one character stands for, beyond the first.
_EXTRA_WEIGHTS = (
    (regex.compile(r"[\p{Hani}\p{Yiii}]"), 2.0),
    (regex.compile(r"\p{Hang}"), 1.3),
    (regex.compile(r"[\p{Ethi}\p{Cher}\p{Cans}\p{Vaii}]"), 0.7),
    (regex.compile(r"[\p{Hira}\p{Kana}]"), 0.5),
)
_LETTERS = regex.compile(r"[\p{L}--\p{Common}]+", regex.V1)
_LATIN_WORD = regex.compile(r"\p{Latn}+")
# Typists mix these Latin letters into Cyrillic words.
_LOOK_ALIKES = regex.compile(r"(?<=\p{Cyrl})[aceijopxy]+|[aceijopxy]+(?=\p{Cyrl})", regex.I)
_HAN = regex.compile(r"\p{Hani}")
_KANA = regex.compile(r"[\p{Hira}\p{Kana}]")
_LONGEST_JAPANESE_WITHOUT_KANA = 20


def length(text: str) -> float:
    """Return a text's length in letters of an alphabet, so that a translation is as long as its source."""
    return len(text) + sum(extra * len(pattern.findall(text)) for pattern, extra in _EXTRA_WEIGHTS)


def is_in_script(text: str, script: str, source: str) -> bool:
    """Return whether `text` is mostly in `script`. Latin words kept from `source` do not count."""
    own_letters = _letters_of(script)
    if own_letters is None:
        return True
    kept = set(_LATIN_WORD.findall(source))
    written = _LATIN_WORD.sub(lambda word: "" if word[0] in kept else word[0], text)
    letters = "".join(_LETTERS.findall(_LOOK_ALIKES.sub("", written)))
    if not letters:
        return script == "Latn" or not any(map(str.islower, text))
    own = "".join(own_letters.findall(letters))
    return length(own) >= 0.7 * length(letters) and not _is_another_han_script(letters, script)


@cache
def _letters_of(script: str) -> regex.Pattern[str] | None:
    """Return a pattern for a run of the script's letters, or None if Unicode does not know it."""
    names = _UNICODE_SCRIPTS.get(script, (script,))
    try:
        return regex.compile("[" + "".join(rf"\p{{Script={name}}}" for name in names) + "]+")
    except regex.error:
        return None


def _is_another_han_script(letters: str, script: str) -> bool:
    """Return whether letters filed as Japanese, or as one form of Chinese, are really another of those."""
    han = _HAN.findall(letters)
    if script == "Jpan":
        return len(han) > _LONGEST_JAPANESE_WITHOUT_KANA and not _KANA.search(letters)
    if script not in ("Hans", "Hant"):
        return False
    own, other = ("gb2312", "big5") if script == "Hans" else ("big5", "gb2312")
    lead = sum(
        bool(character.encode(other, "ignore")) - bool(character.encode(own, "ignore")) for character in han
    )
    return lead >= 2 or len(_KANA.findall(letters)) > 0.1 * len(letters)
