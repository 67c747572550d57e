"""Find a name by its sound, in any script and with that script's prefixes and endings.

Patterns are over the romanisation of `letters.py`. They admit what a script does to any name (Japanese adds a
vowel after a consonant, Arabic has no p), and no change of sound that would make another name.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import regex

from crossneedle.scoring.letters import HYPHEN, SPACE, ConvertedText, Script, script_of, sound_form, tagged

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
    """The prefixes and endings that a name may take in a script. None means no word boundary on that side."""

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

# Longer than any affix. It bounds the work at each match in a word that loops.
_LONGEST_AFFIX = 16
_HIRAGANA = regex.compile(r"\p{Hiragana}")


@cache
def sound_pattern(sounds: tuple[str, str]) -> regex.Pattern[str]:
    """Compile a pattern for a name in romanised text of any script, from the sounds of its two halves."""
    halves = ("".join(map(_any_script, half.split())) for half in sounds)
    return regex.compile(_JOINT.join(halves))


def _any_script(sound: str) -> str:
    """Return a pattern for one sound, as any of the scripts writes it."""
    # Each way must end on a letter of its own script. So Arabic may leave a vowel out after an Arabic letter,
    # and that does not make the vowel optional in Latin.
    ways = (tagged(f"(?:{sounds[sound]})(?<=[a-z])", script) for script, sounds in _SOUNDS.items())
    return f"(?:{'|'.join(ways)})"


@cache
def affix_pattern(affixes: str, script: Script) -> regex.Pattern[str]:
    """Compile a pattern that matches one of a script's affixes, or nothing."""
    return regex.compile(tagged(f"(?:{affixes})?", script))


def find_whole_words(pattern: regex.Pattern[str], reading: ConvertedText) -> Iterator[tuple[int, int]]:
    """Yield the range of glyphs of each word that `pattern` matches, with its ending but not its prefix."""
    for match in pattern.finditer(reading.text, overlapped=True):
        first = bisect_right(reading.starts, match.start()) - 1
        if reading.starts[first] != match.start() or not _starts_word(reading.glyphs, first):
            continue
        for stop in _possible_ends(pattern, match):
            end = bisect_left(reading.starts, stop)
            ending = _ending_length(reading.glyphs, end, reading.sound_between(stop, reading.starts[end]))
            if ending is not None:
                yield first, end + ending
                break


def is_two_words(written: str, surname: str) -> bool:
    """Tell whether a match with a space in it is two ordinary words ("pike hart"), not a split name."""
    halves = written.split()
    if len(halves) < 2 or halves[0].endswith("-"):
        return False
    if halves[-1].isascii():
        return "".join(filter(str.isalpha, written)).casefold() != surname.casefold() or not written.istitle()
    return any(half.islower() for half in halves)


def _possible_ends(pattern: regex.Pattern[str], longest: regex.Match[str]) -> Iterator[int]:
    """Yield where the name can end, latest first. In "Pikeharttır", the second t starts an ending."""
    match: regex.Match[str] | None = longest
    while match:
        yield match.end()
        match = pattern.match(longest.string, longest.start(), match.end() - 1)


def _starts_word(glyphs: list[str], first: int) -> bool:
    """Tell whether the glyph at `first` starts a word, or follows only a prefix that its script allows."""
    script = script_of(glyphs[first])
    if script is None or (allowed := AFFIXES[script].before) is None:
        return True
    start = first
    while start > max(0, first - _LONGEST_AFFIX) and _joined(glyphs[start - 1], glyphs[start]):
        start -= 1
    return start == first or affix_pattern(allowed, script).fullmatch(_sound(glyphs[start:first])) is not None


def _ending_length(glyphs: list[str], end: int, rest_of_glyph: str) -> int | None:
    """Return how many glyphs from `end` on are the name's ending, or None if they make another word of it."""
    script = script_of(glyphs[end - 1])
    if script is None:
        return 0
    allowed = AFFIXES[script].after
    if allowed is None:
        return None if rest_of_glyph else 0
    stop = end
    while stop < min(len(glyphs), end + _LONGEST_AFFIX) and _joined(glyphs[stop - 1], glyphs[stop]):
        stop += 1
    ending = rest_of_glyph + _sound(glyphs[end:stop])
    return stop - end if not ending or affix_pattern(allowed, script).fullmatch(ending) else None


def _joined(left: str, right: str) -> bool:
    """Tell whether two neighbouring glyphs belong to one word."""
    script = script_of(left)
    if script is None or script != script_of(right):
        return False
    if script == Script.KANA:
        return not (_HIRAGANA.match(left) or _HIRAGANA.match(right))
    return not (left.islower() and right.isupper())


def _sound(glyphs: list[str]) -> str:
    """Return the glyphs romanised."""
    return "".join(map(sound_form, glyphs))
