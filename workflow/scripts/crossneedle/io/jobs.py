"""How a job reports: a user's fault in a few lines, and ours with a traceback."""

import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from crossneedle.domain.errors import UserError

# Between these a log holds a message for the user, which the workflow shows when it stops.
_OPENING = "Crossneedle stopped: "
_CLOSING = "(end of message)"
USER_ERROR_STATUS = 65  # EX_DATAERR, which tells it from a crash


@contextmanager
def reporting(log: str | Path) -> Iterator[None]:
    """Wrap the whole of a job's work."""
    path = Path(log)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"")
    try:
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
    """Send all that this process and its children print to `log`. Returns the terminal, for progress."""
    terminal = os.fdopen(os.dup(sys.stderr.fileno()), "w", encoding="utf-8", buffering=1)
    with log.open("ab") as file:
        os.dup2(file.fileno(), sys.stdout.fileno())
        os.dup2(file.fileno(), sys.stderr.fileno())
    return terminal


def user_error_in(log: Path) -> str | None:
    """The message that a failed job left for the user, if it left one."""
    if not log.is_file():
        return None
    _, mark, message = log.read_text(encoding="utf-8", errors="replace").rpartition(_OPENING)
    return message.partition(_CLOSING)[0].strip() if mark else None


def _append(path: Path, text: str) -> None:
    with path.open("a", encoding="utf-8") as log:
        log.write(text)
