"""Record a model's API batches. Each step is on disk before the next, so none is lost or bought twice."""

import time
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

from crossneedle.domain.calls import Limits
from crossneedle.domain.vocabulary import Stop
from crossneedle.inference.store.journal import Journal, checked
from crossneedle.inference.store.keys import Identity
from crossneedle.inference.store.shapes import BATCH, BATCH_ITEM


@dataclass(frozen=True, slots=True)
class Item:
    """One call of a batch, with enough to read and bill its reply after the config has changed."""

    key: str
    answer_budget: int
    window: int | None
    stop: Stop | None
    fewest_tokens: int
    most_usd: float

    @property
    def limits(self) -> Limits:
        """The answer budget and window with which the call was sent."""
        return Limits(self.answer_budget, self.window)


@dataclass
class Submission:
    """A batch, with how far its upload and creation have come."""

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
    """The stored batches of one identity."""

    def __init__(self, store: Path, identity: Identity) -> None:
        self.folder = store / "batches" / identity.digest[:24]
        self._journal = Journal(self.folder)

    def open(self) -> list[Submission]:
        """Return the batches that have been begun and not ended."""
        merged = Journal(self.folder, BATCH).merged_by_id()
        unfinished = [fields for fields in merged if "items" in fields and "closed" not in fields]
        for fields in unfinished:
            items = (checked(item, BATCH_ITEM, self.folder) for item in fields["items"])
            fields["items"] = [Item(*item) for item in items if item]
        return [Submission(**fields) for fields in unfinished]

    def begin(self, submission: Submission) -> None:
        """Store a batch and its calls, before anything is sent."""
        about = {name: getattr(submission, name) for name in ("study", "tokens", "settings")}
        self._note(submission, items=[astuple(item) for item in submission.items], **about)

    def uploaded(self, submission: Submission, file_id: str) -> None:
        """Store the id of the batch's uploaded file, and that its creation is about to be requested."""
        submission.file_id, submission.sent = file_id, time.time()
        self._note(submission, file_id=file_id, sent=submission.sent)

    def created(self, submission: Submission, batch_id: str) -> None:
        """Store the id that the provider gave the batch."""
        submission.batch_id = batch_id
        self._note(submission, batch_id=batch_id)

    def end(self, submission: Submission) -> None:
        """Store that the batch needs no more attention."""
        self._note(submission, closed=True)

    def close(self) -> None:
        """Close the journal's file."""
        self._journal.close()

    def _note(self, submission: Submission, **fields: object) -> None:
        """Append these fields of a batch to the journal, and flush them to disk."""
        self._journal.append({"id": submission.id, **fields}, durable=True)
