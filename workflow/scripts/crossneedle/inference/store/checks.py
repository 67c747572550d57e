"""Record each time that the gate rechecked a system with no `revision`, and whether it had changed.

The gate is the target that passes or fails a system. A check asks a sample of the stored answers again, and
stores the replies as a new generation: a separate set of answers, with an identity that names its folder. If
the system has changed, that generation takes the place of the old one, so the sample is not paid for twice
and no old answer is lost.
"""

import time
from dataclasses import dataclass, replace
from pathlib import Path

from crossneedle.inference.store.journal import Journal, append_one
from crossneedle.inference.store.keys import Identity
from crossneedle.inference.store.shapes import CHECK


@dataclass(frozen=True)
class Check:
    """One test of whether a system still gives its stored answers."""

    id: str
    study: str
    begun_ns: int
    # These three are set once its sample has been compared.
    changed: bool | None = None
    sampled: int = 0
    decided_ns: int = 0
    # Set once all of the study's answers are in.
    closed_ns: int | None = None


class Checks:
    """The stored checks of one system."""

    def __init__(self, store: Path, identity: Identity) -> None:
        self._identity = identity
        self._folder = store / "checks" / identity.key_digest[:24]

    def all(self) -> dict[str, Check]:
        """Return the checks by id, oldest first."""
        merged = Journal(self._folder, CHECK).merged_by_id()
        checks = (Check(**fields) for fields in merged if {"study", "begun_ns"} <= fields.keys())
        return {check.id: check for check in sorted(checks, key=lambda check: check.begun_ns)}

    def generations(self) -> list[Identity]:
        """Return the identities that have held the system's answers, beginning with today's."""
        changes = sorted((one for one in self.all().values() if one.changed), key=lambda one: -one.decided_ns)
        return [*map(self.identity_of, changes), replace(self._identity, generation=None)]

    def identity_of(self, check: Check) -> Identity:
        """Return the identity under which a check asks its sample."""
        return replace(self._identity, generation=check.id)

    def begin(self, check: Check) -> None:
        """Store that a check has started."""
        self._note(check, study=check.study, begun_ns=check.begun_ns)

    def decide(self, check: Check, *, changed: bool, sampled: int) -> None:
        """Store whether the system had changed, and how many answers were compared."""
        self._note(check, changed=changed, sampled=sampled, decided_ns=time.time_ns())

    def close(self, check: Check) -> None:
        """Store that all of the answers of the check's study are in."""
        self._note(check, closed_ns=time.time_ns())

    def _note(self, check: Check, **fields: object) -> None:
        append_one(self._folder, {"id": check.id, **fields})
