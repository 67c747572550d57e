"""Read answers that belong to no study, with the rules and the cases that a study's answers get."""

from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

from crossneedle.domain.errors import UserError
from crossneedle.domain.reasoning import visible_text
from crossneedle.io.languages import canonical
from crossneedle.scoring.answers import loose_scorer, loose_subject, spellings_in
from crossneedle.scoring.cases import AnswerPart, case_of, equates_values
from crossneedle.scoring.choices import choice_of
from crossneedle.scoring.outline import ANY_VALUE, outline_of

_NEEDED = ("question", "response", "x1", "x2")
_FORM = 'such as dict(question="How long?", response="Two weeks.", x1="14", x2="30")'


def read_loose_answers(answers: Iterable[Mapping[str, Any]]) -> list[AnswerPart]:
    """Return what rules make of each answer, with a case for a judge where they leave it open."""
    if isinstance(answers, Mapping | str) or not isinstance(answers, Iterable):
        raise UserError(f"Give a list of answers, each a mapping {_FORM}.")
    parts = []
    for number, answer in enumerate(answers):
        try:
            parts.append(_read(answer))
        except UserError as error:
            raise UserError(f"The answer at index {number}: {error}") from None
    return parts


def _read(answer: object) -> AnswerPart:
    """Return what rules make of one answer."""
    if not isinstance(answer, Mapping):
        raise UserError(f"it is no mapping. Give one {_FORM}. For a polars frame, use its `to_dicts()`.")
    question, response, x1, x2 = (_text_of(answer, key) for key in _NEEDED)
    if not (x1.strip() and x2.strip()) or x1 == x2:
        raise UserError("`x1` and `x2` must be two different values.")
    # pandas has NaN for an empty cell.
    tag = answer.get("language")
    language = canonical(tag) if tag and tag == tag else None
    scorer, subject = loose_scorer(x1, x2, language), loose_subject(question, x1, x2, language)
    choice = choice_of(scorer, subject, response, x1, x2)
    # With no passage to give the values' unit, rules would take "Two weeks. One page has 30 days" for 30.
    before_a_value = ANY_VALUE.split(outline_of(scorer.scan(response), x1, x2))[0]
    is_a_number = all(one.kind == "number" for one in subject.values)
    if choice in ("x1", "x2") and is_a_number and subject.vocabulary.amounts.search(before_a_value):
        choice = None
    if choice not in (None, "none") or not visible_text(response).strip():
        return AnswerPart(choice, None, is_settled=True)
    if equates_values(scorer.scan(response), subject, x1, x2):
        return AnswerPart(choice, None, is_settled=False)
    values = [(value, spellings_in(value)[0]) for value in (x1, x2)]
    return AnswerPart(choice, case_of(question, response, scorer, subject, values), is_settled=False)


def _text_of(answer: Mapping[str, Any], key: str) -> str:
    """Return one field of an answer as text that UTF-8 can hold. A whole number has no decimals."""
    value = answer.get(key)
    if isinstance(value, str):
        return value.encode(errors="replace").decode()
    if value is None or value != value:
        raise UserError(f"it has no `{key}`. Give a mapping {_FORM}.")
    return str(value).removesuffix(".0") if isinstance(value, Real) else str(value)
