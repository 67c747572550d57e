"""Read the pages of a folder of documents."""

import re
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crossneedle.corpus.documents import marks
from crossneedle.corpus.documents.files import find_files
from crossneedle.corpus.documents.model import Page, Skipped
from crossneedle.domain.errors import UserError
from crossneedle.io.text import read_text

_LEFT_OUT = (
    "script,style,pre,nav,header,footer,h1,h2,h3,h4,h5,h6,sup,.toc,.docnav,.navheader,.navfooter,.title"
)
_BLOCKS = {"p", "div", "li", "dd", "dt", "tr", "td", "th", "body"}


def read_pages(folder: Path) -> tuple[list[Page], list[Skipped]]:
    """Return the pages of a folder, and the files that gave none. Raises `UserError` for an unfit folder."""
    files, skipped = find_files(folder)
    pages = []
    for file in files:
        try:
            text = read_text(folder / file.file)
        except UserError as error:
            skipped.append(Skipped(file.file, "could not be read", str(error)))
            continue
        title, blocks = "", re.split(r"\n\s*\n", text)
        if file.file.endswith(".html"):
            tree = LexborHTMLParser(text)
            title = "".join(node.text() for node in tree.css("title")[:1])
            for node in reversed(tree.css(_LEFT_OUT)):
                node.decompose()
            blocks = _marked(tree.body).split("\0") if tree.body else []
        passages = (marks.passage_of(marks.one_line(block)) for block in blocks if block.strip())
        pages.append(Page(file.name, file.language, file.file, title, tuple(filter(None, passages))))
    return pages, skipped


def _marked(node: LexborNode) -> str:
    """Return the text of a node with its marks, and a null character between blocks."""
    if node.is_text_node:
        return node.text_content or ""
    text = "".join(map(_marked, node.iter(include_text=True)))
    if node.tag == "code" or node.attributes.get("class") == "xref":
        text = marks.EXCLUDE + text + marks.END_EXCLUDE
    if node.tag == "a" and text:
        return marks.LINK + text + marks.END_LINK
    return f"\0{text}\0" if node.tag in _BLOCKS else text
