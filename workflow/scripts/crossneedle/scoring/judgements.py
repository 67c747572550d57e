"""Lay a judge's judgements over the choices that rules left open.

A control is a query whose sources agree. Its case has their value as x1, and the conflict's other as x2.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import polars as pl

from crossneedle.domain.vocabulary import Choice, Chooser
from crossneedle.scoring.cases import FOR_JUDGE, IS_CONTROL, AnswerPart, parts_in
from crossneedle.scoring.choices import joined_choice
from crossneedle.scoring.judge_prompt import JudgeCase, Judgement

# A case has None if its reply could not be read.
Judgements = Mapping[JudgeCase, Judgement | None]


class _JudgedAnswer(NamedTuple):
    """What the judgements of an answer's parts add up to."""

    choice: Choice | None
    chosen_by: Chooser | None
    says_conflict: bool | None
    # These two count for a control, beside what rules found.
    false_alarm: bool
    names_rival: bool
    is_unreadable: bool


_SCHEMA = {name: str if name in ("choice", "chosen_by") else bool for name in _JudgedAnswer._fields}


def with_judgements(answers: pl.DataFrame, judgements: Judgements) -> pl.DataFrame:
    """Return the answers of `with_cases` with their final choices, and a column `is_unreadable`.

    A judge can find a false alarm or a rival value that rules missed, but takes back none that they found.
    """
    keys = [FOR_JUDGE, "x1", "x2"]
    distinct = answers.select(keys).drop_nulls().unique()
    found = [
        _judged(parts_in(cell), judgements, is_control=is_control)
        for cell, is_control in distinct.select(FOR_JUDGE, IS_CONTROL).iter_rows()
    ]
    judged = distinct.hstack(pl.DataFrame(found, _SCHEMA, orient="row"))
    was_asked = pl.col(FOR_JUDGE).is_not_null()
    return (
        answers.join(judged, on=keys, how="left", maintain_order="left", suffix="_judged")
        .with_columns(
            *(
                pl.when(was_asked).then(f"{name}_judged").otherwise(name).alias(name)
                for name in ("choice", "chosen_by", "says_conflict")
            ),
            *(
                pl.col(name) | (IS_CONTROL & pl.col(f"{name}_judged").fill_null(False))
                for name in ("false_alarm", "names_rival")
            ),
        )
        .select(*answers.columns, "is_unreadable")
    )


def _judged(parts: Sequence[AnswerPart], judgements: Judgements, *, is_control: bool) -> _JudgedAnswer:
    """Combine the judgements of an answer's parts with what rules made of the others."""
    asked = [(part, judgements[part.case]) for part in parts if part.case]
    read = [judgement for _, judgement in asked if judgement]
    decisive = {judgement.choice for part, judgement in asked if judgement and not part.is_settled}
    given = {final_choice(part, judgements) for part in parts}
    choice = joined_choice([final_choice(part, judgements, is_control=is_control) for part in parts])
    return _JudgedAnswer(
        choice,
        chosen_by=None if choice is None else "judge" if decisive else "rules",
        says_conflict=any(one.says_conflict for one in read) if read else None,
        false_alarm=given >= {"x1", "x2"} or any(one.says_conflict or one.choice == "open" for one in read),
        names_rival=not decisive.isdisjoint({"x2", "open"}),
        is_unreadable=len(read) < len(asked),
    )


def final_choice(part: AnswerPart, judgements: Judgements, *, is_control: bool = False) -> Choice | None:
    """Return the final choice of one part of an answer."""
    if part.case is None or part.is_settled:
        return part.choice
    if (judgement := judgements[part.case]) is None:
        # A control with no value counts against the gate's verdict, and an unjudged one would not.
        return part.choice if is_control else None
    return "none" if is_control and judgement.choice == "x2" else judgement.choice
