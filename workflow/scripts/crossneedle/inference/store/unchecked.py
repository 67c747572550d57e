"""Hold replies that are paid for, until a test shows that the server did not shorten their prompt."""

from dataclasses import asdict, dataclass
from pathlib import Path

from crossneedle.domain.calls import Limits, Reply
from crossneedle.inference.store.answers import Record, judged
from crossneedle.inference.store.journal import Journal
from crossneedle.inference.store.keys import Identity
from crossneedle.inference.store.shapes import UNCHECKED
from crossneedle.inference.store.spending import new_id


@dataclass(frozen=True)
class Held:
    """A reply that waits for that test."""

    id: str
    reply: Reply
    limits: Limits
    # The server counted little more than the question, having just read the whole context for another.
    context_cached: bool


class Unchecked:
    """The held replies of one identity. Threads may share it if each has its own keys."""

    def __init__(self, store: Path, identity: Identity) -> None:
        self._journal = Journal(store / "unchecked" / identity.digest[:24], UNCHECKED)
        lines = list(self._journal.read_new())
        closed = {line["id"] for line in lines if "closed" in line}
        self._held = {
            line["key"]: Held(
                line["id"],
                judged(Reply(**line["reply"])),
                Limits(line["limits"]["answer_budget"], line["limits"].get("window")),
                line["context_cached"],
            )
            for line in lines
            if line["id"] not in closed
        }

    def check_writable(self) -> None:
        """Raise if replies could not be held, before any is paid for."""
        self._journal.check_writable()

    def held(self, key: str, limits: Limits) -> Held | None:
        """Return the reply held for `key`, unless asking again under `limits` could give a better one."""
        held = self._held.get(key)
        return held if held and Record(held.reply, held.limits, 0).settles(limits) else None

    def hold(self, key: str, limits: Limits, reply: Reply, *, context_cached: bool) -> None:
        """Store a reply as held, in place of any earlier one for `key`."""
        self.release(key)
        self._held[key] = Held(new_id(), reply, limits, context_cached)
        self._journal.append({"key": key, **asdict(self._held[key])})

    def release(self, key: str) -> None:
        """Store that the reply for `key`, if there is one, is no longer held."""
        if held := self._held.pop(key, None):
            self._journal.append({"id": held.id, "closed": True})

    def close(self) -> None:
        """Close the journal's file."""
        self._journal.close()
