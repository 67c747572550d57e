"""The `python` back end: it calls a user's own function, plain or async."""

import asyncio
import inspect
import sys
import threading
import traceback
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.util import module_from_spec, spec_from_file_location
from typing import Any

from crossneedle.config.systems import PythonEntry
from crossneedle.domain.calls import Call, Reply
from crossneedle.domain.errors import UserError, suggestion
from crossneedle.domain.trials import Document
from crossneedle.inference.backends.system_files import refuse_if_changed
from crossneedle.inference.protocol import Model, Save
from crossneedle.io.notices import notice

_TRACEBACKS_SHOWN = 3
_LONGEST_REASON = 300
_SIGNATURE = "(question: str, documents: list[dict]) -> str"
# What their code may raise, short of an interrupt.
_FAULTS = (Exception, SystemExit, asyncio.CancelledError)


class FunctionBackend:
    def __init__(self, entry: PythonEntry) -> None:
        self._entry = entry
        self._function = _loaded(entry)
        self._saving = threading.Lock()
        self._places_shown: set[object] = set()

    def answer(self, requests: Sequence[Call], save: Save) -> None:
        def keep(request: Call, result: object) -> None:
            with self._saving:
                save(request, self._reply(result))

        function = inspect.unwrap(self._function)
        if any(map(inspect.iscoroutinefunction, (self._function, function, type(function).__call__))):
            asyncio.run(self._awaited(requests, keep))
        elif self._entry.concurrency == 1:
            # In the thread that loaded it, which some libraries insist on.
            for request in requests:
                keep(request, self._called(request))
        else:
            with ThreadPoolExecutor(self._entry.concurrency) as threads:
                list(threads.map(lambda request: keep(request, self._called(request)), requests))

    def _called(self, request: Call) -> object:
        """What it returned, or raised."""
        documents = [
            Document("", language, 0, text, label=label).handed_over
            for text, (language, label) in zip(request.context, request.facts["documents"], strict=True)
        ]
        try:
            return self._function(request.question, documents)
        except _FAULTS as error:
            return error

    async def _awaited(self, requests: Sequence[Call], keep: Callable[[Call, object], None]) -> None:
        waiting, whole = iter(requests), asyncio.current_task()

        async def work() -> None:
            for request in waiting:
                result = self._called(request)
                try:
                    result = await result if inspect.isawaitable(result) else result
                except _FAULTS as error:
                    if whole and whole.cancelling():
                        raise
                    result = error
                keep(request, result)

        await asyncio.gather(*(work() for _ in range(self._entry.concurrency)))

    def _reply(self, result: object) -> Reply:
        if isinstance(result, str):
            return Reply("ok", result)
        if not isinstance(result, BaseException):
            return Reply("failed", details={"error": f"it returned {type(result).__name__}, and not str"})
        place = (
            type(result),
            *((one.filename, one.lineno) for one in traceback.extract_tb(result.__traceback__)),
        )
        if place not in self._places_shown and len(self._places_shown) < _TRACEBACKS_SHOWN:
            self._places_shown.add(place)
            notice(
                f"{self._entry.name} raised an exception, which costs that query.\n{_their_traceback(result)}"
            )
        return Reply("failed", details={"error": f"{type(result).__name__}: {result}"[:_LONGEST_REASON]})


def _loaded(entry: PythonEntry) -> Callable[..., Any]:
    path = entry.path.absolute()
    # As when it is run as a script, so that it can import its neighbours.
    sys.path.insert(0, str(path.parent))
    name = path.stem if path.stem not in sys.modules else f"{path.stem}_under_audit"
    spec = spec_from_file_location(name, path)
    assert spec is not None
    module = sys.modules[name] = module_from_spec(spec)
    try:
        # Not through its cached bytecode, which misses an edit made within the same second.
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    except _FAULTS as error:
        where = f"\nIt runs in {sys.executable}. Install what it needs there." * isinstance(
            error, ImportError
        )
        raise UserError(f"{entry.path} could not be loaded.\n{_their_traceback(error)}{where}") from None
    if not callable(function := getattr(module, entry.function, None)):
        raise UserError(
            f"{entry.path} has no function {entry.function}.{suggestion(entry.function, vars(module))} "
            f"It needs `def {entry.function}{_SIGNATURE}`."
        )
    try:
        inspect.signature(function).bind("", [])
    except TypeError as error:
        raise UserError(f"{entry.name} must take {_SIGNATURE}, but: {error}.") from None
    return function  # type: ignore[no-any-return]


def _their_traceback(error: BaseException) -> str:
    """Without our own frame."""
    frames = error.__traceback__ and error.__traceback__.tb_next
    return "".join(traceback.format_exception(type(error), error, frames)).rstrip()


def open_backend(model: Model) -> FunctionBackend:
    assert isinstance(model.entry, PythonEntry)
    backend = FunctionBackend(model.entry)
    refuse_if_changed(model, model.entry)
    return backend
