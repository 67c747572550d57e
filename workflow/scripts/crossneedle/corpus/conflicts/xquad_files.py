"""XQuAD's files, one for each language: from the user's folder, or downloaded once at the pinned commit."""

import hashlib
import os
from collections.abc import Collection
from functools import partial
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, Field, ValidationError

from crossneedle.config.conflicts import XQUAD_LANGUAGES, ConflictSettings
from crossneedle.domain.errors import UserError
from crossneedle.domain.vocabulary import SOURCE_LANGUAGE
from crossneedle.io.files import home
from crossneedle.io.text import listing, read_bytes

COMMIT = "7d30520c717524000f0d9d2f9c10a069acd9d285"
UPSTREAM = f"https://raw.githubusercontent.com/google-deepmind/xquad/{COMMIT}"
QUESTIONS = 1190
RESTORE = "Restore the file from XQuAD, or leave out `path` to download it."
# Of the files that we have seen.
SHA256 = {
    "arb": "abdabd7afed5c635d99cca0f3f0d0c9d9ed0bc77451e963c2e4e0638c29e486d",
    "cmn": "691d0b3359bc6b8faa8de931dfdfe21d50a65861ae348e32a0d1a0190b0c8835",
    "deu": "990b5d746746ed65ed4702ea5f35f99ffa4e2f1c390c07d003642acd937916f9",
    "eng": "e4c57d1c9143aaa1c5d265ba5987a65f4e69528d2a98f29d6e75019b10344f29",
    "hin": "df2cce3532b37e9beb8979704b5c9a4bf874358f105395a298b89427b43b9d24",
    "rus": "208d5b1aa154c52b1b5c5eda16281e455e8fd198cdb9af3f469f0d6037d973bf",
    "spa": "dcbae93ec3a9f4b9e78fd834a171d6f96c1a875e10e15b7530b7e4ef4971e37e",
    "tur": "92179a564774b7696100d144c1e10870d0a966b6fccbdd254a65b9d2ab1971cc",
}
_BY_HAND = (
    f"Or clone github.com/google-deepmind/xquad at commit {COMMIT[:7]}, and set "
    "`conflicts: {source: xquad, path: FOLDER}`. `conflicts: starter` needs no download."
)


class Question(NamedTuple):
    title: str
    # Within its article. The first is 1.
    paragraph: int
    context: str
    text: str
    # Where the answer stands in the context.
    start: int
    end: int


class _Answer(BaseModel):
    answer_start: int = Field(ge=0)
    text: str


class _Question(BaseModel):
    id: str
    question: str
    answers: list[_Answer] = Field(min_length=1)


class _Paragraph(BaseModel):
    context: str
    qas: list[_Question]


class _Article(BaseModel):
    title: str
    paragraphs: list[_Paragraph]


class _File(BaseModel):
    data: list[_Article]


def xquad_files(settings: ConflictSettings, languages: Collection[str]) -> dict[str, Path]:
    """Of English, and of those of `languages` that are there."""
    wanted = [tag for tag in XQUAD_LANGUAGES if tag in (SOURCE_LANGUAGE, *languages)]
    if settings.path:
        listing(settings.path)
        require_languages(settings, [SOURCE_LANGUAGE])
        return {tag: path for tag in wanted if (path := settings.xquad_file(tag)).exists()}
    from crossneedle.corpus.download import download_files

    folder = home() / "corpora" / f"xquad-{COMMIT[:12]}"
    files = {tag: settings.xquad_file(tag, folder) for tag in wanted}
    checks = {path.name: partial(_fault, tag) for tag, path in files.items()}
    download_files("XQuAD", os.environ.get("CROSSNEEDLE_XQUAD_URL") or UPSTREAM, checks, folder, _BY_HAND)
    return files


def require_languages(settings: ConflictSettings, languages: Collection[str]) -> None:
    for tag in sorted(languages):
        if tag not in XQUAD_LANGUAGES:
            raise UserError(
                f"XQuAD is not in {tag}. Choose among {', '.join(XQUAD_LANGUAGES)}, or name a `translator`."
            )
        if settings.path and not settings.xquad_file(tag).exists():
            raise UserError(
                f"{settings.path} lacks XQuAD's file {settings.xquad_file(tag).name}, which holds {tag}. "
                "Name a folder that has it, or leave out `path` to download it."
            )


def read_questions(path: Path) -> dict[str, Question]:
    """By their ids, which are the same in every language."""
    try:
        return _questions(read_bytes(path))
    except ValueError as error:
        raise UserError(f"{path} is not a file of XQuAD: {error}. {RESTORE}") from None


def _questions(content: bytes) -> dict[str, Question]:
    try:
        articles = _File.model_validate_json(content.decode("utf-8-sig")).data
    except UnicodeDecodeError:
        raise ValueError("it is not UTF-8 text") from None
    except ValidationError as error:
        first = error.errors()[0]
        raise ValueError(
            " at ".join(filter(None, (first["msg"], ".".join(map(str, first["loc"])))))
        ) from None
    return {
        one.id: Question(
            article.title,
            number,
            paragraph.context,
            one.question,
            one.answers[0].answer_start,
            one.answers[0].answer_start + len(one.answers[0].text),
        )
        for article in articles
        for number, paragraph in enumerate(article.paragraphs, start=1)
        for one in paragraph.qas
    }


def _fault(language: str, content: bytes) -> str | None:
    if language in SHA256:
        return (
            None
            if hashlib.sha256(content).hexdigest() == SHA256[language]
            else "its SHA-256 checksum differs"
        )
    try:
        count = len(_questions(content))
    except ValueError as error:
        return str(error)
    return None if count == QUESTIONS else f"it has {count:,} questions instead of {QUESTIONS:,}"
