"""Compile a Stan program once, outside the checkout, safely when jobs run side by side."""

import os
import platform
import shutil
import tempfile
from pathlib import Path

import cmdstanpy
from filelock import FileLock

from crossneedle.core import paths
from crossneedle.core.environments import activate, built_environment
from crossneedle.core.hashing import digest


def compiled_model(name: str) -> cmdstanpy.CmdStanModel:
    """The program workflow/stan/<name>.stan, ready to sample."""
    return compiled_source(paths.WORKFLOW / "stan" / f"{name}.stan")


def compiled_source(source: Path) -> cmdstanpy.CmdStanModel:
    cmdstan = _cmdstan()
    code = source.read_text(encoding="utf-8")
    # An executable links to libraries in its CmdStan's environment, so the place is part of the key.
    key = digest([code, cmdstanpy.cmdstan_version(), cmdstan, platform.system(), platform.machine()])
    folder = paths.home() / "stan"
    executable = folder / f"{source.stem}-{key[:16]}"
    if not executable.is_file():
        folder.mkdir(parents=True, exist_ok=True)
        # One lock for all programs, because a first build also writes shared objects into CmdStan's folder.
        with FileLock(folder / "compile.lock"):
            if not executable.is_file():
                _build(code, executable)
    return cmdstanpy.CmdStanModel(exe_file=executable)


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
