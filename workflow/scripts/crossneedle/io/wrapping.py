"""Undo hard wrapping. Most line breaks stand for a space, but not all."""

import itertools
import re
from collections.abc import Iterable, Sequence

_CHINESE_AND_JAPANESE = (
    "\u2e80-\u312f\u31a0-\u9fff\uf900-\ufaff\ufe30-\ufe4f\uff00-\uff9f\U00020000-\U0003ffff"
)
# With Thai, Lao, Tibetan, Myanmar and Khmer. Korean has spaces.
_UNSPACED = re.compile(f"[{_CHINESE_AND_JAPANESE}\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff]")
_CJK = re.compile(f"[{_CHINESE_AND_JAPANESE}]")
_WIDE_PUNCTUATION = re.compile("[\u3001-\u3003\u3008-\u301f\uff01-\uff0f\uff1a-\uff1f]")
_LETTER = "[\u3041-\u30fa\u4e00-\u9fff]"
_CHANGE_OF_SCRIPT = re.compile(f"(?<={_LETTER}) ?(?=[A-Za-z0-9{{])|(?<=[A-Za-z0-9}}]) ?(?={_LETTER})")
# A hyphen before one of these stands for a shared ending, as in "pre- and post-war", and keeps its space.
_CONJUNCTIONS = re.compile(
    r"(and|or|to|und|oder|bis|bzw\.|sowie|och|eller|og|en|of|ja|tai|és|i|ve|и|или)( |$)"
)


def is_unspaced(character: str) -> bool:
    """Return whether a character is of a script that puts no spaces between words."""
    return bool(_UNSPACED.match(character))


def join_lines(lines: Iterable[str]) -> str:
    """Return wrapped lines as one line, with a space at each break where the script needs one."""
    filled = [line for line in map(str.strip, lines) if line]
    return "".join(line + joiner for line, joiner in zip(filled, [*line_joiners(filled), ""], strict=False))


def line_joiners(lines: Sequence[str]) -> list[str]:
    """Return what each break between these trimmed, non-empty lines stands for: a space or nothing."""
    # Some writers of Chinese and Japanese put spaces around Latin words and digits. Follow this one.
    changes = [change for line in lines for change in _CHANGE_OF_SCRIPT.findall(line)]
    spaces_latin = changes.count(" ") > changes.count("")
    return [
        " " if _is_a_space(above, below, spaces_latin) else "" for above, below in itertools.pairwise(lines)
    ]


def _is_a_space(above: str, below: str, spaces_latin: bool) -> bool:
    """Return whether the break between two lines stands for a space."""
    around = above[-1] + below[0]
    if _WIDE_PUNCTUATION.search(around) or all(map(is_unspaced, around)):
        return False
    if _CJK.search(around):
        return spaces_latin and bool(_CHANGE_OF_SCRIPT.search(around))
    if re.fullmatch(r"[^\s-][-—]", above[-2:]) and below[0].isalnum():
        return above[-1] == "-" and bool(_CONJUNCTIONS.match(below))
    return True
