"""Catalogue entries for a user's own system: a function that we call, or a file of its answers."""

from pathlib import Path
from typing import Any, ClassVar, Literal

from pydantic import field_validator

from crossneedle.config.base import Count, Entry
from crossneedle.io.paths import expanded


class SystemEntry(Entry):
    """Its answers are keyed by a digest of `path`."""

    runs_as_one_job: ClassVar[bool] = True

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
    backend: Literal["python"]
    revision: str | None = None
    """Any text. Change it when something behind the file changes, such as an index."""
    concurrency: Count = 1
    """Calls at once: threads, or tasks for an `async` function."""

    @property
    def path(self) -> Path:
        return expanded(self.name.rpartition(":")[0])

    @property
    def function(self) -> str:
        return self.name.rpartition(":")[2]

    @field_validator("name")
    @classmethod
    def _file_and_function(cls, name: str) -> str:
        file, _, function = name.rpartition(":")
        if not (file.endswith(".py") and function.isidentifier()):
            raise ValueError('name a file and a function in it, as in "pipeline.py:answer".')
        return name

    def keyed_settings(self, model_id: str) -> dict[str, Any]:
        return {"revision": self.revision}


class FileEntry(SystemEntry):
    backend: Literal["file"]
