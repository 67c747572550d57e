"""Store one model's replies, and decide which of them still count.

They are stored under an identity, which is the model's name, revision and settings. A record settles a call
if asking again would give nothing better.
"""

import time
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from crossneedle.config.base import Entry
from crossneedle.config.entries import ENTRY_TYPES
from crossneedle.domain.calls import Limits, Reply
from crossneedle.domain.reasoning import is_unfinished, visible_text
from crossneedle.domain.vocabulary import Status
from crossneedle.inference.store.journal import Journal, writing_to
from crossneedle.inference.store.keys import ATTENTION, KNOCKOUT, Identity
from crossneedle.inference.store.shapes import ANSWER
from crossneedle.io.files import read_json, write_json

EMPTY = "the reply was empty"
ONLY_REASONING = "the reply held reasoning and no answer"
# The detail which says that a function's exception was stored without its secrets.
REDACTED = "redacted"
# For each kind of record that has no text, the detail that it has instead.
_FINDINGS = {"margin": "log_probabilities", ATTENTION: "attention", KNOCKOUT: "texts"}


def judged(reply: Reply) -> Reply:
    """Return the reply with the status that its text deserves: only a visible answer stays `ok`.

    This is the one rule for the replies of every back end, new or stored.
    """
    if reply.status != "ok":
        return reply
    status, reason = _verdict(reply.text)
    if status == "ok":
        return reply
    return replace(reply, status=status, details=reply.details | ({"error": reason} if reason else {}))


def _without_secrets(line: dict[str, Any]) -> dict[str, Any]:
    """Cut a function's exception down to its type, where an earlier release stored the whole message."""
    details = line.get("details", {})
    if "error" not in details or details.get(REDACTED):
        return line
    return line | {"details": details | {"error": details["error"].partition(":")[0]}}


def is_blank(text: str) -> bool:
    """Return whether the text holds only spaces, control characters and formatting characters."""
    return all(letter.isspace() or unicodedata.category(letter) in ("Cc", "Cf") for letter in text)


@lru_cache(maxsize=2**12)
def _verdict(text: str) -> tuple[Status, str]:
    """Return the status of a reply with this text, and the reason if it is `failed`."""
    if is_unfinished(text):
        return "cut_off", ""
    if is_blank(visible_text(text)):
        return "failed", EMPTY if is_blank(text) else ONLY_REASONING
    return "ok", ""


@dataclass(frozen=True, slots=True)
class Record:
    """A stored reply, with the limits under which it was made and its time."""

    reply: Reply
    limits: Limits
    created_ns: int

    @property
    def finished(self) -> bool:
        """Whether the model ended by itself, with an answer or a refusal."""
        return self.reply.status in ("ok", "refused")

    def settles(self, limits: Limits) -> bool:
        """Return whether asking again under `limits` would give nothing better."""
        if self.finished:
            return True
        if self.reply.status == "failed":
            return False
        if self.reply.status == "cut_off" and not self.reply.details.get("cut_by_window"):
            return limits.answer_budget <= self.limits.answer_budget
        if not self._window_no_wider(limits.window):
            return False
        return self.reply.status == "cut_off" or limits.answer_budget >= self.limits.answer_budget

    def _window_no_wider(self, window: int | None) -> bool:
        """Return whether `window` is known to be at most the one that this reply had."""
        if window == self.limits.window:
            return True
        then = self.limits.window or self.reply.details.get("window")
        return window is not None and then is not None and window <= then


_REPLY_FIELDS = tuple(reply_field.name for reply_field in fields(Reply))


def journal_of(store: Path, identity: Identity) -> Journal:
    """Return the journal that holds an identity's records."""
    return Journal(store / "answers" / identity.digest[:24], ANSWER)


class Answers:
    """The stored records of one identity. Nothing is read until `refresh` is called."""

    def __init__(self, store: Path, identity: Identity) -> None:
        self.identity = identity
        self._entry_type = ENTRY_TYPES.get(identity.backend, Entry)
        self._journal = journal_of(store, identity)
        self._records: dict[str, list[Record]] = {}
        self._described = False

    def refresh(self) -> "Answers":
        """Read the records that have been written since the last call, and return this object."""
        for line in self._journal.read_new():
            safe = _without_secrets(line) if self._entry_type.runs_users_code else line
            reply = Reply(**{name: safe[name] for name in _REPLY_FIELDS if name in safe})
            if self.identity.kind not in _FINDINGS:
                reply = judged(reply)
            elif reply.status == "ok" and _FINDINGS[self.identity.kind] not in reply.details:
                continue
            record = Record(reply, Limits(line["answer_budget"], line.get("window")), line["created_ns"])
            self._records.setdefault(line["key"], []).append(record)
        return self

    def __iter__(self) -> Iterator[Record]:
        return (record for records in self._records.values() for record in records)

    def settled(self, key: str, limits: Limits) -> Reply | None:
        """Return the reply that counts for `key` under `limits`, or None if the call must still be made."""
        record = self.standing(key, limits)
        return record.reply if record else None

    def standing(self, key: str, limits: Limits) -> Record | None:
        """Return the record that counts for `key` under `limits`, or None if the call must still be made.

        That is the earliest finished one, or else the earliest that settles the call, or else the last
        failure of a call that has been given up.
        """
        records = self._records.get(key, ())
        if settling := [record for record in records if record.settles(limits)]:
            return min(settling, key=lambda record: (not record.finished, record.created_ns))
        return self.latest(key, "failed") if records and self._has_failed_for_good(records) else None

    def failure(self, key: str) -> Reply | None:
        """Return the latest reply to `key` that failed, if any did."""
        record = self.latest(key, "failed")
        return record.reply if record else None

    def latest(self, key: str, status: Status | None = None) -> Record | None:
        """Return the last record of `key`, whether or not it counts. With `status`, the last that has it."""
        records = (one for one in self._records.get(key, ()) if status in (None, one.reply.status))
        return max(records, key=lambda record: record.created_ns, default=None)

    def _has_failed_for_good(self, records: Sequence[Record]) -> bool:
        """Return whether a call with these records has failed too often to be made again."""
        if self._entry_type.has_passing_faults:
            return False
        # A local model repeats itself, so it is not loaded a third time. A translator has other attempts.
        allowed = 0 if self.identity.kind == "translation" else 1
        return sum(record.reply.status == "failed" for record in records) > allowed

    def prepare(self) -> None:
        """Raise as `add` would if the store cannot be written to, but before anything is paid for."""
        self._journal.check_writable()
        self._describe()

    def add(self, key: str, limits: Limits, reply: Reply) -> None:
        """Store a reply. This object sees it after the next `refresh`."""
        line = {name: getattr(reply, name) for name in _REPLY_FIELDS}
        line |= {"answer_budget": limits.answer_budget, "window": limits.window}
        known = {name: value for name, value in line.items() if value is not None}
        self._journal.append({"key": key, "created_ns": time.time_ns(), **known})
        self._describe()

    def close(self) -> None:
        """Flush what was added to disk."""
        self._journal.close()

    def _describe(self) -> None:
        """Write the identity as model.json beside its records, once."""
        if not self._described:
            with writing_to(self._journal.folder):
                write_json(self._journal.folder / "model.json", self.identity.declared, indent=2)
            self._described = True


def stored_identities(store: Path, kind: str, backend: str) -> Iterator[tuple[Identity, int]]:
    """Yield each identity of this kind and back end that has records, with the time of its first one."""
    for description in sorted(store.glob("answers/*/model.json")):
        try:
            identity = Identity(**read_json(description))
        except (ValueError, TypeError):  # A damaged description hides only its own model.
            continue
        if (identity.kind, identity.backend) != (kind, backend):
            continue
        if first := next(Journal(description.parent, ANSWER).read_new(), None):
            yield identity, first["created_ns"]
