"""How each surname sounds, and how each script writes those sounds in a foreign name.

Patterns are over the romanisation of `letters.py`. They admit what a script does to any name (Japanese adds a
vowel after a consonant, Arabic has no p), and no change of sound that would make another name.
"""

from dataclasses import dataclass
from functools import cache

import regex

from crossneedle.scoring.letters import HYPHEN, SPACE, Script, tagged

# The two halves of each name. `mute_e` is written and not said, `ar` is an r after a vowel, which many
# speakers drop, and `schwa` is the weak vowel of "-man".
PRONUNCIATIONS = {
    "Delcroft": ("d e l", "k r o f t"),
    "Pikehart": ("p ai k mute_e", "h a ar t"),
    "Quellman": ("kw e l", "m schwa n"),
}

_SOUNDS = {
    Script.LATIN: {
        # "ck" would shorten the vowel (Pickhart). Polish turns t into c before its ending -ie.
        "d": "d", "p": "p", "kw": "q[uvw]|k[uvw]|ku[vw]|c[uw]", "k": "[ck]", "l": "ll?", "r": "r",
        "ar": "r", "f": "ff?|ph", "h": "k?h", "m": "m", "n": "nn?", "t": "tt?|dt?|c(?=ie)",
        "e": "e", "ai": "[iy]|a[ijy]", "mute_e": "e?", "o": "o", "a": "a|ea", "schwa": "[ae]",
    },
    Script.CYRILLIC: {
        # Russian has х or г for h. An unstressed о sounds as а, and a final д or в as т or ф.
        "d": "d", "p": "p", "kw": "k(?:v|y?uv?)", "k": "k", "l": "ll?|lj", "r": "r",
        "ar": "r", "f": "ff?|v", "h": "k?h|g", "m": "m", "n": "nn?", "t": "tt?|dt?",
        "e": "e", "ai": "[ae][ij]|[iy]", "mute_e": "[ei]?", "o": "[oa]|ou", "a": "[ae]", "schwa": "[ae]",
    },
    Script.GREEK: {
        # ντ is d, ου is w, and χ is h.
        "d": "d|nt", "p": "p", "kw": "k(?:oy[vg]?|v)", "k": "k", "l": "ll?", "r": "r",
        "ar": "r", "f": "f", "h": "ch", "m": "m", "n": "nn?", "t": "n?t",
        "e": "e|ai", "ai": "[ae]?[iy]", "mute_e": "e?", "o": "o", "a": "a", "schwa": "[ae]",
    },
    Script.ARABIC: {
        # Short vowels go unwritten, so كو alone is the "Co" of Coleman. After a space, من is "from".
        "d": "d", "p": "[bp]", "kw": "k(?:ww?(?=a?y)|[fv])", "k": "[kq]", "l": "ll?", "r": "r",
        "ar": "r", "f": "[fv]", "h": "h", "m": "m", "n": "n", "t": "[td]",
        "e": "a?y{0,2}", "ai": "a?yy?", "mute_e": "y?", "o": "w?", "a": "a?", "schwa": "[ay]|(?<! m)",
    },
    Script.HEBREW: {
        # As in Arabic. One letter is both p and f, and a single ו before a consonant is a vowel.
        "d": "d", "p": "[fp]", "kw": "k(?:vv|v(?=[ay]))", "k": "k", "l": "ll?", "r": "r",
        "ar": "r", "f": "[fp]", "h": "h", "m": "m", "n": "n", "t": "[td]",
        "e": "a?y?", "ai": "a?yy?", "mute_e": "[yh]?", "o": "[va]?", "a": "a?", "schwa": "a|(?<! m)",
    },
    Script.INDIC: {
        # A bare consonant holds a vowel that the romanisation leaves out. Bengali has no w, and glides with য়.
        "d": "d", "p": "p", "kw": "k(?:[vb]|u[vy]?|oy)", "k": "k", "l": "ll?", "r": "r",
        "ar": "r", "f": "ph|f", "h": "h", "m": "m", "n": "n", "t": "[td]",
        "e": "e|ai", "ai": "a?i|a?yi?", "mute_e": "e?", "o": "(?:o|au?)?", "a": "a?",
        "schwa": "(?:ai?|e|ya)?",
    },
    Script.HAN: {
        # Pinyin. A lone consonant becomes a syllable, and an l before one may be left out: 戴克罗夫特, 奎曼.
        "d": "d", "p": "p", "kw": "k(?:[eu]w|uy?)", "k": "k(?:e|u|ai)", "r": "[lr]",
        "l": "er|l(?:ei?|u)|(?<=de|dai|kui)(?![ -])", "ar": "(?:er)?", "f": "f[uo]", "h": "h",
        "m": "m", "n": "n", "t": "t(?:e|uo|i)|de",
        "e": "[ae]?i|e", "ai": "[ae]?i(?:yi)?|ayi", "mute_e": "", "o": "[ua]?o|o?u", "a": "[ae]",
        "schwa": "[ae]",
    },
    Script.KANA: {
        # A lone consonant takes u, or o after t and d; l is r; x is the long mark, which stands for "ar".
        "d": "d", "p": "p", "kw": "ku(?:u|vu|[wb])?", "k": "k[ue]", "l": "q?ru", "r": "r",
        "ar": "x?ru|[xa]|", "f": "fu", "h": "h", "m": "m", "n": "n", "t": "[td]o",
        "e": "ex?", "ai": "[ae]?i", "mute_e": "", "o": "o[xu]?", "a": "a", "schwa": "ax?|e",
    },
    Script.HANGUL: {
        # A lone consonant takes eu or closes the syllable before it; r is l, and f is p.
        "d": "d", "p": "p", "kw": "k(?:w|u[wb]?|eu[wb])", "k": "k(?:eu?)?|g", "l": "ll?(?:eu)?",
        "r": "l", "ar": "(?:leu)?", "f": "[ph]eu|[pb]", "h": "h", "m": "m", "n": "n", "t": "[td]eu",
        "e": "a?e", "ai": "[ae]?i", "mute_e": "", "o": "ou?|eo", "a": "a|eo", "schwa": "a?e|a|eo",
    },
}  # fmt: skip


@dataclass(frozen=True)
class Affixes:
    """What may stand between a name and the edges of its word. None: the script does not mark that edge."""

    before: str | None
    after: str | None


_LATIN_ENDINGS = "|".join(
    [
        "e?s|s?sche[mnrs]?",  # German, Swedish, English
        "[aeiu]|[oei]m|ie|ow(?:i|ie|a|ej|ych)?|ami|ach|ima|ov(?:[aeiou]|o[gjm]|i[hm]|oga|om[eu])?",  # Slavic
        # Turkish, where the apostrophe is often left out: plural, then case, then copula.
        "(?:l[ae]r)?(?:[aeiu]|[iu]n|[dt][ae](?:n|ki)?|l[ae])?(?:y?[dt][iu]r?|y?m[iu]s(?:t[iu]r)?)?",
        "lah|kah|nya",  # Indonesian
    ]
)
_CYRILLIC_ENDINGS = (
    "[aeiuy]|[oeyi]m|ami|a[mx]|akh|ov(?:[aeiouy]|o[gjm]|i[mj]a?|[iy]kh|ym|o[gm][aeou]|iyat?|ata)?|iv"
)

# Besides prefixes, the needles' first names: they are sometimes written with no space before the surname.
AFFIXES = {
    Script.LATIN: Affixes("john|paul|george|richard", _LATIN_ENDINGS),
    Script.CYRILLIC: Affixes("dzhon|pol|dzhordzh|richard", _CYRILLIC_ENDINGS),
    Script.GREEK: Affixes("", "s"),
    Script.ARABIC: Affixes("[wf]?(?:[blk]|[bk]?al|ll)?", ""),
    Script.HEBREW: Affixes("v?(?:k?sh)?[blmk]?h?", ""),
    Script.INDIC: Affixes("", "(?:e?r|ke|ra|der|e)?[io]?|ne|k[aio]|se|ji"),
    Script.HAN: Affixes(None, None),
    Script.KANA: Affixes("jiyon|poxru|jiyoxji|richiyaxdo", ""),
    Script.HANGUL: Affixes("jon|pol|joji|lich(?:eo|ya|a)deu", None),
}

# Between the halves of a name: a space, or a hyphen, which may end a line.
_JOINT = f"(?:{SPACE}|{HYPHEN}{SPACE}{{0,2}})?"


@cache
def sound_pattern(surname: str) -> regex.Pattern[str]:
    """Matches `surname` in the sound form of a text, whichever script each of its sounds is in."""
    halves = ("".join(map(_any_script, half.split())) for half in PRONUNCIATIONS[surname])
    return regex.compile(_JOINT.join(halves))


def _any_script(sound: str) -> str:
    # Each way must end on a letter of its own script. So Arabic may leave a vowel out after an Arabic letter,
    # and that does not make the vowel optional in Latin.
    ways = (tagged(f"(?:{sounds[sound]})(?<=[a-z])", script) for script, sounds in _SOUNDS.items())
    return f"(?:{'|'.join(ways)})"


@cache
def affix_pattern(affixes: str, script: Script) -> regex.Pattern[str]:
    return regex.compile(tagged(f"(?:{affixes})?", script))
