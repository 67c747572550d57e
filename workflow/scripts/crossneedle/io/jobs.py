"""Report on a job: its progress, a user's fault in a few lines, and a fault of ours with a traceback."""

import atexit
import gc
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from crossneedle.domain.errors import UserError
from crossneedle.io.notices import progress

# Between these a log holds a message for the user, which the workflow shows when it stops.
_OPENING = "Crossneedle stopped: "
_CLOSING = "(end of message)"
USER_ERROR_STATUS = 65  # EX_DATAERR, which tells it from a crash
# Python's default is 700.
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def collect_garbage_rarely() -> None:
    """Make Python look for reference cycles seldom, and not at exit.

    A short job spends up to a third of its time on that search, mostly through what its imports made.
    """
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)


@contextmanager
def reporting(log: str | Path) -> Iterator[None]:
    """Wrap the whole of a job's work, to show its progress if it is slow and to write its error to `log`."""
    path = Path(log)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"")
    try:
        with progress(_name_of_job(path)):
            yield
    except UserError as error:
        _append(path, f"\n{_OPENING}{error}\n{_CLOSING}\n")
        sys.exit(USER_ERROR_STATUS)
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception:
        _append(path, traceback.format_exc())
        raise


def output_to(log: Path) -> TextIO:
    """Send all that this process and its children print to `log`, and return the terminal."""
    terminal = os.fdopen(os.dup(sys.stderr.fileno()), "w", encoding="utf-8", buffering=1)
    with log.open("ab") as file:
        os.dup2(file.fileno(), sys.stdout.fileno())
        os.dup2(file.fileno(), sys.stderr.fileno())
    return terminal


def user_error_in(log: Path) -> str | None:
    """Return the message that a failed job left for the user in its log, if it left one."""
    if not log.is_file():
        return None
    _, mark, message = log.read_text(encoding="utf-8", errors="replace").rpartition(_OPENING)
    return message.partition(_CLOSING)[0].strip() if mark else None


def _name_of_job(log: Path) -> str:
    """Return a name such as "Plan shards (granite)" for the log logs/models/granite/plan_shards.log."""
    name = log.stem.replace("_", " ").capitalize()
    return name if log.parent.name == "logs" else f"{name} ({log.parent.name})"


def _append(path: Path, text: str) -> None:
    with path.open("a", encoding="utf-8") as log:
        log.write(text)
