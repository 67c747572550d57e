"""Check, with the scorer, that each passage holds its own value only, and each question neither."""

from dataclasses import replace
from functools import lru_cache

from crossneedle.corpus.writing import is_in_script
from crossneedle.domain.conflicts import ConflictSet, Value, Wording
from crossneedle.domain.errors import UserError
from crossneedle.io.languages import script
from crossneedle.io.notices import notice
from crossneedle.scoring.outcomes import Scorer
from crossneedle.scoring.values import with_scales

_MOST_NOTICES = 5

Values = tuple[Value, ...]


def fault_of(wording: Wording, values: Values, language: str) -> str | None:
    """Return what is wrong with a fact's texts in one language and how to mend it, or None.

    `values` are in the order of the passages.
    """
    try:
        if fault := _missing_value(wording, values, language):
            return fault
    except UserError as error:
        return f"no answer could tell the two values apart. {str(error).splitlines()[0]} Choose others."
    if _leak(wording, values, language) and (
        leak := _leak(wording, _without_foreign_spellings(wording, values, language), language)
    ):
        return f"{leak}. Reword it, or choose another value."
    return None


def faults_in(given: ConflictSet) -> list[str]:
    """Return a message, with file and line, for each text of the facts that has a fault.

    A leak that comes only from another language's spelling is printed as a notice instead.
    """
    faults, doubts = [], []
    for conflict in given.conflicts:
        values = given.values[conflict.id]
        for language, wording in conflict.wordings.items():
            if fault := fault_of(wording, values, language):
                faults.append(f"{wording.place}: {fault}")
            elif leak := _leak(wording, values, language):
                doubts.append(
                    f"{wording.place}: {leak} in another language. It would count in an answer too."
                )
    for doubt in doubts[:_MOST_NOTICES]:
        notice(doubt)
    return faults


def without_faults(given: ConflictSet) -> ConflictSet:
    """Drop from each fact the languages in which it has a fault. It serves texts that users cannot mend."""
    conflicts = (
        replace(
            conflict,
            wordings={
                language: wording
                for language, wording in conflict.wordings.items()
                if not fault_of(wording, given.values[conflict.id], language)
            },
        )
        for conflict in given.conflicts
    )
    return replace(given, conflicts=tuple(conflicts))


def _missing_value(wording: Wording, values: Values, language: str) -> str | None:
    """Return a message if a passage does not hold its own value."""
    _, *named = _values_written(wording, values, language, surnames=False)
    for side, found, value, written in zip("ab", named, values, wording.written, strict=True):
        if value.id not in found:
            return (
                f"value_{side}, '{written}', is not found in {_column(wording, side)}. Write it there, or "
                "add the form that it has there as a spelling, after a |."
            )
    return None


def _leak(wording: Wording, values: Values, language: str) -> str | None:
    """Return a message if the question holds a value, or a passage holds its rival's."""
    in_question, *named = _values_written(wording, values, language, surnames=values[0].kind == "name")
    for side, rival, value, in_rivals in zip("ab", "ba", values, named[::-1], strict=True):
        if found := in_question.get(value.id):
            return f"the question gives away '{found}', which is value_{side}"
        if found := in_rivals.get(value.id):
            return f"{_column(wording, rival)} holds '{found}', which is the rival value_{side}"
    return None


@lru_cache(maxsize=4)
def _values_written(
    wording: Wording, values: Values, language: str, *, surnames: bool
) -> list[dict[str, str]]:
    """Return, for the question and then each passage, the text of each value found in it, by id.

    The scorer ignores a bare surname that the texts use too. With `surnames`, such a surname counts.
    """
    own = {language: wording}
    scorer = Scorer(with_scales(values, own), (), [language], {} if surnames else own, language)
    return [
        {one.value: text[one.start : one.end] for one in scorer.mentions(text)}
        for text in (wording.question, *wording.passages)
    ]


def _column(wording: Wording, side: str) -> str:
    """Return the name by which a message points to one side's passage."""
    return "the text" if wording.template else f"text_{side}"


def _without_foreign_spellings(wording: Wording, values: Values, language: str) -> Values:
    """Drop other languages' spellings that are in this language's script, and so may be ordinary words."""
    own = {*wording.spellings, *wording.written}

    def is_meant(spelling: str) -> bool:
        return spelling in own or not is_in_script(spelling, script(language), "")

    return tuple(replace(value, spellings=tuple(filter(is_meant, value.spellings))) for value in values)
