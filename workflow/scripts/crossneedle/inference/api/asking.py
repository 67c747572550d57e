"""Ask one request now: reserve, send, retry, read the reply and settle."""

from collections.abc import Callable
from dataclasses import replace

from crossneedle.config.api import ApiEntry
from crossneedle.inference.api import estimates
from crossneedle.inference.api.budget import Budget, CapReached
from crossneedle.inference.api.faults import Fault
from crossneedle.inference.api.parameters import Bodies, sent_details, settings_in
from crossneedle.inference.api.replies import reply_of, reply_to_fault, shortened, tier_of, usage_in
from crossneedle.inference.api.retries import Caller, Stopping
from crossneedle.inference.api.shortening import Shortening, looks_like_a_window
from crossneedle.inference.protocol import Request
from crossneedle.store.answers import Limits, Reply
from crossneedle.store.spending import new_id

_FIRST_WAIT_FOR_MONEY, _LONGEST_WAIT_FOR_MONEY = 0.01, 2.0
_TOKENS_AT_A_JOIN = 8
_PROBE_LIMITS = Limits(answer_budget=16, window=None)


class Asker:
    """Safe to share between threads."""

    def __init__(
        self,
        entry: ApiEntry,
        caller: Caller,
        bodies: Bodies,
        budget: Budget,
        count: Callable[[str], int] | None,
        window: int | None,
    ) -> None:
        self._entry = entry
        self._caller = caller
        self._bodies = bodies
        self._budget = budget
        self._window = window
        self._shortening = Shortening(count, None if entry.hosted else self._probe)

    def ask(self, request: Request, *, shared: bool, first: Reply | None = None) -> Reply:
        """`first` is the reply to another question on the same context."""
        limits = request.limits
        if limits.window and self._shortening.fewest(request) + limits.answer_budget > limits.window:
            return Reply("overflow", details={"window": limits.window})
        bound = None
        if self._entry.hosted and first is not None and first.status == "ok" and first.prompt_tokens:
            bound = first.prompt_tokens + estimates.most(request.question) + _TOKENS_AT_A_JOIN
        reply = self._send(request, shared, bound)
        if self._shortening.happened(request, reply.prompt_tokens):
            return shortened(reply)
        if reply.status == "cut_off" and self._reached_the_window(reply, limits):
            return replace(reply, details=reply.details | {"cut_by_window": True})
        return reply

    def _reached_the_window(self, reply: Reply, limits: Limits) -> bool:
        if reply.prompt_tokens is None or reply.answer_tokens is None or self._entry.hosted:
            return False
        total = reply.prompt_tokens + reply.answer_tokens
        at_the_end = total >= self._window - 1 if self._window else looks_like_a_window(total)
        return reply.answer_tokens < limits.answer_budget and at_the_end

    def _probe(self, request: Request) -> int | None:
        return self._send(replace(request, limits=_PROBE_LIMITS), False, None).prompt_tokens

    def _send(self, request: Request, shared: bool, bound: int | None) -> Reply:
        lost: list[str] = []
        most = self._budget.most(request, self._entry.mode, bound)
        try:
            reply = self._caller.retried(lambda: self._attempt(request, shared, most, lost))
        except Fault as fault:
            raise self._caller.explained(fault) from None
        if reply.prompt_tokens and reply.prompt_tokens >= estimates.of_prompt(estimates.fewest, request):
            # Now that the prompt's tokens are known, so is a closer bound on the attempts that were lost.
            for call in lost:
                self._budget.settle(call, self._budget.most(request, self._entry.mode, reply.prompt_tokens))
        return reply

    def _attempt(self, request: Request, shared: bool, most: float, lost: list[str]) -> Reply:
        mode = self._entry.mode
        while True:
            body = self._bodies.body(request, mode, shared=shared)
            details = sent_details(body) | {"window": self._window}
            call, cost = self._reserve(most), most
            try:
                completion = self._caller.connection.post(self._bodies.path, body)
                tier = tier_of(completion, mode)
                cost = self._budget.bill(usage_in(completion), tier, request.limits.answer_budget, most)
                details |= {"tier": tier, "cost_usd": cost if self._budget.tariff else None}
                return reply_of(completion, request.limits, request.stop, details)
            except Fault as fault:
                if fault.maybe_billed:
                    lost.append(call)
                else:
                    cost = 0
                if reply := reply_to_fault(fault, details):
                    return reply
                if fault.kind != "rejected" or not self._bodies.adapt(settings_in(body), str(fault)):
                    raise
            finally:
                self._budget.settle(call, cost)

    def _reserve(self, usd: float) -> str:
        call, pause = new_id(), _FIRST_WAIT_FOR_MONEY
        while not self._budget.reserve(call, usd):
            if not self._budget.spending.may_ease():
                # The last call in flight may have been settled since we were turned down.
                if self._budget.reserve(call, usd):
                    break
                if not self._budget.spending.may_ease():
                    raise CapReached
            if self._caller.stopping.wait(pause):
                raise Stopping
            pause = min(1.5 * pause, _LONGEST_WAIT_FOR_MONEY)
        return call
