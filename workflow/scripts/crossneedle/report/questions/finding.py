"""A research question, and its answer under one condition."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from crossneedle.figures.results import Condition
from crossneedle.report.evidence import Evidence


@dataclass(frozen=True)
class Finding:
    verdict: str
    sentence: str
    # A few words, to compare conditions by.
    gist: str
    # How sure it is. The summary prints these too.
    certainty: Sequence[str] = ()
    # Further numbers, and limits.
    details: Sequence[str] = ()
    # False where the study's design cannot answer the question at all.
    applies: bool = True


@dataclass(frozen=True)
class Question:
    # Names it in `Caution.topics`, and is the id of the section that holds its evidence.
    topic: str
    label: str
    text: str
    answer: Callable[[Evidence, Condition], Finding]


def not_measured(why: str) -> Finding:
    return Finding("Not measured.", why, "not measured", applies=False)
