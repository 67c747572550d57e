"""Turn any text into LaTeX that prints it, under any engine and font encoding."""

import re
import unicodedata

from anyascii import anyascii

_ASCII = {
    **{character: f"\\{character}" for character in "#$%&_{}"},
    # At the start of a row, these would be read as arguments of the line break before it.
    **{character: f"{{{character}}}" for character in "[]*"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    "'": r"\textquotesingle{}",
    '"': r"\texttt{\char34}",
}
# Signs that the report itself writes, which every engine can set in this way.
_SIGNS = {"−": "$-$", "–": "--", "∞": r"$\infty$", "“": "``", "”": "''"}
# Any run of characters that pdfLaTeX cannot set in its default font encoding.
_BEYOND_PDFLATEX = re.compile("([^ -~−–∞“”À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿČčĞğİıŁłŞşŠšŽž]+)")


def escape(text: str) -> str:
    """Return LaTeX that prints `text` on one line."""
    plain = "".join(" " if unicodedata.category(character) == "Cc" else character for character in text)
    pieces = _BEYOND_PDFLATEX.split(unicodedata.normalize("NFC", " ".join(plain.split())))
    return "".join(_by_engine(piece) if index % 2 else _ascii(piece) for index, piece in enumerate(pieces))


def _ascii(text: str) -> str:
    """Escape text that pdfLaTeX can set."""
    escaped = "".join(_ASCII.get(character, character) for character in text)
    # Two hyphens would join into a dash, and two commas into a quotation mark.
    apart = re.sub(r"[-–](?=[-–])|,(?=,)", r"\g<0>\\kern0pt{}", escaped)
    return apart.translate(str.maketrans(_SIGNS))


def _by_engine(text: str) -> str:
    """Give XeLaTeX and LuaLaTeX the text itself. It would stop pdfLaTeX, which gets a transliteration."""
    return rf"{{\ifdefined\Umathcode {text}\else {_ascii(anyascii(text) or '?')}\fi}}"
