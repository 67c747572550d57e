"""Reduce an answer to an outline: its folded words, with one mark for each value, citation and emphasis."""

import regex

from crossneedle.scoring.outcomes import ScannedAnswer
from crossneedle.scoring.text import fold

# Private-use characters. One that the answer itself holds is replaced, so that it cannot pass for a mark.
X1, X2, ANOTHER = "\ue001", "\ue002", "\ue003"
VALUES = X1 + X2 + ANOTHER
ANY_VALUE = regex.compile(f"[{VALUES}]")
# A citation or a link, and a source that a sentence names, as in "Document 1 says".
CITATION, NAMED_SOURCE = "\ue004", "\ue005"
NUMBERED_ITEM, BULLET, EMPHASIS, STRUCK_OUT = "\ue006", "\ue007", "\ue008", "\ue009"

_MARKUP = regex.compile(
    r"(?P<own>[\ue001-\ue009])|(?P<bullet>[-*•–](?<=(?:\A|\n)[ \t]*.)[ \t]+)"
    r"|(?P<struck>~~|</?(?:s|del|strike)>|\u0336)|(?P<emphasis>[*_`]+)"
)
_MARKS = {"own": "\ufffd", "bullet": BULLET, "struck": STRUCK_OUT, "emphasis": EMPHASIS}
_WHITE_SPACE = regex.compile(r"\s{2,}|[^\S\n ]")
_SENTENCE_END = regex.compile(r"(?!(?<=\d)\.\d)[\p{Sentence_Terminal}\n]")
CLAUSE_END = regex.compile(r"(?!(?<=\d)[.,:]\d)[\p{Sentence_Terminal}\n,;:、،؛—]| [–-] ")


def outline_of(scan: ScannedAnswer, x1: str, x2: str) -> str:
    """Return the answer's outline, with the mark X1 for `x1`, X2 for `x2` and ANOTHER for other values."""
    text = scan.prose.text
    marked = [(one.start, one.end, {x2: X2, x1: X1}.get(one.value, ANOTHER)) for one in scan.mentions]
    in_values = {place for one in scan.mentions for place in range(one.start, one.end)}
    for start, end, kind in scan.asides:
        if in_values.isdisjoint(range(start, end)):
            is_named = kind == "citation" and text[start].isalnum() and ":" not in text[start:end]
            mark = NAMED_SOURCE if is_named else CITATION
            marked.append((start, end, NUMBERED_ITEM if kind == "item" else mark))
    pieces, reached = [], 0
    for start, end, mark in [*sorted(marked), (len(text), len(text), "")]:
        # Matched in the whole text, so that a dash after a value is not taken to open a line.
        for found in _MARKUP.finditer(text, reached, start):
            pieces += [fold(text[reached : found.start()]), _MARKS[str(found.lastgroup)]]
            reached = found.end()
        pieces += [fold(text[reached:start]), mark]
        reached = end
    return _WHITE_SPACE.sub(lambda gap: "\n" if "\n" in gap[0] else " ", "".join(pieces)).strip()


def sentence_around(outline: str, place: int) -> tuple[int, int]:
    """Return the span of the sentence that holds `place`, with the mark that ends it."""
    start = 0
    for end in _SENTENCE_END.finditer(outline):
        if end.start() > place:
            return start, end.end()
        start = end.end()
    return start, len(outline)
