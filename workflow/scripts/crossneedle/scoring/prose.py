"""Read an answer as the text that its JSON, LaTeX or typography stands for."""

import html
import json
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass

import regex

Replacement = str | Callable[[regex.Match[str]], str]

_FENCE = regex.compile(r"\A```\w*|```\Z")
_ONE_NUMBER = regex.compile(r"\[(?:\d{1,3}(?:,\d{3})+|\d+,\d)\]")
_STRING_OR_COMMA = regex.compile(r'"(?:[^"\\]|\\.)*"(*SKIP)(*FAIL)|,(?=\S)')
_CODE_POINTS = r"\\u[dD][89abAB]\p{AHex}{2}\\u[dD][c-fC-F]\p{AHex}{2}|\\u(?![dD][89a-fA-F])\p{AHex}{4}"
_ESCAPE, _CODE_POINT = regex.compile(rf'{_CODE_POINTS}|\\[ntr"\\/]'), regex.compile(_CODE_POINTS)
_IS_LATEX = regex.compile(r"\\[(\[]|\$[^$\n]*\\|\\[^\\\n]*\$|\\[a-z]+\{")
# Most answers have nothing to rewrite, and this search is far quicker than the steps.
_SIGN = regex.compile(r"[\\{\[<&~，،¼-¾⅐-⅞]")


def _mixed_number(found: regex.Match[str]) -> str:
    """Write the ½ of 2½ as .5, and a ½ on its own as 0.5."""
    fraction = f"{unicodedata.numeric(found['fraction']):.6g}".removeprefix("0")
    return fraction if found["whole"] is not None else f"0{fraction}"


_STEPS: list[tuple[regex.Pattern[str], Replacement]] = [
    (regex.compile(pattern), replacement)
    for pattern, replacement in (
        # HTML's emphasis becomes Markdown's, which a name may hold.
        (r"</?(?:[biu]|em|strong|mark|span|wbr)>", "*"),
        (r"&#?\w{2,8};", lambda found: html.unescape(found[0])),
        (r"\\[dt]?frac\{(\d+)\}\{(\d+)\}", lambda found: f" {found[1]}/{found[2]}"),
        (r"(?<=\d)\{([,.]|\\[,;: ])\}(?=\d)", lambda found: found[1]),
        (r"\\!", ""),
        (r"\\[,;: ]|\\thinspace ?|(?<=\$\d{1,3})~(?=\d{3}\$)", " "),
        # The Chinese comma also parts two values, so it joins only what can hardly be two numbers.
        (
            r"(?<=[０-９]|(?<!\d)\d\d?|\d，\d{3})，(?=\d{3}(?!\d))|(?<=\d)，(?=0\d\d(?!\d)|\d{3}，\d{3}(?!\d))",
            ",",
        ),
        (r"(?<=(?<!\d)\d\d?|\d،\d{3})،(?=\d{3}(?!\d))", ","),
        (r"(?P<whole>(?<=\d) ?)?(?P<fraction>[¼-¾⅐-⅞])", _mixed_number),
    )
]
_LATEX_MARKUP = regex.compile(r"\\[A-Za-z]+|(?<=\d)~|\\[()\[\]]|(?<!\^)\{|(?<!\^\{\d+)\}")


@dataclass(frozen=True)
class Prose:
    """A rewritten text, with the span of the original that each of its characters comes from."""

    text: str
    # None while nothing is rewritten.
    origins: list[tuple[int, int]] | None = None

    def original_span(self, start: int, end: int) -> tuple[int, int]:
        """Return the span of the original text that a span of this one comes from."""
        return (start, end) if self.origins is None else (self.origins[start][0], self.origins[end - 1][1])

    def rewritten(self, pattern: regex.Pattern[str], replacement: Replacement) -> "Prose":
        """Return a copy with every match of `pattern` replaced, which still knows its origins."""
        matches = list(pattern.finditer(self.text))
        if not matches:
            return self
        known = self.origins or [(index, index + 1) for index in range(len(self.text))]
        pieces, origins, reached = [], [], 0
        for found in matches:
            new = replacement if isinstance(replacement, str) else replacement(found)
            pieces += [self.text[reached : found.start()], new]
            origins += known[reached : found.start()] + [self.original_span(*found.span())] * len(new)
            reached = found.end()
        return Prose("".join(pieces) + self.text[reached:], origins + known[reached:])


def prose_of(text: str) -> Prose:
    """Undo escapes and markup, and give numbers their usual separators."""
    prose = Prose(text)
    if not _SIGN.search(text):
        return prose
    is_json = as_json(text) is not None
    if is_json:
        prose = prose.rewritten(_STRING_OR_COMMA, ", ")
    prose = prose.rewritten(_ESCAPE if is_json else _CODE_POINT, lambda found: json.loads(f'"{found[0]}"'))
    is_latex = _IS_LATEX.search(prose.text)
    for pattern, replacement in _STEPS:
        prose = prose.rewritten(pattern, replacement)
    return prose.rewritten(_LATEX_MARKUP, " ") if is_latex else prose


def as_json(text: str) -> object:
    """Return the object, array or string that an answer is, with or without a code fence, or else None."""
    bare = _FENCE.sub("", text.strip()).strip()
    if not bare.startswith(("{", "[", '"')) or _ONE_NUMBER.fullmatch(bare):
        return None
    try:
        # Numbers stay as they were written.
        return json.loads(bare, parse_float=str, parse_int=str, strict=False)
    except (ValueError, RecursionError):
        return None
