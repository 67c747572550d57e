"""Puts the workflow's files inside the wheel's package, as `crossneedle/_project`."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_CARRIED = ("Snakefile", "environment.yml", "config", "profiles", "resources", "workflow")


class CarryWorkflow(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        root = Path(self.root)
        package = root / "workflow" / "scripts" / "crossneedle"
        for name in _CARRIED:
            for path in [root / name, *(root / name).rglob("*")]:
                relative = path.relative_to(root)
                stray = any(part.startswith(".") or part == "__pycache__" for part in relative.parts)
                if path.is_file() and not stray and not path.is_relative_to(package):
                    build_data["force_include"][str(path)] = f"crossneedle/_project/{relative.as_posix()}"
