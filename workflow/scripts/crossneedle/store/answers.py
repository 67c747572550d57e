"""One model's stored answers, and the rule for which of them still count."""

import time
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from crossneedle.core.files import write_json
from crossneedle.core.vocabulary import Status
from crossneedle.store.journal import Journal
from crossneedle.store.keys import Identity


@dataclass(frozen=True, slots=True)
class Reply:
    """What a back end made of one request. Token counts are None where it gives none."""

    status: Status
    text: str = ""
    prompt_tokens: int | None = None
    cached_tokens: int | None = None
    answer_tokens: int | None = None
    # Recorded and never keyed: what `auto` became, versions, cost.
    details: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Limits:
    """Recorded with an answer and not keyed, so that a change asks again only what it could mend."""

    answer_budget: int
    window: int | None  # as declared; None is the model's own


@dataclass(frozen=True, slots=True)
class Record:
    reply: Reply
    limits: Limits
    created_ns: int

    @property
    def finished(self) -> bool:
        return self.reply.status in ("ok", "refused")

    def settles(self, limits: Limits) -> bool:
        """Whether asking again under `limits` would give nothing better."""
        if self.finished:
            return True
        if self.reply.status == "cut_off" and not self.reply.details.get("cut_by_window"):
            return limits.answer_budget <= self.limits.answer_budget
        if not self._window_no_wider(limits.window):
            return False
        return self.reply.status == "cut_off" or limits.answer_budget >= self.limits.answer_budget

    def _window_no_wider(self, window: int | None) -> bool:
        if window == self.limits.window:
            return True
        then = self.limits.window or self.reply.details.get("window")
        return window is not None and then is not None and window <= then


_REPLY_FIELDS = tuple(reply_field.name for reply_field in fields(Reply))


class Answers:
    """The records of one identity. Reading is lazy: call `refresh` to see what has been written."""

    def __init__(self, store: Path, identity: Identity) -> None:
        self._identity = identity
        self._journal = Journal(store / "answers" / identity.digest[:24])
        self._records: dict[str, list[Record]] = {}
        self._described = False

    def refresh(self) -> "Answers":
        for line in self._journal.read_new():
            reply = Reply(**{name: line[name] for name in _REPLY_FIELDS if name in line})
            record = Record(reply, Limits(line["answer_budget"], line.get("window")), line["created_ns"])
            self._records.setdefault(line["key"], []).append(record)
        return self

    def settled(self, key: str, limits: Limits) -> Reply | None:
        """The answer that stands: the earliest finished one, or else the earliest that settles `key`."""
        settling = [record for record in self._records.get(key, ()) if record.settles(limits)]
        if not settling:
            return None
        return min(settling, key=lambda record: (not record.finished, record.created_ns)).reply

    def add(self, key: str, limits: Limits, reply: Reply) -> None:
        line = {name: getattr(reply, name) for name in _REPLY_FIELDS}
        line |= {"answer_budget": limits.answer_budget, "window": limits.window}
        known = {name: value for name, value in line.items() if value is not None}
        self._journal.append({"key": key, "created_ns": time.time_ns(), **known})
        if not self._described:
            self._described = True
            write_json(self._journal.folder / "model.json", self._identity.declared, indent=2)

    def close(self) -> None:
        self._journal.close()
