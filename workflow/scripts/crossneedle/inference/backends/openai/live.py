"""Keep `concurrency` requests in flight. A haystack's first question fills the cache for the rest."""

import threading
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

from crossneedle.domain.calls import Call, Reply
from crossneedle.inference.backends.openai.asking import Asker
from crossneedle.inference.backends.openai.caching import sharing_groups
from crossneedle.inference.backends.openai.failures import Failures
from crossneedle.inference.backends.openai.replies import failed
from crossneedle.inference.backends.openai.retries import Outage, Stopping

# After Ctrl-C, answers that are already paid for get this long to arrive.
_SECONDS_OF_GRACE = 5.0


@dataclass(frozen=True)
class _Task:
    request: Call
    waiting: Sequence[Call] = ()
    first: Reply | None = None


class LiveRun:
    def __init__(
        self, asker: Asker, requests: Sequence[Call], failures: Failures, stopping: threading.Event
    ) -> None:
        self._asker = asker
        self._failures = failures
        self._stopping = stopping
        self._tasks = deque(_Task(group[0], group[1:]) for group in sharing_groups(requests))
        self._changed = threading.Condition()
        self._in_flight = 0
        self._answered = 0
        self._errors: list[BaseException] = []

    def run(self, concurrency: int) -> None:
        concurrency = min(concurrency, sum(1 + len(task.waiting) for task in self._tasks))
        # Daemons, so that a server which never answers cannot keep an interrupted job alive.
        workers = [threading.Thread(target=self._work, daemon=True) for _ in range(concurrency)]
        try:
            for worker in workers:
                worker.start()
            with self._changed:
                self._changed.wait_for(lambda: not self._in_flight and not self._has_work())
        except KeyboardInterrupt:
            self._stopping.set()
            with self._changed:
                self._changed.notify_all()
                self._changed.wait_for(lambda: not self._in_flight, _SECONDS_OF_GRACE)
            raise
        if self._errors:
            raise self._errors[0]

    def _has_work(self) -> bool:
        return bool(self._tasks) and not self._stopping.is_set()

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._has_work() or not self._in_flight)
                if not self._has_work():
                    return
                task = self._tasks.popleft()
                self._in_flight += 1
            try:
                self._do(task)
            except Stopping:
                pass
            except BaseException as error:
                self._errors.insert(0 if not self._stopping.is_set() else len(self._errors), error)
                self._stopping.set()
            finally:
                with self._changed:
                    self._in_flight -= 1
                    self._changed.notify_all()

    def _do(self, task: _Task) -> None:
        answered_before = self._answered
        try:
            shared = bool(task.waiting) or task.first is not None
            reply = self._asker.ask(task.request, shared=shared, first=task.first)
        except Outage as outage:
            # If the server answers others, this prompt must not hold them up.
            if self._answered == answered_before and not (
                outage.fault.may_be_the_prompts and self._failures.server_is_well(task.request)
            ):
                raise
            reply = failed(outage.fault)
        self._failures.save(task.request, reply)
        with self._changed:
            if reply.status == "failed" and task.waiting:
                self._tasks.appendleft(_Task(task.waiting[0], task.waiting[1:]))
                return
            self._answered += reply.status != "failed"
            # To the front, while the context is in the cache.
            self._tasks.extendleft(_Task(request, first=reply) for request in reversed(task.waiting))
