"""Find an installed font for every letter. Matplotlib's own has the European scripts, Arabic and Hebrew."""

import functools
from contextlib import suppress

import regex
from anyascii import anyascii
from matplotlib.font_manager import FontProperties, findfont, findSystemFonts, fontManager, get_font
from matplotlib.ft2font import FT2Font

from crossneedle.io.notices import notice
from crossneedle.report.drawing.style import FONT

_RIGHT_TO_LEFT = regex.compile(r"[\p{bc=R}\p{bc=AL}](?:[\s\p{M}]*[\p{bc=R}\p{bc=AL}])*\p{M}*")


@functools.cache
def drawable(text: str) -> str:
    """Return `text` ready to draw, with letters that no installed font has written in Latin ones."""
    written = "".join(letter if _family_with(letter) else anyascii(letter) or "?" for letter in text)
    if written != text:
        notice(
            f"No font here can draw {text!r}, so figures say {written!r}. Install the Noto fonts "
            "(Debian: fonts-noto-core and fonts-noto-cjk), delete the study's figures/ and run again."
        )
    # Marks of direction, so that Arabic or Hebrew in a name does not reorder the label around it.
    return _RIGHT_TO_LEFT.sub("\u200e\\g<0>\u200e", written)


def font_for(text: str, size: float, *, bold: bool = False) -> FontProperties:
    """Return a font whose fallback families cover every letter of `text`."""
    families = dict.fromkeys([FONT, *filter(None, map(_family_with, text))])
    return FontProperties(family=list(families), size=size, weight="bold" if bold else "normal")


@functools.cache
def _family_with(letter: str) -> str | None:
    """Return the first font family that has `letter`, or None if no installed one does."""
    if get_font(findfont(FONT)).get_char_index(ord(letter)):
        return FONT
    for _, font in _installed():
        if font.get_char_index(ord(letter)):
            _register(font.family_name)
            return font.family_name
    return None


@functools.cache
def _register(family: str) -> None:
    """Add a family's files to matplotlib's list of fonts, which is only as new as its first run."""
    for path, font in _installed():
        if font.family_name == family:
            fontManager.addfont(path)


@functools.cache
def _installed() -> list[tuple[str, FT2Font]]:
    """Return the path and font of each scalable system font, the sans-serif ones first."""
    fonts = []
    for path in sorted(findSystemFonts(), key=lambda path: ("Sans" not in path, path)):
        # A font of bitmaps, as for emoji, cannot be opened at any size.
        with suppress(OSError, RuntimeError):
            fonts.append((path, FT2Font(path)))
    return [(path, font) for path, font in fonts if font.scalable]
