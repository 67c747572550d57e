"""Where the project's own files are, and where it may write."""

import os
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
ROOT = PACKAGE.parents[2]
RESOURCES = ROOT / "resources"
WORKFLOW = ROOT / "workflow"


def home() -> Path:
    """The folder for what can be rebuilt: environments, compiled Stan models and downloaded corpora."""
    return Path(os.environ.get("CROSSNEEDLE_HOME") or ROOT / ".crossneedle").expanduser().absolute()
