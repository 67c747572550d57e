"""Read one file, by its format."""

import codecs
import re
from dataclasses import replace
from pathlib import Path

from crossneedle.corpus.documents.html import FileText, read_html
from crossneedle.corpus.documents.markdown import read_markdown
from crossneedle.corpus.documents.plain_text import read_plain_text
from crossneedle.corpus.documents.suffixes import HTML, MARKDOWN, split_suffix
from crossneedle.corpus.documents.templates import split_front_matter, without_template_tags
from crossneedle.domain.errors import UserError
from crossneedle.io.text import MEGABYTE, decode, plain_text, read_bytes

MAX_PAGE_BYTES = 20 * MEGABYTE

_CHARSET = re.compile(
    rb"<(?:meta\b[^<>]*?charset|\?xml\b[^<>]*?encoding)\s*=\s*[\"']?([\w:.-]+)", re.IGNORECASE
)
# Browsers read each of these encodings as a wider one, and pages rely on that.
_WIDER = {
    "ascii": "cp1252",
    "big5": "cp950",
    "euc_kr": "cp949",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "iso8859-1": "cp1252",
    "iso8859-9": "cp1254",
    "shift_jis": "cp932",
    "tis-620": "cp874",
}


def read_prose(path: Path) -> FileText:
    """Return the prose of an HTML, Markdown or text file, or raise a `UserError` if it cannot be read."""
    suffix = split_suffix(path.name)[1]
    content = read_bytes(path, MAX_PAGE_BYTES)
    text = _decode_html(content, path) if suffix in HTML else decode(content, path)
    fields, body = split_front_matter(plain_text(text, path))
    if suffix in HTML:
        prose = read_html(without_template_tags(body) if fields or "{%" in body else body)
    elif suffix in MARKDOWN:
        prose = read_markdown(body, is_mdx=suffix == ".mdx")
    else:
        prose = read_plain_text(body)
    declared = fields.get("lang") or fields.get("language") or fields.get("locale") or prose.declared
    return replace(prose, title=fields.get("title") or prose.title, declared=declared)


def _decode_html(content: bytes, path: Path) -> str:
    """Return HTML as text. Its declared charset counts, unless the file has since been saved as Unicode."""
    declared = _CHARSET.search(content)
    try:
        text = decode(content, path)
    except UserError:
        if not declared or declared[1].lower().startswith(b"utf"):
            raise
        return _decode_as(declared[1].decode(), content, path)
    # Japanese in ISO 2022 is valid UTF-8, by its escapes.
    return _decode_as(declared[1].decode(), content, path) if declared and "\x1b$" in text else text


def _decode_as(charset: str, content: bytes, path: Path) -> str:
    """Return `content` read in the charset that it declares."""
    try:
        name = codecs.lookup(re.sub("^x-|-i$", "", charset.lower()).replace("windows-", "cp")).name
        return content.decode(_WIDER.get(name, name))
    except (LookupError, UnicodeError):
        raise UserError(
            f"{path} declares the charset {charset}, and cannot be read in it. Save it as UTF-8."
        ) from None
