"""Send one prompt now: reserve, send, retry, read the reply and settle."""

import threading
import time
from dataclasses import dataclass, field

from crossneedle.config.api import ApiEntry
from crossneedle.inference.api import estimates
from crossneedle.inference.api.budget import Budget, CapReached
from crossneedle.inference.api.faults import Fault
from crossneedle.inference.api.pages import Pages
from crossneedle.inference.api.parameters import Bodies, sent_details, settings_in
from crossneedle.inference.api.replies import reply_of, reply_to_fault, tier_of, usage_in
from crossneedle.inference.api.retries import Caller, Outage, Stopping
from crossneedle.inference.protocol import Request
from crossneedle.store.answers import Reply
from crossneedle.store.spending import new_id

_FIRST_WAIT_FOR_MONEY, _LONGEST_WAIT_FOR_MONEY = 0.01, 2.0


@dataclass
class _Attempts:
    """Those of one prompt."""

    most_usd: float
    lost: list[str] = field(default_factory=list)
    pages_in_a_row: list[float] = field(default_factory=list)


class Sender:
    """Safe to share between threads. `window` is the server's, if it tells."""

    def __init__(
        self, entry: ApiEntry, caller: Caller, bodies: Bodies, budget: Budget, window: int | None
    ) -> None:
        self._entry = entry
        self._caller = caller
        self._bodies = bodies
        self._budget = budget
        self._pages = Pages(budget)
        self._at_the_cap = threading.Lock()
        self.window = window

    def send(self, request: Request, *, shared: bool = False, bound: int | None = None) -> Reply:
        """`bound` is the most tokens that the prompt can have, where that is known."""
        attempts = _Attempts(self._budget.most(request, self._entry.mode, bound))
        try:
            reply = self._caller.retried(lambda: self._attempt(request, shared, attempts))
        except Fault as fault:
            raise self._caller.explained(fault) from None
        except Outage:
            if len(attempts.pages_in_a_row) > 1 and self._pages.give_up():
                raise self._caller.no_api(len(attempts.pages_in_a_row)) from None
            raise
        self._pages.api_answered()
        if reply.prompt_tokens and reply.prompt_tokens >= estimates.of_prompt(estimates.fewest, request):
            # Now that the prompt's tokens are known, so is a closer bound on the attempts that were lost.
            for call in attempts.lost:
                self._budget.settle(call, self._budget.most(request, self._entry.mode, reply.prompt_tokens))
        return reply

    def _attempt(self, request: Request, shared: bool, attempts: _Attempts) -> Reply:
        mode, most = self._entry.mode, attempts.most_usd
        while True:
            body = self._bodies.body(request, mode, shared=shared)
            details = sent_details(body) | {"window": self.window}
            call, cost = self._reserve(most), most
            try:
                with self._pages.awaiting(call):
                    completion = self._caller.connection.post(self._bodies.path, body)
                    if "choices" not in completion and "usage" not in completion:
                        raise Fault("page", "the reply was no completion", maybe_billed=True)
                    self._pages.api_answered()
                tier = tier_of(completion, mode)
                cost = self._budget.bill(usage_in(completion), tier, request.limits.answer_budget, most)
                details |= {"tier": tier, "cost_usd": cost if self._budget.tariff else None}
                return reply_of(completion, request.limits, request.stop, details)
            except Fault as fault:
                if fault.maybe_billed:
                    attempts.lost.append(call)
                else:
                    cost = 0
                self._count_pages(fault, call, attempts)
                if reply := reply_to_fault(fault, details):
                    return reply
                if fault.kind != "rejected" or not self._bodies.adapt(settings_in(body), str(fault)):
                    raise
            finally:
                self._budget.settle(call, cost)

    def _count_pages(self, fault: Fault, call: str, attempts: _Attempts) -> None:
        in_a_row = attempts.pages_in_a_row
        if fault.kind != "page":
            in_a_row.clear()
            return
        in_a_row.append(time.monotonic())
        self._pages.add(call, attempts.most_usd)
        if self._pages.are_all_there_is(in_a_row) and self._pages.give_up():
            raise self._caller.no_api(len(in_a_row)) from None

    def _reserve(self, usd: float) -> str:
        call, pause = new_id(), _FIRST_WAIT_FOR_MONEY
        while not self._budget.reserve(call, usd):
            if self._budget.never_fits(usd):
                with self._at_the_cap:
                    # Pages alone must not use up the cap before they can show that the address is wrong.
                    self._pages.waive()
                    if self._budget.never_fits(usd) and not self._pages.hold_money():
                        raise CapReached
            if self._caller.stopping.wait(pause):
                raise Stopping
            pause = min(1.5 * pause, _LONGEST_WAIT_FOR_MONEY)
        return call
