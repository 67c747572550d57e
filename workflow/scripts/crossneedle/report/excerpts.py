"""Pieces of sources and of answers, ready to be shown."""

from collections.abc import Sequence
from dataclasses import dataclass

import regex

from crossneedle.domain.reasoning import visible_text
from crossneedle.domain.trials import Document, Source
from crossneedle.io.languages import bcp47, is_right_to_left
from crossneedle.report.words import inert
from crossneedle.scoring.outcomes import Mention, Scorer

WITHHELD = "(text withheld: it may quote an article that cannot be passed on)"
EMPTY = "(empty)"
_LEAD_IN = 130
_CONTEXT = 600
_LONGEST_ANSWER = 400
# Text with fewer spaces than one in so many letters is cut between letters, and says more in each.
_LONGEST_WORD = 12
_LETTER = regex.compile(r"\X")


@dataclass(frozen=True)
class Span:
    text: str
    # The id of the value that it spells.
    value: str | None = None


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
    return visible_text(response).strip()


def lead_in(article: Document) -> str:
    """The words just before the passage, with the space that joins them to it."""
    before = article.text[: article.text.rindex(f"{article.passage}\n")]
    letters = _LETTER.findall(before)
    spaced = before.count(" ") > len(letters) / _LONGEST_WORD
    most = _LEAD_IN if spaced else _LEAD_IN // 2
    if len(letters) <= most:
        return inert(before)
    tail = "".join(letters[-most:])
    return "… " + inert(regex.sub(r"^\S*\s+" if spaced else r"^\p{Latin}+", "", tail))


def needle_spans(source: Source, written: str, scorer: Scorer) -> list[Span]:
    """Its passage, with the value marked. `written` is how the value stands in it."""
    passage = inert(source.document.passage or "")
    if is_right_to_left(source.document.language):
        # Two Latin names with only a comma between them would run together, and so swap places.
        passage = regex.sub(
            rf"(?=\p{{Latin}})(?:{regex.escape(written)}|\p{{Latin}}+)", "\u2066\\g<0>\u2069", passage
        )
    return passage_spans(passage, source.value, scorer)


def passage_spans(passage: str, value: str, scorer: Scorer) -> list[Span]:
    """`passage` is `inert`."""
    for found in scorer.mentions(passage):
        if found.value == value:
            written = Span(passage[found.start : found.end], value)
            return around(passage[: found.start], [written], passage[found.end :])
    return around("", [], passage)


def around(before: str, marked: Sequence[Span], after: str) -> list[Span]:
    """A user's passage may run to pages, so only what stands near the value is shown."""
    letters = _LETTER.findall(before)
    opening = "…" * (len(letters) > _CONTEXT) + "".join(letters[-_CONTEXT:])
    return [Span(opening), *marked, Span(clipped(after, _CONTEXT))]


def answer_spans(text: str, scorer: Scorer, values: Sequence[str], *, withheld: bool) -> list[Span]:
    """`text` is `visible`, and gets its values marked. Long stretches between them are cut short."""
    mentions = [mention for mention in scorer.mentions(text) if mention.value in values]
    firsts = [each for index, each in enumerate(mentions) if _is_first(each, mentions[:index])]
    if withheld:
        named = [span for each in firsts for span in (Span(each.value, each.value), Span(" "))]
        return [*named, Span(WITHHELD)]
    spans, start = [], 0
    for mention in mentions if len(text) <= _LONGEST_ANSWER else firsts:
        spans.append(Span(inert(clipped(text[start : mention.start], _LONGEST_ANSWER))))
        spans.append(Span(inert(text[mention.start : mention.end]), mention.value))
        start = mention.end
    return [*spans, Span(inert(clipped(text[start:], _LONGEST_ANSWER)))] if text else [Span(EMPTY)]


def _is_first(mention: Mention, earlier: Sequence[Mention]) -> bool:
    return all(each.value != mention.value for each in earlier)
