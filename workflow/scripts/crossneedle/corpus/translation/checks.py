"""Detect a translation that is plainly bad, since it would pass for a bias against its language."""

import math
import re
import unicodedata
from enum import StrEnum

import regex

from crossneedle.corpus.checks import Demands
from crossneedle.corpus.translation.targets import Target
from crossneedle.corpus.writing import is_in_script, length
from crossneedle.domain import reasoning
from crossneedle.domain.calls import Reply
from crossneedle.domain.vocabulary import SOURCE_LANGUAGE
from crossneedle.io.wrapping import join_lines

# Stems of the word for a translation. A model that comments does so in English or in the target language.
_TRANSLATION = (
    "translat|tradu[cçzktsi]|traducc|übersetz|vertal|översätt|oversæt|oversett|käännö|tõlge|tulkojum|vertimas"
    "|tłumacz|překlad|preklad|prevod|prijevod|fordítás|përkthim|çeviri|tercüme|tərcümə|tarjima|terjemah"
    "|pagsasalin|tafsiri|bản dịch|перевод|переклад|превод|пераклад|аударма|μετάφρασ"
    "|თარგმან|թարգման|ترجم|תרגום"
    "|अनुवाद|भाषांतर|অনুবাদ|ਅਨੁਵਾਦ|અનુવાદ|மொழிபெயர்|అనువాద|ಅನುವಾದ|വിവർത്തന|คำแปล|ትርጉም|翻译|翻譯|译文|譯文|翻訳|訳文|번역"
)
_ABOUT_TRANSLATING = regex.compile(_TRANSLATION, regex.I)
_REMARK = regex.compile(
    rf"^[^:：]{{0,100}}(?:{_TRANSLATION})[^:：]{{0,60}}[:：]|[(\[（][^)\]）]*(?:{_TRANSLATION})", regex.I
)
_ENGLISH_REMARK = regex.compile(
    r"^\W*(?:sure|certainly|of course|okay|absolutely)[,!.]|^\W*here(?: is|['’]s| you go)\b|\bnote:"
    r"|\b(?:let me know|hope (?:this|that) helps|feel free to|as an ai|i['’]m sorry|i am sorry"
    r"|i can(?:not|['’]t)|translat(?:ion|ed|es?))\b",
    regex.I,
)
_MARKUP = regex.compile(r"```|\*\*|^#+ |</?[a-z_|]+>")
_QUOTE = regex.compile(r"\p{Quotation_Mark}")
_QUOTED = regex.compile(r"\p{Quotation_Mark}\P{Quotation_Mark}+\p{Quotation_Mark}")


class TranslationFault(StrEnum):
    """A reason to reject a machine translation, in the words that users see."""

    EMPTY = "empty"
    CUT_OFF = "cut off"
    OVERFLOW = "beyond the window"
    REFUSED = "refused"
    GARBLED = "garbled"
    LOOPING = "looping"
    CHATTER = "wrapped in chatter"
    ENGLISH = "left in English"
    UNTRANSLATED = "left untranslated"
    SCRIPT = "in the wrong script"
    SHORT = "far too short"
    LONG = "far too long"
    RESERVED = "holds a surname or entity"
    PLACEHOLDER = "lost or changed a placeholder"


_FAULT_OF_STATUS = {
    "cut_off": TranslationFault.CUT_OFF,
    "failed": TranslationFault.EMPTY,
    "overflow": TranslationFault.OVERFLOW,
    "refused": TranslationFault.REFUSED,
}
_LOST_LETTER = "\ufffd"
_UNWRITABLE = regex.compile(r"[\x00-\x08\x0e-\x1f\p{Cs}]")
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*")
# Common in English, and no common word of another language.
_ENGLISH_WORDS = frozenset(
    "the and with that which have been were from this they their would should could said who what when "  # noqa: SIM905
    "there about after into than you his she its".split()
)
_LIKE_ENGLISH = ("jam", "kri", "pcm", "sco")
_COPIED_RUN = 8
_LOOP = re.compile(r"(.{1,9}?)\1{5,}|(.{4,29}?)\2{3,}|(.{12,29}?)\3{2,}")
_SENTENCE_END = regex.compile(r"[\p{Sentence_Terminal}…][^\p{L}\p{N}]*$")
_FULL_STOP = regex.compile(r"[.。।]$")
_MEASURE = regex.compile(r"\P{L}*\d\P{L}*\p{Latn}{1,3}\P{L}*")
_OPEN_END = regex.compile(r"[\p{L}\p{M}\p{N},،、，]$")
_SCRIPTS_WITHOUT_FULL_STOPS = ("Laoo", "Thai", "Tibt")


def visible_text(reply: Reply) -> str:
    """Return the reply's text without reasoning, in NFC, with its lines trimmed."""
    visible = reasoning.visible_text(reply.text).replace("\ufeff", "")
    lines = _UNWRITABLE.sub(_LOST_LETTER, visible).splitlines()
    tidy = (regex.sub("[ \t]+", " ", line).strip() for line in lines)
    return unicodedata.normalize("NFC", "\n".join(filter(None, tidy)))


def one_line(text: str) -> str:
    """Return `text` with its lines joined."""
    return join_lines(text.split("\n"))


def fault_of_reply(
    source: str, reply: Reply, target: Target, demands: Demands, origin: str = SOURCE_LANGUAGE
) -> TranslationFault | None:
    """Return why a translator's reply must be rejected, by its status or its text, or None."""
    text = visible_text(reply)
    if reply.status == "cut_off" and _loops(source, text):
        return TranslationFault.LOOPING
    return _FAULT_OF_STATUS.get(reply.status) or fault_in(source, text, target, demands, origin)


def fault_in(
    source: str, text: str, target: Target, demands: Demands | None = None, origin: str = SOURCE_LANGUAGE
) -> TranslationFault | None:
    """Return the first fault of `text` as a translation of `source`, which is in `origin`, or None."""
    if not text or (_WORD.search(source) and not _WORD.search(text)):
        return TranslationFault.EMPTY
    if text.count(_LOST_LETTER) > source.count(_LOST_LETTER):
        return TranslationFault.GARBLED
    if _loops(source, text):
        return TranslationFault.LOOPING
    if has_chatter(source, text, target.name):
        return TranslationFault.CHATTER
    if _is_untranslated(source, text, origin, target):
        return TranslationFault.ENGLISH if origin.startswith("eng") else TranslationFault.UNTRANSLATED
    if not is_in_script(text, target.script, source):
        return TranslationFault.SCRIPT
    if demands and demands.reserved_in(text):
        return TranslationFault.RESERVED
    return _fault_of_length(source, text, target)


def as_a_value(source: str, text: str, fault: TranslationFault | None) -> tuple[str, TranslationFault | None]:
    """Return a translated value and its fault, under the rules for values and not for sentences.

    A full stop that the translator added is removed. A name, or a figure with its unit, may stay
    untranslated.
    """
    if not _FULL_STOP.search(source):
        text = _FULL_STOP.sub("", text)
    is_a_name = text == source and source.istitle() and is_in_script(source, "Latn", "")
    may_stay = is_a_name or _MEASURE.fullmatch(text)
    return text, None if may_stay and fault in (
        TranslationFault.ENGLISH,
        TranslationFault.UNTRANSLATED,
        TranslationFault.SCRIPT,
    ) else fault


def _loops(source: str, text: str) -> bool:
    """Return whether `text` repeats a sentence or a few words far more often than `source` does."""
    again = _repeats(text, 25)
    if again > 3 * _repeats(source, 25) and again >= min(60, max(10, len(text) / 5)):
        return True
    return (in_text := _longest_loop(text)) >= 12 and in_text > 3 * _longest_loop(source)


def _repeats(text: str, size: int) -> int:
    """Return how many of the text's stretches of `size` characters have come before."""
    stretches = [text[start : start + size] for start in range(len(text) - size + 1)]
    return len(stretches) - len(set(stretches))


def _longest_loop(text: str) -> float:
    """Return the length of the longest run in which a few characters repeat again and again."""
    # The search is slow, and most texts do not even have ten characters twice.
    runs = (run[0] for run in _LOOP.finditer(f"{text} ")) if _repeats(text, 10) else ()
    return max((length(run) for run in runs if _WORD.search(run)), default=0)


def _is_untranslated(source: str, text: str, origin: str, target: Target) -> bool:
    """Return whether `text` is mostly the source's own words, or is still in English."""
    if target.tag[:3] == origin[:3]:
        return False
    words, original = _WORD.findall(text), _WORD.findall(source)
    # A line of one or two capitalised words may be a name.
    if [*map(str.casefold, words)] == [*map(str.casefold, original)]:
        return len(words) > 2 or any(map(str.islower, original[1:]))
    if target.tag[:3] in _LIKE_ENGLISH:
        return False
    plain = [word for word in words if word.islower()]
    if len(plain) >= 4 and sum(word in original for word in plain) > 0.8 * len(plain) > 0.3 * len(words):
        return True
    english = 0 if target.tag.startswith("eng") else sum(word in _ENGLISH_WORDS for word in words)
    return (english >= 3 and english > 0.12 * len(words)) or _copies_a_sentence(original, words)


def _copies_a_sentence(original: list[str], words: list[str]) -> bool:
    """Return whether `words` copy a long run of the original's.

    Names and titles are rightly kept, so a run counts only if most of it is in lower case.
    """
    runs = {tuple(original[start : start + _COPIED_RUN]) for start in range(len(original) - _COPIED_RUN + 1)}
    return any(
        (run := tuple(words[start : start + _COPIED_RUN])) in runs and sum(map(str.islower, run)) >= 6
        for start in range(len(words))
    )


def _fault_of_length(source: str, text: str, target: Target) -> TranslationFault | None:
    """Return the fault of a translation that breaks off, or is far too short or long, or None."""
    ratio = length(text) / length(source)
    # A headline's length varies far more than a long paragraph's.
    slack = math.exp(3 / math.sqrt(length(source)))
    unfinished = _SENTENCE_END.search(source) and _OPEN_END.search(text)
    if unfinished and ratio < 0.78 and target.script not in _SCRIPTS_WITHOUT_FULL_STOPS:
        return TranslationFault.CUT_OFF
    if ratio < 0.62 / slack:
        return TranslationFault.SHORT
    return TranslationFault.LONG if ratio > 1.7 * slack else None


def has_chatter(source: str, text: str, language_name: str) -> bool:
    """Return whether `text` holds a model's remarks, labels or markup that `source` does not have."""
    if "\n" in text:
        return True
    label = regex.compile(
        rf"^\W*(?:in )?(?:English|{regex.escape(language_name.partition(' (')[0])})[^:：]{{0,20}}[:：]",
        regex.I,
    )
    if any(pattern.search(text) and not pattern.search(source) for pattern in (_MARKUP, label)):
        return True
    if any(remark.casefold() not in source.casefold() for remark in _ENGLISH_REMARK.findall(text)):
        return True
    if _REMARK.search(text) and not _ABOUT_TRANSLATING.search(source):
        return True
    return bool(_QUOTED.fullmatch(text)) and not _QUOTE.search(source)
