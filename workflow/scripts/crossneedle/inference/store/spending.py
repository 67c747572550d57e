"""Keep account of what a study has spent, across its models, processes and restarts.

The most that a call can cost is reserved before it is sent, and settled when its bill is known. A reservation
that a kill leaves open stays counted, since the provider may have billed it.
"""

import math
import threading
import time
import uuid
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from crossneedle.domain.hashing import text_digest
from crossneedle.inference.store.journal import Journal
from crossneedle.inference.store.shapes import SPENDING
from crossneedle.io.files import acquire_lock, locked

# Whole billionths of a dollar, so that a million additions leave no error.
_UNITS = 10**9
# Short, since every paid call waits for its turn at the accounts.
_LOCK_PAUSE = 0.002


def new_id() -> str:
    """Return a random id for a reservation, a batch or a writer."""
    return uuid.uuid4().hex[:20]


def _units(usd: float) -> int:
    """Return dollars as whole billionths, rounded up."""
    return math.ceil(round(usd * _UNITS, 3))


@dataclass
class _Claim:
    """A thread's wish to reserve money, which is granted or refused together with those of other threads."""

    call: str
    units: int
    cap: int | None
    model: str
    granted: bool | None = None


class Spending:
    """A study's account, which threads may share. Call `close` after reserving or settling."""

    def __init__(self, store: Path, study: str) -> None:
        self._study = study
        self._name = text_digest(study)[:24]
        self._journal = Journal(store / "spending" / self._name, SPENDING)
        # A file of their own, so that they need not wait while a reservation reaches the disk.
        self._settlements = Journal(self._journal.folder)
        self._claims: deque[_Claim] = deque()
        self._locks = store / "locks"
        self._writer = new_id()
        self._alive: ExitStack | None = None
        self._threads = threading.RLock()
        self._counted: dict[str, int] = {}
        self._settled: set[str] = set()
        self._writers_of_open: dict[str, str] = {}
        self._total = 0

    def total(self) -> float:
        """Return the dollars that count against the cap: all bills, and all open reservations."""
        with self._threads:
            self._refresh()
            return self._total / _UNITS

    def unsettled(self) -> float:
        """Return the dollars that are reserved for calls whose bill is not known."""
        with self._threads:
            self._refresh()
            return sum(self._counted[call] for call in self._writers_of_open) / _UNITS

    def reserve(self, call: str, usd: float, cap: float | None, model: str) -> bool:
        """Reserve `usd` for a call and return True, or return False if that would pass `cap`."""
        claim = _Claim(call, _units(usd), None if cap is None else _units(cap), model)
        self._claims.append(claim)
        with self._threads:
            if claim.granted is None:
                self._decide()
        return bool(claim.granted)

    def settle(self, call: str, usd: float) -> None:
        """Store a call's bill in place of its reservation. Of several bills the lowest stands."""
        self._settlements.append({"call": call, "spent": _units(usd)})

    def never_fits(self, usd: float, cap: float) -> bool:
        """Return whether `usd` would pass `cap`, while no running process has a call that may free money.

        Both are judged at one moment: between two looks, a whole call can be reserved and settled.
        """
        with self._alone():
            may_ease = any(map(self._is_running, set(self._writers_of_open.values())))
            return not may_ease and self._total + _units(usd) > _units(cap)

    def close(self) -> None:
        """Close the journals, and stop showing other processes that this one is running."""
        with self._threads:
            self._journal.close()
            self._settlements.close()
            if self._alive is not None:
                self._alive.close()
                self._alive = None

    def _decide(self) -> None:
        """Grant or refuse all threads' waiting claims at once, since a disk write outlasts a request."""
        with self._alone():
            claims = [self._claims.popleft() for _ in range(len(self._claims))]
            total, fitting = self._total, []
            for claim in claims:
                claim.granted = False
                if claim.cap is None or total + claim.units <= claim.cap:
                    total += claim.units
                    fitting.append(claim)
            if fitting and self._alive is None:
                self._alive = ExitStack()
                self._alive.callback(self._life_sign(self._writer).unlink, missing_ok=True)
                acquire_lock(self._life_sign(self._writer), self._alive)
            for claim in fitting:
                about = {"study": self._study, "model": claim.model, "writer": self._writer}
                line = {"call": claim.call, "reserved": claim.units, **about, "created_ns": time.time_ns()}
                self._journal.append(line, durable=claim is fitting[-1])
            for claim in fitting:
                claim.granted = True

    @contextmanager
    def _alone(self) -> Iterator[None]:
        """Lock the account against other threads and processes, and bring it up to date."""
        with self._threads, locked(self._locks / f"spending-{self._name}", pause=_LOCK_PAUSE):
            self._refresh()
            yield

    def _refresh(self) -> None:
        """Add the lines that have been written since the last call to the totals."""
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
        """Return the file that a writer keeps locked for as long as it runs."""
        return self._locks / f"spender-{writer}"

    def _is_running(self, writer: str) -> bool:
        sign = self._life_sign(writer)
        with ExitStack() as held:
            return writer == self._writer or (sign.exists() and not acquire_lock(sign, held))
