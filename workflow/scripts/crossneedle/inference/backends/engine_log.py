"""Why vLLM's own processes failed. They print the cause to the job's log, and do not tell their parent."""

import re
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from crossneedle.domain.errors import UserError

# The job has sent its own output, and so its children's, to its log.
_LOG = Path("/proc/self/fd/2")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
# The last line of a traceback, after a process's name, the logger's heading for an error, or both.
_EXCEPTION = re.compile(
    r"^(?:\([^()\n]*pid=\d+\) |(?=ERROR ))(?:ERROR [^\]\n]*\] )?([\w.]*(?:Error|Exception|Failed): .+)",
    re.MULTILINE,
)
_ONLY_POINTS_ON = re.compile("root cause", re.IGNORECASE)
_MOST_CAUSES = 3


@contextmanager
def causes_from_log(failure: str, advice: str) -> Iterator[None]:
    """An error for which the log has no cause passes unchanged."""
    start = _LOG.stat().st_size if _LOG.is_file() else None
    try:
        yield
    except UserError:
        raise
    except Exception:
        causes = [] if start is None else _causes(_LOG.read_bytes()[start:].decode(errors="replace"))
        if not causes:
            raise
        traceback.print_exc()
        raise UserError(
            "\n".join([f"{failure}:", *(f"  {cause:.600}" for cause in causes), advice])
        ) from None


def _causes(log: str) -> list[str]:
    """The earliest, since each process that waits on a failed one then fails in its turn."""
    distinct = dict.fromkeys(line.strip() for line in _EXCEPTION.findall(_COLOUR.sub("", log)))
    return [line for line in distinct if not _ONLY_POINTS_ON.search(line)][:_MOST_CAUSES]
