"""Read the prose of plain text, whether its lines are wrapped or each is a paragraph."""

import itertools
import math
import re
from collections import Counter
from collections.abc import Iterator
from unicodedata import east_asian_width

import regex

from crossneedle.corpus.documents import marks
from crossneedle.corpus.documents.html import FileText
from crossneedle.corpus.documents.table_rows import RowWriter, TableCell
from crossneedle.corpus.documents.templates import CODE_SPAN
from crossneedle.io.wrapping import is_unspaced

# No editor wraps lines beyond this width, and few within that one.
_WIDEST_WRAP = 200
_NARROWEST_WRAP = 30
_CODE_INDENT = 4
_FENCED = re.compile(r"^ *```.*\n(?:(?! *```).*\n)*+ *``` *$", re.MULTILINE)
_RULE = re.compile(r"\s*[-=~*_^#+|:─━═│┼├┤┌┐└┘┬┴][-=~*_^#+|:─━═│┼├┤┌┐└┘┬┴ ]{2,}")
_BULLET = re.compile(r"\s*(?:[-*+•◦▪‣–]\s+|[・●]\s*)")
_ITEM_NUMBER = re.compile(r"\s*(\d{1,3})[.)]\s+")
_COLUMN_GAP = re.compile(r" *[\t│][ \t]*| +\| +|(?<=\S) {3,}")
_NO_PROSE = re.compile(r"\s*(?:#{1,6} |\$ (?!\d))|.*(?:\.\.|\. \. )\. *\d+$")
_SENTENCE_END = regex.compile(r"[\p{Sentence_Terminal}…:：][\s\p{Quotation_Mark})\]）]*$")
_FIELD = re.compile(r"[^:：.]{1,30}(?:: |：)")
_INLINE_CODE = re.compile(CODE_SPAN)


def read_plain_text(text: str) -> FileText:
    """Return the prose of a text file."""
    lines = [line.rstrip() for line in _FENCED.sub("", text.replace("\u200b", "")).split("\n")]
    blocks = [list(block) for filled, block in itertools.groupby(lines, key=bool) if filled]
    indents = Counter(map(_indent, filter(_SENTENCE_END.search, lines)))
    margin = max(indents, key=indents.__getitem__, default=0)
    is_wrapped = any(_runs_on(*pair) for block in blocks for pair in itertools.pairwise(block))
    title = ""
    paragraphs: list[str] = []
    for block in blocks:
        is_underlined = (
            len(block) > 1 and _RULE.fullmatch(block[1]) and not _COLUMN_GAP.search(block[0].strip())
        )
        is_title = block is blocks[0] and len(block) == 1 < len(blocks) and _is_like_a_title(block[0])
        if is_underlined or is_title or block[0].startswith("# "):
            title = title or block[0].lstrip("# ")
            block = block[1:]
        kept = _without_code([line for line in block if not _RULE.fullmatch(line)], margin)
        prose = [line for line in kept if not _NO_PROSE.match(line)]
        paragraphs += _rows(prose) or _unwrapped(prose, is_wrapped=is_wrapped)
    marked = (_INLINE_CODE.sub(lambda code: marks.excluded(code[0][1:-1]), raw) for raw in paragraphs)
    return FileText(marks.one_line(title), [marks.one_line(raw) for raw in marked])


def _is_like_a_title(line: str) -> bool:
    """Return whether a file's first line is short, no sentence, and without a number that may be a fact."""
    return len(line) < 80 and not _SENTENCE_END.search(line) and not re.search(r"\d", line)


def _is_an_item(line: str) -> bool:
    """Return whether a line begins as an item of a list does."""
    return bool(_BULLET.match(line) or _ITEM_NUMBER.match(line))


def _indent(line: str) -> int:
    """Return by how many columns a line is indented."""
    return len(line[: len(line) - len(line.lstrip())].expandtabs(_CODE_INDENT))


def _width(text: str) -> int:
    """Return how many columns a text takes in an editor."""
    return len(text) if text.isascii() else sum(1 + (east_asian_width(letter) in "WF") for letter in text)


def _runs_on(line: str, below: str) -> bool:
    """Return whether a sentence plainly goes on in the next line."""
    if _SENTENCE_END.search(line) or _BULLET.match(below) or _RULE.fullmatch(below):
        return False
    return _width(line) >= _NARROWEST_WRAP or below.lstrip()[0].islower()


def _without_code(block: list[str], margin: int) -> list[str]:
    """Return a block without the indented code that fills it, or that ends it after a colon."""
    start = len(block)
    while start and _indent(block[start - 1]) >= margin + _CODE_INDENT:
        start -= 1
    if start == len(block) or (start and not block[start - 1].endswith((":", "："))):
        return block
    # Quotations and nested items are indented too.
    return block if _is_an_item(block[start]) or _SENTENCE_END.search(block[-1]) else block[:start]


def _rows(lines: list[str]) -> list[str]:
    """Return the rows of lines that stand in columns, or nothing if they do not."""
    rows = [_COLUMN_GAP.split(line.strip("|│ \t")) for line in lines]
    if len(rows) < 2 or any(len(row) < 2 for row in rows) or _is_an_item(lines[-1]):
        return []
    has_headings = not re.search(r"\d", lines[0])
    writer = RowWriter()
    return [
        writer.line_for([TableCell(cell.strip(), has_headings and row is rows[0]) for cell in row])
        for row in rows
    ]


def _unwrapped(lines: list[str], *, is_wrapped: bool) -> Iterator[str]:
    """Yield the paragraphs and items of a block, with their line breaks but not their bullets or numbers."""
    width = max(map(_width, lines), default=0) if is_wrapped else math.inf
    numbers = {int(found[1]) for found in map(_ITEM_NUMBER.match, lines) if found}
    paragraph: list[str] = []
    for line in lines:
        number = _ITEM_NUMBER.match(line)
        # A wrapped line may begin with a number too, so it takes two in sequence to make a list.
        counts = number and numbers & {int(number[1]) - 1, int(number[1]) + 1}
        marker = number if counts else _BULLET.match(line)
        if paragraph and (marker or _ends_a_paragraph(paragraph[-1], line, width)):
            yield "\n".join(paragraph)
            paragraph = []
        paragraph.append(line[marker.end() :] if marker else line)
    if paragraph:
        yield "\n".join(paragraph)


def _ends_a_paragraph(line: str, below: str, width: float) -> bool:
    """Return whether a line ends for another reason than wrapping, in a block of this width."""
    word = below.split()[0]
    if word[0].islower():
        return False
    if _width(line) > _WIDEST_WRAP or (_FIELD.match(line) and _FIELD.match(below)):
        return True
    # Wrapping ends a line only when the next word does not fit, give or take the width of the letters.
    reach = _width(line) + (2 if is_unspaced(word[0]) else _width(word))
    return reach < (width if _SENTENCE_END.search(line) else 0.5 * width)
