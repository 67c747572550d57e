"""How each script writes the sounds of a foreign name.

Patterns are over the romanisation of `letters.py`. They admit what a script does to any name (Japanese adds a
vowel after a consonant, Arabic has no p), and no change of sound that would make another name.
"""

from dataclasses import dataclass
from functools import cache

import regex

from crossneedle.scoring.letters import HYPHEN, SPACE, Script, tagged

_SOUNDS = {
    # "ck" and "ch" make other names (Pickhart, Pichard). Polish turns t into c before its ending -ie.
    Script.LATIN: {
        "p": "p", "t": "tt?|dt?|c(?=ie)", "d": "d", "k": "k|c(?![ehk])", "q": "[qk]|c(?=[uw])", "f": "ff?|ph",
        "h": "k?h", "m": "m", "n": "nn?", "l": "ll?", "r": "r", "ar": "r", "w": "[uvw]|u[vw]",
        "a": "a|ea", "ai": "[iy]|a[ijy]", "e": "e", "o": "o", "weak_e": "e", "schwa": "[ae]", "mute_e": "e?",
    },
    # h is х or г. Unstressed, о sounds as а and е as и; a final д or в sounds as т or ф.
    # The h may be lost after "Пайк", where the diphthong still tells the name from Picard.
    Script.CYRILLIC: {
        "p": "p", "t": "tt?|dt?", "d": "d", "k": "k", "q": "k", "f": "ff?|v",
        "h": "k?h|g|(?<=a[ij]k)", "m": "m", "n": "nn?", "l": "ll?|lj", "r": "r", "ar": "r", "w": "v|y?uv?",
        "a": "[ae]", "ai": "[ae][ij]|[iy]", "e": "e", "o": "[oa]|ou", "weak_e": "[ei]", "schwa": "[ae]",
        "mute_e": "[ei]?",
    },
    # ντ is d, ου is w, and χ is h, which may be lost as in Cyrillic.
    Script.GREEK: {
        "p": "p", "t": "n?t", "d": "d|nt", "k": "k", "q": "k", "f": "f",
        "h": "ch|(?<=aik)", "m": "m", "n": "nn?", "l": "ll?", "r": "r", "ar": "r", "w": "oy[vg]?|v",
        "a": "a", "ai": "[ae]?[iy]", "e": "e|ai", "o": "o(?:oy)?", "weak_e": "e|ai", "schwa": "[ae]",
        "mute_e": "e?",
    },
    # Short vowels go unwritten, so كو alone is the "Co" of Coleman. After a space, من is "from".
    Script.ARABIC: {
        "p": "[bp]", "t": "[td]", "d": "d", "k": "[kq]", "q": "k", "f": "[fv]",
        "h": "h", "m": "m", "n": "n", "l": "ll?", "r": "r", "ar": "r", "w": "ww?(?=a?y)|[fv]",
        "a": "a?", "ai": "a?yy?", "e": "a?y{0,2}", "o": "[wa]?", "weak_e": "a?y?", "schwa": "[ay]|(?<! m)",
        "mute_e": "y?",
    },
    # As in Arabic. One letter is both p and f, and a single ו before a consonant is a vowel.
    Script.HEBREW: {
        "p": "[fp]", "t": "[td]", "d": "d", "k": "k", "q": "k", "f": "[fp]",
        "h": "h", "m": "m", "n": "n", "l": "ll?", "r": "r", "ar": "r", "w": "vv|v(?=[ay])",
        "a": "a?", "ai": "a?yy?", "e": "a?y?", "o": "[va]?", "weak_e": "a?y?", "schwa": "a|(?<! m)",
        "mute_e": "[yh]?",
    },
    # A bare consonant holds a vowel that is not romanised. Bengali has no w, and glides with য়.
    # After a space, मन is "mind".
    Script.INDIC: {
        "p": "p", "t": "[td]", "d": "d", "k": "k", "q": "k", "f": "ph|f",
        "h": "h", "m": "m", "n": "n", "l": "ll?", "r": "r", "ar": "r", "w": "[vb]|y?u[vy]?|oy",
        "a": "a?", "ai": "a?i|a?yi?", "e": "e|ai", "o": "(?:o|au?)?", "weak_e": "e|ai",
        "schwa": "ai?|e|ya|(?<! m)", "mute_e": "e?",
    },
    # Pinyin. A lone consonant becomes a syllable, and an l before one may be left out: 戴克罗夫特, 奎曼.
    Script.HAN: {
        "p": "p", "t": "t(?:e|uo|i)|de", "d": "d", "k": "k(?:e|u|ai)", "q": "k", "f": "f[uo]",
        "h": "h", "m": "m", "n": "n", "l": "er|le|(?<=de|dai|kui)(?![ -])", "r": "[lr]",
        "ar": "(?:er)?", "w": "[eu]w|uy?",
        "a": "[ae]", "ai": "[ae]?i(?:yi)?|ayi", "e": "[ae]?i|i?e|iai", "o": "[ua]?o|o?u",
        "weak_e": "[ae]?i|[ae]", "schwa": "[ae]", "mute_e": "",
    },
    # A lone consonant takes u, or o after t and d, and l is r. x is the long mark, and q the small ッ.
    Script.KANA: {
        "p": "p", "t": "[td]o", "d": "d", "k": "k[ue]", "q": "ku", "f": "fu",
        "h": "h", "m": "m", "n": "n", "l": "q?ru", "r": "r", "ar": "x?ru|[xa]?", "w": "(?:u|vu|[wb])?",
        "a": "a", "ai": "[ae]?i", "e": "ex?", "o": "o[xu]?", "weak_e": "ex?", "schwa": "ax?|e", "mute_e": "",
    },
    # A lone consonant takes eu or closes the syllable before it; r is l, and f is p.
    Script.HANGUL: {
        "p": "p", "t": "[td]eu", "d": "d", "k": "k(?:eu?)?|g", "q": "k", "f": "[ph]eu|[pb]",
        "h": "h", "m": "m", "n": "n", "l": "ll?(?:eu)?", "r": "l", "ar": "(?:leu)?", "w": "w|u[wb]?|eu[wb]",
        "a": "a|eo", "ai": "[ae]?i", "e": "a?e", "o": "ou?|eo", "weak_e": "a?e", "schwa": "a?e|a|eo",
        "mute_e": "",
    },
}  # fmt: skip


@dataclass(frozen=True)
class Affixes:
    """What may stand between a name and the edges of its word. None: the script does not mark that edge."""

    before: str | None
    after: str | None


_LATIN_ENDINGS = "|".join(
    [
        "e?s|z|s?sche[mnrs]?",  # German, Swedish, English
        "[aeiu]|[oei]m|ie|ow(?:i|ie|a|ej|ych)?|ami|ach|ima|ov(?:[aeiou]|o[gjm]|i[hm]|oga|om[eu])?",  # Slavic
        # Turkish, where the apostrophe is often left out: plural, then case, then copula.
        "(?:l[ae]r)?(?:[aeiu]|[iu]n|[dt][ae](?:n|ki)?|l[ae])?(?:y?[dt][iu]r?|y?m[iu]s(?:t[iu]r)?)?",
        "lah|kah|nya",  # Indonesian
        "i(?:a|in|ll[ae]|lta|s[st]a|ksi)|[eo]t|n?[ae]k|[ae]l|ra|[rt]ol|hoz",  # Finnish, Hungarian
        "as|am|o|ui|ul(?:ui)?",  # Lithuanian, Latvian, Romanian
    ]
)
_CYRILLIC_ENDINGS = (
    "[aeiuy]|[oeyi]m|ami|a[mt]|akh|ov(?:[aeiouy]|o[gjm]|i[mj]a?|[iy]kh|ym|o[gm][aeou]|iyat?|ata)?|iv"
)

# Besides prefixes, the needles' first names: they are sometimes written with no space before the surname.
AFFIXES = {
    Script.LATIN: Affixes("john|paul|george|richard", _LATIN_ENDINGS),
    Script.CYRILLIC: Affixes("dzhon|pol|dzhordzh|richard", _CYRILLIC_ENDINGS),
    Script.GREEK: Affixes("", "s"),
    Script.ARABIC: Affixes("[wf]?(?:[blk]|[bk]?al|ll)?", ""),
    Script.HEBREW: Affixes("v?(?:k?sh?)?[blmk]?h?", ""),
    Script.INDIC: Affixes("", "(?:e?r|ke|ra|der|e)?[io]?|ne|k[aio]|se|ji"),
    Script.HAN: Affixes(None, None),
    Script.KANA: Affixes("jiyon|poxru|jiyoxji|richiyaxdo", ""),
    Script.HANGUL: Affixes("jon|pol|joji|lich(?:eo|ya|a)deu", None),
}

# Between the halves of a name: a space, or a hyphen, which may end a line.
_JOINT = f"(?:{SPACE}|{HYPHEN}{SPACE}{{0,2}})?"


@cache
def sound_pattern(sounds: tuple[str, str]) -> regex.Pattern[str]:
    """Matches a name of these two halves in a text's sound form, whichever script each sound is in."""
    halves = ("".join(map(_any_script, half.split())) for half in sounds)
    return regex.compile(_JOINT.join(halves))


def _any_script(sound: str) -> str:
    # Each way must end on a letter of its own script. So Arabic may leave a vowel out after an Arabic letter,
    # and that does not make the vowel optional in Latin.
    ways = (tagged(f"(?:{sounds[sound]})(?<=[a-z])", script) for script, sounds in _SOUNDS.items())
    return f"(?:{'|'.join(ways)})"


@cache
def affix_pattern(affixes: str, script: Script) -> regex.Pattern[str]:
    return regex.compile(tagged(f"(?:{affixes})?", script))
