"""Tell which language a text is in, with py3langid and by its script."""

import math
from collections.abc import Collection, Mapping, Sequence
from functools import cache

import regex

from crossneedle.corpus.writing import is_in_script, length
from crossneedle.io.languages import bcp47, is_in_latin_letters, language_named_by, script

# The library's labels, where they are not the first part of the language's tag for the web.
_LABEL_OF = {"fil": "tl", "gn": "gug", "ki": "kik", "nb": "no", "ff": "fuv"}
# It often takes the standard language for one of these varieties.
_STANDARD_OF = {"ary": "ar", "arz": "ar", "grc": "el", "hbo": "he", "pcm": "en", "wuu": "zh", "yue": "zh"}
# It cannot tell a sentence in one of these from one in another, so they are never held against each other.
_KIN = (("bs", "hr", "sr"), ("id", "ms"), ("da", "nn", "no"))
# Small languages that it finds in short texts of their large neighbours, as it does those of three letters.
_SMALL = ("an", "fy", "gl", "la", "lb", "nn", "oc", "wa")
_SCRIPTS_OF = {"sr": ("srp-Cyrl", "srp-Latn"), "zh": ("cmn", "cmn-Hant"), "ku": ("kmr", "ckb")}
_ENGLISH = "en"
_LIKE_ENGLISH = ("bis", "jam", "kri", "pcm", "sco", "tpi")

# By how much another language must lead: in log-likelihood, for each square root of the text's bytes.
_RIVAL_LEAD = 2.0
_OTHER_LEAD = 4.0
# A few English words with no grammar between them may be a command or a product.
_JARGON_LEAD = 8.0
_MOST_JARGON_WORDS = 8
_SHORTEST = 12
_SHORTEST_TO_NAME = 20
_ENGLISH_GRAMMAR = frozenset(
    "a an and are as at be by can did do does for from has have how if in is it not of on or that the this "  # noqa: SIM905
    "to was we were what when where which who will with you your".split()
)

_SENTENCE_BREAK = regex.compile(r"(?<=\p{Sentence_Terminal})\s+(?=\P{Ll})|(?<=[。！？])")
_QUOTATION = regex.compile(r"[\"“„«「『][^\"“„«「『”»」』]{1,200}[\"“”»」』]")
# Paths, addresses and identifiers, and a capitalised word within a sentence.
_NAME = regex.compile(
    r"(?<![!-~\p{Latn}])[!-~]*?(?:[A-Za-z][/_.@=:][A-Za-z]|[A-Za-z]\d|\d[A-Za-z]|[A-Za-z][A-Z])[!-~]*+(?!\p{Latn})"
    r"|(?<![\p{Latn}\p{M}])[A-Z](?<=\w.+?)[A-Za-z]*+(?![\p{Latn}\p{M}])"
)
_NO_WORD = regex.compile(r"[^\p{L}\p{M}'’\u200c]+")
# Typists mix Latin letters into Cyrillic words.
_LATIN = regex.compile(r"(?<![\p{Latn}\p{Cyrl}])\p{Latn}[\p{Latn}\p{M}'’]*+(?!\p{Cyrl})")


def is_in_language(text: str, language: str, rivals: Collection[str]) -> bool:
    """Return False if most of `text` is plainly in another language, above all in English or one of `rivals`.

    Text that is too short to tell, or is all names, counts as being in the language.
    """
    labels = {_ENGLISH, *map(_label_of, rivals)}
    balance = 0.0
    for sentence in _SENTENCE_BREAK.split(text):
        words = _common_words(sentence)
        if length(words) >= _SHORTEST:
            balance += -length(sentence) if _is_foreign(words, language, labels) else length(sentence)
    return balance >= 0


def language_of(text: str) -> str | None:
    """Return the language that most of a text is in, or None if it is too short to tell."""
    words = _main_script(" ".join(map(_common_words, _SENTENCE_BREAK.split(text))), is_latin=False)
    if length(words) < _SHORTEST_TO_NAME:
        return None
    scores = _scores(words)
    label = max(scores, key=lambda one: scores[one] - (_RIVAL_LEAD if len(one) > 2 or one in _SMALL else 0))
    if label in _SCRIPTS_OF:
        return by_script(words, _SCRIPTS_OF[label])
    return language_named_by(label)


def likeliest_language(text: str, known: Sequence[str], likely: Sequence[str]) -> str:
    """Return the language of a text, however short: a `likely` one, unless a `known` one clearly leads."""
    scores = _scores(_main_script(_common_words(text), is_latin=False) or "the")

    def score(language: str) -> float:
        return scores.get(_label_of(language), -math.inf) + (_RIVAL_LEAD if language in likely else 0)

    best = max([*sorted(likely), *known], key=score)
    return by_script(text, [best, *_SCRIPTS_OF.get(_label_of(best), ())])


def by_script(text: str, languages: Sequence[str]) -> str:
    """Return the first of `languages` in whose script `text` is written, or else the very first."""
    words = _main_script(_common_words(text), is_latin=False)
    return next((one for one in languages if is_in_script(words, script(one), "")), languages[0])


def can_identify(language: str) -> bool:
    """Return whether the library knows a language."""
    return _label_of(language) in _scores("any text")


def _is_foreign(sentence: str, language: str, rivals: Collection[str]) -> bool:
    """Return whether a sentence's common words are plainly not in the language. `rivals` are labels."""
    words = _main_script(sentence, is_in_latin_letters(language))
    if length(words) < _SHORTEST:
        return False
    if not _LATIN.search(words) and not is_in_script(words, script(language), ""):
        return True
    label = _label_of(language)
    scores = _scores(words)
    if label not in scores:
        return _is_english(words, scores) and language[:3] not in _LIKE_ENGLISH
    kin = next((group for group in _KIN if label in group), (label,))
    own = max(scores[one] for one in kin)
    if scores[_ENGLISH] + _RIVAL_LEAD > max(scores.values()) and _is_jargon(words):
        return scores[_ENGLISH] - own > _JARGON_LEAD
    return any(score - own > (_RIVAL_LEAD if one in rivals else _OTHER_LEAD) for one, score in scores.items())


def _is_english(words: str, scores: Mapping[str, float]) -> bool:
    """Return whether words are English by a clear lead over all other languages."""
    second = max(score for label, score in scores.items() if label != _ENGLISH)
    return scores[_ENGLISH] - second > _RIVAL_LEAD and not _is_jargon(words)


def _is_jargon(words: str) -> bool:
    """Return whether these are a few words with none of English grammar among them."""
    listed = words.lower().split()
    return len(listed) <= _MOST_JARGON_WORDS and _ENGLISH_GRAMMAR.isdisjoint(listed)


def _main_script(words: str, is_latin: bool) -> str:
    """Return either the Latin words or the others. One word of another script would outweigh all others."""
    if words.isascii():
        return words
    latin, other = " ".join(_LATIN.findall(words)), " ".join(_LATIN.sub(" ", words).split())
    if is_latin or not other:
        return latin if length(latin) >= length(other) else other
    # Text in other scripts keeps many terms in English.
    return latin if length(latin) > 2 * length(other) and not _is_jargon(latin) else other


def _common_words(sentence: str) -> str:
    """Return a sentence's words without its names and quotations, which are often in another language."""
    unquoted = _QUOTATION.sub(" ", sentence)
    own = unquoted if length(unquoted) > 0.25 * length(sentence) else sentence
    return _NO_WORD.sub(" ", _NAME.sub(" ", own)).strip()


@cache
def _label_of(language: str) -> str:
    """Return the library's label for a language, whether or not it knows the language."""
    code = bcp47(language).partition("-")[0]
    return _LABEL_OF.get(code) or _STANDARD_OF.get(code, code)


def _scores(words: str) -> dict[str, float]:
    """Return each label's score, best first, on a scale on which leads compare across lengths."""
    import py3langid  # Slow to import, and the Snakefile imports this module.

    scale = math.sqrt(len(words.encode()))
    scores: dict[str, float] = {}
    for label, score in py3langid.rank(words):
        scores.setdefault(_STANDARD_OF.get(label, label), score / scale)
    return scores
