"""Tell the user what we assumed, and how far a long job has come."""

import functools
import sys
from typing import NoReturn, TextIO

from tqdm import tqdm

_terminals: list[TextIO] = []
_SECONDS_BETWEEN_LOG_LINES = 30
_FORMAT = "{desc}: {n_fmt}/{total_fmt} {unit} |{bar:20}| {elapsed} gone, {remaining} left"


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


def progress_bar(label: str, total: int, unit: str, stream: TextIO | None = None) -> "tqdm[NoReturn]":
    stream = stream or sys.stderr
    live = stream.isatty()
    return tqdm(
        desc=label,
        total=total,
        unit=unit,
        file=stream,
        bar_format=_FORMAT if live else _FORMAT + "\n",
        mininterval=0.5 if live else _SECONDS_BETWEEN_LOG_LINES,
        miniters=1,
        # Answers come in bursts, so the time left is judged from the whole run.
        smoothing=0,
    )
