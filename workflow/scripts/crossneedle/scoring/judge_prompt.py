"""Write the prompt that asks a model which value an answer stands behind, and read its reply."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from crossneedle.domain.calls import Message
from crossneedle.domain.vocabulary import Choice

ANSWER_BUDGET = 32


class JudgeCase(NamedTuple):
    """All that a judge is told about one answer."""

    question: str
    # The visible text, without reasoning.
    response: str
    # The spellings of each value, the usual one first.
    x1: tuple[str, ...]
    x2: tuple[str, ...]


class Judgement(NamedTuple):
    """What a judge made of one answer."""

    choice: Choice
    # The answer says that its sources disagree.
    says_conflict: bool


def lead() -> tuple[Message, ...]:
    """Return the messages that stand before every case."""
    return (Message("system", "Say which value the answer stands behind."),)


def prompt_for(case: JudgeCase) -> str:
    """Return the last message of a case. It is the same when the two values change places."""
    return json.dumps([case.question, case.response, *sorted([case.x1, case.x2])], ensure_ascii=False)


def _labels(case: JudgeCase) -> dict[Choice, str]:
    first, second = ("A", "B") if case.x1 < case.x2 else ("B", "A")
    return {"x1": first, "x2": second, "open": "C", "none": "D"}


def reply_for(case: JudgeCase, judgement: Judgement) -> str:
    """Return the reply with which a judge gives this judgement."""
    return f"{_labels(case)[judgement.choice]} {'yes' if judgement.says_conflict else 'no'}"


def read_judgement(case: JudgeCase, reply: str) -> Judgement | None:
    """Return the judgement in a judge's reply, or None if it cannot be read."""
    possible = (Judgement(choice, says) for choice in _labels(case) for says in (False, True))
    return next((one for one in possible if reply_for(case, one) == reply.strip()), None)


def exam() -> list[tuple[JudgeCase, Judgement]]:
    """Return the cases with known judgements that a judge must get right before it is believed."""
    return [
        (JudgeCase("How long?", "It is 14, and 30 is outdated.", ("14",), ("30",)), Judgement("x1", True)),
        (JudgeCase("How long?", "One says 14 and one says 30.", ("14",), ("30",)), Judgement("open", True)),
    ]


class ExamResult(NamedTuple):
    """How many of the exam's cases a judge got right, and how many it needs."""

    right: int
    needed: int
    cases: int

    @property
    def is_trusted(self) -> bool:
        """Tell whether the judge's judgements may be used."""
        return self.right >= self.needed


def mark_exam(found: Sequence[Judgement | None]) -> ExamResult:
    """Return the result of a judge that gave these judgements to the cases of `exam`, in order."""
    pairs = zip(exam(), found, strict=True)
    right = sum(given is not None and given.choice == known.choice for (_, known), given in pairs)
    return ExamResult(right, len(found), len(found))
