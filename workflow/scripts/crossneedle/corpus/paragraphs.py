"""Read an article's file as paragraphs. A blank line separates them, and other line breaks are wrapping."""

import html
import itertools
import re
import unicodedata
from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.corpus.checks import mention_odd_lines
from crossneedle.domain.errors import UserError
from crossneedle.io.notices import notice
from crossneedle.io.text import MEGABYTE, read_text
from crossneedle.io.wrapping import is_unspaced, join_lines

if TYPE_CHECKING:
    from markdown_it.token import Token

MAX_ARTICLE_BYTES = 2 * MEGABYTE
MARKDOWN_SUFFIXES = (".md", ".markdown")
SUFFIXES = (".txt", *MARKDOWN_SUFFIXES)

# No editor wraps lines beyond this width.
_WIDEST_WRAP = 200
_SENTENCE_END = re.compile(r"[.!?…:。！？؟۔।॥։።။។][\s\"'“”‘’«»)\]」』）]*$")

_FRONT_MATTER = re.compile(r"\A\s*(---|\+\+\+)\n[\w-]+ ?[:=].*?\n(\1|\.\.\.) *(\n|\Z)", re.DOTALL)
# Text from a web page may have a no-break space after a marker.
_PASTED_MARKER = re.compile(r"^(#{1,6}|[-*+>])\xa0", re.MULTILINE)
_HIDDEN_HTML = re.compile(
    r"<!--.*?(-->|\Z)|<(script|style)\b.*?(</\2>|\Z)|<[^<>]*>", re.DOTALL | re.IGNORECASE
)


def read_paragraphs(path: Path, expected: int | None = None) -> tuple[str, ...]:
    """Return the paragraphs of a .txt or .md file, each as one line.

    `expected`, the number in the English original, settles a file that can be read in two ways.
    """
    text = read_text(path, limit=MAX_ARTICLE_BYTES)
    is_markdown = path.suffix.lower() in MARKDOWN_SUFFIXES
    _mention_odd_paragraphs(path, text, is_markdown)
    if is_markdown:
        text = _without_markdown(text)
    lines = (_tidy(line) for line in text.split("\n"))
    blocks = [list(block) for filled, block in itertools.groupby(lines, key=bool) if filled]
    if not blocks:
        raise UserError(f"{path} holds no text. Add the article, or remove the file.")
    if len(blocks) == 1 and len(blocks[0]) > 1:
        if _has_a_paragraph_per_line(blocks[0], path, expected):
            notice(f"{path} has no blank lines, and each line was read as a paragraph.")
            return tuple(blocks[0])
        if expected is None:
            notice(f"{path} has no blank lines, and was read as one wrapped paragraph.")
    elif any(_looks_like_several(block) for block in blocks):
        notice(f"{path} has long lines with no blank line between them, and they were read as one paragraph.")
    return tuple(join_lines(block) for block in blocks)


def _mention_odd_paragraphs(path: Path, text: str, is_markdown: bool) -> None:
    """Print a note about paragraphs that have no letters, or hold a control character."""
    numbered = enumerate(map(_tidy, text.split("\n")), start=1)
    blocks = (list(block) for _, block in itertools.groupby(numbered, key=lambda line: bool(line[1])))
    joined = ((block[0][0], "".join(line for _, line in block)) for block in blocks)
    # A rule in Markdown is no text.
    mention_odd_lines(path, (one for one in joined if one[1].strip("-*_ " if is_markdown else "")))


def _tidy(line: str) -> str:
    """Return a line trimmed and with single spaces, or "" if nothing in it is visible."""
    return re.sub("  +", " ", line.replace("\t", " ")).strip() if line.replace("\u200b", "").strip() else ""


def _looks_like_several(lines: list[str]) -> bool:
    """Return whether these lines are too long to be the wrapping of one paragraph."""
    return len(lines) > 1 and max(map(len, lines)) > _WIDEST_WRAP


def _has_a_paragraph_per_line(lines: list[str], path: Path, expected: int | None) -> bool:
    """Return whether each line of a file without blank lines is a paragraph, and not wrapping.

    Raises a `UserError` if that cannot be told.
    """
    if _looks_like_several(lines):
        return True
    # Without spaces between words, and in Thai without full stops, only the count can tell.
    if expected == len(lines) and all(any(map(is_unspaced, line)) for line in lines[1:]):
        return True
    width = max(map(len, lines))
    # Wrapping ends a line only when the next word does not fit, give or take the width of the letters.
    short = [len(line) + len(below.split()[0]) < 0.6 * width for line, below in itertools.pairwise(lines)]
    ended = [bool(_SENTENCE_END.search(line)) for line in lines[:-1]]
    may_be_wrapped = not any(short)
    # The first line may be a headline, which has no full stop.
    may_be_paragraphs = all(ended[1:]) and (ended[0] or not lines[1][0].islower())
    if may_be_wrapped and may_be_paragraphs:
        return expected != 1 if expected else ended[-1]
    if may_be_wrapped or may_be_paragraphs:
        return may_be_paragraphs
    if expected == len(lines):
        return True
    raise UserError(
        f"{path}, line {short.index(True) + 1}: it is unclear whether a paragraph ends here, since the file "
        "has no blank lines. Put a blank line between paragraphs."
    )


def _without_markdown(markdown: str) -> str:
    """Return the visible text of Markdown, with a blank line after each block and table row."""
    from markdown_it import MarkdownIt  # Slow to import, and the Snakefile imports this module.

    # An indented paragraph in an article is not code.
    parser = MarkdownIt("commonmark").enable("table").disable("code")
    parts = []
    in_row = False
    for token in parser.parse(_PASTED_MARKER.sub(r"\1 ", _FRONT_MATTER.sub("", markdown))):
        if token.type in ("tr_open", "tr_close"):
            in_row = token.type == "tr_open"
            parts.append("\n\n")
        elif token.type == "list_item_open" and token.info:
            # The number may be part of the sentence, as in the German "3. Oktober".
            parts.append(f"{token.info}{token.markup} ")
        elif token.type == "inline":
            parts += [*map(_visible, token.children or ()), " " if in_row else "\n\n"]
        elif token.type == "fence":
            parts += [token.content, "\n\n"]
        elif token.type == "html_block":
            parts += [html.unescape(_HIDDEN_HTML.sub("", token.content)), "\n\n"]
    return unicodedata.normalize("NFC", "".join(parts))


def _visible(token: "Token") -> str:
    """Return the text that a reader sees of an inline Markdown token."""
    if token.type in ("softbreak", "hardbreak"):
        return "\n"
    if token.type == "html_inline":
        return " " if token.content.lower().startswith("<br") else ""
    return token.content if token.type in ("text", "code_inline") else ""
