"""Remember what a model's name and a function's imports first resolved to.

So neither a push to the hub nor a lost file changes a key.
"""

import time
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from crossneedle.inference.store.journal import Journal, append_one
from crossneedle.inference.store.shapes import IMPORT, REVISION


def resolutions(store: Path, name: str) -> list[dict[str, Any]]:
    """Return every stored line that says what `name` resolved to."""
    return [line for line in Journal(store / "revisions", REVISION).read_new() if line["name"] == name]


def remembered(store: Path, name: str, asked: str | None, *, latest: bool = False) -> str | None:
    """Return the revision that `name` resolved to when the entry `asked` for this one, if it is stored.

    The earliest stands unless `latest` is set, so that two runs which resolved at once come to agree.
    """
    found = sorted(
        (line["created_ns"], line["revision"]) for line in resolutions(store, name) if line["asked"] == asked
    )
    return str(found[-1 if latest else 0][1]) if found else None


def remember(store: Path, name: str, asked: str | None, revision: str) -> None:
    """Store that `name`, with the entry's revision `asked`, resolved to `revision`."""
    line = {"name": name, "asked": asked, "revision": revision, "created_ns": time.time_ns()}
    append_one(store / "revisions", line)


def seen_imports(store: Path, code_digest: str) -> dict[str, str]:
    """Return the first digest of each file that a function loaded though its source does not name it.

    Files are given by their path from the function's folder.
    """
    lines = sorted(_imports_journal(store, code_digest).read_new(), key=lambda line: -line["created_ns"])
    return {line["path"]: line["digest"] for line in lines}


def note_imports(store: Path, code_digest: str, files: Mapping[str, str]) -> None:
    """Store the digests of these loaded `files`, except for those that were seen before."""
    with closing(_imports_journal(store, code_digest)) as journal:
        for path in sorted(files.keys() - seen_imports(store, code_digest).keys()):
            journal.append({"path": path, "digest": files[path], "created_ns": time.time_ns()})


def _imports_journal(store: Path, code_digest: str) -> Journal:
    return Journal(store / "imports" / code_digest[:24], IMPORT)
