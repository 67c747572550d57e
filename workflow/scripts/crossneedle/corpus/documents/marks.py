"""Turn the raw text of a block into a passage.

Until then, control characters in the text mark its code and its links. Marks are never nested.
"""

import re
import unicodedata
from collections.abc import Iterable

import regex

from crossneedle.corpus.documents.model import PagePassage, Span
from crossneedle.corpus.documents.references import LEADING_MARK, spans_without_facts, without_footnote_marks
from crossneedle.io.wrapping import line_joiners

_EXCLUDED, _LINK, _END = "\x01\x02\x03"
# A line break that the author asked for, unlike those of wrapping.
BREAK = "\x04"

_MARK = re.compile("[\x01-\x03]")
_PIECE = re.compile("([\x01\x02]?)([^\x01-\x03]+)\x03?")
_CONTROL = re.compile("[\x00-\x08\x0e-\x1f\x7f]")
# Soft hyphens, direction marks, and zero-width characters but the two that Persian and Indic spelling need.
_INVISIBLE = regex.compile(
    "[\xad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]"
    r"|(?<![\p{Arab}\p{M}\p{Deva}\p{Beng}\p{Mlym}\p{So}\u0640])[\u200c\u200d]"
)
_ANY_INVISIBLE = re.compile("[\xad\u061c\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]")
_ODD_SPACES = re.compile(r"[^\S\n]{2,}|[^\S\n ]")
_DIGIT_SEPARATORS = frozenset("\xa0\u2007\u2009\u200a\u202f")
_BREAK_BETWEEN_DIGITS = re.compile(r"(?<=\d)(\x03?)\s*\x04\s*(?=[\x01\x02]?\d)")
_WORD_CHARACTER = re.compile(r"[^\W_]")
# Beyond this share of links, a block that is no sentence is navigation.
_MOST_LINKED = 0.8
_SENTENCE_END = regex.compile(r"\p{Sentence_Terminal}\W*$")


def plain(text: str) -> str:
    """Return a page's text without anything that could pass for a mark."""
    return _CONTROL.sub("", text)


def excluded(text: str) -> str:
    """Return `text`, marked as holding no fact."""
    return _EXCLUDED + unmarked(text) + _END if text.strip() else text


def linked(text: str) -> str:
    """Return `text`, marked as the text of a link."""
    return _LINK + text + _END if text.strip() else text


def unmarked(marked: str) -> str:
    """Return the text without its marks."""
    return _MARK.sub("", marked)


def one_line(raw: str) -> str:
    """Return marked text as one trimmed line with single spaces, and without invisible characters."""
    text = _INVISIBLE.sub("", raw) if _ANY_INVISIBLE.search(raw) else raw
    if BREAK in text:
        # With a space, "10" above "200 users" would read as 10 200.
        text = _BREAK_BETWEEN_DIGITS.sub(r"\1; ", text).replace(BREAK, "\n")
    text = _ODD_SPACES.sub(_space, text).strip()
    return unicodedata.normalize("NFC", _unwrapped(text) if "\n" in text else text)


def _space(spaces: re.Match[str]) -> str:
    """Return one plain space for a run of white space, unless it groups the digits of a number."""
    around = spaces.string[spaces.start() - 1 : spaces.end() + 1 : 2]
    return spaces[0] if spaces[0] in _DIGIT_SEPARATORS and len(around) == 2 and around.isdecimal() else " "


def _unwrapped(text: str) -> str:
    """Return marked lines as one, with a space at each break where the script needs one."""
    lines = [line.strip() for line in text.split("\n")]
    visible = [unmarked(line).strip() for line in lines]
    joiners = iter(line_joiners([line for line in visible if line]))
    return "".join(
        line + (next(joiners, "") if shown else "") for line, shown in zip(lines, visible, strict=True)
    )


def passages_of(lines: Iterable[str]) -> tuple[PagePassage, ...]:
    """Return the passages for marked lines, without those that are only code or navigation."""
    return tuple(filter(None, map(_passage_of, lines)))


def _passage_of(line: str) -> PagePassage | None:
    """Return the passage for a marked line, or None if it has no prose."""
    pieces: list[str] = []
    spans: list[Span] = []
    size = in_links = in_prose = 0
    for mark, piece in _PIECE.findall(LEADING_MARK.sub("", line)):
        if mark != _EXCLUDED:
            piece = without_footnote_marks(piece, pieces[-1] if pieces else "")
        if not pieces or pieces[-1].endswith(" "):
            piece = piece.lstrip()
        if not piece:
            continue
        if mark == _EXCLUDED:
            spans.append((size, size + len(piece.rstrip())))
        elif mark == _LINK:
            in_links += len(piece)
        elif _WORD_CHARACTER.search(piece):
            in_prose += len(piece)
        pieces.append(piece)
        size += len(piece)
    text = "".join(pieces).rstrip()
    if not in_prose or (in_links > _MOST_LINKED * len(text) and not _SENTENCE_END.search(pieces[-1])):
        return None
    return PagePassage(text, _merged([*spans, *spans_without_facts(text)], text))


def _merged(spans: list[Span], text: str) -> tuple[Span, ...]:
    """Return the spans in order, with those joined that overlap or have only a space between them."""
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and not text[merged[-1][1] : start].strip():
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return tuple(merged)
