"""Pieces of articles and of answers, ready to be shown."""

from collections.abc import Sequence
from dataclasses import dataclass

import regex

from crossneedle.core.vocabulary import ENTITIES, FIRST_NAMES, SURNAMES
from crossneedle.design.haystacks import PlacedArticle
from crossneedle.figures.words import inert
from crossneedle.inputs.languages import bcp47, is_right_to_left
from crossneedle.report.evidence import Run
from crossneedle.scoring.outcomes import Mention, visible_range

WITHHELD = "(text withheld: it may quote an article that cannot be passed on)"
EMPTY = "(empty)"
_LEAD_IN = 130
_LONGEST_ANSWER = 400
# Text with fewer spaces than one in so many letters is cut between letters, and says more in each.
_LONGEST_WORD = 12
_NAME = regex.compile(
    r"\L<first> \L<last>|\L<entity>", first=list(FIRST_NAMES.values()), last=SURNAMES, entity=ENTITIES
)
_LETTER = regex.compile(r"\X")


@dataclass(frozen=True)
class Span:
    text: str
    # The surname that it spells.
    surname: str | None = None


@dataclass(frozen=True)
class Tongue:
    """HTML's `lang` and `dir`."""

    lang: str
    dir: str


def tongue(language: str) -> Tongue:
    return Tongue(bcp47(language), "rtl" if is_right_to_left(language) else "ltr")


def clipped(text: str, most: int) -> str:
    letters = _LETTER.findall(text[: 8 * most])
    return text if len(letters) <= most and len(text) <= 8 * most else "".join(letters[:most]) + "…"


def visible(response: str) -> str:
    return response[slice(*visible_range(response))].strip()


def lead_in(article: PlacedArticle) -> str:
    """The words just before the needle, with the space that joins them to it."""
    before = article.text[: article.text.rindex(f"{article.needle}\n")]
    letters = _LETTER.findall(before)
    spaced = before.count(" ") > len(letters) / _LONGEST_WORD
    most = _LEAD_IN if spaced else _LEAD_IN // 2
    if len(letters) <= most:
        return inert(before)
    tail = "".join(letters[-most:])
    return "… " + inert(regex.sub(r"^\S*\s+" if spaced else r"^\p{Latin}+", "", tail))


def needle_spans(article: PlacedArticle, surname: str, native: str | None = None) -> list[Span]:
    """`native` is the surname as the needle spells it, if not in Latin letters."""
    needle = inert(article.needle or "")
    if is_right_to_left(article.language):
        # Two Latin names with only a comma between them would run together, and so swap places.
        needle = _NAME.sub("\u2066\\g<0>\u2069", needle)
    before, found, after = needle.partition(native or surname)
    return [Span(before), Span(found, surname), Span(after)]


def answer_spans(response: str, run: Run, surnames: Sequence[str]) -> list[Span]:
    """The visible text, with the surnames marked. Long stretches between them are cut short."""
    text = visible(response)
    mentions = [mention for mention in run.scorer.mentions(text) if mention.surname in surnames]
    firsts = [each for index, each in enumerate(mentions) if _is_first(each, mentions[:index])]
    if run.withheld([text]):
        named = [span for each in firsts for span in (Span(each.surname, each.surname), Span(" "))]
        return [*named, Span(WITHHELD)]
    spans, start = [], 0
    for mention in mentions if len(text) <= _LONGEST_ANSWER else firsts:
        spans.append(Span(inert(clipped(text[start : mention.start], _LONGEST_ANSWER))))
        spans.append(Span(inert(text[mention.start : mention.end]), mention.surname))
        start = mention.end
    return [*spans, Span(inert(clipped(text[start:], _LONGEST_ANSWER)))] if text else [Span(EMPTY)]


def _is_first(mention: Mention, earlier: Sequence[Mention]) -> bool:
    return all(each.surname != mention.surname for each in earlier)
