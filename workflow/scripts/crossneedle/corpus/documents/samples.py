"""Look into a few of a folder's files, to learn which language they are in."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from crossneedle.corpus.documents.formats import read_prose
from crossneedle.corpus.documents.marks import passages_of
from crossneedle.corpus.documents.model import PagePassage
from crossneedle.corpus.identification import is_in_language, language_of
from crossneedle.domain.errors import UserError
from crossneedle.io.languages import language_named_by

_FILES = 5
_PASSAGES = 8
_CHARACTERS = 300


def excerpts_of(passages: Sequence[PagePassage]) -> list[str]:
    """Return the beginnings of a page's longest passages, without their code."""
    longest = sorted(passages, key=lambda passage: -len(passage.text))[:_PASSAGES]
    return [_without_excluded(passage)[:_CHARACTERS] for passage in longest]


def _without_excluded(passage: PagePassage) -> str:
    """Return a passage's text without the parts in which no number is a fact."""
    edges = [0, *(edge for span in passage.excluded for edge in span), len(passage.text)]
    return " ".join(passage.text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def spread(files: Sequence[str], count: int = _FILES) -> Sequence[str]:
    """Return up to `count` of the files, evenly spaced."""
    return files[:: -(-len(files) // count) or 1]


class TextSamples:
    """Some text of each file that is asked for. A file is read once, and one that cannot be read has none."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._read: dict[str, tuple[str, str]] = {}
        self._languages: dict[str, str | None] = {}

    def text(self, file: str) -> str:
        """Return some of a file's prose."""
        return self._sample(file)[0]

    def language(self, file: str) -> str | None:
        """Return the language that a file's text is in, or None if it is too short to tell."""
        if file not in self._languages:
            self._languages[file] = language_of(self.text(file))
        return self._languages[file]

    def claimed_language(self, file: str) -> str | None:
        """Return the language that a file declares, if its text bears that out, or else that of its text."""
        text, written = self._sample(file)
        # A site's template often declares English for every page.
        declared = language_named_by(written) if written else None
        found = self.language(file)
        return declared if declared and is_in_language(text, declared, [found] if found else []) else found

    def main_language(self, files: Iterable[str]) -> str | None:
        """Return the language that most of these files are in, or None if they are too short to tell."""
        counts = Counter(filter(None, map(self.language, files)))
        return counts.most_common(1)[0][0] if counts else None

    def _sample(self, file: str) -> tuple[str, str]:
        """Return some of a file's prose, and the language that it declares."""
        if file not in self._read:
            try:
                prose = read_prose(self._folder / file)
                longest = sorted(prose.lines, key=len, reverse=True)[: 3 * _PASSAGES]
                self._read[file] = (" ".join(excerpts_of(passages_of(longest))), prose.declared)
            except UserError:
                self._read[file] = ("", "")
        return self._read[file]
