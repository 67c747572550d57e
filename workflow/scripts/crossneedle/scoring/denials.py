"""Tell where an answer names a value only to say that it is not the answer, as in "not John Smith"."""

import unicodedata
from collections.abc import Collection, Iterable, Sequence
from functools import cache, lru_cache

import regex

# The words before a value and the words after it. A denial has only one of the two.
Phrase = tuple[str, str]

# Longer than any denial with a first name and markup.
_REACH = 80
_MARKUP = regex.compile(r"[\p{Cf}*_`~\\\"“”„«»「」『』\[\]]|(?<!\w)['‘’]|['‘’](?!\w)|\p{Mn}(?<=\p{Arabic}.)")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Line_Break=Complex_Context}]")
_LETTER = r"[\p{L}\p{M}]"
# As in "Mr. J. Smith", "Johnem Smithem" and "約翰·史密斯". Not a word in small letters, such as "only".
_ABBREVIATIONS = r"(?-i:\p{Lu}\p{Ll}?\. *){0,2}"
_ANY_FIRST_NAME = r"(?-i:\p{Lu}\p{Ll}+)|\p{Han}{1,3}(?=[·・‧•])"
# Around a value that is no person: "not in 1962", "1962'de değil". Model-written.
_PREPOSITIONS = (
    r"(?:(?:in|on|at|of|by|from|made|the|an?|im|am|aus|der|die|das|jahre?|в|во|из|у|en|el|de|em|le|în|w|το"
    r"|στις|في|عام|vào|năm) +|[在于於用由]|ปี *|\p{Sc}){0,3}"
)
_UNITS = r"(?:\p{Latin}{1,6}| yılında| tarihinde|[年년%]| में| को)?"


class Denials:
    """A matcher for the phrases that deny a value, before it or after it.

    `lead_ins` may stand between a denial and its value, as a first name does. With `of_things`, which is for
    values other than the paper's surnames, so may prepositions and units.
    """

    def __init__(self, phrases: Collection[Phrase], lead_ins: Iterable[str], of_things: bool) -> None:
        names = _any_of(
            [_ANY_FIRST_NAME, *(regex.escape(_without_markup(name)) for name in sorted(lead_ins))]
        )
        lead_in = rf" *{_ABBREVIATIONS}(?:{names}[ ·・‧•-]*)?{_ABBREVIATIONS}"
        before = _any_of(_before_value(words) for words, _ in phrases if words)
        after = _any_of(_after_value(words) for _, words in phrases if words)
        if of_things:
            before, after = f"{before} *{_PREPOSITIONS}", _UNITS + after
        self._before = regex.compile(before + lead_in, regex.I | regex.REVERSE)
        self._after = regex.compile(after, regex.I)
        self._gloss = regex.compile(rf" *\({lead_in}", regex.I)

    def denied(self, text: str, mentions: Sequence[tuple[str, int, int]]) -> list[bool]:
        """Tell for each mention, given as (value, start, end), whether it is denied.

        A value and its repeat in brackets are denied together.
        """
        found: list[bool] = []
        previous, previous_end = None, 0
        for value, start, end in mentions:
            before, after = (
                _without_markup(text[max(0, start - _REACH) : start]),
                _without_markup(text[end : end + _REACH]),
            )
            if value == previous and self._gloss.fullmatch(_without_markup(text[previous_end:start])):
                found[-1] |= bool(self._after.match(after.removeprefix(")")))
                found.append(found[-1])
            else:
                found.append(bool(self._before.match(before) or self._after.match(after)))
            previous, previous_end = value, end
        return found


@cache
def denials_of(phrases: frozenset[Phrase], lead_ins: frozenset[str], of_things: bool) -> Denials:
    """Return a cached `Denials`, since a study may have thousands of scorers with the same phrases."""
    return Denials(sorted(phrases), lead_ins, of_things)


def beside_values(phrases: Iterable[Phrase], sentences: Collection[Phrase]) -> set[Phrase]:
    """Return those of `phrases` that stand next to the value in any of `sentences`."""
    befores = {_without_markup(words[-_REACH:]) for words, _ in sentences}
    afters = {_without_markup(words[:_REACH]) for _, words in sentences}
    return {one for one in phrases if any(map(_pattern_of(one).match, befores if one[0] else afters))}


@cache
def _pattern_of(phrase: Phrase) -> regex.Pattern[str]:
    """Compile the pattern of one denial, to be matched outward from the value."""
    before, after = phrase
    if before:
        return regex.compile(_before_value(before) + " *", regex.I | regex.REVERSE)
    return regex.compile(_after_value(after), regex.I)


@lru_cache(maxsize=1 << 12)
def _without_markup(text: str) -> str:
    """Remove markup and quotes. Case and accents stay, since Spanish "sí" is not Swahili "si"."""
    return _MARKUP.sub("", unicodedata.normalize("NFKC", text)).replace("’", "'")


def _any_of(patterns: Iterable[str]) -> str:
    return f"(?:{'|'.join(patterns) or '(?!)'})"


def _phrase_pattern(phrase: str) -> str:
    return " +".join(map(regex.escape, _without_markup(phrase).split()))


def _before_value(phrase: str) -> str:
    """Return a pattern for a denial that precedes its value, and starts at the start of a word."""
    return _phrase_pattern(phrase) if _UNSPACED.match(phrase) else f"(?<!{_LETTER}){_phrase_pattern(phrase)}"


def _after_value(phrase: str) -> str:
    """Return a pattern for a denial that follows its value, and ends at the end of a word."""
    # More hiragana can turn a denial round: ではないでしょうか means "it probably is".
    goes_on = r"\p{Hiragana}" if _UNSPACED.match(phrase[-1]) else _LETTER
    return f" *{_phrase_pattern(phrase)}" + (f"(?!{goes_on})" if regex.match(_LETTER, phrase[-1]) else "")
