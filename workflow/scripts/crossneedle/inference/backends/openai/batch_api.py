"""Create and find batches through the Batch API, and read their results.

`create` has no idempotency key, so it is sent again only once the list of batches shows that it made none.
"""

import json
import math
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import IO

from crossneedle.domain.calls import Reply
from crossneedle.domain.errors import UserError
from crossneedle.inference.backends.openai.bodies import BodyBuilder, Json, sent_details
from crossneedle.inference.backends.openai.budget import Budget
from crossneedle.inference.backends.openai.connection import Connection
from crossneedle.inference.backends.openai.faults import Fault, classify_error
from crossneedle.inference.backends.openai.replies import (
    as_shortened,
    field_at,
    read_completion,
    read_usage,
    reply_to_fault,
)
from crossneedle.inference.store.batches import Batches, Item, Submission

# How long after `create` a batch may still be missing from the list.
SECONDS_TO_APPEAR = 60.0
_LOOKS_WHILE_WAITING = 30
_CLOCK_ERROR = 24 * 3600
_LABEL = "crossneedle"


class BatchApi:
    """A client of the Batch API that writes each step to the store before it takes the next."""

    def __init__(self, connection: Connection, batches: Batches, path: str) -> None:
        self._connection = connection
        self._batches = batches
        self.endpoint = f"/v1{path}"
        # The last `create` may have made a batch of which we have no id.
        self.in_doubt = False

    def create(self, submission: Submission, file: IO[bytes]) -> None:
        """Upload the requests in `file`, create their batch at most once, and note its id."""
        try:
            file_id = self._connection.upload(file)
        except Fault as fault:
            if fault.kind != "missing":
                raise
            raise UserError(
                f"{self._connection.url} has no Batch API: {fault}\nSet `mode: live` in the model's entry."
            ) from None

        def attempt(send: Callable[[], Json]) -> None:
            if self.in_doubt and self.find(submission):
                return
            self._batches.uploaded(submission, file_id)
            try:
                self._batches.created(submission, str(send()["id"]))
            except Fault as fault:
                self.in_doubt = fault.is_temporary and fault.kind != "unreachable" and fault.status != 429
                raise

        body = {
            "input_file_id": file_id,
            "endpoint": self.endpoint,
            "completion_window": "24h",
            "metadata": {_LABEL: submission.id},
        }
        self._connection.post("/batches", body, ["id"], attempt)
        self.in_doubt = False

    def find(self, submission: Submission) -> bool:
        """Return whether a `create` whose reply never came made a batch, and note the batch's id."""
        while True:
            is_last_look = time.time() >= submission.sent + SECONDS_TO_APPEAR
            if batch_id := self._id_in_the_list(submission):
                self._batches.created(submission, batch_id)
                return True
            if is_last_look:
                return False
            time.sleep(SECONDS_TO_APPEAR / _LOOKS_WHILE_WAITING)

    def retrieve(self, submission: Submission) -> Json:
        """Return the provider's record of a batch, with its status and the ids of its result files."""
        try:
            return self._connection.get(f"/batches/{submission.batch_id}", ["status"])
        except Fault as fault:
            if fault.kind != "missing":
                raise
            raise UserError(
                f"An earlier run submitted the batch {submission.batch_id}, which {self._connection.url} "
                "does not show to this key.\nUse the server and the project's key that submitted it. To give "
                f"it up and pay for its requests again, delete {self._batches.folder}."
            ) from None

    def download_lines(self, file_id: str) -> list[Json] | None:
        """Return the lines of a result file, or None if the provider has deleted it."""
        try:
            return self._connection.download(file_id, _parse_result_lines)
        except Fault as fault:
            if fault.kind != "missing":
                raise
            return None

    def _id_in_the_list(self, submission: Submission) -> str | None:
        """Return the id of the submission's batch in the provider's list, which has the newest first.

        The SDK's own paging takes a damaged page for the end of the list, which would buy a batch twice.
        """
        after = ""
        while True:
            page = self._connection.get(f"/batches?limit=100{after}", ["data"])
            for batch in page["data"]:
                is_labelled = field_at(batch, "metadata", _LABEL) == submission.id
                if is_labelled or batch.get("input_file_id") == submission.file_id:
                    return str(batch["id"])
                if (batch.get("created_at") or math.inf) < submission.sent - _CLOCK_ERROR:
                    return None
            if not (page.get("has_more") and page["data"]):
                return None
            after = f"&after={page['data'][-1]['id']}"


@dataclass
class BatchResults:
    """The replies and the faults of a finished batch's requests, and what they cost."""

    replies: list[tuple[Item, Reply]] = field(default_factory=list)
    faults: list[tuple[Item, Fault]] = field(default_factory=list)
    cost: float = 0.0


def read_results(
    submission: Submission, lines: Iterable[Json], budget: Budget, bodies: BodyBuilder
) -> BatchResults:
    """Return what the lines of a batch's output and error files say about each of its requests."""
    results = BatchResults()
    items = {item.key: item for item in submission.items}
    for line in lines:
        if (item := items.pop(line["custom_id"], None)) is None:
            continue
        limits = bodies.limits(item.limits, submission.settings)
        details = sent_details(submission.settings, item.limits, limits)
        details |= {"tier": "batch", "batch": submission.batch_id}
        try:
            completion = _completion_in(line)
        except Fault as fault:
            if rejection := reply_to_fault(fault, details):
                results.replies.append((item, rejection))
                results.cost += item.most_usd if fault.kind == "cut_off" else 0
            else:
                results.faults.append((item, fault))
            continue
        cost = budget.bill(read_usage(completion), "batch", limits.answer_budget, item.most_usd)
        results.cost += cost
        details["cost_usd"] = cost if budget.tariff else None
        reply = read_completion(completion, limits, item.stop, details)
        was_cut = reply.status != "failed" and (reply.prompt_tokens or math.inf) < item.fewest_tokens
        results.replies.append((item, as_shortened(reply) if was_cut else reply))
    return results


def _completion_in(line: Json) -> Json:
    """Return the completion in a line of a result file, or raise the line's Fault."""
    response, error = line.get("response"), line.get("error")
    if isinstance(response, dict):
        status, body = response.get("status_code") or 200, response.get("body")
        if status == 200 and isinstance(body, dict) and (body.get("choices") or not body.get("error")):
            return body
        raise classify_error(status, body)
    fault = classify_error(400, error)
    # An error with no response is the batch's and not the request's, unless it says otherwise.
    raise Fault("transient", str(fault)) if fault.kind == "rejected" else fault


def _parse_result_lines(text: str) -> list[Json]:
    """Return the JSON lines of a result file, or raise a temporary Fault if it came damaged."""
    try:
        # Not splitlines: an answer may hold a character that it takes for a line's end.
        lines = [json.loads(line) for line in text.split("\n") if line.strip()]
    except ValueError:
        lines = []
    if not lines or not all(isinstance(line, dict) and "custom_id" in line for line in lines):
        raise Fault("transient", "a batch's results came damaged")
    return lines
