"""The calls of the Batch API. `create` has no idempotency key, so it is never simply sent again."""

import json
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any

from crossneedle.core.errors import UserError
from crossneedle.inference.api.faults import Fault
from crossneedle.inference.api.retries import Caller
from crossneedle.store.batches import Batches, Submission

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
            for batch in self._listed(submission.sent - _CLOCK_ERROR):
                labelled = (batch.get("metadata") or {}).get(_LABEL) == submission.id
                if labelled or batch.get("input_file_id") == submission.file_id:
                    self._batches.created(submission, batch["id"])
                    return True
            if last_look:
                return False
            time.sleep(SECONDS_TO_APPEAR / _LOOKS_WHILE_WAITING)

    def look_up(self, submission: Submission) -> dict[str, Any]:
        try:
            return self._caller.retried(lambda: self._connection.get(f"/batches/{submission.batch_id}"))
        except Fault as fault:
            if fault.kind != "missing":
                raise
            raise UserError(
                f"An earlier run submitted the batch {submission.batch_id}, which {self._connection.url} "
                "does not show to this key.\nUse the server and the project's key that submitted it. To give "
                f"it up and pay for its requests again, delete {self._batches.folder}."
            ) from None

    def lines(self, file_id: str) -> list[dict[str, Any]] | None:
        """None if the provider has deleted the file."""
        try:
            return self._caller.retried(lambda: _parsed_lines(self._connection.download(file_id)))
        except Fault as fault:
            if fault.kind != "missing":
                raise
            return None

    def delete_input(self, submission: Submission) -> None:
        """It is large, and counts against the account's storage."""
        with suppress(Fault):
            if submission.file_id:
                self._connection.delete(submission.file_id)

    def _listed(self, since: float) -> Iterator[dict[str, Any]]:
        query: dict[str, object] = {"limit": 100}
        while True:
            page = self._caller.retried(lambda: self._page(query))
            yield from page["data"]
            if not page.get("has_more") or not page["data"] or page["data"][-1]["created_at"] < since:
                return
            query["after"] = page["data"][-1]["id"]

    def _page(self, query: dict[str, object]) -> dict[str, Any]:
        page = self._connection.get("/batches", **query)
        if not isinstance(page.get("data"), list):
            raise Fault("transient", "the list of batches had no data")
        return page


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
