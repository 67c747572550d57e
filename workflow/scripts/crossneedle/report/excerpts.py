"""Pieces of articles and of answers, ready to be shown."""

from collections.abc import Sequence
from dataclasses import dataclass

import regex

from crossneedle.design.haystacks import PlacedArticle
from crossneedle.figures.words import inert
from crossneedle.inputs.languages import bcp47, is_right_to_left
from crossneedle.scoring.outcomes import Scorer, visible_range

_LEAD_IN = 130
_LONGEST_ANSWER = 400
# How far to look for a space before cutting between letters, as text without spaces needs.
_LONGEST_WORD = 24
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


def lead_in(article: PlacedArticle) -> str:
    """The words just before the needle, with the space that joins them to it."""
    before = article.text[: article.text.rindex(f"{article.needle}\n")]
    letters = _LETTER.findall(before)
    most = _LEAD_IN if before.count(" ") > len(letters) / 12 else _LEAD_IN // 2
    if len(letters) <= most:
        return inert(before)
    tail = "".join(letters[-most:])
    return "… " + inert(
        tail[regex.search(r"\s|$", tail).end() :] if regex.search(r"\s", tail[:_LONGEST_WORD]) else tail
    )


def needle_spans(needle: str, surname: str) -> list[Span]:
    before, found, after = inert(needle).partition(surname)
    return [Span(before), Span(found, surname), Span(after)]


def answer_spans(response: str, scorer: Scorer, surnames: Sequence[str]) -> list[Span]:
    """The visible text, with the surnames marked. Long stretches between them are cut short."""
    start, end = visible_range(response)
    mentions = [mention for mention in scorer.mentions(response) if mention.surname in surnames]
    first_of_each = sorted(
        {each.surname: each for each in reversed(mentions)}.values(), key=lambda each: each.start
    )
    spans = []
    for mention in mentions if end - start <= _LONGEST_ANSWER else first_of_each:
        spans.append(Span(inert(clipped(response[start : mention.start], _LONGEST_ANSWER))))
        spans.append(Span(inert(response[mention.start : mention.end]), mention.surname))
        start = mention.end
    spans.append(Span(inert(clipped(response[start:end].rstrip(), _LONGEST_ANSWER))))
    return [Span(spans[0].text.lstrip()), *spans[1:]]
