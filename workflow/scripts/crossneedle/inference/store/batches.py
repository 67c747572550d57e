"""A model's batches. Each step is on disk before the next is taken, so no batch is lost or bought twice."""

import time
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

from crossneedle.domain.calls import Limits
from crossneedle.domain.templates import Stop
from crossneedle.inference.store.journal import Journal, checked
from crossneedle.inference.store.keys import Identity
from crossneedle.inference.store.shapes import BATCH, BATCH_ITEM


@dataclass(frozen=True, slots=True)
class Item:
    """Enough of a request to read and bill its answer after the config has changed."""

    key: str
    answer_budget: int
    window: int | None
    stop: Stop | None
    fewest_tokens: int
    most_usd: float

    @property
    def limits(self) -> Limits:
        return Limits(self.answer_budget, self.window)


@dataclass
class Submission:
    id: str  # also of its reservation
    study: str  # which pays for it
    items: list[Item]
    tokens: int
    settings: dict[str, Any]  # a body of it, without the text
    file_id: str | None = None
    batch_id: str | None = None
    # When `create` was last about to be sent, in seconds since 1970.
    sent: float = 0.0


class Batches:
    def __init__(self, store: Path, identity: Identity) -> None:
        self.folder = store / "batches" / identity.digest[:24]
        self._journal = Journal(self.folder)

    def open(self) -> list[Submission]:
        merged: dict[str, dict[str, Any]] = {}
        for line in Journal(self.folder, BATCH).read_new():
            merged.setdefault(line["id"], {}).update(line)
        unfinished = [fields for fields in merged.values() if "items" in fields and "closed" not in fields]
        for fields in unfinished:
            items = (checked(item, BATCH_ITEM, self.folder) for item in fields["items"])
            fields["items"] = [Item(*item) for item in items if item]
        return [Submission(**fields) for fields in unfinished]

    def begin(self, submission: Submission) -> None:
        about = {name: getattr(submission, name) for name in ("study", "tokens", "settings")}
        self._note(submission, items=[astuple(item) for item in submission.items], **about)

    def uploaded(self, submission: Submission, file_id: str) -> None:
        submission.file_id, submission.sent = file_id, time.time()
        self._note(submission, file_id=file_id, sent=submission.sent)

    def created(self, submission: Submission, batch_id: str) -> None:
        submission.batch_id = batch_id
        self._note(submission, batch_id=batch_id)

    def end(self, submission: Submission) -> None:
        self._note(submission, closed=True)

    def close(self) -> None:
        self._journal.close()

    def _note(self, submission: Submission, **fields: object) -> None:
        self._journal.append({"id": submission.id, **fields}, durable=True)
