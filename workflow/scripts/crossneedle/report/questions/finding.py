"""A research question, and its answer under one condition."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from crossneedle.figures.results import Condition
from crossneedle.report.evidence import Evidence

NO_CLAIM = "no claim"
NO_CLAIM_MEANS = "“No claim” does not mean no bias."


@dataclass(frozen=True)
class Finding:
    verdict: str
    sentence: str
    # A few words that stand on their own, to compare conditions by. Empty where there is nothing to tell.
    gist: str
    # How large, how sure, and what could have been missed. The summary prints these too.
    certainty: Sequence[str] = ()
    limits: Sequence[str] = ()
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


def all_confounded(group: str, limits: Sequence[str]) -> Finding:
    sentence = f"For {group}, every language pair is confounded with the language of the question."
    return Finding("Not known.", sentence, "every pair is confounded", limits=limits)
