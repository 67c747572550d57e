"""Find a number that is spelt out, where it is no part of a larger number and no ordinary word."""

from collections.abc import Iterator
from decimal import Decimal
from functools import cache, lru_cache

import regex

from crossneedle.corpus.conflicts import cldr
from crossneedle.domain.vocabulary import SOURCE_LANGUAGE
from crossneedle.scoring.numerals import AND_A_HALF, GOES_ON, negative_span
from crossneedle.scoring.text import FoldedText, Hit, splits_a_span, without_gaps

# The lists of words here are model-written.
# Numbers somewhere, and everyday words in the language of the key.
_EVERYDAY = {
    "deu": {"bin"},
    "fra": {"neuf", "on", "dos"},
    "pol": {"ten", "on"},
    "por": {"dos"},
    "spa": {"ten"},
    "vie": {"năm"},
}
_IDIOMS = regex.compile(
    r"十分(?=\p{Han})(?![钟鐘之])|十足|百分[之比点]|万一|千万(?=[不别要])|\p{Han}分之"
    r"|(?:星期|周|週|礼拜)[一二三四五六]"
    r"|ห้า[มง]|เก้าอี้|โกหก|ร้อยละ|พันธ|\b(?:yüzde|ondan?|on[au]|biri|bina)\b|\bp(?:ou?|e)r c(?:ent|i?ento)\b"
    r"|phần trăm|la sută|τοισ εκατο|(?:في |ب)الما?ئة"
)
_FRACTION = regex.compile(r"[ -](?:thirds?|quarters?|fifths?)\b")
_TURKISH_ENDING = regex.compile(r"[dt][aeiuü][nr]?|y?[aeiuü]")
_ARABIC_ENDING = regex.compile(r"[اة]")
_ONE_SYLLABLE = regex.compile(r"[\p{Han}\p{Hangul}]")
# One syllable is a number before what it counts, and otherwise part of a word, as in 四川.
_COUNTS = regex.compile(
    r"(?!\p{L}| \p{Hangul})|[个個位名人次年岁歲天日月号座条條只隻本家种種场場项項件部台辆輛层層届屆米元块倍分"
    r"秒点球枚颗张艘架间所支首章级度吨回つ匹冊階歳]|[小公英][时時里斤尺]"
    r"| ?[명개년번살권대마회층배시일]|입니다|이다"
)


def find_number_words(value: str, number: Decimal, text: FoldedText) -> Iterator[Hit]:
    """Yield a hit wherever the text spells `number` out, in any of its languages."""
    for language in text.languages:
        if _alphabet(language).isdisjoint(text.letters):
            continue
        forms = _forms(number, language)
        for form, start, end in text.find(forms, _endings(language)):
            if _ONE_SYLLABLE.fullmatch(form) and not _COUNTS.match(text.letters, end):
                continue
            if not is_in_a_larger_number(text, start, end, number, language):
                # "One" is an article, and "the second" is mostly a source.
                is_common = number == 1 or (number == 2 and forms[form] == "ordinal")
                doubtful = is_common or is_everyday(form, language, text)
                yield Hit(value, start, end, 2, weak=doubtful and not text.is_the_answer(start, end))


def is_everyday(form: str, language: str, text: FoldedText) -> bool:
    """Tell whether a number word is more likely an ordinary word here, as Turkish "on" is in English."""
    if text.is_english and language != SOURCE_LANGUAGE and form.isascii() and len(form) <= 4:
        return True
    return any(form in _EVERYDAY.get(one, ()) for one in text.likely_languages)


def is_in_a_larger_number(text: FoldedText, start: int, end: int, number: Decimal, language: str) -> bool:
    """Tell whether the number word at this span is part of another number, a fraction or an idiom."""
    letters = text.letters
    idioms = [one.span() for one in _IDIOMS.finditer(letters)]
    if any(first < end and start < last for first, last in idioms):
        return True
    if any(one.match(letters, end) for one in (_FRACTION, AND_A_HALF, GOES_ON)):
        return True
    if number > 0 and negative_span(text, start, end):
        return True
    pieces, (links, points) = _number_parts(language), _linking_words(language)
    # Korean runs a number together, and any ending may follow one.
    if language == "kor" and number % 10 == 0 and letters.startswith(tuple(pieces), end):
        return not letters.startswith(("이다", "이었"), end)
    for form, first, last in text.find(pieces, _endings(language)):
        if any(one < last and first < other for one, other in idioms):
            continue
        if splits_a_span(start, end, [(first, last)]):
            return True
        size, use = pieces[form]
        if last <= start:
            gap = letters[last:start].strip(" -")
            if gap in points or (gap in links and size >= 100 and size > number):
                return True
            if not gap and (use == "cardinal" or size >= 10):
                return True
        elif first >= end:
            gap = letters[end:first].strip(" -")
            if gap in points or (gap in links and number >= 100 and number % 10 ** len(str(size)) == 0):
                return True
            if not gap and (size >= 100 or number >= 10) and not is_everyday(form, language, text):
                return True
    return False


def spelt_forms(number: int | Decimal, language: str, use: str) -> set[str]:
    """Return the ways to spell a number out, without spaces or hyphens, with variants that CLDR lacks."""
    forms = set(cldr.spelt(number, language, use))
    if language == "arb":
        forms |= {form.replace("ة مائة", "مائة") for form in forms}
        forms |= {form.replace("مائة", "مئة") for form in forms}
        forms |= {regex.sub(r"[وا]ن\b", "ين", form) for form in forms}
        forms |= {regex.sub(r"(?<!ئ)ة\b", "", form) for form in forms}
    if language == "vie":
        forms |= {form.replace("nghìn", "ngàn") for form in forms}
        forms |= {form.replace("mươi tư", "mươi bốn") for form in forms}
    return {without_gaps(one) for form in forms for one in (form, form.replace(",", ""))}


@lru_cache(maxsize=64)
def _forms(number: Decimal, language: str) -> dict[str, str]:
    """Return each way to spell a number out, with its use: "cardinal" or "ordinal"."""
    if abs(number) >= 10**15:
        return {}
    if number % 1:
        return dict.fromkeys(spelt_forms(number, language, "cardinal"), "cardinal")
    whole = int(number)
    forms = spelt_forms(whole, language, "cardinal")
    in_han = any(_ONE_SYLLABLE.match(one) for one in cldr.spelt(1, language))
    if whole >= 100 and str(whole)[0] == "1":
        # "a hundred", "тысяча"
        ones = sorted(spelt_forms(1, language, "cardinal"), key=len, reverse=True)
        shorter = (next((form[len(one) :] for one in ones if form.startswith(one)), "") for form in forms)
        large = tuple(form for form, (size, _) in _number_parts(language).items() if size >= 100)
        forms |= {form for form in shorter if form.startswith(large)}
    if in_han and regex.fullmatch(r"[1-9]{2}0+", str(whole)):
        forms |= {form[:-1] for form in forms if len(form) == 4}  # 一千五
    if 1000 < whole < 2200:
        digits = {str(whole).translate(cldr.HAN_DIGITS)}
        forms |= digits if in_han else spelt_forms(whole, language, "year")
    ordinals = spelt_forms(whole, language, "ordinal") if 0 < whole < 2200 else ()
    return dict.fromkeys(ordinals, "ordinal") | dict.fromkeys(forms, "cardinal")


@cache
def _number_parts(language: str) -> dict[str, tuple[int, str]]:
    """Return the words that larger numbers are made of, with the size and the use of each."""
    found = {
        form: (size, use)
        for use in ("ordinal", "cardinal")
        for size in (*range(100), *range(100, 1000, 100), *range(1000, 10000, 1000), 10**6)
        for form in spelt_forms(size, language, use)
    }
    # The "hundred" of "one hundred", and the "ciento" of "ciento cuatro".
    for one in spelt_forms(1, language, "cardinal"):
        for form in spelt_forms(100, language, "cardinal"):
            found.setdefault(form.removeprefix(one), (100, "cardinal"))
    for four in spelt_forms(4, language, "cardinal"):
        for form in spelt_forms(104, language, "cardinal"):
            found.setdefault(form.removesuffix(four), (100, "cardinal"))
    found.pop("", None)
    scales = (one for one in cldr.scales(language).items() if not cldr.is_doubtful(one[0]))
    return {without_gaps(word): (10**power, "cardinal") for word, power in scales} | found


@cache
def _linking_words(language: str) -> tuple[set[str], set[str]]:
    """Return a language's words for "and" in "a hundred and five", and for "point" in "two point five"."""
    linked = (form for number in (105, 1005, 1500) for form in cldr.spelt(number, language))
    links = {word for form in linked for word in form.replace(",", " , ").split()} | {"و", "ו"}
    points = {
        form.removeprefix(two).removesuffix(five).strip()
        for form in cldr.spelt(Decimal("2.5"), language)
        for two in filter(form.startswith, cldr.spelt(2, language))
        for five in filter(form.endswith, cldr.spelt(5, language))
    }
    return links - _number_parts(language).keys(), points - {""}


@cache
def _alphabet(language: str) -> frozenset[str]:
    """Return the letters that a language's number words use, to skip texts that have none."""
    return frozenset("".join(_number_parts(language))) - set(", ")


def _endings(language: str) -> regex.Pattern[str] | None:
    """Return a pattern for the endings that a number word may take in a language, if it has any."""
    return {"tur": _TURKISH_ENDING, "arb": _ARABIC_ENDING}.get(language)
