"""Have a user's function, plain or async, answer calls in a process of its own."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing import Pipe
from typing import IO, Self

from crossneedle.config.systems import PythonEntry
from crossneedle.domain.calls import AnswerPayload, Call, HelperPayload, Reply
from crossneedle.domain.errors import UserError
from crossneedle.domain.trials import Document
from crossneedle.inference.backends.function.inspector import FunctionInspector, note_loaded
from crossneedle.inference.backends.function.own_code import locate
from crossneedle.inference.backends.function.worker import (
    CallOutcome,
    FunctionCall,
    WorkerSetup,
    timeout_reason,
)
from crossneedle.inference.protocol import Model, Save
from crossneedle.inference.store.answers import REDACTED
from crossneedle.io.files import PACKAGE
from crossneedle.io.notices import notice
from crossneedle.io.redaction import redacted

_TRACEBACKS_SHOWN = 3
_WARNINGS_SHOWN = 3
# How long the process may take to give up an overdue call, or to end, before it is killed.
_SECONDS_OF_GRACE = 5
# Loading may download a model, so a short `timeout_seconds` does not apply to it.
_SECONDS_TO_LOAD = 3600
# The folder above our package is on the path only while the package is found.
_WORKER = """
import sys
_, folder, channel, lifeline = sys.argv
del sys.argv[1:]
sys.path.insert(0, folder)
import crossneedle
del sys.path[0]
from crossneedle.inference.backends.function.worker import main
main(int(channel), int(lifeline))
"""


class FunctionBackend:
    """A back end that sends each call's question and documents to the user's function."""

    def __init__(self, model: Model, entry: PythonEntry) -> None:
        self._model = model
        self._entry = entry
        self._setup = WorkerSetup(
            locate(entry.place), entry.name, entry.function, entry.concurrency, entry.timeout_seconds
        )
        self._places_shown: set[str] = set()
        self._warnings_shown: set[str] = set()

    def answer(self, calls: Sequence[Call], save: Save) -> None:
        """Save the function's reply to each call, and start its process again whenever that dies or hangs."""
        waiting = deque(calls)
        while waiting:
            with WorkerProcess(self._setup) as worker:
                self._await_loading(worker)
                self._ask_while_it_lasts(worker, waiting, save)

    def _await_loading(self, worker: "WorkerProcess") -> None:
        """Wait until the worker has loaded the function, and raise if it cannot."""
        outcome = worker.receive(max(self._entry.timeout_seconds, _SECONDS_TO_LOAD))
        if outcome is None:
            raise UserError(f"{self._entry.name} could not be loaded: {worker.kill() or 'it timed out'}.")
        if outcome.error:
            raise UserError(outcome.error)
        self._check_files(outcome)
        self._show_warnings(outcome)

    def _ask_while_it_lasts(self, worker: "WorkerProcess", waiting: deque[Call], save: Save) -> None:
        """Send waiting calls to the worker until none is left, or until the worker dies or hangs.

        If it dies or hangs, the oldest call in flight fails, and the others go back to `waiting`.
        """
        in_flight: dict[str, Call] = {}
        while waiting or in_flight:
            while waiting and len(in_flight) < self._entry.concurrency:
                call = waiting.popleft()
                in_flight[call.key] = call
                worker.send(_function_call(call))
            outcome = worker.receive(self._entry.timeout_seconds + _SECONDS_OF_GRACE)
            if outcome is None:
                oldest, *others = in_flight.values()
                save(oldest, _failure(worker.kill() or timeout_reason(self._entry.timeout_seconds)))
                waiting.extendleft(reversed(others))
                return
            if outcome.interrupted:
                raise KeyboardInterrupt
            if outcome.loaded:
                self._check_files(outcome)
            self._show_warnings(outcome)
            self._show_traceback(outcome)
            save(
                in_flight.pop(outcome.key),
                _failure(outcome.error) if outcome.error else Reply("ok", outcome.text),
            )

    def _check_files(self, outcome: CallOutcome) -> None:
        """Raise if the function's code has changed since the plan, and store which files it has loaded."""
        FunctionInspector(self._entry).refuse_if_changed(self._model)
        note_loaded(self._setup.source, self._model.store, outcome.loaded)

    def _show_warnings(self, outcome: CallOutcome) -> None:
        """Show the user the function's first few warnings. All else that it prints is only in the log."""
        for warning in outcome.warnings:
            if len(self._warnings_shown) < _WARNINGS_SHOWN:
                self._warnings_shown.add(warning)
                notice(f"{self._entry.name} warns: {warning}")

    def _show_traceback(self, outcome: CallOutcome) -> None:
        """Show the user a call's traceback, unless one with the same frames or enough others were shown."""
        if outcome.traceback is None or len(self._places_shown) == _TRACEBACKS_SHOWN:
            return
        place = "".join(line for line in outcome.traceback.splitlines() if line.startswith("  File "))
        if place not in self._places_shown:
            self._places_shown.add(place)
            notice(f"{self._entry.name} raised an exception, which costs that query.\n{outcome.traceback}")


class WorkerProcess:
    """A child process that runs the function, as the job sees it.

    It leads a process group, so that all that the function starts ends with it.
    """

    def __init__(self, setup: WorkerSetup) -> None:
        self._connection, theirs = Pipe()
        lifeline, self._lifeline = os.pipe()
        descriptors = theirs.fileno(), lifeline
        self._process = subprocess.Popen(
            [sys.executable, "-I", "-u", "-c", _WORKER, str(PACKAGE.parent), *map(str, descriptors)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            pass_fds=descriptors,
            start_new_session=True,
        )
        theirs.close()
        os.close(lifeline)
        self._relay = threading.Thread(target=_relay, args=[self._process.stdout], daemon=True)
        self._relay.start()
        # A stuck process reads nothing, and a long query must not hold up the job.
        self._sender = ThreadPoolExecutor(1)
        self._has_ended = False
        self.send(setup)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        try:
            if error_type is None:
                # It may have files to close or traces to send.
                self.send(None)
                with suppress(subprocess.TimeoutExpired):
                    self._process.wait(_SECONDS_OF_GRACE)
        finally:
            self.kill()
            os.close(self._lifeline)
            self._sender.shutdown(cancel_futures=True)
            self._connection.close()
            self._relay.join(_SECONDS_OF_GRACE)

    def send(self, message: WorkerSetup | FunctionCall | None) -> None:
        """Send a message to the process without waiting. None tells it to end."""
        self._sender.submit(self._connection.send, message)

    def receive(self, seconds: float) -> CallOutcome | None:
        """Return the next outcome, or None if the process has ended or sends none in time."""
        deadline = time.monotonic() + seconds
        try:
            # In short waits, since a Ctrl-C that comes just before one is noticed only when it ends.
            while (left := deadline - time.monotonic()) > 0:
                if self._connection.poll(min(left, 1)):
                    outcome: CallOutcome = self._connection.recv()
                    return outcome
        except (EOFError, OSError):
            self._has_ended = True
        return None

    def kill(self) -> str | None:
        """Kill its process group. If it had ended by itself, return how."""
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        status = self._process.wait()
        return f"its process ended with the status {status}" if self._has_ended else None


def _relay(output: IO[bytes]) -> None:
    """Copy what the function prints to the job's log. Libraries log URLs and tracebacks, with their keys."""
    with output:
        for line in output:
            sys.stderr.write(redacted(line.decode(errors="replace")))


def _function_call(call: Call) -> FunctionCall:
    """Return the question and the documents of a call, as the function is handed them.

    A judge or a writer gets its whole prompt as the question, and no documents.
    """
    if isinstance(call.payload, HelperPayload):
        return FunctionCall(call.key, call.text, [])
    documents = [
        Document("", language, 0, text, label=label).handed_over
        for text, (language, label) in zip(
            call.context, call.payload_as(AnswerPayload).documents, strict=True
        )
    ]
    return FunctionCall(call.key, call.question, documents)


def _failure(reason: str) -> Reply:
    """Return a failed reply, with a reason that holds no secret."""
    return Reply("failed", details={"error": reason, REDACTED: True})


def open_backend(model: Model) -> FunctionBackend:
    """Find the model's function. It is loaded when the first call is made."""
    assert isinstance(model.entry, PythonEntry)
    return FunctionBackend(model, model.entry)
