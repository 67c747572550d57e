"""Tell the user what we assumed, and how far a long job has come."""

import functools
import os
import sys
import threading
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import TextIO, TypeVar

_Item = TypeVar("_Item")

# A step that ends sooner leaves no line behind.
_SLOW_SECONDS = 10.0
_SECONDS_BETWEEN_LOG_LINES = 30.0
_SECONDS_BETWEEN_REDRAWS = 1.0
_WIPE_LINE = "\r\x1b[K"

_terminals: list[TextIO] = []
# The steps that are under way, with the innermost last.
_steps: list["Progress"] = []


def also_show_notices_on(terminal: TextIO) -> None:
    """Send notices and progress to `terminal`, in a job whose own output goes to its log."""
    _terminals.append(terminal)


@functools.cache
def notice(message: str) -> None:
    """Print `message`, once however often it arises."""
    for stream in (sys.stderr, *_terminals):
        # A line of progress is drawn again below it.
        wipe = _WIPE_LINE if _steps and stream.isatty() else ""
        print(f"{wipe}Note: {message}", file=stream)


@dataclass(eq=False)
class Progress:
    """A step that is under way, with a count of its units of work if their total is known."""

    label: str
    total: int | None
    unit: str
    done: int = 0
    started: float = field(default_factory=time.monotonic)
    was_shown: bool = False

    def update(self, count: int = 1) -> None:
        """Count units of work as done."""
        self.done += count

    def line(self) -> str:
        """Return the label, the time that has gone and, if there is a total, the count and the time left."""
        from tqdm import tqdm

        counted = "{n_fmt}/{total_fmt} {unit} |{bar:20}| {elapsed} gone, {remaining} left"
        layout = "{desc}: " + ("{elapsed} gone" if self.total is None else counted)
        elapsed = time.monotonic() - self.started
        return tqdm.format_meter(
            self.done, self.total or 0, elapsed, prefix=self.label, unit=self.unit, bar_format=layout
        )


@contextmanager
def progress(
    label: str, total: int | None = None, unit: str = "", *, always: bool = False
) -> Iterator[Progress]:
    """Show how far the work of a block has come, if it is slow.

    Steps nest, and the innermost is shown. A terminal gets one line that is redrawn, and a log gets a new
    line every half minute. `always` prints a last line even for a quick step. Every job is a step, through
    `jobs.reporting`.
    """
    step, ended = Progress(label, total, unit), threading.Event()
    ticker = None if _steps else threading.Thread(target=_show_until, args=(ended,), daemon=True)
    _steps.append(step)
    if ticker:
        ticker.start()
    try:
        yield step
    finally:
        _steps.remove(step)
        if ticker:
            ended.set()
            ticker.join()
        if always or (step.was_shown and time.monotonic() - step.started >= _SLOW_SECONDS):
            _show(step, keep=True)
        elif step.was_shown and _stream().isatty():
            print(_WIPE_LINE, end="", file=_stream(), flush=True)


def with_progress(items: Collection[_Item], label: str, unit: str) -> Iterator[_Item]:
    """Yield the items, and count each as a unit of `progress` when the next is asked for."""
    with progress(label, len(items), unit) as step:
        for item in items:
            yield item
            step.update()


def _show_until(ended: threading.Event) -> None:
    """Show the innermost step again and again."""
    pause = _SECONDS_BETWEEN_REDRAWS * 2 if _stream().isatty() else _SLOW_SECONDS
    while not ended.wait(pause):
        live = _stream().isatty()
        if not (live and _library_draws_a_bar()):
            for step in _steps[-1:]:
                _show(step, keep=not live)
        pause = _SECONDS_BETWEEN_REDRAWS if live else _SECONDS_BETWEEN_LOG_LINES


def _library_draws_a_bar() -> bool:
    """Tell whether a bar of tqdm is open, as in a download from Hugging Face. Ours would overwrite it."""
    from tqdm import tqdm

    return bool(getattr(tqdm, "_instances", None))


def _show(step: Progress, *, keep: bool) -> None:
    """Write a step's line. Unless told to `keep` it, the next line takes its place.

    It starts with a carriage return in a log too, by which `crossneedle.run` tells it from a message.
    """
    stream, line = _stream(), step.line()
    step.was_shown = True
    # Work must go on when its terminal has gone.
    with suppress(OSError):
        if stream.isatty():
            # A line that wraps cannot be redrawn.
            width = os.get_terminal_size(stream.fileno()).columns or 80
            line = _WIPE_LINE + (line if keep else line[: width - 1])
        stream.write(f"\r{line}\n" if keep else f"\r{line}")
        stream.flush()


def _stream() -> TextIO:
    return _terminals[-1] if _terminals else sys.stderr
