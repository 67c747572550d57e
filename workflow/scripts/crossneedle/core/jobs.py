"""How a job reports: a user's fault in a few lines, and ours with a traceback."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from crossneedle.core.errors import UserError

# A log that holds this mark ends in a message for the user, which the workflow shows when it stops.
USER_ERROR_MARK = "Crossneedle stopped: "


@contextmanager
def reporting(log: str | Path) -> Iterator[None]:
    """Wrap the whole of a job's work."""
    path = Path(log)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"")
    try:
        yield
    except UserError as error:
        _append(path, f"\n{USER_ERROR_MARK}{error}\n")
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception:
        _append(path, traceback.format_exc())
        raise


def user_error_in(log: Path) -> str | None:
    """The message that a failed job left for the user, if it left one."""
    if not log.is_file():
        return None
    _, mark, message = log.read_text(encoding="utf-8", errors="replace").rpartition(USER_ERROR_MARK)
    return message.strip() if mark else None


def _append(path: Path, text: str) -> None:
    with path.open("a", encoding="utf-8") as log:
        log.write(text)
