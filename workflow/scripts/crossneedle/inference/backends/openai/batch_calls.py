"""The calls of the Batch API. `create` has no idempotency key, so it is never simply sent again."""

import json
import math
import time
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, TypeVar

from crossneedle.domain.errors import UserError
from crossneedle.inference.backends.openai.faults import Fault
from crossneedle.inference.backends.openai.retries import Caller
from crossneedle.inference.store.batches import Batches, Submission

_Result = TypeVar("_Result")

# How long after `create` a batch may still be missing from the list.
SECONDS_TO_APPEAR = 60.0
_LOOKS_WHILE_WAITING = 30
_CLOCK_ERROR = 24 * 3600
_LABEL = "crossneedle"


class BatchCalls:
    def __init__(self, caller: Caller, batches: Batches, path: str) -> None:
        self._caller = caller
        self._connection = caller.connection
        self._batches = batches
        self.endpoint = f"/v1{path}"
        # The last `create` may have made a batch of which we have no id.
        self.in_doubt = False

    def upload(self, file: IO[bytes]) -> str:
        try:
            return self._caller.retried(lambda: _id_in(self._connection.upload(file)))
        except Fault as fault:
            if fault.kind != "missing":
                raise
            raise UserError(
                f"{self._connection.url} has no Batch API: {fault}\nSet `mode: live` in the model's entry."
            ) from None

    def create(self, submission: Submission, file_id: str) -> None:
        body = {
            "input_file_id": file_id,
            "endpoint": self.endpoint,
            "completion_window": "24h",
            "metadata": {_LABEL: submission.id},
        }

        def attempt() -> None:
            if self.in_doubt and self.find(submission):
                return
            self._batches.uploaded(submission, file_id)
            try:
                self._batches.created(submission, _id_in(self._connection.post("/batches", body)))
            except Fault as fault:
                self.in_doubt = fault.after_arrival and fault.status != 429
                raise

        self._caller.retried(attempt)
        self.in_doubt = False

    def find(self, submission: Submission) -> bool:
        """Look for the batch of a `create` whose reply never came, and note its id."""
        while True:
            last_look = time.time() >= submission.sent + SECONDS_TO_APPEAR
            if batch_id := self._caller.retried(lambda: self._listed(submission)):
                self._batches.created(submission, batch_id)
                return True
            if last_look:
                return False
            time.sleep(SECONDS_TO_APPEAR / _LOOKS_WHILE_WAITING)

    def look_up(self, submission: Submission) -> dict[str, Any]:
        batch = self._unless_missing(lambda: self._connection.get(f"/batches/{submission.batch_id}"))
        if batch is None:
            raise UserError(
                f"An earlier run submitted the batch {submission.batch_id}, which {self._connection.url} "
                "does not show to this key.\nUse the server and the project's key that submitted it. To give "
                f"it up and pay for its requests again, delete {self._batches.folder}."
            )
        return batch

    def lines(self, file_id: str) -> list[dict[str, Any]] | None:
        """None if the provider has deleted the file."""
        return self._unless_missing(lambda: _parsed_lines(self._connection.download(file_id)))

    def delete_input(self, submission: Submission) -> None:
        """It is large, and counts against the account's storage."""
        with suppress(Fault):
            if submission.file_id:
                self._connection.delete(submission.file_id)

    def _listed(self, submission: Submission) -> str | None:
        for batch in self._connection.batches():
            labelled = (batch.get("metadata") or {}).get(_LABEL) == submission.id
            if labelled or batch.get("input_file_id") == submission.file_id:
                return str(batch["id"])
            if (batch.get("created_at") or math.inf) < submission.sent - _CLOCK_ERROR:
                break
        return None

    def _unless_missing(self, call: Callable[[], _Result]) -> _Result | None:
        try:
            return self._caller.retried(call)
        except Fault as fault:
            if fault.kind != "missing":
                raise
            return None


def _id_in(reply: dict[str, Any]) -> str:
    if not isinstance(reply.get("id"), str):
        raise Fault("transient", "the reply had no id")
    return str(reply["id"])


def _parsed_lines(text: str) -> list[dict[str, Any]]:
    try:
        # Not splitlines: an answer may hold a character that it takes for a line's end.
        lines = [json.loads(line) for line in text.split("\n") if line.strip()]
    except ValueError:
        lines = []
    if not lines or not all(isinstance(line, dict) and "custom_id" in line for line in lines):
        raise Fault("transient", "a batch's results came damaged")
    return lines
