"""A study's translator as the store knows it: what it has made of a passage, and what is still to ask."""

from collections.abc import Iterable
from dataclasses import dataclass

from crossneedle.config.schema import Study
from crossneedle.core.errors import UserError
from crossneedle.inference.protocol import Model, Request
from crossneedle.inference.requests import identify
from crossneedle.store.answers import Answers
from crossneedle.translation.attempts import ATTEMPTS, Passage, request_for
from crossneedle.translation.checks import Fault, fault_of_reply, one_line, visible_text
from crossneedle.translation.targets import target


@dataclass(frozen=True)
class Result:
    """A good translation, or a bad one with its fault, or the requests that may yet bring a good one."""

    text: str = ""
    fault: Fault | None = None
    waiting: tuple[Request, ...] = ()

    @property
    def good(self) -> bool:
        return not self.fault and not self.waiting


class Translator:
    """Calls no model."""

    def __init__(self, study: Study) -> None:
        assert study.translator is not None
        entry = study.model_catalog[study.translator]
        if entry.backend == "simulated":
            raise UserError(
                f"`translator` is {study.translator}, a simulated reader, which cannot translate.\n"
                "Name a real model, such as madlad400-3b, or flan-t5-base for a trial."
            )
        identity = identify(study.translator, entry, study.store, kind="translation")
        budget = study.budget_usd if entry.backend == "openai" else None
        self.model = Model(study.translator, entry, identity, study.store, study.study, budget)
        self._answers = Answers(study.store, identity).refresh()
        self._results: dict[Passage, Result] = {}

    @property
    def description(self) -> str:
        identity = self.model.identity
        return identity.name + (f" (revision {identity.revision})" if identity.revision else "")

    def result(self, passage: Passage) -> Result:
        if passage not in self._results:
            self._results[passage] = self._judge(passage)
        return self._results[passage]

    def next_requests(self, passages: Iterable[Passage]) -> list[Request]:
        waiting = (request for passage in passages for request in self.result(passage).waiting)
        return list({request.key: request for request in waiting}.values())

    def _judge(self, passage: Passage) -> Result:
        """The first attempt that passes stands."""
        if not any(map(str.isalpha, passage.text)):
            return Result(passage.text)
        rejected: dict[int, Result] = {}
        unasked: dict[int, Request] = {}
        for attempt in ATTEMPTS:
            request = request_for(self.model, passage, attempt)
            reply = self._answers.settled(request.key, request.limits)
            if reply is None:
                unasked[attempt] = request
                continue
            text = one_line(visible_text(reply))
            restored = passage.restored(text, attempt)
            fault = fault_of_reply(passage.source(attempt), reply, target(passage.language))
            if fault is None and restored is not None:
                return Result(restored)
            rejected[attempt] = Result(text, fault or Fault.PLACEHOLDER)
        if 0 in unasked:
            return Result(waiting=(unasked[0],))
        if unasked and rejected[0].fault is not Fault.OVERFLOW:
            # All retries at once, so that a model is loaded twice at most.
            return Result(waiting=tuple(unasked.values()))
        return rejected[0]

    def refuse_unasked(self, passages: Iterable[Passage]) -> None:
        if missing := self.next_requests(passages):
            raise UserError(
                f"The store at {self.model.store} lacks {len(missing):,} translations by {self.model.id}.\n"
                "Put it back if it was moved. Otherwise run again, and they will be asked for."
            )
