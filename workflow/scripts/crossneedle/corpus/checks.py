"""Check what must hold for any corpus: its hosts, its reserved names, and each text's language.

A host is an article that takes a needle: an inserted sentence that answers a question.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from crossneedle.corpus.licences import CHOICES
from crossneedle.corpus.model import Article, Host
from crossneedle.corpus.writing import is_in_script
from crossneedle.domain.errors import UserError
from crossneedle.domain.vocabulary import SOURCE_LANGUAGE
from crossneedle.io.languages import english_name, script
from crossneedle.io.notices import notice

# Close languages, such as Bosnian and Croatian, share some sentences. None is so close to English.
_MOST_SHARED = 0.9
_MOST_SHARED_WITH_ENGLISH = 0.5
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_MOST_LINES_NAMED = 5

Versions = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Demands:
    """The requirements that an experiment has of a corpus: hosts for its needles, and names to avoid."""

    # Each needs two hosts.
    categories: tuple[str, ...] = ()
    # Outside the needles, one of these names would be a third source, which no pair controls for.
    reserved: tuple[str, ...] = ()

    def reserved_in(self, text: str) -> str | None:
        """Return the first reserved name that `text` holds, in any letter case, or None."""
        lowered = text.lower()
        return next((name for name in self.reserved if name.lower() in lowered), None)

    def refuse_reserved(self, text: str, place: str) -> None:
        """Raise a `UserError` that names `place` if `text` holds a reserved name."""
        if name := self.reserved_in(text):
            raise UserError(
                f"{place} already holds '{name}', which only the workflow may put into a haystack. "
                "Reword it, or leave it out."
            )


def check_host(host: Host, article: Article, place: str) -> None:
    """Raise a `UserError` if the host article lacks the needle's paragraph or may not be changed."""
    length = len(article.paragraphs[SOURCE_LANGUAGE])
    if not 1 <= host.paragraph <= length:
        raise UserError(
            f"{place}: the needle is to follow paragraph {host.paragraph} of the host '{article.id}', which "
            f"has {length}. Give a number from 1 to {length}."
        )
    if not article.adaptable:
        cause = (
            f"its licence '{article.licence}' is not known to allow"
            if article.licence
            else "no licence allows"
        )
        raise UserError(
            f"{place}: a needle would change the host '{article.id}', and {cause} that. "
            f"Choose another host, or give a licence that does: {CHOICES}."
        )


def copies(versions: Versions) -> dict[str, str]:
    """Return a description of the fault for each language whose text repeats another language's.

    Varieties of one language, such as eng and eng-GB, may be alike.
    """
    languages = sorted(versions, key=lambda language: language != SOURCE_LANGUAGE)
    shared: Counter[tuple[str, str]] = Counter()
    for texts in zip(*(versions[language] for language in languages), strict=True):
        first_with: dict[str, str] = {}
        for language, text in zip(languages, texts, strict=True):
            shared[language, first_with.setdefault(" ".join(text.split()), language)] += len(text)
    faults = {}
    for (language, other), size in shared.items():
        most = _MOST_SHARED_WITH_ENGLISH if other == SOURCE_LANGUAGE else _MOST_SHARED
        if language[:3] != other[:3] and size > most * sum(map(len, versions[language])):
            faults[language] = f"repeats the {english_name(other)} text"
    return faults


def wrong_scripts(versions: Versions) -> dict[str, str]:
    """Return a description of the fault for each language whose text is not in its script."""
    english = " ".join(versions[SOURCE_LANGUAGE])
    return {
        language: f"is not in the script of {english_name(language)} ({script(language)})"
        for language, texts in versions.items()
        if not is_in_script(" ".join(texts), script(language), "" if script(language) == "Latn" else english)
    }


def mention_odd_lines(path: Path, lines: Iterable[tuple[int, str]]) -> None:
    """Print a note about lines that have no letters, or hold a control character.

    Such a line is likely to be damage. It stays as it is, since stored answers depend on it.
    """
    found: dict[str, list[int]] = {}
    for number, line in lines:
        if not any(map(str.isalpha, line)):
            found.setdefault("no letters", []).append(number)
        if _CONTROL.search(line):
            found.setdefault("a control character", []).append(number)
    for fault, numbers in found.items():
        named = ", ".join(map(str, numbers[:_MOST_LINES_NAMED]))
        more = f" and {len(numbers) - _MOST_LINES_NAMED:,} more" if numbers[_MOST_LINES_NAMED:] else ""
        notice(f"{path}, line {named}{more}: the text has {fault}. It is used as it is.")


class LanguageFault(NamedTuple):
    """A finding that some articles of a line-aligned file are not in the file's language."""

    language: str
    message: str
    # Shares of the articles: with any fault, and repeating another language.
    faulty: float
    copied: float


def split_lines(text: str, path: Path, demands: Demands) -> list[str]:
    """Return the trimmed lines of a line-aligned file, and refuse one that holds a reserved name.

    Only a line feed ends a line. Any other line separator becomes a space.
    """
    raw = [line.removesuffix("\r") for line in unicodedata.normalize("NFC", text).rstrip().split("\n")]
    lines = [" ".join(line.splitlines()).strip() for line in raw]
    for number, line in enumerate(lines, start=1):
        demands.refuse_reserved(line, f"{path}, line {number}")
    mention_odd_lines(path, ((number, line) for number, line in enumerate(raw, start=1) if line.strip()))
    return lines


def check_aligned(files: Mapping[Path, Sequence[str]], advice: str) -> None:
    """Raise a `UserError` unless every file has as many lines as the first, and the same empty ones."""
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
    """Yield a fault for each file with articles that are in the wrong script or repeat another file's."""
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
