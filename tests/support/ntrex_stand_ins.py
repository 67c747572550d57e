"""Stand-ins for NTREX's files that we do not hold: English or German in a cipher, and no real language.

Each has its language's script, digits and spacing, and joins affixes to numbers as some of the real files do.
"""

import random
import unicodedata
from functools import cache

import regex

from crossneedle.corpus.conflicts import cldr
from crossneedle.corpus.ntrex import DOCUMENTS, all_files
from crossneedle.io.languages import script

_ZEROS = {
    "Arab": "۰",
    "Beng": "০",
    "Deva": "०",
    "Gujr": "૦",
    "Guru": "੦",
    "Khmr": "០",
    "Knda": "೦",
    "Laoo": "໐",
    "Mlym": "൦",
    "Mymr": "၀",
    "Telu": "౦",
    "Thai": "๐",
    "Tibt": "༠",
    "ckb": "٠",
}
_SPACES = {"Hant": "", "Khmr": "\u200b", "Laoo": "", "Mymr": "", "Thai": "", "Tibt": "་"}
_AFFIXES = {
    **dict.fromkeys(("nde", "ssw", "xho", "zul"), r"ngo-\g<0>"),
    "amh": r"በ\g<0>",
    "eus": r"\g<0>ko",
    "hun": r"\g<0>-es",
    "tam": r"\g<0>இல்",
    "uig": r"-\g<0>-",
    "div": "\u200f\\g<0>ގައި",
    "fin": r"\g<0>:n",
    "kat": r"\g<0>-ში",
    "mlt": r"l-\g<0>",
}
_ALPHABET = "abcdefghijklmnopqrstuvwxyzäöüß"


@cache
def _letters(code):
    pattern = regex.compile(rf"[\p{{{'Han' if code == 'Hant' else code}}}&&[\p{{Ll}}\p{{Lo}}]]", regex.V1)
    found = filter(pattern.match, map(chr, range(0x4E00 if code == "Hant" else 0x61, 0x4F00)))
    return [letter for letter in found if unicodedata.normalize("NFKD", letter) == letter][: len(_ALPHABET)]


def enciphered(text, language):
    code = script(language)
    letters = random.Random(language).sample(_letters(code), len(_letters(code)))
    text = text.lower().translate(dict(zip(map(ord, _ALPHABET), 2 * letters, strict=False)))
    if language in _AFFIXES:
        text = regex.sub(r"\d+(?:[.,]\d+)*", _AFFIXES[language], text)
    zero = ord(_ZEROS.get(language) or _ZEROS.get(code, "0"))
    text = text.translate({ord("0") + digit: zero + digit for digit in range(10)})
    return regex.sub(r"(?<!\d\p{P}?) | (?!\d)", _SPACES.get(code, " "), text)


def with_stand_ins(ntrex, folder, languages=None, lines=None):
    """Copy NTREX's first `lines` to `folder`, with a stand-in for each of `languages` that it lacks."""
    files = all_files()

    def text_of(tag):
        return "\n".join((ntrex / files[tag].path).read_text(encoding="utf-8").split("\n")[:lines])

    for tag in (DOCUMENTS, "eng", *(languages or files.keys() - {DOCUMENTS})):
        if (ntrex / files[tag].path).is_file():
            text = text_of(tag)
        else:
            text = enciphered(text_of("deu" if cldr.marks(tag)[0] == "," else "eng"), tag)
        (folder / files[tag].path).parent.mkdir(parents=True, exist_ok=True)
        (folder / files[tag].path).write_text(text, encoding="utf-8")
    return folder
