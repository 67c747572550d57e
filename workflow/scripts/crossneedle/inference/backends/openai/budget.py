"""Keep one model's requests under the study's cap on spending, and say at the cap what would finish it.

The most that a request can cost is reserved on disk before each attempt, and settled when its bill is known.
"""

import heapq
import math
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from crossneedle.config.api import ApiEntry, Mode
from crossneedle.domain.calls import Call
from crossneedle.domain.errors import UserError
from crossneedle.inference.backends.openai import estimates
from crossneedle.inference.backends.openai.prices import Tariff, likely_cost, tariff_of, usd
from crossneedle.inference.backends.openai.replies import BUDGET_SLACK, Usage
from crossneedle.inference.plans import Plan
from crossneedle.inference.protocol import Model, in_prefix_order
from crossneedle.inference.store.answers import Answers, Record
from crossneedle.inference.store.spending import Spending, new_id
from crossneedle.io.notices import notice

# The tokens that an answer may run to, on a server that ignores its budget.
_UNBOUNDED_ANSWER = 100_000
# Each reply that keeps to its budget allows so many more requests in flight.
_TRUST_PER_REPLY = 2
# A server that has been mended is trusted again after so many answers.
_REMEMBERED = 200
_FIRST_WAIT, _LONGEST_WAIT = 0.01, 1.0
# Room for the error of the estimate, in the cap that we suggest.
_MARGIN = 1.25


class CapReached(Exception):
    """A signal that the next request would pass the cap, and that no money will come free."""


class JobStopping(Exception):
    """A signal that the job is ending, so that a request is not sent."""


class Overruns:
    """A tally of answers' lengths that shows whether the server ignores the answer budget.

    It starts from the latest stored answers. Threads may share it.
    """

    def __init__(self, stored: Iterable[Record]) -> None:
        self._adding = threading.Lock()
        self._tokens = self._counted = self._budget = 0
        self.longest = 0  # of the answers that passed their budget
        self.replies = 0
        for record in heapq.nlargest(_REMEMBERED, stored, key=lambda record: record.created_ns):
            budget = record.reply.details.get("answer_budget", record.limits.answer_budget)
            self.add(record.reply.answer_tokens, budget)
        # The server may have changed since, so stored answers earn it no trust.
        self.replies = 0

    def add(self, tokens: int | None, budget: int) -> bool:
        """Count an answer, and return whether it is the first to pass its budget."""
        with self._adding:
            before = self.longest
            self.replies += 1
            if tokens is not None:
                self._tokens += tokens
                self._counted += 1
                if tokens > max(budget + BUDGET_SLACK, self.longest):
                    self.longest, self._budget = tokens, budget
            return bool(self.longest) and not before

    @property
    def usual(self) -> float:
        """Return the mean tokens of an answer if any answer has passed its budget, and otherwise 0."""
        return self._tokens / self._counted if self.longest else 0

    def cause(self) -> str:
        """Return words for the user on the longest answer that passed its budget."""
        return (
            f"the server ignores the answer budget. It billed {self.longest:,} tokens for an answer that was "
            f"allowed {self._budget:,}."
        )


class Budget:
    """One model's view of the study's account. Without a tariff, nothing is counted.

    Once `stopping` is set, it lets no further request start.
    """

    def __init__(self, model: Model, entry: ApiEntry, tariff: Tariff | None, stored: Answers) -> None:
        self.model = model
        self.entry = entry
        self.tariff = tariff
        self.overruns = Overruns(stored)
        self.spending = Spending(model.store, model.study)
        self.stopping = threading.Event()
        # The fault of the last attempt that may have been billed and brought no completion.
        self.last_loss: str | None = None
        self._counting = threading.Lock()
        self.in_flight = 0
        # How far a gateway's own bills have exceeded the tariff.
        self._markup = 1.0

    def max_cost(self, call: Call, mode: Mode, prompt_tokens: int | None = None) -> float:
        """Return the most that one request can cost. `prompt_tokens` is a known bound, where there is one."""
        tokens = prompt_tokens or estimates.most_of_prompt(call, self.entry.hosted)
        answer = max(call.limits.answer_budget, self.overruns.longest)
        return self._markup * self.tariff.most(mode, tokens, answer) if self.tariff else 0.0

    def likely_cost(self, calls: Sequence[Call]) -> float:
        """Return what the calls will probably cost in the entry's mode."""
        if self.tariff is None:
            return 0.0
        return likely_cost(calls, self.entry, self.tariff, self.entry.mode, self.overruns.usual)

    def max_in_flight(self, mode: Mode) -> float:
        """Return how many requests may be in flight, given that the server may ignore the answer budget."""
        unbounded = self.tariff.most(mode, 0, _UNBOUNDED_ANSWER) if self.tariff else 0
        if not unbounded:
            return math.inf
        return max(1, self.money_left() / unbounded) + self._trusted_in_flight()

    def money_left(self) -> float:
        """Return the US dollars that are neither spent nor reserved."""
        cap = self.model.budget_usd
        return math.inf if cap is None or self.tariff is None else max(cap - self.spending.total(), 0)

    @contextmanager
    def slot(self, mode: Mode) -> Iterator[None]:
        """Wait until one more request may be in flight, and count it as such for the block."""
        for _ in self._polls():
            with self._counting:
                # The first test spares a look at the account.
                is_trusted = self.in_flight < self._trusted_in_flight()
                if is_trusted or self.in_flight + 1 <= self.max_in_flight(mode):
                    self.in_flight += 1
                    break
        try:
            yield
        finally:
            with self._counting:
                self.in_flight -= 1

    def wait_and_reserve(self, amount: float) -> str:
        """Reserve `amount` once other requests leave room for it, and return the reservation's id."""
        reservation = new_id()
        for _ in self._polls():
            if self.reserve(reservation, amount):
                break
            self.check_cap(amount)
        return reservation

    def reserve(self, reservation: str, amount: float) -> bool:
        """Write a reservation to disk if it fits under the cap now, and return whether it did."""
        return not amount or self.spending.reserve(reservation, amount, self.model.budget_usd, self.model.id)

    def check_cap(self, amount: float) -> None:
        """Raise CapReached if `amount` does not fit, and no request in flight can free money for it."""
        cap = self.model.budget_usd
        if cap is not None and amount > 0 and self.spending.never_fits(amount, cap):
            raise CapReached

    def bill(self, usage: Usage, tier: Mode, answer_budget: int, reserved: float) -> float:
        """Return what a completion cost, and reserve more for later requests if it shows the need.

        With no count of the prompt it costs all that was `reserved`. An uncounted answer costs its whole
        budget.
        """
        if self.overruns.add(usage.answer, answer_budget) and self.tariff:
            notice(
                f"{self.model.id}: {self.overruns.cause()} Fewer requests go at once, so that the cap holds."
            )
        if self.tariff is None or usage.prompt is None:
            return reserved
        if usage.written:
            self.tariff = replace(self.tariff, expects_writes=True)
        answer = answer_budget if usage.answer is None else usage.answer
        cost = self.tariff.cost(tier, usage.prompt, answer, usage.cached or 0, usage.written or 0)
        if cost and usage.usd:
            self._markup = max(self._markup, usage.usd / cost)
        return max(cost, usage.usd or 0)

    def settle(self, reservation: str, cost: float) -> None:
        """Replace a reservation with what its request cost."""
        if self.tariff is not None:
            self.spending.settle(reservation, cost)

    def _trusted_in_flight(self) -> int:
        """Return how many extra requests may be in flight: a few per reply, until one passes its budget."""
        return 0 if self.overruns.longest else _TRUST_PER_REPLY * self.overruns.replies

    def _polls(self) -> Iterator[None]:
        """Yield at once and then after ever longer pauses, and raise JobStopping when the job ends."""
        pause = 0.0
        while not self.stopping.wait(pause):
            yield
            pause = min(max(1.5 * pause, _FIRST_WAIT), _LONGEST_WAIT)
        raise JobStopping


def explain_cap(budget: Budget, missing: Sequence[Call]) -> UserError:
    """Return the error for a job that stops at the cap: what is left to pay, and a cap that covers it."""
    model = budget.model
    # Before the total is read: what another job buys in between then counts twice, and not never.
    left = [(budget, missing), *_missing_of_other_models(model)]
    spent, unsettled = budget.spending.total(), budget.spending.unsettled()
    own, *others = (one.likely_cost(calls) for one, calls in left)
    reservation = max(one.max_cost(call, one.entry.mode) for one, calls in left for call in calls)
    enough = spent + _MARGIN * (own + sum(others)) + reservation
    doubtful = f", of which {usd(unsettled)} is the most that unfinished calls cost" if unsettled else ""
    cause = f"One cause: {budget.overruns.cause()}\n" if budget.overruns.longest else ""
    if budget.last_loss:
        cause += f"Attempts that may have been billed count too. The last failed with: {budget.last_loss}\n"
    names = ", ".join(one.model.id for one, _ in left[1:])
    beside = f", and those of {names} about {usd(sum(others))}" if others else ""
    return UserError(
        f"{model.id} stopped at the cap: `budget_usd` is {model.budget_usd:g}, and the study "
        f"{model.study} has spent {usd(spent)}{doubtful}.\n{cause}"
        f"Every answer is stored. The {len(missing):,} that it lacks would cost about {usd(own)}{beside}.\n"
        f"To finish them, set `budget_usd: {math.ceil(enough * 100) / 100:.2f}` and run again. "
        "The target `plan` gives the cost of all models."
    )


def _missing_of_other_models(own: Model) -> Iterator[tuple[Budget, Sequence[Call]]]:
    """Yield the budget and the missing calls of each of the study's other priced models."""
    for plan in map(Plan, own.plans):
        if not plan.marks() or (model := plan.model).id == own.id:
            continue
        if not isinstance(model.entry, ApiEntry) or not (tariff := tariff_of(model.entry)):
            continue
        stored = Answers(model.store, model.identity).refresh()
        missing = [
            one for shard in plan.shards() for one in shard.calls if not stored.settled(one.key, one.limits)
        ]
        if missing:
            yield Budget(model, model.entry, tariff, stored), in_prefix_order(missing)
