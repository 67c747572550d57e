"""What a study has spent, across its models, processes and restarts.

The most that a call can cost is reserved before it is sent, and settled when its bill is known. A
reservation that a kill leaves open stays counted, since the provider may have billed it.
"""

import fcntl
import math
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from crossneedle.core.hashing import text_digest
from crossneedle.core.locks import locked
from crossneedle.store.journal import Journal

# Whole billionths of a dollar, so that a million additions leave no error.
_UNITS = 10**9


def new_id() -> str:
    return uuid.uuid4().hex[:20]


def _units(usd: float) -> int:
    return math.ceil(round(usd * _UNITS, 3))


class Spending:
    """Safe to share between threads. Call `close` after reserving or settling."""

    def __init__(self, store: Path, study: str) -> None:
        self._study = study
        self._name = text_digest(study)[:24]
        self._journal = Journal(store / "spending" / self._name)
        self._locks = store / "locks"
        self._writer = new_id()
        self._alive: ExitStack | None = None
        self._threads = threading.RLock()
        self._counted: dict[str, int] = {}
        self._settled: set[str] = set()
        self._writers_of_open: dict[str, str] = {}
        self._total = 0

    def total(self) -> float:
        """All that counts against the cap: bills, and the most that calls with no known bill can cost."""
        with self._threads:
            self._refresh()
            return self._total / _UNITS

    def unsettled(self) -> float:
        with self._threads:
            self._refresh()
            return sum(self._counted[call] for call in self._writers_of_open) / _UNITS

    def reserve(self, call: str, usd: float, cap: float | None, model: str) -> bool:
        """False, with nothing reserved, if that would pass `cap`."""
        with self._alone():
            if cap is not None and self._total + _units(usd) > _units(cap):
                return False
            if self._alive is None:
                self._alive = ExitStack()
                self._alive.callback(self._life_sign(self._writer).unlink, missing_ok=True)
                self._alive.enter_context(locked(self._life_sign(self._writer), lambda: None))
            about = {"study": self._study, "model": model, "writer": self._writer}
            line = {"call": call, "reserved": _units(usd), **about, "created_ns": time.time_ns()}
            self._journal.append(line, durable=True)
            return True

    def settle(self, call: str, usd: float) -> None:
        """A call may be settled again as more becomes known. The lowest figure stands."""
        self._journal.append({"call": call, "spent": _units(usd)})

    def may_ease(self) -> bool:
        """Whether a running process still has a call to settle, which may free money."""
        with self._alone():
            return any(map(self._is_running, set(self._writers_of_open.values())))

    def close(self) -> None:
        with self._threads:
            self._journal.close()
            if self._alive is not None:
                self._alive.close()
                self._alive = None

    @contextmanager
    def _alone(self) -> Iterator[None]:
        with self._threads, locked(self._locks / f"spending-{self._name}", lambda: None):
            self._refresh()
            yield

    def _refresh(self) -> None:
        # Another run may settle what this one reserved, so the two lines come in either order.
        for line in self._journal.read_new():
            call, before = line["call"], self._counted.get(line["call"], 0)
            if "spent" in line:
                self._counted[call] = min(before, line["spent"]) if call in self._settled else line["spent"]
                self._settled.add(call)
                self._writers_of_open.pop(call, None)
            elif call not in self._settled:
                self._counted[call] = line["reserved"]
                self._writers_of_open[call] = line["writer"]
            self._total += self._counted[call] - before

    def _life_sign(self, writer: str) -> Path:
        return self._locks / f"spender-{writer}"

    def _is_running(self, writer: str) -> bool:
        if writer == self._writer:
            return True
        try:
            with self._life_sign(writer).open() as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except OSError as error:
            return isinstance(error, BlockingIOError)
        return False
