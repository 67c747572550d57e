"""Tell a document's format by its name."""

import re

HTML = (".html", ".htm", ".xhtml")
MARKDOWN = (".md", ".mdx", ".markdown")
# Of two files for one page, the earlier format is read.
READABLE = (*HTML, *MARKDOWN, ".txt")
UNREADABLE = (
    ".adoc", ".asciidoc", ".dita", ".doc", ".docx", ".epub", ".ipynb", ".mht", ".mhtml", ".odt", ".pages",
    ".pdf", ".ppt", ".pptx", ".rst", ".rtf", ".tex", ".xls", ".xlsx",
)  # fmt: skip

_COMPRESSED = re.compile(r"\.(?:gz|bz2|xz|zst)$", re.IGNORECASE)
# Apache keeps translations as returns.html.de.
_LANGUAGE_LAST = re.compile(r"(\.html?)(\.[a-z]{2}(?:-[a-z]{2})?)$", re.IGNORECASE)


def split_suffix(name: str) -> tuple[str, str]:
    """Return a file's name without its suffix, and the suffix in lower case."""
    usual = name if _COMPRESSED.search(name) else _LANGUAGE_LAST.sub(r"\2\1", name)
    stem, dot, suffix = usual.rpartition(".")
    return (stem, dot + suffix.lower()) if stem else (name, "")


def is_unreadable_document(name: str) -> bool:
    """Return whether a file is a document, but of a format that is not read, or compressed."""
    packed = _COMPRESSED.sub("", name)
    suffix = split_suffix(packed)[1]
    return suffix in UNREADABLE or (packed != name and suffix in READABLE)
