"""Compile a Stan program once, outside the checkout, safely when jobs run side by side."""

import logging
import os
import platform
import shutil
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cmdstanpy
from cmdstanpy.utils import get_logger
from filelock import FileLock
from tqdm import tqdm

from crossneedle.domain.hashing import digest
from crossneedle.inference.environments import activate, built_environment
from crossneedle.io.files import WORKFLOW, home

_SECONDS_BETWEEN_LOG_LINES = 15


def compiled_model(name: str) -> cmdstanpy.CmdStanModel:
    """The program workflow/stan/<name>.stan, ready to sample."""
    return compiled_source(WORKFLOW / "stan" / f"{name}.stan")


def compiled_source(source: Path) -> cmdstanpy.CmdStanModel:
    # The gate reports on a fit. CmdStan's own lines are about scratch files and discarded attempts.
    get_logger().setLevel(logging.ERROR)
    cmdstan = _cmdstan()
    code = source.read_text(encoding="utf-8")
    # An executable links to libraries in its CmdStan's environment, so the place is part of the key.
    key = digest([code, cmdstanpy.cmdstan_version(), cmdstan, platform.system(), platform.machine()])
    folder = home() / "stan"
    executable = folder / f"{source.stem}-{key[:16]}"
    if not executable.is_file():
        folder.mkdir(parents=True, exist_ok=True)
        # One lock for all programs, because a first build also writes shared objects into CmdStan's folder.
        with (
            _clock(f"Compiling the Stan program {source.stem}, once only"),
            FileLock(folder / "compile.lock"),
        ):
            if not executable.is_file():
                _build(code, executable)
    return cmdstanpy.CmdStanModel(exe_file=executable)


@contextmanager
def _clock(label: str) -> Iterator[None]:
    """The compiler tells nothing of how far it is, so this shows the time that has gone."""
    live, done = sys.stderr.isatty(), threading.Event()
    with tqdm(desc=label, bar_format="{desc}: {elapsed} gone" + "\n" * (not live), position=0) as line:

        def tick() -> None:
            while not done.wait(1 if live else _SECONDS_BETWEEN_LOG_LINES):
                line.refresh()

        ticking = threading.Thread(target=tick)
        ticking.start()
        try:
            yield
        finally:
            done.set()
            ticking.join()


def _cmdstan() -> str:
    try:
        return cmdstanpy.cmdstan_path()
    except ValueError:
        activate(built_environment("cmdstan", "set CMDSTAN to a CmdStan folder"))
        return cmdstanpy.cmdstan_path()


def _build(code: str, executable: Path) -> None:
    """The executable appears whole or not at all, so an interrupted build is simply done again."""
    # make cannot cope with spaces in a path, which the user's home may have.
    with tempfile.TemporaryDirectory(prefix="crossneedle-stan-") as scratch:
        source = Path(scratch) / "program.stan"
        source.write_text(code, encoding="utf-8")
        built = cmdstanpy.compile_stan_file(source)
        partial = executable.with_name(f".{executable.name}.{os.getpid()}.partial")
        shutil.copy2(built, partial)
        partial.replace(executable)
