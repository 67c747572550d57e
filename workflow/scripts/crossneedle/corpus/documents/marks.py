"""Turn a block's raw text into a passage. Until then, control characters in it mark code and links."""

import itertools
import re
import unicodedata

from crossneedle.corpus.documents.model import PagePassage, Span
from crossneedle.io.wrapping import line_joiners

EXCLUDE, END_EXCLUDE, LINK, END_LINK = "\x01\x02\x03\x04"
_MARK = re.compile("([\x01-\x04])")
_INVISIBLE = re.compile("[\xad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]")
_SPACES = re.compile(r"[^\S\n]{2,}|[^\S\n ]")


def unmarked(marked: str) -> str:
    """Return the text without its marks."""
    return _MARK.sub("", marked)


def one_line(raw: str) -> str:
    """Return raw text as one line, with its marks."""
    text = _SPACES.sub(" ", _INVISIBLE.sub("", raw))
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    joiners = line_joiners([unmarked(line).strip() or "." for line in lines])
    return unicodedata.normalize("NFC", "".join(itertools.chain(*zip(lines, [*joiners, ""], strict=False))))


def passage_of(marked: str) -> PagePassage | None:
    """Return the passage for a marked line, or None if it is empty or nearly all links."""
    text = ""
    spans: list[Span] = []
    depth = links = linked = 0
    for piece in _MARK.split(marked):
        depth += (piece == EXCLUDE) - (piece == END_EXCLUDE)
        links += (piece == LINK) - (piece == END_LINK)
        if piece and not _MARK.match(piece):
            piece = piece.lstrip() if not text or text[-1] == " " else piece
            if depth > 0 and piece.strip():
                spans.append((len(text), len(text) + len(piece.rstrip())))
            linked += len(piece) if links > 0 else 0
            text += piece
    text = text.rstrip()
    return PagePassage(text, tuple(spans)) if linked < 0.9 * len(text) else None
