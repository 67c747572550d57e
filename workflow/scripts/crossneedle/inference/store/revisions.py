"""The commit that a model's name first resolved to, so that an upstream push changes no key."""

import time
from pathlib import Path

from crossneedle.inference.store.journal import Journal
from crossneedle.inference.store.shapes import REVISION


def remembered(store: Path, name: str, asked: str | None, *, latest: bool = False) -> str | None:
    """The earliest resolution stands, so that two runs which resolved at once come to agree."""
    found = sorted(
        (line["created_ns"], line["revision"])
        for line in Journal(store / "revisions", REVISION).read_new()
        if (line["name"], line["asked"]) == (name, asked)
    )
    return str(found[-1 if latest else 0][1]) if found else None


def remember(store: Path, name: str, asked: str | None, revision: str) -> None:
    journal = Journal(store / "revisions")
    journal.append({"name": name, "asked": asked, "revision": revision, "created_ns": time.time_ns()})
    journal.close()
