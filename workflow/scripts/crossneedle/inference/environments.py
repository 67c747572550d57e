"""Conda environments that are built on first need."""

import os
import subprocess
from pathlib import Path

from crossneedle.domain.errors import UserError
from crossneedle.io.files import WORKFLOW, home

_ACTIVATE = 'for script in "$CONDA_PREFIX"/etc/conda/activate.d/*.sh; do . "$script"; done >/dev/null; env -0'


def built_environment(name: str, alternative: str) -> Path:
    """The prefix of workflow/envs/<name>.yaml. `alternative` ends the advice if the build fails."""
    prefix, envs = home() / name, WORKFLOW / "envs"
    if subprocess.run(["bash", envs / "build.sh", envs / f"{name}.yaml", prefix], check=False).returncode:
        raise UserError(
            f"The {name} environment could not be built, for the reason above.\n"
            f"Run again to retry, or {alternative}."
        )
    return prefix


def activate(prefix: Path) -> None:
    """For this process and its children."""
    variables = os.environ | {"CONDA_PREFIX": str(prefix), "PATH": f"{prefix}/bin:{os.environ['PATH']}"}
    listed = subprocess.run(["bash", "-c", _ACTIVATE], env=variables, capture_output=True, check=True)
    for line in filter(None, os.fsdecode(listed.stdout).split("\0")):
        name, _, value = line.partition("=")
        os.environ[name] = value
