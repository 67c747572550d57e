"""Make facts of XQuAD's paragraphs, by replacing the number that answers a question with two false ones."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import ClassVar, NamedTuple

from pydantic import BaseModel, Field, ValidationError

from crossneedle.config.conflicts import ConflictSource
from crossneedle.corpus.checks import copies, wrong_scripts
from crossneedle.corpus.conflicts.cldr import BUDDHIST_ERA
from crossneedle.corpus.conflicts.false_values import (
    NUMERAL,
    Flaws,
    false_values,
    quantities,
    quantity,
    true_and_false,
    written_like,
)
from crossneedle.domain.conflicts import VALUE, Conflict, ConflictSet, Wording
from crossneedle.domain.errors import UserError
from crossneedle.domain.hashing import draw
from crossneedle.domain.vocabulary import SOURCE_LANGUAGE
from crossneedle.io.text import listing, normalized, read_bytes

COMMIT = "7d30520c717524000f0d9d2f9c10a069acd9d285"
QUESTIONS = 1190
# With the code in the name of each one's file.
XQUAD_LANGUAGES = {
    "arb": "ar", "cmn": "zh", "deu": "de", "ell": "el", "eng": "en", "hin": "hi",
    "ron": "ro", "rus": "ru", "spa": "es", "tha": "th", "tur": "tr", "vie": "vi",
}  # fmt: skip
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

LICENCE = "CC BY-SA 4.0"
CREDIT = (
    "XQuAD (github.com/google-deepmind/xquad): professional translations, published by Artetxe, Ruder and "
    "Yogatama (2020), of paragraphs and questions of SQuAD 1.1 (Rajpurkar et al., 2016). One number in each "
    f"paragraph was changed to a false one. {LICENCE}, creativecommons.org/licenses/by-sa/4.0."
)
# A number, perhaps with a sign or a word on either side. Not 12th, 1990s or MPEG-4, and no millions, which
# Chinese counts in other units.
_ANSWER = re.compile(r"([A-Za-z]+ )?[$£€]?\d[\d.,]*( ?%| ?°[CF]?| (?![a-z]+illion)[A-Za-z]+)?")
_YEAR = re.compile(r"1\d{3}|20[0-2]\d")
# The paragraphs are from Wikipedia as it was then.
_WRITTEN_IN = 2016


class XquadQuestion(NamedTuple):
    """A question of XQuAD in one language, with its paragraph and the place of its answer."""

    title: str
    # Within its article. The first is 1.
    paragraph: int
    context: str
    text: str
    # Where the answer stands in the context.
    start: int
    end: int


class _SquadAnswer(BaseModel):
    answer_start: int = Field(ge=0)
    text: str


class _SquadQuestion(BaseModel):
    id: str
    question: str
    answers: list[_SquadAnswer] = Field(min_length=1)


class _SquadParagraph(BaseModel):
    context: str
    qas: list[_SquadQuestion]


class _SquadArticle(BaseModel):
    title: str
    paragraphs: list[_SquadParagraph]


class _SquadFile(BaseModel):
    """A file in SQuAD's JSON format. The four classes above are its nested parts."""

    data: list[_SquadArticle]


class XquadSource(ConflictSource):
    """XQuAD's numeric facts, from a user's copy of its files or else downloaded."""

    keys: ClassVar[tuple[str, ...]] = ("path", "limit", "values")
    advice_on_missing_texts = "XQuAD's number could not be replaced in those languages."

    def languages(self) -> list[str]:
        """Return the languages whose files are there, or can be downloaded."""
        if len(found := self.languages_never_drafted()) < 2:
            raise UserError(
                f"{self.settings.path} lacks XQuAD's files, such as xquad.en.json and xquad.de.json. "
                "Name the folder that holds them, or leave out `path` to download them."
            )
        return found

    def languages_never_drafted(self) -> list[str]:
        """Return XQuAD's own languages, in which drafts would hide among professional translations."""
        folder = self.settings.path
        return [tag for tag in XQUAD_LANGUAGES if not folder or (folder / _file_name(tag)).is_file()]

    def files(self, languages: Collection[str]) -> list[Path]:
        """Return the files of English and of `languages` in the user's copy, if there is one."""
        folder = self.settings.path
        return [folder / _file_name(tag) for tag in _with_english(languages)] if folder else []

    def require_languages(self, languages: Collection[str]) -> None:
        """Raise a `UserError` if XQuAD, or the user's copy of it, lacks one of `languages`."""
        folder = self.settings.path
        for tag in sorted(languages):
            if tag not in XQUAD_LANGUAGES:
                raise UserError(
                    f"XQuAD is not in {tag}. Choose among {', '.join(XQUAD_LANGUAGES)}, "
                    "or name a `translator`."
                )
            if folder and not (folder / _file_name(tag)).exists():
                raise UserError(
                    f"{folder} lacks XQuAD's file {_file_name(tag)}, which holds {tag}. "
                    "Name a folder that has it, or leave out `path` to download it."
                )

    def read(self, languages: Collection[str], seed: int) -> ConflictSet:
        """Return the facts in English, and in those of `languages` that have a file."""
        wanted = _with_english(languages)
        if folder := self.settings.path:
            listing(folder)
            self.require_languages([SOURCE_LANGUAGE])
        else:
            from crossneedle.corpus.download import download_files

            checks = {_file_name(tag): partial(_download_fault, tag) for tag in wanted}
            folder = download_files("XQuAD", "google-deepmind/xquad", COMMIT, checks, config_key="conflicts")
        files = {tag: path for tag in wanted if (path := folder / _file_name(tag)).exists()}
        return _facts_in(files, seed, keeps_truth=self.has_truth())


def _file_name(language: str) -> str:
    return f"xquad.{XQUAD_LANGUAGES[language]}.json"


def _with_english(languages: Collection[str]) -> list[str]:
    """Return English, and those of `languages` that XQuAD has."""
    return [tag for tag in XQUAD_LANGUAGES if tag in (SOURCE_LANGUAGE, *languages)]


def read_questions(path: Path) -> dict[str, XquadQuestion]:
    """Return a file's questions by their ids, which are the same in every language."""
    try:
        return _parse_questions(read_bytes(path))
    except ValueError as error:
        raise UserError(f"{path} is not a file of XQuAD: {error}. {RESTORE}") from None


def _parse_questions(content: bytes) -> dict[str, XquadQuestion]:
    """Return the questions in a file's content, or raise a `ValueError` that says what is wrong."""
    try:
        articles = _SquadFile.model_validate_json(content.decode("utf-8-sig")).data
    except UnicodeDecodeError:
        raise ValueError("it is not UTF-8 text") from None
    except ValidationError as error:
        first = error.errors()[0]
        place = f" at {'.'.join(map(str, first['loc']))}" if first["loc"] else ""
        raise ValueError(first["msg"] + place) from None
    return {
        one.id: XquadQuestion(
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


def _download_fault(language: str, content: bytes) -> str | None:
    """Return what is wrong with a downloaded file, by its checksum or its count of questions, or None."""
    if language in SHA256:
        is_right = hashlib.sha256(content).hexdigest() == SHA256[language]
        return None if is_right else "its SHA-256 checksum differs"
    try:
        count = len(_parse_questions(content))
    except ValueError as error:
        return str(error)
    return None if count == QUESTIONS else f"it has {count:,} questions instead of {QUESTIONS:,}"


def _facts_in(files: Mapping[str, Path], seed: int, *, keeps_truth: bool) -> ConflictSet:
    """Return the facts in these files, which go by language. English alone decides which there are."""
    questions = {language: read_questions(path) for language, path in files.items()}
    _check_languages(questions, files)
    english = questions[SOURCE_LANGUAGE]
    paragraphs: dict[str, dict[str, XquadQuestion]] = defaultdict(dict)
    for key, question in english.items():
        title = re.sub(r"[\W_]+", "-", question.title.lower()).strip("-")
        paragraphs[f"{title}-{question.paragraph}"][key] = question
    conflicts, values = [], {}
    for name in sorted(paragraphs):
        if not (choice := _choose_question(paragraphs[name], seed)):
            continue
        key, true, false = choice
        given = true_and_false(true, false, seed, key) if keeps_truth else false
        wordings = {
            language: wording
            for language, path in files.items()
            if (wording := _wording(questions[language][key], language, true, given, f"{path.name}, {key}"))
        }
        ids, own = tuple(f"{value:f}" for value in given), f"{true:f}" if keeps_truth else None
        conflicts.append(Conflict(name, ids, wordings, cluster=name, kind="number", true=own))
        values[name] = conflicts[-1].numeric_values()
    if not conflicts:
        raise UserError(f"No question of {files[SOURCE_LANGUAGE]} has a number for its answer. {RESTORE}")
    return ConflictSet("xquad", CREDIT, LICENCE, shareable=True, conflicts=tuple(conflicts), values=values)


def _choose_question(
    questions: Mapping[str, XquadQuestion], seed: int
) -> tuple[str, Decimal, tuple[Decimal, ...]] | None:
    """Return the id of a paragraph's question, its true answer and two false values, or None.

    The seed decides among the choices with the fewest flaws.
    """
    options = [
        (flaws, draw(seed, "xquad", key, f"{pair[0]:f}"), key, quantity(numeral), pair)
        for key, question in questions.items()
        if _ANSWER.fullmatch(question.context[question.start : question.end])
        and (numeral := _answer_in(question))
        for flaws, pair in false_answers(numeral, question.text)
    ]
    if not options:
        return None
    *_, key, true, pair = min(options)
    return key, true, pair[::-1] if draw(seed, "xquad order", key) % 2 else pair


def false_answers(numeral: re.Match[str], question: str) -> Iterator[tuple[Flaws, tuple[Decimal, Decimal]]]:
    """Return each pair of false values for the number that answers an English question, with its flaws."""
    is_year = bool(_YEAR.fullmatch(numeral[0])) and not re.search("how (many|much)", question, re.IGNORECASE)
    return false_values(numeral, question, is_year=is_year, present=_WRITTEN_IN, lowest=Decimal(2))


def _answer_in(question: XquadQuestion, true: Decimal | None = None) -> re.Match[str] | None:
    """Return the match of the answer's number, if it stands once in the paragraph and not in the question."""
    numbers = quantities(question.context) + quantities(question.text)
    for numeral in NUMERAL.finditer(question.context):
        if (
            numeral.start() < question.end
            and question.start < numeral.end()
            and true in (None, quantity(numeral))
        ):
            return numeral if numbers.count(quantity(numeral)) == 1 else None
    return None


def _wording(
    question: XquadQuestion, language: str, true: Decimal, given: tuple[Decimal, ...], place: str
) -> Wording | None:
    """Return the question and the paragraph with each `given` value, or None if they do not fit it."""
    false = set(given) - {true}
    # Thai texts may give a year in that era too.
    banned = {*false, *(value + BUDDHIST_ERA for value in (true, *false) if language == "tha")}
    numeral = _answer_in(question, true)
    if not numeral or banned.intersection(quantities(question.context) + quantities(question.text)):
        return None
    template = _tidy(question.context[: numeral.start()] + VALUE + question.context[numeral.end() :])
    written = tuple(_tidy(written_like(numeral, value)) for value in given)
    passages = tuple(template.replace(VALUE, one) for one in written)
    return Wording(_tidy(question.text), passages, written, template, place)


def _tidy(text: str) -> str:
    """Return `text` in NFC, as one trimmed line with single spaces."""
    return re.sub("[ \t\n]+", " ", normalized(text.replace("\ufeff", ""))).strip()


def _check_languages(questions: Mapping[str, Mapping[str, XquadQuestion]], files: Mapping[str, Path]) -> None:
    """Raise a `UserError` if a file has other questions than the English one, or is not in its language."""
    english = questions[SOURCE_LANGUAGE]
    for language, own in questions.items():
        if unshared := own.keys() ^ english.keys():
            raise UserError(
                f"{files[language]} and {files[SOURCE_LANGUAGE].name} differ in their questions: only one "
                f"has {min(unshared)}. {RESTORE}"
            )
    one_a_paragraph = {question.context: key for key, question in english.items()}.values()
    texts = {tag: [own[key].context for key in one_a_paragraph] for tag, own in questions.items()}
    for language, fault in (wrong_scripts(texts) | copies(texts)).items():
        raise UserError(f"{files[language]} {fault}, and would be reported as {language}. {RESTORE}")
