"""The process in which a user's function runs, so that nothing it does can reach the job or the store.

With a concurrency of one, the function is called in the thread that loaded it, which some libraries insist
on. Otherwise threads call it. Whatever awaitable it returns is awaited on one event loop, in the main thread.
"""

import asyncio
import fcntl
import inspect
import json
import os
import signal
import threading
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from numbers import Number
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from crossneedle.domain.errors import UserError
from crossneedle.inference.backends.function.loading import (
    load_function,
    reason_of,
    redact_output,
    traceback_of,
    watch_imports,
)
from crossneedle.inference.backends.function.own_code import CodeLocation
from crossneedle.io.redaction import secrets_in, without

_SECONDS_BETWEEN_LOOKS = 0.1
# How long the event loop may take to give up an overdue call, before it counts as blocked.
_SECONDS_TO_YIELD = 0.5
# A shorter value of a secret variable could be a word or a number that an answer rightly holds.
_SHORTEST_SECRET_IN_AN_ANSWER = 12


@dataclass(frozen=True)
class WorkerSetup:
    source: CodeLocation
    name: str
    attribute: str
    concurrency: int
    timeout_seconds: float


@dataclass(frozen=True)
class FunctionCall:
    key: str
    question: str
    documents: list[dict[str, str]]


@dataclass(frozen=True)
class CallOutcome:
    """What came of a call. With an empty `key`, what came of loading the function."""

    key: str
    text: str = ""
    error: str | None = None
    traceback: str | None = None
    interrupted: bool = False
    # The digest of each of the user's files that has been imported since the last outcome.
    loaded: dict[Path, str] = field(default_factory=dict)


class TimedOut(BaseException):
    """Raised inside an overdue call. It is no `Exception`, so that a loop of retries lets it through."""


def timeout_reason(seconds: float) -> str:
    return f"it timed out: no answer within {seconds:g} seconds, which is its `timeout_seconds`"


class Worker:
    def __init__(
        self,
        connection: Connection,
        setup: WorkerSetup,
        function: Callable[..., Any],
        loaded: dict[Path, str],
    ) -> None:
        self._connection = connection
        self._setup = setup
        self._function = function
        self._loaded = loaded
        self._loop = _main_loop()
        self._waiting: SimpleQueue[FunctionCall] = SimpleQueue()
        self._awaitables: asyncio.Queue[tuple[str, object]] = asyncio.Queue()
        self._awaiting: list[asyncio.Task[Any]] = []
        # Of each call in flight, by its key.
        self._deadlines: dict[str, float] = {}
        self._tasks: dict[str, asyncio.Task[Any]] = {}
        # The call that the main thread is in, outside the event loop.
        self._direct: str | None = None
        self._sending = threading.Lock()

    def serve(self) -> None:
        signal.signal(signal.SIGUSR2, self._interrupt)
        _in_background(self._watch)
        self._send("")
        if self._setup.concurrency == 1:
            for call in self._received_calls():
                self._call_directly(call)
        else:
            for _ in range(self._setup.concurrency):
                _in_background(self._call_in_thread)
            _in_background(self._feed_threads)
            self._loop.run_forever()
        for task in self._awaiting:
            task.cancel()
            self._loop.run_until_complete(asyncio.wait([task]))

    def _received_calls(self) -> Iterator[FunctionCall]:
        with suppress(EOFError):
            yield from iter(self._connection.recv, None)

    def _feed_threads(self) -> None:
        for call in self._received_calls():
            self._waiting.put(call)
        self._loop.call_soon_threadsafe(self._loop.stop)

    def _call_directly(self, call: FunctionCall) -> None:
        self._direct = call.key
        result = self._invoke(call)
        self._direct = None
        if inspect.isawaitable(result):
            self._await(call.key, result)
            # Not until the task ends: it may ignore its cancellation.
            self._loop.run_forever()
        else:
            self._finish(call.key, result)

    def _call_in_thread(self) -> None:
        while call := self._waiting.get():
            if inspect.isawaitable(result := self._invoke(call)):
                self._loop.call_soon_threadsafe(self._await, call.key, result)
            else:
                self._finish(call.key, result)

    def _invoke(self, call: FunctionCall) -> object:
        """Return what the function returned or raised."""
        self._start_clock(call.key)
        try:
            return self._function(call.question, call.documents)
        except BaseException as error:
            wraps_async = inspect.iscoroutinefunction(inspect.unwrap(self._function))
            if wraps_async and isinstance(error, RuntimeError) and "event loop" in str(error):
                return self._invoke_in_loop(call)
            return error

    async def _invoke_in_loop(self, call: FunctionCall) -> object:
        """For a plain wrapper that makes a task of its coroutine, and so needs a running loop."""
        return await self._function(call.question, call.documents)

    def _await(self, key: str, awaitable: Awaitable[object]) -> None:
        if len(self._awaiting) < self._setup.concurrency:
            self._awaiting.append(self._loop.create_task(self._await_in_turn()))
        self._awaitables.put_nowait((key, awaitable))

    async def _await_in_turn(self) -> None:
        """Await one call after another, until one is given up and another task takes this one's place."""
        while (task := asyncio.current_task()) in self._awaiting:
            key, result = await self._awaitables.get()
            self._tasks[key] = task
            try:
                while inspect.isawaitable(result):
                    result = await result
            except BaseException as error:
                result = error
            self._finish(key, result)

    def _finish(self, key: str, result: object) -> None:
        """Send the outcome of a call, unless it has been given up."""
        was_awaited = self._tasks.pop(key, None) is not None
        if (deadline := self._deadlines.pop(key, None)) is None:
            return
        # What it returns after it was interrupted is a fallback, and no answer.
        if isinstance(result, TimedOut) or time.monotonic() > deadline:
            self._send(key, error=timeout_reason(self._setup.timeout_seconds))
        elif isinstance(result, BaseException):
            interrupted = isinstance(result, KeyboardInterrupt)
            self._send(key, error=reason_of(result), traceback=traceback_of(result), interrupted=interrupted)
        elif (text := _as_text(result)) is None:
            self._send(key, error=f"it returned {type(result).__name__}, and not str")
        else:
            self._send(key, text=text)
        if was_awaited and self._setup.concurrency == 1:
            self._loop.stop()

    def _send(self, key: str, **outcome: Any) -> None:
        with self._sending:
            loaded = {file: self._loaded.pop(file) for file in list(self._loaded)}
            self._connection.send(CallOutcome(key, loaded=loaded, **outcome))

    def _start_clock(self, key: str) -> None:
        self._deadlines[key] = time.monotonic() + self._setup.timeout_seconds

    def _watch(self) -> None:
        """Have the event loop give up overdue calls, and interrupt the main thread if it does not."""
        while True:
            time.sleep(_SECONDS_BETWEEN_LOOKS)
            if not self._overdue(0):
                continue
            if self._direct is None and self._loop.is_running():
                self._loop.call_soon_threadsafe(self._give_up_overdue)
            if self._overdue(_SECONDS_TO_YIELD):
                signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGUSR2)

    def _overdue(self, by_seconds: float) -> list[str]:
        now = time.monotonic()
        return [key for key, deadline in self._deadlines.copy().items() if now > deadline + by_seconds]

    def _give_up_overdue(self) -> None:
        for key in self._overdue(0):
            if task := self._tasks.get(key):
                self._awaiting.remove(task)
                task.cancel()
            else:
                # Its thread cannot be stopped, so another takes its place.
                _in_background(self._call_in_thread)
            self._finish(key, TimedOut())

    def _interrupt(self, *_: object) -> None:
        if self._sending.locked() or not self._overdue(_SECONDS_TO_YIELD):
            return
        if self._direct is not None:
            raise TimedOut
        if blocking := asyncio.current_task(self._loop):
            # The other calls could not run meanwhile, so their time starts again.
            for key in self._deadlines.copy():
                if self._tasks.get(key) is not blocking and self._setup.concurrency > 1:
                    self._start_clock(key)
            raise TimedOut


def _as_text(result: object) -> str | None:
    """An object becomes its JSON text, as in a file of answers. None for what has no such text."""
    if isinstance(result, dict | list | tuple | bool):
        try:
            result = json.dumps(result, ensure_ascii=False, default=str)
        except (TypeError, ValueError, RecursionError):
            return None
    if not isinstance(result, str | Number):
        return None
    secrets = [one for one in secrets_in(os.environ) if len(one) >= _SHORTEST_SECRET_IN_AN_ANSWER]
    # Joined, so that a subclass of theirs becomes plain text, which the job can read.
    return without("".join(result if isinstance(result, str) else str(result)), secrets)


def _main_loop() -> asyncio.AbstractEventLoop:
    """The loop that the user's module has bound its clients to while it loaded, or else a new one."""
    with suppress(RuntimeError):
        if not (loop := asyncio.get_event_loop()).is_closed():
            return loop
    asyncio.set_event_loop(loop := asyncio.new_event_loop())
    return loop


def _in_background(work: Callable[[], None]) -> None:
    threading.Thread(target=work, daemon=True).start()


def _end_with_the_job(lifeline: int) -> None:
    """Kill this process and its children once `lifeline` closes, as it does however the job ends."""
    # Linux then sends SIGIO, which ends even a process that never lets another thread run.
    fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpid())
    fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)

    def wait() -> None:
        os.read(lifeline, 1)
        os.killpg(os.getpid(), signal.SIGKILL)

    _in_background(wait)


def main(channel: int, lifeline: int) -> None:
    for descriptor in (channel, lifeline):
        os.set_inheritable(descriptor, False)
    _end_with_the_job(lifeline)
    connection = Connection(channel)
    setup: WorkerSetup = connection.recv()
    loaded: dict[Path, str] = {}
    watch_imports(loaded)
    redact_output()
    asyncio.set_event_loop(asyncio.new_event_loop())
    try:
        function = load_function(setup.source, setup.name, setup.attribute)
    except UserError as error:
        connection.send(CallOutcome("", error=str(error)))
        return
    Worker(connection, setup, function, loaded).serve()
