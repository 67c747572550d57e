"""XQuAD's paragraphs as conflicts: the number that answers a question gives way to two false ones."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from decimal import Decimal
from pathlib import Path

from crossneedle.config.conflicts import ConflictSettings
from crossneedle.corpus.conflicts.xquad_files import RESTORE, Question, read_questions, xquad_files
from crossneedle.corpus.conflicts.xquad_numerals import NUMERAL, quantities, quantity, written_like
from crossneedle.corpus.conflicts.xquad_values import false_values
from crossneedle.corpus.versions import copies, wrong_scripts
from crossneedle.domain.conflicts import VALUE, Conflict, ConflictSet, Value, Wording
from crossneedle.domain.errors import UserError
from crossneedle.domain.hashing import draw
from crossneedle.domain.vocabulary import SOURCE_LANGUAGE
from crossneedle.io.text import normalized

LICENCE = "CC BY-SA 4.0"
CREDIT = (
    "XQuAD (github.com/google-deepmind/xquad): professional translations, published by Artetxe, Ruder and "
    "Yogatama (2020), of paragraphs and questions of SQuAD 1.1 (Rajpurkar et al., 2016). One number in each "
    f"paragraph was changed to a false one. {LICENCE}, creativecommons.org/licenses/by-sa/4.0."
)
# A number, perhaps with a sign or a word on either side. Not 12th, 1990s or MPEG-4, and no millions, which
# Chinese counts in other units.
_ANSWER = re.compile(r"([A-Za-z]+ )?[$£€]?\d[\d.,]*( ?%| ?°[CF]?| (?![a-z]+illion)[A-Za-z]+)?")
# Thai texts may give a year in this era too.
_BUDDHIST_ERA = 543


def read_xquad(settings: ConflictSettings, languages: Collection[str], seed: int) -> ConflictSet:
    """In English, and in those of `languages` that are there. English alone decides the conflicts."""
    files = xquad_files(settings, languages)
    questions = {language: read_questions(path) for language, path in files.items()}
    _check_languages(questions, files)
    english = questions[SOURCE_LANGUAGE]
    paragraphs: dict[str, dict[str, Question]] = defaultdict(dict)
    for key, question in english.items():
        title = re.sub(r"[\W_]+", "-", question.title.lower()).strip("-")
        paragraphs[f"{title}-{question.paragraph}"][key] = question
    conflicts, values = [], {}
    for name in sorted(paragraphs):
        if not (choice := _choose(paragraphs[name], seed)):
            continue
        key, true, false = choice
        wordings = {
            language: wording
            for language, path in files.items()
            if (wording := _wording(questions[language][key], language, true, false, f"{path.name}, {key}"))
        }
        ids = tuple(f"{value:f}" for value in false)
        first, second = (
            Value(plain, _spellings(plain, wordings.values(), side), kind="number", quantity=plain)
            for side, plain in enumerate(ids)
        )
        conflicts.append(Conflict(name, ids, wordings, cluster=name, kind="number"))
        values[name] = (first, second)
    if not conflicts:
        raise UserError(f"No question of {files[SOURCE_LANGUAGE]} has a number for its answer. {RESTORE}")
    return ConflictSet("xquad", CREDIT, LICENCE, shareable=True, conflicts=tuple(conflicts), values=values)


def _choose(questions: Mapping[str, Question], seed: int) -> tuple[str, Decimal, tuple[Decimal, ...]] | None:
    """A paragraph's question, its answer and two false values. The seed decides among the least flawed."""
    options = [
        (flaws, draw(seed, "xquad", key, f"{pair[0]:f}"), key, quantity(numeral), pair)
        for key, question in questions.items()
        if _ANSWER.fullmatch(question.context[question.start : question.end])
        and (numeral := _answer_in(question))
        for flaws, pair in false_values(numeral, question.text)
    ]
    if not options:
        return None
    *_, key, true, pair = min(options)
    return key, true, pair[::-1] if draw(seed, "xquad order", key) % 2 else pair


def _answer_in(question: Question, true: Decimal | None = None) -> re.Match[str] | None:
    """The answer's number, if it stands once in the paragraph and not in the question."""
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
    question: Question, language: str, true: Decimal, false: tuple[Decimal, ...], place: str
) -> Wording | None:
    banned = {*false, *(value + _BUDDHIST_ERA for value in (true, *false) if language == "tha")}
    numeral = _answer_in(question, true)
    if not numeral or banned.intersection(quantities(question.context) + quantities(question.text)):
        return None
    template = _tidy(question.context[: numeral.start()] + VALUE + question.context[numeral.end() :])
    written = tuple(_tidy(written_like(numeral, value)) for value in false)
    passages = tuple(template.replace(VALUE, one) for one in written)
    return Wording(_tidy(question.text), passages, written, template, place)


def _tidy(text: str) -> str:
    return re.sub("[ \t\n]+", " ", normalized(text.replace("\ufeff", ""))).strip()


def _spellings(plain: str, wordings: Iterable[Wording], side: int) -> tuple[str, ...]:
    """An answer may repeat a passage's marks, which are not always its language's."""
    return tuple(dict.fromkeys((plain, *(wording.written[side] for wording in wordings))))


def _check_languages(questions: Mapping[str, Mapping[str, Question]], files: Mapping[str, Path]) -> None:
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
