"""Wait out a passing fault, and explain one that will not pass."""

import random
import threading
import time
from collections.abc import Callable
from typing import TypeVar

from crossneedle.config.api import ApiEntry
from crossneedle.core.errors import UserError
from crossneedle.inference.api.connection import Connection, key_variable
from crossneedle.inference.api.faults import Fault

_Result = TypeVar("_Result")

FIRST_PAUSE = 0.25
_LONGEST_PAUSE = 60.0
_TRIES_BEFORE_CONTACT = 3
_FEWEST_TRIES = 3


class Stopping(Exception):
    """The job is ending, so this call is dropped."""


class Outage(UserError):
    """One call has failed for as long as the entry allows."""


class Caller:
    """One model's connection, with its patience."""

    def __init__(self, model_id: str, entry: ApiEntry) -> None:
        self.connection = Connection(model_id, entry)
        self.stopping = threading.Event()
        self._model_id = model_id
        self._entry = entry

    def retried(self, call: Callable[[], _Result]) -> _Result:
        """Raises the Fault that a retry cannot mend, or an Outage."""
        first_failure, tries = None, 0
        while not self.stopping.is_set():
            try:
                return call()
            except Fault as fault:
                if not fault.passing:
                    raise
                tries += 1
                first_failure = first_failure or time.monotonic()
                self.stopping.wait(self._pause(fault, tries, time.monotonic() - first_failure))
        raise Stopping

    def _pause(self, fault: Fault, tries: int, failing_for: float) -> float:
        if (
            fault.kind == "unreachable"
            and not self.connection.has_answered
            and tries >= _TRIES_BEFORE_CONTACT
        ):
            raise self.explained(fault) from None
        backoff = min(FIRST_PAUSE * 2 ** min(tries - 1, 20), _LONGEST_PAUSE) * random.uniform(0.5, 1)
        # A server's own figure is a minimum. One that keeps failing is given more.
        pause = fault.retry_after if fault.retry_after is not None and tries <= _FEWEST_TRIES else backoff
        pause = max(pause, fault.retry_after or 0)
        patience = self._entry.retry_seconds
        if (fault.retry_after or 0) > max(patience, _LONGEST_PAUSE):
            raise UserError(
                f"{self._model_id}: the server asks us to wait {pause / 60:,.0f} minutes: {fault}\n"
                "The answers so far are stored. Run again then, or raise `retry_seconds` in its entry."
            ) from None
        if tries >= _FEWEST_TRIES and failing_for >= patience:
            fix = (
                "The requests in flight do not fit the server's context together: lower `concurrency` in the "
                "model's entry, or start the server with a longer window."
                if fault.kind == "crowded"
                else "Run again when the server is well, or raise `retry_seconds` in the model's entry."
            )
            raise Outage(
                f"{self._model_id}: {self.connection.url} failed {tries} times in {failing_for:,.0f} s, "
                f"last with: {fault}\nThe answers so far are stored. {fix}"
            ) from None
        print(f"{self._model_id}: {fault}. Trying again in {pause:.1f} s.", flush=True)
        return pause

    def no_api(self, pages: int) -> UserError:
        address = "`base_url`" if self._entry.base_url else "OPENAI_BASE_URL, if it is set,"
        return UserError(
            f"{self._model_id}: {self.connection.url} gave no completion, but a web page or the like {pages} "
            f"times in a row. These do not count against the cap.\nCheck that {address} ends as the server "
            "wants, usually in /v1, and that no login page stands before it."
        )

    def explained(self, fault: Fault) -> UserError:
        entry, url, variable = self._entry, self.connection.url, key_variable(self._entry)
        if fault.kind == "key":
            # What the server said is left out, since it often repeats part of the key.
            status = f"HTTP {fault.status}"
            return UserError(
                f"{self._model_id}: {url} does not accept the key in {variable} ({status}).\n"
                f"Set {variable} to a key that may use {entry.name}, and run again."
                if variable
                else f"{self._model_id}: {url} wants a key ({status}).\n"
                "Put it in an environment variable, and name that with `api_key_env` in the model's entry."
            )
        on_a_server = (
            ", and that `base_url` ends as the server wants, usually in /v1" if entry.base_url else ""
        )
        cause, fix = {
            "unreachable": (
                f"nothing answers at {url}",
                "Start the server, or correct `base_url`." if entry.base_url else "Check the network.",
            ),
            "quota": (
                "the account has no quota left",
                "Add credit or raise the provider's limit, and run again. The answers so far are stored.",
            ),
            "rate_too_low": (
                "one prompt is more than the account may send in a minute",
                "Ask the provider for a higher rate limit, set `mode: batch`, or use a smaller size.",
            ),
            "missing": (f"{url} does not serve {entry.name}", f"Check the entry's `name`{on_a_server}."),
        }.get(
            fault.kind, ("the server rejects the request", "Change the setting that it names in the entry.")
        )
        return UserError(f"{self._model_id}: {cause}: {fault}\n{fix}")
