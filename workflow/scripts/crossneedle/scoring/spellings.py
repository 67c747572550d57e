"""Find a user's name or words: by their spellings, inflected, in part, and in another alphabet."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

import regex
from anyascii import anyascii

from crossneedle.corpus.conflicts.cldr import folded
from crossneedle.domain.conflicts import QUANTITY_KINDS, Value
from crossneedle.scoring.text import FoldedText, Hit, occurrences

# The endings are model-written, and have no accents. A Latin one counts only in its languages.
_LATIN_ENDINGS = {
    "deu": "e?[ns]|e[mr]?|s?sche[mnrs]?",
    "fin": "i?(?:a|n|ll[ae]|lta|s[st]a|ksi)",
    "fra": "e?s?|x",
    "hun": "[eo]?t|n?[ae]k|[ae]l|r[ae]|[rt]ol|hoz|b[ae]n?",
    "ind": "lah|kah|nya",
    "pol ces slk slv hrv bos srp": "[aeiouy]|[oeiy]m|ie|ej|ou|ami|ach|ima"
    "|o[vw](?:[aeiouy]|ie|ej|ych|o[gjm])?",
    "ron": "ul(?:ui)?|u?a|e?i|le|lor",
    "swe dan nob nor nld": "e?[nt]s?|[aeo]r(?:na)?",
    # Plural, possessive, case and copula.
    "tur aze": "(?:l[ae]r)?(?:s?[iu])?(?:[ny]?[aeiu]|n?[iu]n|n?[dt][ae](?:n|ki)?|y?l[ae]|l[iu])?"
    "(?:y?[dt][iu]r?|y?m[iu]s(?:t[iu]r)?)?",
}
_ADJECTIVE = "[ыиіо]й|ая|яя|[оеыи]е|[ое](?:го|му)|[ыиі](?:х|ми?)|ую|юю"
_OTHER_ENDINGS = (
    f"[аеиоуыюяіїєьй]|[оеиыая]м|[еоь]ю|[еи]й|и[июя]|ией|[ая](?:ми|х)|(?:н|ов|ев|ск)?(?:{_ADJECTIVE})"
    "|[ое]в[аеиуі]?|[ъая]т|та|то|те"
    "|[αεηιου]σ?|ου|οι|ουσ|ων|σ|[اة]|ها?|ات|ים|ות"
    "|[ोे]ं?|ने|क[ाीेो]|से|जी|ে?র|কে|রা|দের|ে|তে"
)
# The end of a word that an ending replaces: Тарнова, Тарновой.
_REPLACED = regex.compile(r"(?<=[\p{L}\p{M}]{3})(?:[ыио]й|ая|[аяоеьйыи]|[οηα]σ|[αηο]|(?<=\p{Devanagari})ा)$")
# Tarnowa, Tarnowej; cherry, cherries.
_CHANGING = regex.compile(r"(?<=\p{Latin}{3})[ay]$")
_REPLACE_A = "pol ces slk slv hrv bos srp ron"
_ARTICLE = regex.compile(r"^ال(?=\p{L}{3})")
_WORD = regex.compile(r"[\p{L}\p{M}]+")
_SPACES = regex.compile(r"(?<=\D)[\s-]+(?=\D)")
_BETWEEN = regex.compile(r"[\s-]*")
_NAME = regex.compile(r"\b[\p{Latin}\p{Cyrillic}]{5,}\b")
# What romanisations of one name differ in.
_RESPELT = (
    *(("dzh|dj|dsch", "j"), ("t?sch|t?ch|cz|sz|sh", "S"), ("kh", "h"), ("ph", "f"), ("th", "t"), ("w", "v")),
    *(("x", "ks"), ("ck|[cq]", "k"), ("tz", "ts"), ("[yj]", "i"), ("ie", "e"), (r"(.)\1|'", r"\1")),
)


class Spelling:
    """A matcher for one way to write a value. With `part`, it is one word of that, such as a surname."""

    def __init__(self, value: Value, written: str, part: bool = False) -> None:
        self.value, self.written, self._part = value, written, part
        self.letters = folded(written).strip()
        # Any prefix may stand for the Arabic article.
        self._words = _SPACES.split(_ARTICLE.sub("", _unaccented(self.letters)))
        # What every match starts with.
        self._sign = _CHANGING.sub("", self._stem(self._words[0]))
        self._sounds: set[tuple[bool, str]] = set()
        if not value.quantity and written[:1].isupper() and _NAME.fullmatch(self.letters):
            sound = _romanised_sound(self.letters)
            self._sounds = {(not _is_cyrillic(self.letters), one) for one in (sound, sound.removesuffix("a"))}

    def find(self, text: FoldedText) -> Iterator[Hit]:
        """Yield a hit wherever the text has this spelling: exact, inflected, or in the other alphabet."""
        bare = _unaccented(text.letters)
        for start in filter(text.starts_word, occurrences(self._sign, bare)) if self._sign in bare else ():
            end = self._word_end(text, bare, start, self._words[0])
            for word in self._words[1:]:
                between = _BETWEEN.match(bare, end) if end else None
                end = self._word_end(text, bare, between.end(), word) if between else None
            if end:
                yield from self._hit(text, start, end)
        # A long name in Latin letters, where the answer has it in Cyrillic, and the other way round.
        for sound in self._sounds:
            for start, end in _names_in(text.letters).get(sound, ()):
                if text.written(start, end)[0].isupper():
                    yield from self._hit(text, start, end, respelt=True)

    def _stem(self, word: str) -> str:
        """Return a word without the last letters that inflection replaces. A number or date stays whole."""
        return word if self.value.quantity else _REPLACED.sub("", word)

    def _word_end(self, text: FoldedText, bare: str, at: int, word: str) -> int | None:
        """Return where `word`, perhaps inflected, ends if it stands at `at`, or else None."""
        if bare.startswith(word, at) and text.word_end(at + len(word), None):
            return at + len(word)
        rest = _WORD.match(bare, at, at + len(word) + 16)
        if self.value.quantity or not rest or (len(word) <= 2 and word.isascii()):
            return None
        found, languages = rest[0], text.likely_languages
        stems = [(word, languages), (self._stem(word), languages)]
        if _CHANGING.search(word):
            if word[-1] == "y" and found == f"{word[:-1]}ies":
                return rest.end()
            if word[-1] == "a" and (slavic := tuple(one for one in languages if one[:3] in _REPLACE_A)):
                stems.append((word[:-1], slavic))
        endings = ((found[len(stem) :], users) for stem, users in stems if found.startswith(stem))
        return rest.end() if any(ending and _is_ending(ending, users) for ending, users in endings) else None

    def _hit(self, text: FoldedText, start: int, end: int, respelt: bool = False) -> Iterator[Hit]:
        """Yield the hit for a match, ranked by how exact it is, unless its accents make it another word."""
        letters, written = text.letters[start:end], text.written(start, end)
        is_exact = letters == self.letters
        # Vietnamese chì is lead, and chỉ is "only".
        if len(letters) <= 4 and _unaccented(letters) != letters and not letters.startswith(self.letters):
            return
        # "US" and "us", "Rook" and "rook", and the "Sea" of another sea.
        is_code = self.written.isupper() and len(self.written) <= 3
        weak = (is_code and not written.startswith(self.written)) or (self._part and written.islower())
        weak = weak and not (text.is_the_answer(start, end) and not text.letters[:start].strip())
        if self._part and self.value.kind != "name" and start:
            before = "".join(text.written(0, start).split()[-1:])
            own = {_romanised_sound(word)[:4] for one in self.value.spellings for word in one.split()}
            weak |= before.istitle() and before.isalpha() and _romanised_sound(before)[:4] not in own
        rank = 0 if is_exact else 2 if respelt else 1
        yield Hit(self.value.id, start, end, rank, weak, self.letters if self._part else None)


@lru_cache(maxsize=16)
def spellings_of(values: tuple[Value, ...]) -> list[Spelling]:
    """Return a matcher for each given spelling, and for the word that tells each name from its rivals."""
    found = []
    for value in values:
        rivals = [_words(one) for rival in values if rival.id != value.id for one in rival.spellings]
        parts = (_distinctive_word(value, _words(one), rivals) for one in value.spellings)
        found += [Spelling(value, one) for one in dict.fromkeys(value.spellings)]
        found += [Spelling(value, one, part=True) for one in dict.fromkeys(parts) if one]
    return found


def _distinctive_word(value: Value, words: Sequence[str], rivals: Sequence[Sequence[str]]) -> str | None:
    """Return a name's surname, or its first name where a rival has that surname, if either serves."""
    if len(words) < 2 or value.quantity or value.kind in QUANTITY_KINDS:
        return None
    if value.kind == "text" and not (words[0][0].isupper() and words[-1][0].isupper()):
        return None
    taken = {_unaccented(folded(word)) for rival in rivals for word in rival}
    is_namesake = any(len(rival) > 1 and folded(rival[-1]) == folded(words[-1]) for rival in rivals)
    word = words[0] if is_namesake else words[-1]
    is_long = regex.fullmatch(r"\p{Han}{2,}|\p{L}[\p{L}\p{M}'’-]{2,}", word)
    return word if is_long and _unaccented(folded(word)) not in taken else None


def _words(spelling: str) -> list[str]:
    return [word for word in regex.split(r"[\s·・‧•]+", spelling) if word]


def _is_ending(ending: str, languages: Sequence[str]) -> bool:
    return not ending or bool(_endings(tuple(languages)).fullmatch(ending))


@cache
def _endings(languages: tuple[str, ...]) -> regex.Pattern[str]:
    """Compile a pattern for the inflectional endings of these languages."""
    latin = (one for users, one in _LATIN_ENDINGS.items() if any(tag[:3] in users for tag in languages))
    return regex.compile("|".join(["e?s", *latin, _OTHER_ENDINGS]))


@lru_cache(maxsize=64)
def _unaccented(letters: str) -> str:
    """Remove the accents of Latin and Greek letters, keeping the text's length."""
    return letters if letters.isascii() else "".join(map(_unaccented_letter, letters))


@lru_cache(maxsize=1 << 14)
def _unaccented_letter(letter: str) -> str:
    is_accented = regex.match(r"[\p{Latin}\p{Greek}]", letter)
    return unicodedata.normalize("NFD", letter)[0].translate({ord("ł"): "l"}) if is_accented else letter


@lru_cache(maxsize=4)
def _names_in(letters: str) -> dict[tuple[bool, str], list[tuple[int, int]]]:
    """Return the spans of long words, keyed by whether they are Cyrillic and by the sound of their stem."""
    found: dict[tuple[bool, str], list[tuple[int, int]]] = {}
    for word in _NAME.finditer(letters):
        for sound in _stem_sounds(word[0]):
            found.setdefault((_is_cyrillic(word[0]), sound), []).append(word.span())
    return found


@lru_cache(maxsize=1 << 14)
def _stem_sounds(word: str) -> set[str]:
    """Return the sound of each stem that is left when an ending is taken off a word."""
    stops = range(max(5, len(word) - 5), len(word) + 1)
    return {_romanised_sound(word[:stop]) for stop in stops if _is_ending(word[stop:], ())}


def _is_cyrillic(word: str) -> bool:
    return "\u0400" <= word[0] <= "\u052f"


@lru_cache(maxsize=1 << 12)
def _romanised_sound(word: str) -> str:
    """Romanise a word, and level the differences between romanisations, such as "ph" and "f"."""
    sound = anyascii(word).lower()
    for pattern, plain in _RESPELT:
        sound = re.sub(pattern, plain, sound)
    return sound
