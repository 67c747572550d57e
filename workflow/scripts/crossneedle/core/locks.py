"""Locks that end with the process that holds them, so that a killed run leaves none behind."""

import errno
import fcntl
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from crossneedle.core.errors import UserError

_NO_LOCKS_HERE = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)


@contextmanager
def locked(path: Path, when_busy: Callable[[], None]) -> Iterator[None]:
    """Hold `path`. If another process has it, call `when_busy`, which may raise, and then wait."""
    with _opened(path) as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            when_busy()
            fcntl.flock(file, fcntl.LOCK_EX)
        except OSError as error:
            # Some cluster file systems have no locks. The store stays whole without them.
            if error.errno not in _NO_LOCKS_HERE:
                raise
        yield


def _opened(path: Path) -> TextIO:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        return path.open("a")
    except OSError as error:
        raise UserError(
            f"Cannot write {path}: {error.strerror}.\n"
            "Make room or fix its folder's permissions. For a shared store, use a group-writable umask."
        ) from error
