"""Keep `concurrency` requests in flight. Of calls that share a context, one goes first to fill the cache."""

import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.pool import ThreadPool
from queue import Empty, SimpleQueue

from crossneedle.domain.calls import Call, Reply
from crossneedle.inference.backends.openai.budget import Budget, JobStopping
from crossneedle.inference.backends.openai.faults import Outage
from crossneedle.inference.backends.openai.prices import cache_groups
from crossneedle.inference.backends.openai.replies import failed_reply
from crossneedle.inference.backends.openai.sending import ReplySaver
from crossneedle.inference.backends.openai.shortening import WholePromptAsker

# When the job stops, replies that are already paid for get this long to be saved.
_SECONDS_OF_GRACE = 5.0


@dataclass(frozen=True)
class _ReadyCall:
    """A call that may be sent now, with the calls that wait for it or the reply that it waited for."""

    call: Call
    followers: Sequence[Call] = ()
    first: Reply | None = None


class LiveRun:
    """A run that asks the missing calls through ordinary requests, several at a time."""

    def __init__(self, asker: WholePromptAsker, saver: ReplySaver, budget: Budget) -> None:
        self._asker = asker
        self._saver = saver
        self._budget = budget
        self._answered = 0

    def run(self, concurrency: int) -> None:
        """Ask and save every missing call. After an error, save the replies in flight and then raise it."""
        calls = list(self._saver.missing.values())
        ready = deque(_ReadyCall(first, followers) for first, *followers in cache_groups(calls))
        ended: SimpleQueue[list[_ReadyCall] | BaseException] = SimpleQueue()
        errors: list[BaseException] = []
        running = 0
        # Unlike an executor's, its threads are daemons: a silent server cannot keep an interrupted job alive.
        with ThreadPool(min(concurrency, len(calls))) as pool:
            try:
                while running or (ready and not errors):
                    while ready and not errors and running < concurrency:
                        pool.apply_async(self._ask, [ready.popleft()], {}, ended.put, ended.put)
                        running += 1
                    # A thread that waits to retry cannot be woken. It has no reply to save, so it is left.
                    was_idle = errors and not self._budget.in_flight
                    try:
                        outcome = ended.get(timeout=_SECONDS_OF_GRACE)
                    except Empty:
                        if was_idle and not self._budget.in_flight:
                            break
                        continue
                    running -= 1
                    if isinstance(outcome, BaseException):
                        self._budget.stopping.set()
                        errors.append(outcome)
                    else:
                        # To the front, while their context is in the cache.
                        ready.extendleft(reversed(outcome))
            except KeyboardInterrupt:
                self._budget.stopping.set()
                deadline = time.monotonic() + _SECONDS_OF_GRACE
                with suppress(Empty):
                    for _ in range(running):
                        ended.get(timeout=max(deadline - time.monotonic(), 0))
                raise
        if errors:
            raise next(error for error in errors if not isinstance(error, JobStopping))

    def _ask(self, ready: _ReadyCall) -> list[_ReadyCall]:
        """Ask one call and save its reply. Return the calls that may be sent next."""
        call, followers, answered_before = ready.call, ready.followers, self._answered
        try:
            reply = self._asker.ask(call, shared=bool(followers or ready.first), first=ready.first)
        except Outage as outage:
            # If the server answers others, this prompt must not hold them up.
            if self._answered == answered_before and not (
                outage.fault.may_concern_one_prompt and self._saver.control_succeeds(call)
            ):
                raise
            reply = failed_reply(outage.fault)
        self._saver.save(call, reply)
        if reply.status == "failed":
            return [_ReadyCall(followers[0], followers[1:])] if followers else []
        self._answered += 1
        return [_ReadyCall(follower, first=reply) for follower in followers]
