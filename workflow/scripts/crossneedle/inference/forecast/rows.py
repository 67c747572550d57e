"""Make the rows of plan.tsv, each of which counts some of one model's calls, and how many are stored.

A margin is a call for the log-odds of two candidate answers, which shares the prompt of an answer's call.
"""

from collections import Counter
from collections.abc import Collection, Sequence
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
# It opens the note of a row whose calls depend on answers that are still to come.
AT_MOST = (
    "An upper bound: it counts a call for each answer still to come, and the judge gets only the different "
    "ones that rules leave open. Run the target `answers` without `judge`, and `plan` then counts exactly."
)


@dataclass(frozen=True)
class ForecastRow:
    """A row of plan.tsv: how many calls of one kind a model has, how many are stored, and what they cost."""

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
        """Return the cost of the missing calls in the entry's own mode, if it has a price."""
        return {"live": self.usd_live, "flex": self.usd_flex, "batch": self.usd_batch}.get(self.mode or "")


class Forecaster:
    """A maker of one model's rows. A call that is in several of them is paid for in the first."""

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
        self,
        calls: Sequence[Call],
        size: int | None = None,
        languages: Sequence[Collection[str]] = (),
        *,
        has_stand_ins: bool = False,
    ) -> ForecastRow:
        """Return the row of these calls.

        `languages` has those of each call's documents, by which overflow is counted. With `has_stand_ins`,
        some text is not yet translated or written, so no count is exact.
        """
        counter = self._counter
        tokens = counter.prompts(calls)
        left: list[Call] = []
        overflowing: list[set[str]] = []
        stored, paid = 0, 0.0
        for call, count, spoken in zip(calls, tokens, languages or [()] * len(calls), strict=True):
            reply = self._answers.settled(call.key, call.limits)
            too_long = counter.window is not None and count + call.limits.answer_budget > counter.window
            if reply.status == "overflow" if reply else too_long:
                overflowing.append(set(spoken))
            stored += reply is not None
            if call.key not in self._seen:
                self._seen.add(call.key)
                paid += reply.details.get("cost_usd", 0) if reply else 0
                left += [] if reply or too_long or self._model.entry.frozen else [call]
        by_language = Counter(language for spoken in overflowing for language in spoken)
        unbought = in_prefix_order([call for call in left if call.key not in self._submitted])
        costs = (self._pricing.cost(unbought, mode) if self._pricing else None for mode in MODES)
        live, flex, batch = (None if cost is None else round(cost, 6) for cost in costs)
        return ForecastRow(
            model=self._model.id,
            task=self._model.identity.kind,
            size=size,
            queries=len(calls),
            stored=stored,
            prompt_tokens=sum(tokens),
            tree_tokens=counter.tree(calls),
            tree_tokens_left=counter.tree(left),
            counted="exact" if not has_stand_ins and counter.is_exact(calls) else "estimated",
            window=counter.window,
            overflow=len(overflowing),
            overflow_by_language=", ".join(f"{name} {count}" for name, count in sorted(by_language.items())),
            mode=self._pricing.mode if self._pricing else None,
            usd_live=live,
            usd_flex=flex,
            usd_batch=batch,
            usd_paid=None if live is None else round(paid, 6),
            note=" ".join(self._notes(has_stand_ins, bool(left), len(left) > len(unbought))),
        )

    def margin_row(
        self, answered: ForecastRow, answers: Sequence[Call], margins: Sequence[Call], stored: Answers
    ) -> ForecastRow:
        """Return the row of the `margins`, whose tokens to compute are only those added to their `answers`.

        `answered` is the row of those answers, and `stored` has the stored margins.
        """
        counter = self._counter
        tokens = counter.prompts(margins)
        replies = [stored.settled(call.key, call.limits) for call in margins]
        fitting = [counter.window is None or count < counter.window for count in tokens]
        left = [
            call for call, reply, fits in zip(margins, replies, fitting, strict=True) if fits and not reply
        ]
        unanswered = [call for call in answers if not self._answers.settled(call.key, call.limits)]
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
        """Return the tokens that the margins add to their answers' prefix tree.

        A margin that is read within its answer, in the same job, finds the whole prompt in the cache.
        """
        asked = {(call.shared, call.question) for call in answers}
        afresh = [
            one
            for one in margins
            if one.payload_as(MarginPayload).before is None or (one.shared, one.question) not in asked
        ]
        forks = _TOKENS_OF_A_FORK * (len(margins) - len(afresh))
        return self._counter.tree([*answers, *afresh]) - self._counter.tree(answers) + forks

    def _notes(self, has_stand_ins: bool, unfinished: bool, in_batches: bool) -> list[str]:
        """Return a row's notes for the user, on how its tokens and its cost were estimated."""
        notes = [self._counter.note]
        if self._model.entry.frozen:
            return [self._counter.note or ""]
        if has_stand_ins:
            notes.append("The original stands in for text that is not yet translated or written.")
        entry = self._model.entry
        if self._counter.window is None and not (entry.is_simulated or entry.is_own_system):
            notes.append("Its window is not known: set `max_model_len` to see overflow.")
        if self._pricing:
            notes += self._pricing.notes(unfinished=unfinished)
        if in_batches:
            notes.append("Requests in open batches are reserved already, and left out of the cost.")
        return [" ".join(note.split()) for note in notes if note]
