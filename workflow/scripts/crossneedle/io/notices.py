"""Tell the user what we assumed, or what they should know while a job runs."""

import functools
import sys
from typing import TextIO

_terminals: list[TextIO] = []


def also_show_notices_on(terminal: TextIO) -> None:
    """For a job whose own output goes to its log."""
    _terminals.append(terminal)


@functools.cache
def notice(message: str) -> None:
    """Print `message`, once however often it arises."""
    print(f"Note: {message}", file=sys.stderr)
    for terminal in _terminals:
        # Over a progress bar, which draws itself again on the next line.
        wipe = "\r\x1b[K" if terminal.isatty() else ""
        print(f"{wipe}Note: {message}", file=terminal)
