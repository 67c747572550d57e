"""Locate, write, read and lock the files that Crossneedle itself keeps. Users' files are in `text`."""

import errno
import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from crossneedle.domain.errors import UserError

PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the workflow inside the package. In a checkout, the package lies inside the workflow.
INSTALLED = (PACKAGE / "_project").is_dir()
ROOT = PACKAGE / "_project" if INSTALLED else PACKAGE.parents[2]
PROGRAM = "crossneedle" if INSTALLED else "./run"
RESOURCES = ROOT / "resources"
WORKFLOW = ROOT / "workflow"

_NO_LOCKS_HERE = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)


def home() -> Path:
    """Return the folder for what can be rebuilt: environments, Stan models and downloaded corpora."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "crossneedle")
    default = cache if INSTALLED else ROOT / ".crossneedle"
    return Path(os.environ.get("CROSSNEEDLE_HOME") or default).expanduser().absolute()


def expanded(path: str | Path) -> Path:
    """Return `path` with `~` as the home folder. Unlike in `Path.expanduser`, an unknown `~name` stays."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def own_or_shipped(path: Path) -> Path:
    """Return `path`, or the shipped file of that name if the user has none.

    So a path from the manual, such as config/published.yaml, works in any folder.
    """
    shipped = path.parts[:1] in (("config",), ("resources",), ("profiles",)) and (ROOT / path).exists()
    return ROOT / path if shipped and not path.exists() else path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path for a file or folder, which replaces `path` if the block ends without error."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        if partial.is_dir():
            shutil.rmtree(partial)
        partial.unlink(missing_ok=True)


def write_bytes(path: Path, content: bytes) -> None:
    """Write a file whole or not at all, and make its folder if need be."""
    with replacing(path) as partial:
        partial.write_bytes(content)


def write_text(path: Path, text: str) -> None:
    """Write a file in UTF-8, whole or not at all."""
    write_bytes(path, text.encode())


def write_json(path: Path, value: object, *, indent: int | None = None) -> None:
    """Write a JSON file with sorted keys, so that equal values give equal bytes."""
    write_text(path, json.dumps(value, sort_keys=True, ensure_ascii=False, indent=indent) + "\n")


def read_json(path: Path) -> Any:
    """Return the value in a JSON file that Crossneedle wrote."""
    return json.loads(path.read_bytes())


def file_digest(path: Path) -> str:
    """Return the SHA-256 of a file's content, in hexadecimal."""
    return hashlib.sha256(path.read_bytes()).hexdigest()


@contextmanager
def locked(path: Path, when_busy: Callable[[], None] = lambda: None, pause: float = 0.2) -> Iterator[None]:
    """Hold the lock file `path` for the block. The lock ends with the process, even if that is killed.

    If another process has the lock, call `when_busy` and then try again every `pause` seconds.
    """
    with ExitStack() as held:
        if not acquire_lock(path, held):
            when_busy()
            acquire_lock(path, held, pause)
        yield


def acquire_lock(path: Path, held: ExitStack, pause: float | None = None) -> bool:
    """Acquire the lock file `path` until `held` is closed, and return whether that succeeded.

    If another process has the lock, try again every `pause` seconds, or give up if there is no `pause`.
    """
    from filelock import FileLock, Timeout  # Slow to import, and a run with nothing to do takes no lock.

    # A soft lock would outlive a killed process.
    lock = FileLock(path, thread_local=False, fallback_to_soft=False)
    try:
        held.enter_context(lock.acquire(blocking=pause is not None, poll_interval=pause))
    except Timeout:
        return False
    except OSError as error:
        # Some cluster file systems have no locks. The store stays whole without them.
        if error.errno not in _NO_LOCKS_HERE:
            raise UserError(
                f"Cannot write {path}: {error.strerror}.\n"
                "Make room or fix its folder's permissions. For a shared store, use a group-writable umask."
            ) from error
    return True
