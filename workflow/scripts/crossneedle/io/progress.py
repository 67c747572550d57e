"""Progress bars that suit a terminal and a log file alike."""

import sys
from typing import NoReturn, TextIO

from tqdm import tqdm

_SECONDS_BETWEEN_LOG_LINES = 30
_FORMAT = "{desc}: {n_fmt}/{total_fmt} {unit} |{bar:20}| {elapsed} gone, {remaining} left"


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
