"""Where the project's own files are, and where it may write."""

import os
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the workflow inside the package. In a checkout, the package lies inside the workflow.
INSTALLED = (PACKAGE / "_project").is_dir()
ROOT = PACKAGE / "_project" if INSTALLED else PACKAGE.parents[2]
PROGRAM = "crossneedle" if INSTALLED else "./run"
RESOURCES = ROOT / "resources"
WORKFLOW = ROOT / "workflow"


def home() -> Path:
    """The folder for what can be rebuilt: environments, compiled Stan models and downloaded corpora."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "crossneedle")
    default = cache if INSTALLED else ROOT / ".crossneedle"
    return Path(os.environ.get("CROSSNEEDLE_HOME") or default).expanduser().absolute()


def expanded(path: str | Path) -> Path:
    """With `~` as the home folder. Unlike `Path.expanduser`, it leaves an unknown `~name` as it is."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def own_or_shipped(path: Path) -> Path:
    """So that a path from the manual, such as config/published.yaml, works in any folder."""
    shipped = path.parts[:1] in (("config",), ("resources",), ("profiles",)) and (ROOT / path).exists()
    return ROOT / path if shipped and not path.exists() else path
