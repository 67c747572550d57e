"""Wait out a passing fault, and explain one that will not pass."""

import threading
import time
from collections.abc import Callable
from functools import cache
from typing import TypeVar, cast

import tenacity

from crossneedle.config.api import ApiEntry
from crossneedle.domain.errors import UserError
from crossneedle.inference.backends.openai.connection import Connection, key_variable
from crossneedle.inference.backends.openai.faults import Fault

_Result = TypeVar("_Result")

FIRST_PAUSE = 0.25
_LONGEST_PAUSE = 60.0
_TRIES_BEFORE_CONTACT = 3
_FEWEST_TRIES = 3
# Of a prompt whose reply is empty or broken. Each try may be billed.
TRIES_FOR_AN_ANSWER = 4


def backoff(state: tenacity.RetryCallState) -> float:
    """Half of it is random, so that calls which failed together do not return together."""
    half = FIRST_PAUSE / 2, _LONGEST_PAUSE / 2
    return (tenacity.wait_exponential(*half) + tenacity.wait_random_exponential(*half))(state)


class Stopping(Exception):
    """The job is ending, so this call is dropped."""


class Outage(UserError):
    """One call has failed for as long as the entry allows."""

    def __init__(self, message: str, fault: Fault) -> None:
        super().__init__(message)
        self.fault = fault


class Caller:
    """One model's connection, with its patience."""

    def __init__(self, model_id: str, entry: ApiEntry) -> None:
        self.connection = Connection(model_id, entry)
        self.stopping = threading.Event()
        self._model_id = model_id
        self._entry = entry

    def retried(self, call: Callable[[], _Result], *, patient: bool = True) -> _Result:
        """Raises the Fault that a retry cannot mend, or an Outage."""
        first_failure = cache(time.monotonic)

        def attempt() -> _Result:
            if self.stopping.is_set():
                raise Stopping
            return call()

        def pause(state: tenacity.RetryCallState) -> float:
            assert state.outcome is not None
            fault, since = cast(Fault, state.outcome.exception()), first_failure()
            return self._pause(
                fault, state, time.monotonic() - since, self._entry.retry_seconds if patient else 0
            )

        passing = tenacity.retry_if_exception(lambda error: isinstance(error, Fault) and error.passing)
        return tenacity.Retrying(retry=passing, wait=pause, sleep=self.sleep)(attempt)

    def sleep(self, seconds: float) -> None:
        self.stopping.wait(seconds)

    def _pause(
        self, fault: Fault, state: tenacity.RetryCallState, failing_for: float, patience: float
    ) -> float:
        """Raises where no pause will do."""
        tries = state.attempt_number
        if (
            fault.kind == "unreachable"
            and not self.connection.has_answered
            and tries >= _TRIES_BEFORE_CONTACT
        ):
            raise self.explained(fault) from None
        # A server's own figure is a minimum. One that keeps failing is given more.
        told = fault.retry_after is not None and tries <= _FEWEST_TRIES
        pause = max(0 if told else backoff(state), fault.retry_after or 0)
        if (fault.retry_after or 0) > max(self._entry.retry_seconds, _LONGEST_PAUSE):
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
                f"last with: {fault}\nThe answers so far are stored. {fix}",
                fault,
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
            ", and that `base_url` ends as the server wants, usually in /v1"
            if entry.base_url and not entry.api_version
            else ""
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
