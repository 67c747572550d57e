"""Run a user's function in a process of its own, so that nothing it does can reach the job or the store.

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
    watch_warnings,
)
from crossneedle.inference.backends.function.own_code import CodeLocation
from crossneedle.io.redaction import secrets_in, without

_SECONDS_BETWEEN_LOOKS = 0.1
# How long the event loop may take to give up an overdue call, before it counts as blocked.
_SECONDS_TO_YIELD = 0.5
# How long a call that was given up may take over its `finally`. The job waits longer before it kills.
_SECONDS_TO_CLEAN_UP = 3
# A shorter value of a secret variable could be a word or a number that an answer rightly holds.
_SHORTEST_SECRET_IN_AN_ANSWER = 12


@dataclass(frozen=True)
class WorkerSetup:
    """The job's first message, which says what function to load and how to call it."""

    source: CodeLocation
    name: str
    attribute: str
    concurrency: int
    timeout_seconds: float


@dataclass(frozen=True)
class FunctionCall:
    """The arguments for one call of the function, with the key of its reply."""

    key: str
    question: str
    documents: list[dict[str, str]]


@dataclass(frozen=True)
class CallOutcome:
    """The text or the error that came of a call. With an empty `key`, it tells how loading went."""

    key: str
    text: str = ""
    error: str | None = None
    traceback: str | None = None
    interrupted: bool = False
    # The digest of each of the user's files that has been imported since the last outcome.
    loaded: dict[Path, str] = field(default_factory=dict)
    # What the user's files have warned of since the last outcome.
    warnings: list[str] = field(default_factory=list)


class TimedOut(BaseException):
    """The exception that is raised inside an overdue call.

    It is no `Exception`, so that a loop of retries lets it through.
    """


def timeout_reason(seconds: float) -> str:
    """Return the reason that is stored for a call that took too long."""
    return f"it timed out: no answer within {seconds:g} seconds, which is its `timeout_seconds`"


class Worker:
    """A server that calls the function for each message from the job, and gives up overdue calls."""

    def __init__(
        self,
        connection: Connection,
        setup: WorkerSetup,
        function: Callable[..., Any],
        loaded: dict[Path, str],
        warned: list[str],
    ) -> None:
        self._connection = connection
        self._setup = setup
        self._function = function
        self._loaded = loaded
        self._warned = warned
        self._loop = _main_loop()
        self._waiting: SimpleQueue[FunctionCall] = SimpleQueue()
        self._awaitables: asyncio.Queue[tuple[str, object]] = asyncio.Queue()
        self._awaiting: list[asyncio.Task[Any]] = []
        self._cancelled: list[asyncio.Task[Any]] = []
        self._undisturbed_until = 0.0
        # Of each call in flight, by its key.
        self._deadlines: dict[str, float] = {}
        self._tasks: dict[str, asyncio.Task[Any]] = {}
        # The call that the main thread is in, outside the event loop.
        self._direct: str | None = None
        self._sending = threading.Lock()

    def serve(self) -> None:
        """Tell the job that the function is loaded, and answer its calls until it says to end."""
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
        if self._cancelled:
            self._loop.run_until_complete(asyncio.wait(self._cancelled, timeout=_SECONDS_TO_CLEAN_UP))

    def _received_calls(self) -> Iterator[FunctionCall]:
        """Yield the calls that the job sends, until it sends None or ends."""
        with suppress(EOFError):
            yield from iter(self._connection.recv, None)

    def _feed_threads(self) -> None:
        """Queue the job's calls for the threads, and stop the event loop after the last."""
        for call in self._received_calls():
            self._waiting.put(call)
        self._loop.call_soon_threadsafe(self._loop.stop)

    def _call_directly(self, call: FunctionCall) -> None:
        """Make one call in the main thread, and return when its outcome is sent."""
        self._direct = call.key
        result = self._invoke(call)
        self._direct, self._undisturbed_until = None, 0.0
        if inspect.isawaitable(result):
            self._await(call.key, result)
            # Not until the task ends: it may ignore its cancellation.
            self._loop.run_forever()
        else:
            self._finish(call.key, result)

    def _call_in_thread(self) -> None:
        """Make queued calls one after another, and hand what is awaitable to the event loop."""
        while call := self._waiting.get():
            if inspect.isawaitable(result := self._invoke(call)):
                self._loop.call_soon_threadsafe(self._await, call.key, result)
            else:
                self._finish(call.key, result)

    def _invoke(self, call: FunctionCall) -> object:
        """Call the function, and return what it returned or raised."""
        self._start_clock(call.key)
        try:
            return self._function(call.question, call.documents)
        except BaseException as error:
            wraps_async = inspect.iscoroutinefunction(inspect.unwrap(self._function))
            if wraps_async and isinstance(error, RuntimeError) and "event loop" in str(error):
                return self._invoke_in_loop(call)
            return error

    async def _invoke_in_loop(self, call: FunctionCall) -> object:
        """Call the function inside the event loop, for a plain wrapper that makes a task of its coroutine."""
        return await self._function(call.question, call.documents)

    def _await(self, key: str, awaitable: Awaitable[object]) -> None:
        """Queue a call's awaitable result, and start another task to await it if the concurrency allows."""
        if len(self._awaiting) < self._setup.concurrency:
            self._awaiting.append(self._loop.create_task(self._await_in_turn()))
        self._awaitables.put_nowait((key, awaitable))

    async def _await_in_turn(self) -> None:
        """Await queued results one by one and send each outcome, until a timeout cancels this task."""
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
        """Send an outcome to the job, with the imported files and the warnings since the last one."""
        with self._sending:
            loaded = {file: self._loaded.pop(file) for file in list(self._loaded)}
            warned = [self._warned.pop(0) for _ in list(self._warned)]
            self._connection.send(CallOutcome(key, loaded=loaded, warnings=warned, **outcome))

    def _start_clock(self, key: str) -> None:
        """Set the deadline of a call that starts now."""
        self._deadlines[key] = time.monotonic() + self._setup.timeout_seconds

    def _watch(self) -> None:
        """Have the event loop give up overdue calls, and interrupt the main thread if it does not."""
        while True:
            time.sleep(_SECONDS_BETWEEN_LOOKS)
            if not self._overdue(0):
                continue
            if self._direct is None and self._loop.is_running():
                self._loop.call_soon_threadsafe(self._give_up_overdue)
            if self._overdue(_SECONDS_TO_YIELD) and time.monotonic() > self._undisturbed_until:
                signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGUSR2)

    def _overdue(self, by_seconds: float) -> list[str]:
        """Return the keys of the calls that are past their deadline by more than this time."""
        now = time.monotonic()
        return [key for key, deadline in self._deadlines.copy().items() if now > deadline + by_seconds]

    def _give_up_overdue(self) -> None:
        """Report each overdue call as timed out, and free its place for another."""
        for key in self._overdue(0):
            if task := self._tasks.get(key):
                self._awaiting.remove(task)
                self._cancelled.append(task)
                task.cancel()
            else:
                # Its thread cannot be stopped, so another takes its place.
                _in_background(self._call_in_thread)
            self._finish(key, TimedOut())

    def _interrupt(self, *_: object) -> None:
        """Handle the watcher's signal by raising `TimedOut` in the call that blocks the main thread."""
        if self._sending.locked() or not self._overdue(_SECONDS_TO_YIELD):
            return
        if self._direct is None:
            if not (blocking := asyncio.current_task(self._loop)):
                return
            # The other calls could not run meanwhile, so their time starts again.
            for key in self._deadlines.copy():
                if self._tasks.get(key) is not blocking and self._setup.concurrency > 1:
                    self._start_clock(key)
        self._undisturbed_until = time.monotonic() + _SECONDS_TO_CLEAN_UP
        raise TimedOut


def _as_text(result: object) -> str | None:
    """Return what the function returned as text without secrets, or None if it has no such form.

    A dict or list becomes its JSON text, as in a file of answers.
    """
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
    """Return the event loop that the user's module used while it loaded, or else a new one."""
    with suppress(RuntimeError):
        if not (loop := asyncio.get_event_loop()).is_closed():
            return loop
    asyncio.set_event_loop(loop := asyncio.new_event_loop())
    return loop


def _in_background(work: Callable[[], None]) -> None:
    """Start `work` in a daemon thread."""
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
    """Load the function that the job names, and serve its calls.

    `channel` is the descriptor of the connection to the job, and `lifeline` one that closes when the job
    ends.
    """
    for descriptor in (channel, lifeline):
        os.set_inheritable(descriptor, False)
    _end_with_the_job(lifeline)
    connection = Connection(channel)
    setup: WorkerSetup = connection.recv()
    loaded: dict[Path, str] = {}
    watch_imports(loaded)
    warned: list[str] = []
    watch_warnings(warned)
    redact_output()
    asyncio.set_event_loop(asyncio.new_event_loop())
    try:
        function = load_function(setup.source, setup.name, setup.attribute)
    except UserError as error:
        connection.send(CallOutcome("", error=str(error)))
        return
    Worker(connection, setup, function, loaded, warned).serve()
