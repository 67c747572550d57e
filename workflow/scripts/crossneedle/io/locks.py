"""Locks that end with the process that holds them, so that a killed run leaves none behind."""

import errno
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from crossneedle.domain.errors import UserError

_NO_LOCKS_HERE = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)


@contextmanager
def locked(path: Path, when_busy: Callable[[], None] = lambda: None, pause: float = 0.2) -> Iterator[None]:
    """Hold `path`. If another process has it, call `when_busy`, and try again every `pause` seconds."""
    with ExitStack() as held:
        if not take(path, held):
            when_busy()
            take(path, held, pause)
        yield


def take(path: Path, held: ExitStack, pause: float | None = None) -> bool:
    """Hold `path` until `held` is closed. With no `pause`, False if another process has it."""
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
