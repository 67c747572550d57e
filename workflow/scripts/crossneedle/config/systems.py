"""Catalogue entries for a user's own system: a function that we call, or a file of its answers."""

import os
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, field_validator

from crossneedle.config.base import Count, Entry
from crossneedle.io.files import expanded


def source_of(function_name: str) -> Path:
    """The file that `file.py:function` names, or where the module of `package.module:function` would lie."""
    place = function_name.rpartition(":")[0]
    return expanded(place if place.endswith(".py") else place.replace(".", "/") + ".py")


class SystemEntry(Entry):
    """Its answers are keyed by a digest of its files."""

    kinds = ("answer",)
    runs_as_one_job = True
    is_own_system = True

    @property
    def path(self) -> Path:
        return expanded(self.name)

    @field_validator("template", "answer_budget", "max_model_len")
    @classmethod
    def _the_systems_own_affair(cls, given: object) -> object:
        if given not in (None, "chat"):
            raise ValueError("your own system decides this, so the key would do nothing. Remove it.")
        return given


class PythonEntry(SystemEntry):
    module = "function.backend"
    inspector = "function.inspector:FunctionInspector"
    receives = "documents"
    has_passing_faults = True
    runs_users_code = True

    backend: Literal["python"]
    revision: str | None = None
    """Any text. Change it when something behind its files changes, such as an index. Without one, the gate
    asks a sample of the stored answers again."""
    concurrency: Count = 1
    """Calls at once: threads, or tasks for an `async` function."""
    timeout_seconds: float = Field(600, gt=0, le=1_000_000)
    """A call that takes longer fails, and the others go on."""

    @property
    def path(self) -> Path:
        return source_of(self.name)

    @property
    def place(self) -> str:
        """Its file or module."""
        return self.name.rpartition(":")[0]

    @property
    def function(self) -> str:
        return self.name.rpartition(":")[2]

    @property
    def can_change_unnoticed(self) -> bool:
        return self.revision is None

    def system_named(self, name: str) -> str:
        return f"{self.backend} {os.path.relpath(source_of(name))}:{name.rpartition(':')[2]}"

    def fields_for_export(self, folder: str, revision: str | None) -> dict[str, Any]:
        return {"name": f"{folder}/{self.path.name}:{self.function}"}

    @field_validator("name")
    @classmethod
    def _file_and_function(cls, name: str) -> str:
        place, _, function = name.rpartition(":")
        dotted = function if place.endswith(".py") else f"{place}.{function}"
        if not all(map(str.isidentifier, dotted.split("."))):
            raise ValueError(
                'name a file or a module, and a function in it: "pipeline.py:answer" or "app.search:answer".'
            )
        return name

    def keyed_settings(self, model_id: str) -> dict[str, Any]:
        return {"revision": self.revision}


class FileEntry(SystemEntry):
    module = "answer_file"
    inspector = "answer_file:FileInspector"
    receives = "query_id"

    backend: Literal["file"]

    def system_named(self, name: str) -> str:
        return f"{self.backend} {os.path.normpath(name)}"

    def fields_for_export(self, folder: str, revision: str | None) -> dict[str, Any]:
        return {"name": f"{folder}/{self.path.name}"}
