"""Compile a Stan program once, outside the checkout, safely when jobs run side by side.

Run as a module, it compiles the programs that are named, which is how a run compiles ahead of its fits.
"""

import atexit
import logging
import os
import platform
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import cmdstanpy
from cmdstanpy.utils import get_logger

from crossneedle.domain.hashing import digest
from crossneedle.inference.environments import activate, built_environment
from crossneedle.io.files import WORKFLOW, home, locked
from crossneedle.io.notices import progress

# A model on this machine's cores goes first. With more, a fit would wait long on a machine that others use.
_BACKGROUND_NICENESS = 5


def compiled_model(name: str) -> cmdstanpy.CmdStanModel:
    """Return the program workflow/stan/<name>.stan, ready to sample."""
    return compiled_source(_source_of(name))


def compiled_source(source: Path) -> cmdstanpy.CmdStanModel:
    """Return the Stan program in `source`, ready to sample. It is compiled unless that was done before.

    A file beside it that has its name and ends in .hpp holds functions in C++.
    """
    # Our diagnostics report on a fit. CmdStan's own lines are about scratch files and discarded attempts.
    get_logger().setLevel(logging.ERROR)
    executable = _executable_of(source, _installed_cmdstan())
    if not executable.is_file():
        executable.parent.mkdir(parents=True, exist_ok=True)
        # One lock for all programs, because a first build also writes shared objects into CmdStan's folder.
        lock = executable.with_name("compile.lock")
        with progress(f"Compiling the Stan program {source.stem}, once only"), locked(lock):
            if not executable.is_file():
                _build(source, executable)
    return cmdstanpy.CmdStanModel(exe_file=executable)


def compile_in_background(names: Sequence[str]) -> subprocess.Popen[bytes] | None:
    """Start a process that compiles those of the programs that need it, and return it if there are any.

    It prints nothing, and is stopped when this process ends. A fit waits for it at the lock. If it has
    failed, the fit compiles again, and reports why.
    """
    with suppress(ValueError):  # There is no CmdStan yet.
        cmdstan = cmdstanpy.cmdstan_path()
        names = [name for name in names if not _executable_of(_source_of(name), cmdstan).is_file()]
    if not names:
        return None
    command, nowhere = [sys.executable, "-P", "-m", __name__, *names], subprocess.DEVNULL
    process = subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere, process_group=0)
    atexit.register(_stop, process)
    return process


def _stop(process: subprocess.Popen[bytes]) -> None:
    """End a process together with the compilers that it started."""
    if process.poll() is None:
        os.killpg(process.pid, signal.SIGTERM)
        process.wait()


def _source_of(name: str) -> Path:
    return WORKFLOW / "stan" / f"{name}.stan"


def _executable_of(source: Path, cmdstan: str) -> Path:
    """Return the path of a program's executable, whose name changes with all that it is built from."""
    code = [
        path.read_text(encoding="utf-8") for path in (source, source.with_suffix(".hpp")) if path.exists()
    ]
    # An executable links to libraries in its CmdStan's environment, so the place is part of the key.
    key = digest([*code, cmdstanpy.cmdstan_version(), cmdstan, platform.system(), platform.machine()])
    return home() / "stan" / f"{source.stem}-{key[:16]}"


def _installed_cmdstan() -> str:
    """Return the folder of CmdStan, which is installed first if there is none."""
    try:
        return cmdstanpy.cmdstan_path()
    except ValueError:
        activate(built_environment("cmdstan", "set CMDSTAN to a CmdStan folder"))
        return cmdstanpy.cmdstan_path()


def _build(source: Path, executable: Path) -> None:
    """Compile a program. The executable appears whole or not at all, so a build can be interrupted."""
    # make cannot cope with spaces in a path, which the user's home may have.
    with tempfile.TemporaryDirectory(prefix="crossneedle-stan-") as scratch:
        program, header = shutil.copy(source, Path(scratch, "program.stan")), None
        if source.with_suffix(".hpp").exists():
            header = shutil.copy(source.with_suffix(".hpp"), Path(scratch, "functions.hpp"))
        built = cmdstanpy.compile_stan_file(program, user_header=header)
        partial = executable.with_name(f".{executable.name}.{os.getpid()}.partial")
        shutil.copy2(built, partial)
        partial.replace(executable)


if __name__ == "__main__":
    os.nice(_BACKGROUND_NICENESS)
    # Leave by an exception, so that the scratch folder is removed.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(1))
    for program_name in sys.argv[1:]:
        compiled_model(program_name)
