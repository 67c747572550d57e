"""Whether a conflict's texts hold the values that they should and no other, as the scorer reads them."""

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
    """What is wrong with it and how to mend that, without its place. `values` are in its passages' order."""
    try:
        if fault := _lack(wording, values, language):
            return fault
    except UserError as error:
        return f"no answer could tell the two values apart. {str(error).splitlines()[0]} Choose others."
    if _leak(wording, values, language) and (
        leak := _leak(wording, _meant(wording, values, language), language)
    ):
        return f"{leak}. Reword it, or choose another value."
    return None


def faults_in(given: ConflictSet) -> list[str]:
    """Each with its place."""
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
    """For texts that the user cannot mend: a conflict loses the languages in which it has a fault."""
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


def _lack(wording: Wording, values: Values, language: str) -> str | None:
    _, *named = _named(wording, values, language, surnames=False)
    for side, found, value, written in zip("ab", named, values, wording.written, strict=True):
        if value.id not in found:
            return (
                f"value_{side}, '{written}', is not found in {_column(wording, side)}. Write it there, or "
                "add the form that it has there as a spelling, after a |."
            )
    return None


def _leak(wording: Wording, values: Values, language: str) -> str | None:
    in_question, *named = _named(wording, values, language, surnames=values[0].kind == "name")
    for side, rival, value, in_rivals in zip("ab", "ba", values, named[::-1], strict=True):
        if found := in_question.get(value.id):
            return f"the question gives away '{found}', which is value_{side}"
        if found := in_rivals.get(value.id):
            return f"{_column(wording, rival)} holds '{found}', which is the rival value_{side}"
    return None


@lru_cache(maxsize=4)
def _named(wording: Wording, values: Values, language: str, *, surnames: bool) -> list[dict[str, str]]:
    """How the question and each passage write the values that they hold, by id.

    The scorer ignores a bare surname that the texts use too. With `surnames` it counts.
    """
    own = {language: wording}
    scorer = Scorer(with_scales(values, own), (), [language], {} if surnames else own, language)
    return [
        {one.value: text[one.start : one.end] for one in scorer.mentions(text)}
        for text in (wording.question, *wording.passages)
    ]


def _column(wording: Wording, side: str) -> str:
    return "the text" if wording.template else f"text_{side}"


def _meant(wording: Wording, values: Values, language: str) -> Values:
    """Without the spellings of other languages that could be ordinary words in this one."""
    own = {*wording.spellings, *wording.written}

    def is_meant(spelling: str) -> bool:
        return spelling in own or not is_in_script(spelling, script(language), "")

    return tuple(replace(value, spellings=tuple(filter(is_meant, value.spellings))) for value in values)
