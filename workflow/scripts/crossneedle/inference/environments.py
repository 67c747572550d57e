"""Build and activate further conda environments, and lend their jobs a few libraries of the main one."""

import os
import subprocess
import sys
from collections.abc import Mapping
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path

from crossneedle.domain.errors import UserError
from crossneedle.io.files import WORKFLOW, home

_ACTIVATE = 'for script in "$CONDA_PREFIX"/etc/conda/activate.d/*.sh; do . "$script"; done >/dev/null; env -0'
# A margin is read where the scorer finds a value, and vLLM's environment lacks what the scorer imports. These
# libraries are pure Python, so a job takes them, and nothing else, from the workflow's environment.
_LIBRARIES = ("anyascii", "babel", "unicode_rbnf")


def built_environment(name: str, alternative: str) -> Path:
    """Build the environment workflow/envs/<name>.yaml unless it is there, and return its folder.

    `alternative` ends the advice to the user if the build fails.
    """
    prefix, envs = home() / name, WORKFLOW / "envs"
    if subprocess.run(["bash", envs / "build.sh", envs / f"{name}.yaml", prefix], check=False).returncode:
        raise UserError(
            f"The {name} environment could not be built, for the reason above.\n"
            f"Run again to retry, or {alternative}."
        )
    return prefix


def activate(prefix: Path) -> None:
    """Activate the conda environment in `prefix`, for this process and its children."""
    variables = os.environ | {"CONDA_PREFIX": str(prefix), "PATH": f"{prefix}/bin:{os.environ['PATH']}"}
    listed = subprocess.run(["bash", "-c", _ACTIVATE], env=variables, capture_output=True, check=True)
    for line in filter(None, os.fsdecode(listed.stdout).split("\0")):
        name, _, value = line.partition("=")
        os.environ[name] = value


def lendable() -> dict[str, str]:
    """Return the source file of each library that a job in another environment must borrow from this one."""
    return {name: spec.origin for name in _LIBRARIES if (spec := find_spec(name)) and spec.origin}


def borrow(libraries: Mapping[str, str]) -> None:
    """Import each library from the file that `lendable` gave for it."""
    for name, origin in libraries.items():
        if name not in sys.modules and Path(origin).is_file():
            spec = spec_from_file_location(name, origin)
            assert spec is not None
            assert spec.loader is not None
            sys.modules[name] = module_from_spec(spec)
            spec.loader.exec_module(sys.modules[name])
