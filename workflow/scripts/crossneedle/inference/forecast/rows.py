"""The rows of plan.tsv: one model's requests, set against the store."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from crossneedle.config.api import MODES
from crossneedle.domain.calls import Call, MarginPayload
from crossneedle.inference.backends.inspection import inspector_of
from crossneedle.inference.forecast.counting import TokenCounter
from crossneedle.inference.protocol import Model, in_prefix_order
from crossneedle.inference.store.answers import Answers
from crossneedle.inference.store.batches import Batches

# Half a block of vLLM's cache. transformers takes fewer.
_TOKENS_OF_A_FORK = 16


@dataclass(frozen=True)
class Row:
    model: str
    task: str  # a kind of record
    size: int | None
    queries: int
    stored: int
    prompt_tokens: int
    tree_tokens: int
    tree_tokens_left: int
    counted: str  # exact or estimated
    window: int | None
    overflow: int
    overflow_by_language: str
    mode: str | None
    usd_live: float | None
    usd_flex: float | None
    usd_batch: float | None
    usd_paid: float | None
    note: str

    @property
    def usd(self) -> float | None:
        """In the entry's own mode."""
        return {"live": self.usd_live, "flex": self.usd_flex, "batch": self.usd_batch}.get(self.mode or "")


class Planner:
    def __init__(self, model: Model, counter: TokenCounter) -> None:
        self._model = model
        self._counter = counter
        self._answers = Answers(model.store, model.identity).refresh()
        self._pricing = None if model.entry.frozen else inspector_of(model.entry).pricing(self._answers)
        batches = Batches(model.store, model.identity).open()
        self._submitted = {item.key for batch in batches if batch.batch_id for item in batch.items}
        # Two sizes may give one prompt, which is paid for once.
        self._seen: set[str] = set()

    def row(
        self, size: int | None, requests: Sequence[Call], languages: Sequence[set[str]], *, final: bool
    ) -> Row:
        """`languages` are those of each request's haystack. `final`: no text stands in for a translation."""
        counter = self._counter
        tokens = counter.prompts(requests)
        left: list[Call] = []
        overflowing: list[set[str]] = []
        stored, paid = 0, 0.0
        for request, count, spoken in zip(requests, tokens, languages, strict=True):
            reply = self._answers.settled(request.key, request.limits)
            too_long = counter.window is not None and count + request.limits.answer_budget > counter.window
            if reply.status == "overflow" if reply else too_long:
                overflowing.append(spoken)
            stored += reply is not None
            if request.key not in self._seen:
                self._seen.add(request.key)
                paid += reply.details.get("cost_usd", 0) if reply else 0
                left += [] if reply or too_long or self._model.entry.frozen else [request]
        by_language = Counter(language for spoken in overflowing for language in spoken)
        unbought = in_prefix_order([request for request in left if request.key not in self._submitted])
        costs = (self._pricing.cost(unbought, mode) if self._pricing else None for mode in MODES)
        live, flex, batch = (None if cost is None else round(cost, 6) for cost in costs)
        return Row(
            model=self._model.id,
            task=self._model.identity.kind,
            size=size,
            queries=len(requests),
            stored=stored,
            prompt_tokens=sum(tokens),
            tree_tokens=counter.tree(requests),
            tree_tokens_left=counter.tree(left),
            counted="exact" if final and counter.is_exact(requests) else "estimated",
            window=counter.window,
            overflow=len(overflowing),
            overflow_by_language=", ".join(f"{name} {count}" for name, count in sorted(by_language.items())),
            mode=self._pricing.mode if self._pricing else None,
            usd_live=live,
            usd_flex=flex,
            usd_batch=batch,
            usd_paid=None if live is None else round(paid, 6),
            note=" ".join(self._notes(final, bool(left), len(left) > len(unbought))),
        )

    def margin_row(self, answered: Row, answers: Sequence[Call], margins: Sequence[Call]) -> Row:
        """Its trees are what the margins add to those of `answered`, the row of `answers`."""
        counter, stored = self._counter, Answers(self._model.store, self._model.margin_identity).refresh()
        tokens = counter.prompts(margins)
        replies = [stored.settled(request.key, request.limits) for request in margins]
        fitting = [counter.window is None or count < counter.window for count in tokens]
        left = [
            request
            for request, reply, fits in zip(margins, replies, fitting, strict=True)
            if fits and not reply
        ]
        unanswered = [
            request for request in answers if not self._answers.settled(request.key, request.limits)
        ]
        return replace(
            answered,
            task="margin",
            queries=len(margins),
            stored=sum(reply is not None for reply in replies),
            prompt_tokens=sum(tokens),
            tree_tokens=self._added(answers, margins),
            tree_tokens_left=self._added(unanswered, left),
            counted="estimated",
            overflow=fitting.count(False),
            overflow_by_language="",
        )

    def _added(self, answers: Sequence[Call], margins: Sequence[Call]) -> int:
        """A fork that follows its answer in one job finds the whole prompt in the cache."""
        asked = {(request.shared, request.question) for request in answers}
        afresh = [
            one
            for one in margins
            if one.payload_as(MarginPayload).before is None or (one.shared, one.question) not in asked
        ]
        forks = _TOKENS_OF_A_FORK * (len(margins) - len(afresh))
        return self._counter.tree([*answers, *afresh]) - self._counter.tree(answers) + forks

    def _notes(self, final: bool, unfinished: bool, in_batches: bool) -> list[str]:
        notes = [self._counter.note]
        if self._model.entry.frozen:
            return [self._counter.note or ""]
        if not final:
            notes.append("English stands in for text that is not yet translated.")
        entry = self._model.entry
        if self._counter.window is None and not (entry.is_simulated or entry.is_own_system):
            notes.append("Its window is not known: set `max_model_len` to see overflow.")
        if self._pricing:
            notes += self._pricing.notes(unfinished=unfinished)
        if in_batches:
            notes.append("Requests in open batches are reserved already, and left out of the cost.")
        return [" ".join(note.split()) for note in notes if note]
