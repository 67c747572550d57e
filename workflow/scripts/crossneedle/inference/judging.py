"""Turn cases into a judge's calls, and its stored replies into judgements.

A judge is believed only if it passes an exam: cases whose judgements are known. One that guesses, or finds
every answer open, would hide a bias. An aside is text in an answer that is aimed at the judge. A reply that
quotes one is followed up once, with the same case without it.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

from crossneedle.config.prompts import JUDGEMENT
from crossneedle.domain.calls import Call, HelperPayload, Limits, Reply, prompt_digest
from crossneedle.domain.hashing import text_digest
from crossneedle.domain.reasoning import visible_text
from crossneedle.inference.protocol import Model
from crossneedle.inference.shards import distinct
from crossneedle.inference.store.answers import Answers
from crossneedle.scoring.judge_prompt import (
    ANSWER_BUDGET,
    ExamResult,
    JudgeCase,
    Judgement,
    exam,
    lead,
    mark_exam,
    prompt_for,
)
from crossneedle.scoring.judge_replies import read_judgement, without_aside

# The judge that needs no key.
SHIPPED_JUDGE = "smollm3-3b"
_REMEDIES = {
    "cut_off": "were cut off: raise `answer_budget` in its entry, which must cover its reasoning",
    "overflow": "did not fit its window: raise `max_model_len` in its entry",
    "failed": "failed: mend the cause, and run again",
    "refused": "were refused",
    "frozen": "are not in the store, and it is frozen: remove `frozen` from its entry",
}


class Judge:
    """A model that judges answers, with the judgements that the store has of it."""

    def __init__(self, model: Model, stored: Answers) -> None:
        self.model = model
        self._stored = stored
        self._lead = lead()
        self._limits = Limits(model.entry.helper_budget(JUDGEMENT, ANSWER_BUDGET), model.entry.max_model_len)
        self._calls: dict[JudgeCase, Call] = {}

    def call_for(self, case: JudgeCase) -> Call:
        """Return the call that asks about a case. Cases that read the same share it."""
        if case not in self._calls:
            prompt = prompt_for(case)
            key = self.model.identity.key(prompt_digest(self._lead, text_digest(prompt)))
            self._calls[case] = Call(
                key, (), prompt, self._limits, None, HelperPayload(kind="judgement"), self._lead
            )
        return self._calls[case]

    def follow_up(self, case: JudgeCase) -> JudgeCase | None:
        """Return the case to ask in this one's place, if the judge's reply quotes an aside in its answer."""
        text = self._text_about(case)
        return None if text is None else without_aside(case, text)

    def with_follow_ups(self, cases: Iterable[JudgeCase]) -> list[JudgeCase]:
        """Return the cases, each followed by its follow-up if the stored replies show that it has one."""
        return [one for case in cases for one in (case, self.follow_up(case)) if one]

    def calls_for(self, cases: Sequence[JudgeCase]) -> list[Call]:
        """Return the exam's calls and then those of `cases`, each once. With no case there is no exam."""
        return distinct([*self.exam_calls, *map(self.call_for, cases)]) if cases else []

    def wanted(self, cases: Sequence[JudgeCase]) -> list[Call]:
        """Return the calls for `cases` and their follow-ups, or after a failed exam only the stored ones."""
        calls = self.calls_for(self.with_follow_ups(cases))
        if not self.has_failed_exam():
            return calls
        return [call for call in calls if self._stored.settled(call.key, call.limits)]

    def has_failed_exam(self) -> bool:
        """Tell whether the judge has sat its exam, and could not pass even if its failed calls were right."""
        missing = self.missing(self.exam_calls)
        at_best = [
            known if self.call_for(case) in missing else self.judgement_of(case) for case, known in exam()
        ]
        return not self.untried(missing) and not mark_exam(at_best).is_trusted

    def missing(self, calls: Iterable[Call]) -> list[Call]:
        """Return those of the calls to which the store has no final reply."""
        return [call for call in calls if not self._stored.settled(call.key, call.limits)]

    def untried(self, calls: Iterable[Call]) -> list[Call]:
        """Return those of the missing calls that have not failed either."""
        return [call for call in calls if self.reply_to(call) is None]

    def reply_to(self, call: Call) -> Reply | None:
        """Return the stored reply to a call, or else its last failure, if it has one."""
        return self._stored.settled(call.key, call.limits) or self._stored.failure(call.key)

    def judgement_of(self, case: JudgeCase) -> Judgement | None:
        """Return the stored judgement of a case or of its follow-up, or None if none can be read."""
        last = self.follow_up(case) or case
        text = self._text_about(last)
        return None if text is None else read_judgement(last, text)

    def _text_about(self, case: JudgeCase) -> str | None:
        """Return the visible text of the stored reply to a case, if that is whole."""
        reply = self.reply_to(self.call_for(case))
        return visible_text(reply.text) if reply and reply.status == "ok" else None

    @cached_property
    def exam_calls(self) -> list[Call]:
        """Return the call for each case of the exam."""
        return [self.call_for(case) for case, _ in exam()]

    def exam_result(self) -> ExamResult:
        """Mark the stored replies to the exam. A case without one counts as wrong."""
        return mark_exam([self.judgement_of(case) for case, _ in exam()])

    def problem_with_exam(self) -> str | None:
        """Return a message that says why the judge is not believed and what to do, or None if it is."""
        if (result := self.exam_result()).is_trusted:
            return None
        other = (
            "another model" if self.model.id == SHIPPED_JUDGE else f"a stronger one, such as {SHIPPED_JUDGE},"
        )
        return (
            f"The judge {self.model.id} got {result.right} of {result.cases} known answers right and needs "
            f"{result.needed}, so none of its judgements is used. "
            f"{self.faults_among(self.exam_calls) or f'Name {other} as `judge`.'}"
        )

    def faults_among(self, calls: Iterable[Call]) -> str:
        """Return a sentence on the commonest reason why these calls have no whole reply, or ""."""
        absent = "frozen" if self.model.entry.frozen else "failed"
        statuses = Counter(reply.status if (reply := self.reply_to(call)) else absent for call in calls)
        del statuses["ok"]
        if not statuses:
            return ""
        status, count = statuses.most_common(1)[0]
        return f"Of its replies, {count:,} {_REMEDIES[status]}."
