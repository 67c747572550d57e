"""Check a translator's stored attempts at each passage, and tell which attempts are still to be made."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

from crossneedle.config.schema import Study
from crossneedle.corpus.translation.checks import (
    TranslationFault,
    as_a_value,
    fault_of_reply,
    one_line,
    visible_text,
)
from crossneedle.corpus.translation.targets import target
from crossneedle.design.study import experiment_of
from crossneedle.domain.calls import Call, TranslationPayload
from crossneedle.domain.conflicts import VALUE
from crossneedle.domain.errors import UserError
from crossneedle.inference.protocol import Model
from crossneedle.inference.store.answers import Answers
from crossneedle.inference.translation.attempts import ATTEMPTS, Passage, translation_call
from crossneedle.io.notices import notice


@dataclass(frozen=True)
class TranslationResult:
    """A good translation, or a bad one with its fault, or the calls that may yet bring a good one."""

    text: str = ""
    fault: TranslationFault | None = None
    waiting: tuple[Call, ...] = ()
    # The attempts to which an API gave no answer, as in an outage. The next run asks them again.
    failed: tuple[Call, ...] = ()

    @property
    def good(self) -> bool:
        """Tell whether it is a finished translation that passed the checks."""
        return not self.fault and not self.waiting


class Translator:
    """A view of what a study's translator has stored. It calls no model."""

    def __init__(self, study: Study, model: Model) -> None:
        if model.entry.is_simulated:
            raise UserError(
                f"`translator` is {model.id}, a simulated reader, which cannot translate.\n"
                "Name a real model, such as madlad400-3b, or flan-t5-base for a trial."
            )
        self.model = model
        self._answers = Answers(model.store, model.identity).refresh()
        self._demands = experiment_of(study).demands
        self._results: dict[Passage, TranslationResult] = {}

    def result(self, passage: Passage) -> TranslationResult:
        """Return a passage's translation, its fault or the calls still to make, by the stored attempts."""
        if passage not in self._results:
            self._results[passage] = self._check_attempts(passage)
        return self._results[passage]

    def due_calls(self, passages: Iterable[Passage], tried: Collection[str] = ()) -> list[Call]:
        """Return the attempts to make next. `tried` has the keys that this run has asked already."""
        calls: list[Call] = []
        for result in map(self.result, passages):
            due = [*result.waiting, *(call for call in result.failed if call.key not in tried)]
            calls += [call for call in due if call.payload_as(TranslationPayload).attempt == 0] or due
        return list({call.key: call for call in calls}.values())

    def _check_attempts(self, passage: Passage) -> TranslationResult:
        """Return the first attempt that passes the checks, or else the fault or the calls to make."""
        if passage.known or not any(map(str.isalpha, passage.text.replace(VALUE, ""))):
            return TranslationResult(passage.known or passage.text)
        rejected: dict[int, TranslationResult] = {}
        unasked: dict[int, Call] = {}
        failed: list[Call] = []
        reasons: list[str] = []
        for attempt in ATTEMPTS:
            call = translation_call(self.model, passage, attempt)
            reply = self._answers.settled(call.key, call.limits)
            if reply is None and (reply := self._answers.failure(call.key)):
                failed.append(call)
            if reply is None:
                unasked[attempt] = call
                continue
            if reply.status == "failed":
                reasons.append(reply.details.get("error", "no reason was given"))
            text = one_line(visible_text(reply))
            source = passage.source(attempt)
            fault = fault_of_reply(source, reply, target(passage.language), self._demands, passage.origin)
            if passage.answers:
                text, fault = as_a_value(source, text, fault)
            restored = passage.restored(text, attempt)
            if fault is None and restored is not None:
                return TranslationResult(restored)
            rejected[attempt] = TranslationResult(restored or text, fault or TranslationFault.PLACEHOLDER)
        if 0 in unasked:
            return TranslationResult(waiting=(unasked[0],))
        if unasked and rejected[0].fault is not TranslationFault.OVERFLOW:
            # All retries at once, so that a model is loaded twice at most.
            return TranslationResult(waiting=tuple(unasked.values()), failed=tuple(failed))
        for reason in reasons:
            notice(f"A translation by {self.model.id} failed: {reason}")
        return replace(rejected[0], failed=tuple(failed))

    def refuse_unasked(self, passages: Iterable[Passage]) -> None:
        """Raise if the store lacks an attempt at these passages that should have been made by now."""
        if missing := {call.key for passage in passages for call in self.result(passage).waiting}:
            raise UserError(
                f"The store at {self.model.store} lacks {len(missing):,} translations by {self.model.id}.\n"
                "Put it back if it was moved. Otherwise run again, and they will be asked for."
            )
