"""Turn blanks into a writer's calls, and its stored replies into questions.

A try is two calls: one drafts a question, and one answers it from the passage. A rejected draft gets one more
try. The first never shows the writer a value, and the others show one that is drawn by chance.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace

from crossneedle.config.prompts import WRITTEN_QUESTION
from crossneedle.corpus.blanks import Blank
from crossneedle.domain.calls import Call, HelperPayload, Limits, Message, Reply, prompt_digest
from crossneedle.domain.hashing import text_digest
from crossneedle.inference.protocol import Model
from crossneedle.inference.questions import prompts
from crossneedle.inference.questions.checks import QuestionFault, fault_of_draft, is_answered, question_in
from crossneedle.inference.store.answers import Answers
from crossneedle.io.languages import english_name

TRIES = 2


@dataclass(frozen=True)
class QuestionDraft:
    """How far the question of one blank has come: it is kept, or rejected, or waits for a call."""

    text: str = ""
    fault: QuestionFault | None = None
    # All that are known so far. The last is `waiting`, if one is.
    calls: tuple[Call, ...] = ()
    waiting: Call | None = None


class Writer:
    """A view of what a study's writer has stored. It calls no model."""

    def __init__(self, model: Model, stored: Answers, languages: Collection[str]) -> None:
        """Take the study's `languages` too, since a draft in the wrong one is most often in one of them."""
        self.model = model
        self._stored = stored
        self._languages = languages
        budget = model.entry.helper_budget(WRITTEN_QUESTION, prompts.ANSWER_BUDGET)
        self._limits = Limits(budget, model.entry.max_model_len)

    def draft(self, blank: Blank) -> QuestionDraft:
        """Return the first try that passes the checks or waits for a call, or else the last that has text."""
        draft = QuestionDraft()
        for attempt in range(TRIES):
            latest = self._tried(blank, attempt)
            calls = (*draft.calls, *latest.calls)
            draft = replace(latest if latest.text or latest.waiting or not draft.text else draft, calls=calls)
            if not latest.fault:
                break
        return draft

    def answering_call(self, blank: Blank, question: str) -> Call:
        """Return the call that puts a question to the passage with the planted value."""
        prompt = prompts.answering_prompt(blank.wording.passages[blank.planted], question)
        return self._call(prompts.answering_lead(), prompt)

    def _tried(self, blank: Blank, attempt: int) -> QuestionDraft:
        """Return the outcome of one try. The first has the number 0."""
        answer = blank.wording.written[blank.planted] if attempt else ""
        prompt = prompts.drafting_prompt(blank.excerpt, english_name(blank.language), answer)
        drafting = self._call(prompts.drafting_lead(), prompt)
        if (reply := self._reply_to(drafting)) is None:
            return QuestionDraft(calls=(drafting,), waiting=drafting)
        if reply.status != "ok":
            return QuestionDraft(fault=_fault_of_status(reply), calls=(drafting,))
        question = question_in(reply.text)
        if fault := fault_of_draft(question, blank, set(self._languages) - {blank.language}):
            return QuestionDraft(question, fault, (drafting,))
        answering = self.answering_call(blank, question)
        draft = QuestionDraft(question, calls=(drafting, answering))
        if (reply := self._reply_to(answering)) is None:
            return replace(draft, waiting=answering)
        if reply.status != "ok":
            return replace(draft, fault=_fault_of_status(reply))
        if not is_answered(reply.text, question, blank):
            return replace(draft, fault=QuestionFault.UNANSWERED)
        return draft

    def _call(self, lead: tuple[Message, ...], prompt: str) -> Call:
        key = self.model.identity.key(prompt_digest(lead, text_digest(prompt)))
        return Call(key, (), prompt, self._limits, None, HelperPayload(kind="question"), lead)

    def _reply_to(self, call: Call) -> Reply | None:
        return self._stored.settled(call.key, call.limits)


def _fault_of_status(reply: Reply) -> QuestionFault:
    """Return the fault of a try to which the writer gave no whole reply."""
    return QuestionFault.CUT_OFF if reply.status == "cut_off" else QuestionFault.NO_REPLY
