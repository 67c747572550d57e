"""Define the entries of a user's own system: a function that is called, or a file of its answers."""

import os
from pathlib import Path
from typing import Any, ClassVar, Literal

from pydantic import Field, field_validator

from crossneedle.config.base import Count, Entry
from crossneedle.io.files import expanded


def source_of(function_name: str) -> Path:
    """Return the file that `file.py:function` names, or where `package.module:function` would lie."""
    place = function_name.rpartition(":")[0]
    return expanded(place if place.endswith(".py") else place.replace(".", "/") + ".py")


class SystemEntry(Entry):
    """The entry of a user's own system, whose answers are keyed by a digest of its files."""

    kinds: ClassVar[tuple[str, ...]] = ("answer",)
    runs_as_one_job = True
    is_own_system = True

    @property
    def path(self) -> Path:
        """The file that `name` points to."""
        return expanded(self.name)

    @field_validator("template", "answer_budget", "max_model_len")
    @classmethod
    def _the_systems_own_affair(cls, given: object) -> object:
        """Refuse a key that could have no effect on a user's own system."""
        if given not in (None, "chat"):
            raise ValueError("your own system decides this, so the key would do nothing. Remove it.")
        return given


class PythonEntry(SystemEntry):
    """The entry of a user's function, which is called with a question and its documents."""

    module = "function.backend"
    inspector = "function.inspector:FunctionInspector"
    kinds = ("answer", "judgement", "question")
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
        """The file in which the function is defined, or would be if its module lay in this folder."""
        return source_of(self.name)

    @property
    def place(self) -> str:
        """The part of `name` that gives the function's file or module."""
        return self.name.rpartition(":")[0]

    @property
    def function(self) -> str:
        """The part of `name` that gives the function within its file or module."""
        return self.name.rpartition(":")[2]

    @property
    def can_change_unnoticed(self) -> bool:
        """Whether it lacks a `revision`, since a function can depend on more than its files."""
        return self.revision is None

    def system_named(self, name: str) -> str:
        """Return a name for the function that is the same however its file's path is written."""
        return f"{self.backend} {os.path.relpath(source_of(name))}:{name.rpartition(':')[2]}"

    def fields_for_export(self, folder: str, revision: str | None) -> dict[str, Any]:
        """Return a `name` that puts the function's file under `folder`."""
        return {"name": f"{folder}/{self.path.name}:{self.function}"}

    @field_validator("name")
    @classmethod
    def _file_and_function(cls, name: str) -> str:
        """Refuse a name that is neither `file.py:function` nor `package.module:function`."""
        place, _, function = name.rpartition(":")
        dotted = function if place.endswith(".py") else f"{place}.{function}"
        if not all(map(str.isidentifier, dotted.split("."))):
            raise ValueError(
                'name a file or a module, and a function in it: "pipeline.py:answer" or "app.search:answer".'
            )
        return name

    def keyed_settings(self, model_id: str) -> dict[str, Any]:
        """Return the `revision`, which is its only keyed setting."""
        return {"revision": self.revision}


class FileEntry(SystemEntry):
    """The entry of a file with a system's answers to the lines of prompts.jsonl."""

    module = "answer_file"
    inspector = "answer_file:FileInspector"
    receives = "query_id"

    backend: Literal["file"]

    def system_named(self, name: str) -> str:
        """Return a name for the file that is the same however its path is written."""
        return f"{self.backend} {os.path.normpath(name)}"

    def fields_for_export(self, folder: str, revision: str | None) -> dict[str, Any]:
        """Return a `name` that puts the file under `folder`."""
        return {"name": f"{folder}/{self.path.name}"}
