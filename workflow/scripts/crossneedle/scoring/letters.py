"""Read text in any script as Latin letters that remember their script.

A romanised `v` means one thing in Hebrew and another in Russian, so each script's a to z are moved to a block
of private-use characters of its own. One pattern can then follow a name from one script into another.
"""

import unicodedata
from collections.abc import Callable
from enum import IntEnum
from functools import cached_property, lru_cache
from itertools import accumulate
from string import ascii_lowercase

import regex
from anyascii import anyascii


class Script(IntEnum):
    """A writing system in which a name can be found by its sound."""

    LATIN = 0
    CYRILLIC = 1
    GREEK = 2
    ARABIC = 3
    HEBREW = 4
    INDIC = 5
    HAN = 6
    KANA = 7
    HANGUL = 8


SPACE = " "
HYPHEN = "-"
# Stands for anything that cannot be part of a name.
BARRIER = "#"

_SCRIPT = regex.compile(
    r"(?P<LATIN>\p{Latin})|(?P<CYRILLIC>\p{Cyrillic})|(?P<GREEK>\p{Greek})|(?P<ARABIC>\p{Arabic})"
    r"|(?P<HEBREW>\p{Hebrew})|(?P<INDIC>[\p{Devanagari}\p{Bengali}])|(?P<HAN>\p{Han})"
    r"|(?P<KANA>[\p{Katakana}\p{Hiragana}ー])|(?P<HANGUL>\p{Hangul})"
)
# A character with all that normalisation could merge into it: marks, half-width voicing, loose Hangul jamo.
_GLYPH = regex.compile(r".[\p{M}\uff9e\uff9f\u1160-\u11ff]{0,8}", regex.DOTALL)
_UNSEEN = regex.compile(r"[\p{Cf}\p{Default_Ignorable_Code_Point}*_`~\\ـ]")
_ACCENT = regex.compile(r"[\p{Mn}&&[\u0300-\u036f\p{scx=Arabic}\p{scx=Hebrew}]]", regex.VERSION1)
# The one vowel point that is kept, as a letter: it tells Quellman from Coleman.
_WAW_WITH_E = regex.compile(r"و\p{M}*\u0650|ו\p{M}*[\u05b5\u05b6]")
_SPACE = regex.compile(r"[\s·・‧•]")
_HYPHEN = regex.compile(r"[-‐־゠]")

# Where anyascii drops a letter that matters here, or gives two letters that differ the same value.
_READINGS = {
    "є": "e", "й": "j", "ў": "v", "ъ": "a",
    "ا": "a", "أ": "a", "إ": "y", "ئ": "y", "ى": "y", "ے": "y", "ؤ": "w", "ۆ": "w", "ع": "x", "ة": "x",
    "א": "a", "ע": "a", "ב": "b", "כ": "k", "ך": "k", "װ": "vv", "ײ": "yy",
    "勒": "le", "ー": "x", "ッ": "q", "っ": "q",
}  # fmt: skip
# Han characters that sound like a syllable of a surname, but are everyday words, not used in names.
# Otherwise 的克罗夫特 ("'s Croft") would be Delcroft, and 反馈慢 ("slow feedback") Quellman.
_NEVER_IN_NAMES = frozenset("的得地带帶待逮第而二了为為未快块塊馈饋溃潰愧亏虧窥窺盔夔慢们們和")

_BLOCKS = {
    script: "".join(chr(0xE000 + 32 * script + index) for index in range(len(ascii_lowercase)))
    for script in Script
}
_TAGS = {script: str.maketrans(ascii_lowercase, block) for script, block in _BLOCKS.items()}

_LATIN = "aAcCeEHijKkMoOpPTxXyB"
_CYRILLIC = "аАсСеЕНіјКкМоОрРТхХуВ"
_TO_LATIN = str.maketrans(_CYRILLIC + "ΑΕΗΙΚΜΝΟΡΤο", _LATIN + "AEHIKMNOPTo")
_TO_CYRILLIC = str.maketrans(_LATIN, _CYRILLIC)
_MIXED = regex.compile(r"[\p{Cyrillic}\p{Greek}](?:[A-Za-z]|(?<=[A-Za-z].))")


def tagged(letters: str, script: Script) -> str:
    """Mark the letters a to z in `letters`, which may be a pattern, as romanised from `script`."""
    return letters.translate(_TAGS[script])


@lru_cache(maxsize=1 << 16)
def script_of(glyph: str) -> Script | None:
    """Return the script of a letter, or None for other characters and for scripts that are not listed."""
    first = unicodedata.normalize("NFKC", glyph)[0]
    found = _SCRIPT.match(first)
    if found is None or unicodedata.category(first)[0] not in "LM":
        return None
    return Script[str(found.lastgroup)]


@lru_cache(maxsize=1 << 16)
def plain_form(glyph: str) -> str:
    """Return a glyph without case, width, accents or markup, and with one kind of space and of hyphen."""
    bare = _ACCENT.sub("", _UNSEEN.sub("", unicodedata.normalize("NFKC", glyph).casefold()))
    # These letters carry their accent inside. Cyrillic й and Arabic ئ only look as if they did.
    if script_of(glyph) in (Script.LATIN, Script.GREEK):
        bare = _ACCENT.sub("", unicodedata.normalize("NFD", bare)).replace("ı", "i")
    return _HYPHEN.sub(HYPHEN, _SPACE.sub(SPACE, bare))


@lru_cache(maxsize=1 << 16)
def sound_form(glyph: str) -> str:
    """Romanise a glyph, in Latin letters that are tagged with its script."""
    letters = plain_form(glyph)
    if _WAW_WITH_E.match(glyph):
        letters += "ي" if letters == "و" else "י"
    return "".join(map(_romanised, letters))


def _romanised(character: str) -> str:
    """Romanise one character. Anything that cannot be part of a name becomes BARRIER."""
    if character in (SPACE, HYPHEN):
        return character
    script = script_of(character)
    if script is None or character in _NEVER_IN_NAMES:
        return BARRIER
    letters = _READINGS.get(character) or anyascii(character).lower()
    return tagged("".join(letter for letter in letters if letter in ascii_lowercase), script)


def split_glyphs(text: str) -> list[str]:
    """Split a text into glyphs: characters, each with the marks that belong to it."""
    return list(text) if text.isascii() else _GLYPH.findall(text)


def plain_text(text: str) -> str:
    """Return a text with each glyph in its plain form, and no space at either end."""
    return "".join(map(plain_form, split_glyphs(text))).strip()


class ConvertedText:
    """A text converted glyph by glyph, which can map an offset in the result back to its glyph."""

    def __init__(self, glyphs: list[str], form: Callable[[str], str]) -> None:
        self.glyphs = glyphs
        self._form = form
        self._forms = list(map(form, glyphs))
        self.text = "".join(self._forms)

    @cached_property
    def starts(self) -> list[int]:
        """Return where each glyph starts in `text`, and then where the last one ends."""
        return list(accumulate(map(len, self._forms), initial=0))

    def sound_between(self, start: int, end: int) -> str:
        """Return `text[start:end]` romanised."""
        part = self.text[start:end]
        return part if self._form is sound_form else "".join(map(_romanised, part))


def lookalike_variants(text: str) -> tuple[str, ...]:
    """Return the text and, if a word mixes alphabets, copies with look-alike letters made Latin or Cyrillic.

    This undoes a letter that was borrowed for its shape, such as the Cyrillic с in "Delсroft". All have the
    same length.
    """
    if text.isascii() or not _MIXED.search(text):
        return (text,)
    return text, text.translate(_TO_LATIN), text.translate(_TO_CYRILLIC)
