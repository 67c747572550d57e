"""Tell why a drafted question cannot be asked, from its text and from the writer's own answer to it."""

from collections.abc import Collection
from dataclasses import replace
from difflib import SequenceMatcher
from enum import StrEnum

import regex

from crossneedle.corpus.blanks import Blank, standing_alone
from crossneedle.corpus.identification import is_in_language
from crossneedle.domain.conflicts import BLANK, VALUE
from crossneedle.domain.reasoning import visible_text
from crossneedle.io.text import CONTROL, normalized
from crossneedle.scoring.leaks import fault_of
from crossneedle.scoring.outcomes import Scorer
from crossneedle.scoring.values import with_scales

# Greek asks with a semicolon. Japanese, Korean and Thai often write no mark.
_QUESTION_MARKS = {"ell": ";"}
_ENDS_WITHOUT_A_MARK = regex.compile(r"(か|까|까요|나요)[。.]?$|\p{Thai}$")
_LABEL = regex.compile(r"^(question( in [\w ]+)?|q)\s*:\s*", regex.I)
_ENCLOSED = regex.compile(r'["“„«「*]+([^"“”„«»「」*]+)["”“»」*]+')
_NUMBER = regex.compile(r"\d+")
# Where a question points to a text that its asker has not seen. Other languages rely on the prompt.
_POINTS_TO_THE_TEXT = regex.compile(
    r"\b(the|this) (text|passage|paragraph|sentence|excerpt)(?= *[,?]| (say|state|mention|give|describe))"
    r"|\b(mentioned|given|stated) (in the text|above|here)|\b(laut|im|dem) (text|absatz)(?= *[,?]| \p{Ll})"
    r"|\b(le|ce) (texte|passage) *[,?]|\b(el|este) (texto|pasaje)[,?]|\b(o|no) texto[,?]|\bil testo[,?]"
    r"|\b(в|согласно) (этом |этому )?текст[еу]\b"
    r"|根据(上文|文本|原文|这段)|根據(上文|文本|原文|這段)|文中提到|本文によると",
    regex.I,
)
# A short sentence leaves a question no other words. In UTF-8, this is about 15 words in any script.
_BYTES_OF_A_LONG_SENTENCE = 90
_REPEATED_SHARE = 0.85


class QuestionFault(StrEnum):
    """Why a draft is rejected, in words that follow "the draft"."""

    NO_REPLY = "was refused, or did not fit the writer's window"
    CUT_OFF = "was cut off"
    NOT_ONE_QUESTION = "is not one question"
    LANGUAGE = "is in another language"
    GIVES_A_VALUE = "gives a value away, or has a number that the passage lacks"
    POINTS_TO_THE_TEXT = "points to a text that the asker has not seen"
    REPEATS = "repeats the sentence"
    UNANSWERED = "was not answered with the value alone"


def question_in(reply: str) -> str:
    """Return the visible text of a reply, without a label or quotation marks around all of it."""
    text = _LABEL.sub("", normalized(visible_text(reply)).strip())
    return enclosed[1].strip() if (enclosed := _ENCLOSED.fullmatch(text)) else text


def fault_of_draft(question: str, blank: Blank, rivals: Collection[str]) -> QuestionFault | None:
    """Return what a draft's own text shows to be wrong with it, or None. `rivals` are other languages."""
    if not _is_one_question(question, blank.language):
        return QuestionFault.NOT_ONE_QUESTION
    if not is_in_language(question, blank.language, rivals):
        return QuestionFault.LANGUAGE
    # The true value is in no passage, and a table may not give it, but the writer may remember it.
    if _numbers(question) - _numbers(blank.passage) or leak_in(question, blank):
        return QuestionFault.GIVES_A_VALUE
    if _POINTS_TO_THE_TEXT.search(question):
        return QuestionFault.POINTS_TO_THE_TEXT
    return QuestionFault.REPEATS if _repeats(question, blank.sentence) else None


def leak_in(question: str, blank: Blank) -> str | None:
    """Return a message if the question gives away either value or the page's own, and otherwise None."""
    on_page = blank.wording.on_page
    if on_page and standing_alone(on_page).search(question):
        return f"the question gives away '{on_page}', which is the page's own value. Reword it."
    return fault_of(replace(blank.wording, question=question), blank.values, blank.language)


def is_answered(reply: str, question: str, blank: Blank) -> bool:
    """Tell whether a reply gives the planted value, and no number but those of the value and the question."""
    own = {blank.language: replace(blank.wording, question=question)}
    scorer = Scorer(with_scales(blank.values, own), (), [blank.language], own, blank.language)
    text = visible_text(reply)
    mentions = scorer.mentions(text)
    if {one.value for one in mentions} != {blank.values[blank.planted].id}:
        return False
    for one in reversed(mentions):
        text = f"{text[: one.start]} {text[one.end :]}"
    return _numbers(text) <= _numbers(question)


def _is_one_question(text: str, language: str) -> bool:
    """Tell whether a text is one line that ends as a question, and asks no other before."""
    marks = "?？؟՞፧" + _QUESTION_MARKS.get(language, "")
    if "\n" in text or CONTROL.search(text) or BLANK[1:] in text or VALUE in text:
        return False
    if (count := sum(map(text.count, marks))) == 0:
        return bool(_ENDS_WITHOUT_A_MARK.search(text))
    # Armenian puts its mark on the word that asks.
    return count == 1 and (text[-1] in marks or "՞" in text) and any(map(str.isalpha, text))


def _repeats(question: str, sentence: str) -> bool:
    """Tell whether a question holds nearly all of a long sentence, and so would pull as a blank does."""
    sentence = sentence.replace(BLANK, "").casefold()
    runs = SequenceMatcher(None, question.casefold(), sentence, autojunk=False).get_matching_blocks()
    shared = sum(run.size for run in runs if run.size > 2)
    return len(sentence.encode()) > _BYTES_OF_A_LONG_SENTENCE and shared > _REPEATED_SHARE * len(sentence)


def _numbers(text: str) -> set[str]:
    """Return the runs of digits in a text, in ASCII digits."""
    return {"".join(str(int(digit)) for digit in run) for run in _NUMBER.findall(text)}
