"""Read users' folders and text files. The text is UTF-8 or UTF-16.

A code page is refused and never guessed. Nothing in a file says which one it has, and detectors take a
Turkish row among German ones for Western text. One wrong letter in a value then passes for a bias.
"""

import codecs
import itertools
import re
import stat
import unicodedata
from pathlib import Path

from crossneedle.domain.errors import UserError

MEGABYTE = 1_000_000
MAX_BYTES = 50 * MEGABYTE
MAX_ENTRIES = 50_000

# How such files begin.
ZIP = b"PK\x03\x04"
OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_OTHER_FORMATS = {
    ZIP: "an Office document or a zip archive",
    OLD_OFFICE: "an old Office document",
    b"%PDF-": "a PDF",
    b"{\\rtf": "rich text (RTF)",
    b"\x1f\x8b\x08": "a gzip archive",
}
_STRAY_PREFIXES = (".", "~", "__MACOSX")
CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")
_LINE_END = re.compile("\r\n|[\r\x0b\x0c\x85\u2028\u2029]")
_SAVE_AS = "Save it as plain text in UTF-8."
_CONVERT = (
    'Save it as UTF-8: in Excel as "CSV UTF-8" or .xlsx, or with `iconv -f cp1254 -t utf-8 OLD > NEW` and '
    "your file's own code page."
)


def read_text(path: Path, *, limit: int = MAX_BYTES) -> str:
    """Return the text of a file in NFC, with line feeds."""
    return plain_text(decode(read_bytes(path, limit), path), path)


def read_bytes(path: Path, limit: int = MAX_BYTES) -> bytes:
    """Return a file's content, or raise a `UserError` if it is missing, unreadable or over `limit` bytes."""
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            raise UserError(f"{path} is a folder. Name a file.")
        if not stat.S_ISREG(status.st_mode):
            raise UserError(f"{path} is not a regular file. Save its content in one, and name that.")
        if status.st_size > limit:
            raise UserError(
                f"{path} has {status.st_size / MEGABYTE:,.1f} MB, and the limit for such a file is "
                f"{limit // MEGABYTE} MB. Check that it is the file you meant."
            )
        return path.read_bytes()
    except FileNotFoundError:
        start = "" if path.is_absolute() else f" Relative paths start at {Path.cwd()}."
        raise UserError(f"{path} does not exist. Check its name.{start}") from None
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise UserError(f"{path} cannot be read ({cause}). Check its name and permissions.") from None


def listing(folder: Path) -> list[Path]:
    """Return the sorted entries of a folder, without hidden files and lock files."""
    try:
        entries = list(itertools.islice(folder.iterdir(), MAX_ENTRIES + 1))
    except FileNotFoundError:
        start = "" if folder.is_absolute() else f" Relative paths start at {Path.cwd()}."
        raise UserError(f"The folder {folder} does not exist. Check its name.{start}") from None
    except NotADirectoryError:
        raise UserError(f"{folder} is a file. Name the folder that holds it.") from None
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise UserError(
            f"The folder {folder} cannot be read ({cause}). Check its name and permissions."
        ) from None
    if len(entries) > MAX_ENTRIES:
        raise UserError(
            f"{folder} holds more than {MAX_ENTRIES:,} files, which is the limit. Use a smaller folder."
        )
    return sorted(path for path in entries if not path.name.startswith(_STRAY_PREFIXES))


def decode(content: bytes, path: Path) -> str:
    """Return `content` as text, read as UTF-8 or as UTF-16 with its mark. `path` names it in errors."""
    for start, kind in _OTHER_FORMATS.items():
        if content.startswith(start):
            raise UserError(f"{path} is {kind}, not plain text. {_SAVE_AS}")
    encoding = "UTF-16" if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "UTF-8"
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        line = content[: error.start].decode(encoding, errors="replace").count("\n") + 1
        raise UserError(
            f"{path}, line {line}: this is not valid {encoding} text. The file is damaged, or its encoding "
            f"is a code page such as cp1252 or cp1254, which cannot be told apart safely. {_CONVERT}"
        ) from None
    # Joined files keep their byte-order marks, and old Windows tools end a file with Ctrl-Z.
    return text.replace("\ufeff", "").rstrip("\x1a")


def with_line_feeds(text: str) -> str:
    """Return `text` with Windows and old Mac line ends turned into line feeds."""
    return re.sub("\r\n?", "\n", text)


def normalized(text: str) -> str:
    """Return `text` in NFC, with every kind of line separator turned into a line feed."""
    return unicodedata.normalize("NFC", _LINE_END.sub("\n", text))


def plain_text(decoded: str, path: Path) -> str:
    """Return the normalized text, or raise a `UserError` if it holds a control character."""
    text = normalized(decoded)
    if control := CONTROL.search(text):
        line = text.count("\n", 0, control.start()) + 1
        raise UserError(
            f"{path}, line {line}: this is not plain text (it holds the control character "
            f"U+{ord(control[0]):04X}). Remove that, or save the file as plain text in UTF-8."
        )
    return text


def without_code_fence(text: str) -> str:
    """Return `text` without a Markdown code fence around it, keeping its line numbers.

    Settings and tables that were copied from a chat or a web page come in one.
    """
    fenced = re.fullmatch(r"(\s*)```\w* *(\n.*\n)```\s*", text, re.DOTALL)
    return fenced[1] + fenced[2] if fenced else text
