"""Find, read and write the files in which users correct translations. Their format is a promise to users.

A file holds one article or fact. Each paragraph is a heading, its English, a blank line and its translation.
The heading of a machine's paragraph has a checksum, so the file alone tells what a user has changed.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from crossneedle.config.schema import Study
from crossneedle.domain.errors import UserError
from crossneedle.domain.hashing import digest, text_digest
from crossneedle.io.files import write_text
from crossneedle.io.text import read_text
from crossneedle.io.wrapping import join_lines

FORMAT = 1
_PREAMBLE = (
    f"# Crossneedle translation, format {FORMAT}\n"
    "# Edit a translation to correct it. To keep one as it is, write `accepted` for `machine` or `rejected`."
)
_FORMAT_LINE = re.compile(r"^# Crossneedle translation, format (\d+)", re.MULTILINE)
_MARK = "=="
_HEADING = re.compile(
    r"== +(\d{1,9}|unused) +(machine|rejected|accepted|corrected)\b *(\S*) *(.*)", re.IGNORECASE
)

_CONFLICTS = "conflicts"
_LONGEST_NAME = 50


@dataclass(frozen=True)
class TranslatedParagraph:
    """A paragraph of a translation file: its English, its translation, and its heading's state."""

    # None for a user's text whose English the article no longer has.
    number: int | None
    english: str
    text: str
    state: str
    fault: str = ""

    @property
    def is_users(self) -> bool:
        """Return whether the user has corrected or accepted it, so that no machine may replace it."""
        return self.state in ("accepted", "corrected")


@dataclass(frozen=True)
class PlainFile:
    """The content of a translation file."""

    paragraphs: tuple[TranslatedParagraph, ...] = ()
    # Kept as it is, with any notes that the user adds.
    preamble: str = _PREAMBLE


def read_plain_file(path: Path) -> PlainFile:
    """Return a translation file's content, which is empty if the file does not exist."""
    lines = read_text(path).split("\n") if path.exists() else []
    if not "".join(lines).strip():
        return PlainFile()
    starts = [index for index, line in enumerate(lines) if line.startswith(_MARK)] + [len(lines)]
    preamble = "\n".join(lines[: starts[0]]).strip()
    stated = _FORMAT_LINE.search(preamble)
    if not stated:
        raise UserError(
            f"{path} lacks its first line, `{_PREAMBLE.splitlines()[0]}`. Put it back. A whole translation "
            "of your own goes into the corpus folder instead."
        )
    if stated[1] != str(FORMAT):
        raise UserError(
            f"{path} has format {stated[1]}, and this Crossneedle reads format {FORMAT}. Update it."
        )
    for index, line in enumerate(lines[: starts[0]]):
        if line.strip() and not line.startswith("#"):
            raise UserError(
                f"{path}, line {index + 1}: this text is under no heading. Put back its line that starts "
                f"with {_MARK}, or start it with # to keep it as a note."
            )
    paragraphs = (
        _read_paragraph(lines[start:end], f"{path}, line {start + 1}") for start, end in pairwise(starts)
    )
    return PlainFile(tuple(paragraphs), preamble)


def write_plain_file(path: Path, content: PlainFile) -> None:
    """Write a translation file, with a checksum on each paragraph that is the machine's."""
    parts = [content.preamble]
    for paragraph in content.paragraphs:
        checksum = "" if paragraph.is_users else checksum_of(paragraph.english, paragraph.text)
        heading = f"{_MARK} {paragraph.number or 'unused'} {paragraph.state} {checksum} {paragraph.fault}"
        parts += [f"{heading.strip()}\n{_escaped(paragraph.english)}", _escaped(paragraph.text)]
    write_users_file(path, "\n\n".join(parts) + "\n")


def write_users_file(path: Path, text: str) -> None:
    """Write a file in the folder of the key `translations`, or raise a `UserError` that says why not."""
    try:
        write_text(path, text)
    except OSError as error:
        raise UserError(
            f"Cannot write {path}: {error.strerror}.\nMend that, or set `translations` to another folder."
        ) from None


def users_paragraphs(content: PlainFile, english: Sequence[str]) -> list[TranslatedParagraph]:
    """Return the paragraphs that the user corrected or accepted, numbered by their place in `english`.

    Paragraphs may have moved since. One whose English is gone has no number.
    """
    free = dict(enumerate(map(_joined, english), start=1))
    own = [paragraph for paragraph in content.paragraphs if paragraph.is_users]
    # An article may hold the same English twice, so those that have not moved choose first.
    own.sort(key=lambda paragraph: free.get(paragraph.number or 0) != paragraph.english)
    placed = []
    for paragraph in own:
        fitting = [number for number, text in free.items() if text == paragraph.english]
        number = paragraph.number if paragraph.number in fitting else next(iter(fitting), None)
        free.pop(number or 0, None)
        placed.append(TranslatedParagraph(number, paragraph.english, paragraph.text, paragraph.state))
    return placed


def _read_paragraph(lines: list[str], place: str) -> TranslatedParagraph:
    """Return the paragraph under one heading. If its checksum does not match, it counts as corrected."""
    heading = _HEADING.fullmatch(lines[0].strip())
    if not heading:
        raise UserError(
            f"{place}: this is no heading. Write one such as `{_MARK} 3 corrected`, or if the line is text, "
            "put a space before it."
        )
    number, state, checksum, fault = heading.groups()
    english, *texts = [_joined(block) for block in re.split(r"\n\s*\n", "\n".join(lines[1:]).strip())]
    if len(texts) > 1:
        raise UserError(
            f"{place}: there is more under this heading than its English and one paragraph of translation. "
            "Remove the blank lines within the translation, or put back the heading that is missing."
        )
    text, state = "".join(texts), state.lower()
    if state != "accepted" and checksum != checksum_of(english, text):
        state = "corrected"
    paragraph = TranslatedParagraph(int(number) if number.isdigit() else None, english, text, state)
    if paragraph.is_users and not text:
        raise UserError(
            f"{place}: there is no translation under this heading. Write one after the English and a blank "
            "line, or delete the heading with its English to get the machine's back."
        )
    return (
        paragraph
        if paragraph.is_users
        else TranslatedParagraph(paragraph.number, english, text, state, fault)
    )


def _joined(block: str) -> str:
    """Return a wrapped block of text as one line with single spaces."""
    return join_lines(re.sub("[ \t]+", " ", block).split("\n"))


def _escaped(text: str) -> str:
    """Return `text` with a space in front if it would otherwise be read as a heading."""
    return f" {text}" if text.startswith(_MARK) else text


def checksum_of(english: str, text: str) -> str:
    """Return a short digest of a paragraph's English and its translation, by which an edit shows."""
    return text_digest(f"{_joined(english)}\n{text}")[:8]


def study_folder(study: Study) -> Path:
    """Return the folder of the study's translation files. Another study may have another translator."""
    return study.translations / study.study


def plain_path(study: Study, language: str, article: str) -> Path:
    """Return the path of an article's translation file."""
    name = re.sub(r"[/\\%]|^\.", lambda unsafe: f"%{ord(unsafe[0]):02X}", article)
    return study_folder(study) / language / f"{name}.txt"


def conflict_path(study: Study, language: str, conflict: str) -> Path:
    """Return the path of a fact's translation file.

    An id is any text. One that a file system may refuse, or take for another's, gets a checksum.
    """
    name = re.sub(r"[^\w-]+", "-", conflict.lower())[:_LONGEST_NAME]
    checksum = "" if name == conflict else f".{digest(conflict)[:8]}"
    return study_folder(study) / language / _CONFLICTS / f"{name}{checksum}.txt"


def plain_paths(study: Study) -> Iterator[tuple[str, Path]]:
    """Yield the language and the path of each translation file that the study has."""
    for language in sorted({*study.languages, *study.question_languages}):
        folder = study_folder(study) / language
        for path in sorted([*folder.glob("[!.]*.txt"), *folder.glob(f"{_CONFLICTS}/[!.]*.txt")]):
            yield language, path


def corrections_digest(study: Study) -> str:
    """Return a digest of the user's corrections alone, which changes when they edit and not when we write."""
    found: list[tuple[str, ...]] = []
    for language, path in plain_paths(study):
        try:
            paragraphs = read_plain_file(path).paragraphs
        except UserError as error:
            # It is for the job to report.
            found.append((str(error),))
        else:
            found += [
                (language, path.name, one.english, one.text, one.state) for one in paragraphs if one.is_users
            ]
    return digest(sorted(found))[:16]
