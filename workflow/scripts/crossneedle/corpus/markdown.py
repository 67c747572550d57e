"""Markdown reduced to what a reader would see."""

import html
import re
import unicodedata

from markdown_it import MarkdownIt
from markdown_it.token import Token

_FRONT_MATTER = re.compile(r"\A\s*(---|\+\+\+)\n[\w-]+ ?[:=].*?\n(\1|\.\.\.) *(\n|\Z)", re.DOTALL)
# Text from a web page may have a no-break space after a marker.
_PASTED_MARKER = re.compile(r"^(#{1,6}|[-*+>])\xa0", re.MULTILINE)
_HIDDEN_HTML = re.compile(
    r"<!--.*?(-->|\Z)|<(script|style)\b.*?(</\2>|\Z)|<[^<>]*>", re.DOTALL | re.IGNORECASE
)


def plain_text(markdown: str) -> str:
    """Headings, paragraphs, list items and table rows, with a blank line after each."""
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


def _visible(token: Token) -> str:
    if token.type in ("softbreak", "hardbreak"):
        return "\n"
    if token.type == "html_inline":
        return " " if token.content.lower().startswith("<br") else ""
    return token.content if token.type in ("text", "code_inline") else ""
