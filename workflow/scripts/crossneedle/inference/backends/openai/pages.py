"""Tell an address that serves only pages, such as a gateway's login, from an API that now and then does."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from crossneedle.inference.backends.openai.budget import Budget
from crossneedle.inference.store.spending import new_id

_IN_A_ROW = 6


class Pages:
    """The replies with status 200 and no completion that precede a run's first completion."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._changing = threading.RLock()
        self._api_answered = False
        self._given_up = False
        self._started: dict[str, float] = {}
        self._counted: dict[str, float] = {}
        self._waived = 0.0

    @contextmanager
    def awaiting(self, call: str) -> Iterator[None]:
        with self._changing:
            self._started[call] = time.monotonic()
        try:
            yield
        finally:
            with self._changing:
                del self._started[call]

    def api_answered(self) -> None:
        with self._changing:
            self._api_answered = True
            self._counted.clear()
            if self._waived:
                # The pages came from an API after all, which may have billed them.
                self._budget.settle(new_id(), self._waived)
                self._waived = 0.0

    def add(self, call: str, usd: float) -> None:
        with self._changing:
            if not self._api_answered:
                self._counted[call] = usd
            if self._given_up:
                self.waive()

    def are_all_there_is(self, in_a_row: list[float]) -> bool:
        """`in_a_row` is when one request got each of its pages.

        A page comes sooner than a completion, so a call that is taking its time speaks for an API.
        """
        with self._changing:
            return len(in_a_row) >= _IN_A_ROW and all(
                start > in_a_row[-2] for start in self._started.values()
            )

    def give_up(self) -> bool:
        """False if an API has answered."""
        with self._changing:
            self._given_up = not self._api_answered
            self.waive()
            return self._given_up

    def hold_money(self) -> bool:
        with self._changing:
            return any(self._counted.values())

    def waive(self) -> None:
        with self._changing:
            for call, usd in self._counted.items():
                self._budget.settle(call, 0)
                self._waived += usd
            self._counted.clear()
