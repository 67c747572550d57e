"""What all corpora of line-aligned files have in common. A line is our paragraph."""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from crossneedle.corpus.checks import Demands
from crossneedle.corpus.model import Article
from crossneedle.corpus.versions import copies, mention_odd_lines, wrong_scripts
from crossneedle.domain.errors import UserError


class LanguageFault(NamedTuple):
    language: str
    message: str
    # Shares of the articles: with any fault, and repeating another language.
    faulty: float
    copied: float


def split_lines(text: str, path: Path, demands: Demands) -> list[str]:
    """Only a line feed ends a line. Any other line separator lies within one."""
    raw = [line.removesuffix("\r") for line in unicodedata.normalize("NFC", text).rstrip().split("\n")]
    lines = [" ".join(line.splitlines()).strip() for line in raw]
    for number, line in enumerate(lines, start=1):
        demands.refuse_reserved(line, f"{path}, line {number}")
    mention_odd_lines(path, ((number, line) for number, line in enumerate(raw, start=1) if line.strip()))
    return lines


def check_aligned(files: Mapping[Path, Sequence[str]], advice: str) -> None:
    """Each file has as many lines as the first, and is empty in the same ones."""
    (first, model), *others = files.items()
    for path, lines in others:
        if len(lines) != len(model):
            raise UserError(
                f"The corpus files do not line up: {path} has {len(lines):,} lines, and {first.name} has "
                f"{len(model):,}. {advice}"
            )
        for number, (line, beside) in enumerate(zip(lines, model, strict=True), start=1):
            if bool(line) != bool(beside):
                empty, filled = (first, path) if line else (path, first)
                raise UserError(
                    f"The corpus files do not line up: line {number} of {empty} is empty, and that of "
                    f"{filled.name} is not. {advice}"
                )


def language_faults(files: Mapping[str, Path], articles: Sequence[Article]) -> Iterator[LanguageFault]:
    copied = {article.id: copies(article.paragraphs) for article in articles}
    faults = {article.id: wrong_scripts(article.paragraphs) | copied[article.id] for article in articles}
    for language, path in files.items():
        if faulty := [name for name in faults if language in faults[name]]:
            message = (
                f"{path}: '{faulty[0]}' {faults[faulty[0]][language]}. "
                f"Such articles, {len(faulty)} of {len(articles)}, would be reported as {language}."
            )
            repeated = sum(language in copied[name] for name in faulty)
            yield LanguageFault(language, message, len(faulty) / len(articles), repeated / len(articles))
