"""Append records to a folder with one file per writer, which is safe on a shared file system."""

import json
import os
import sys
import tempfile
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from crossneedle.domain.errors import UserError
from crossneedle.inference.store import shapes

FORMAT = 1
_FORMAT_FIELD = "crossneedle_store"
_SECONDS_BETWEEN_SYNCS = 1.0


class Journal:
    """A folder of JSON-lines files that are read as one log.

    A file's first line gives its format. No file is ever changed, or shared by two writers. A line that does
    not have the given `shape` is skipped with a warning.
    """

    def __init__(self, folder: Path, shape: TypeAdapter[Any] = shapes.ANY) -> None:
        self.folder = folder
        self._shape = shape
        self._offsets: dict[str, int] = {}
        self._descriptor: int | None = None
        self._last_sync = 0.0
        self._writing = threading.Lock()

    def check_writable(self) -> None:
        """Raise if nothing can be written here. Call it before paying for what is to be appended."""
        with writing_to(self.folder):
            self.folder.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryFile(dir=self.folder, prefix=".", buffering=0) as file:
                _write_line(file.fileno(), {_FORMAT_FIELD: FORMAT})
                os.fsync(file.fileno())

    def append(self, record: dict[str, Any], *, durable: bool = False) -> None:
        """Write one record. On return it survives a killed process, and with `durable` a power cut too."""
        with self._writing, writing_to(self.folder):
            try:
                if self._descriptor is None:
                    self._descriptor = self._new_file()
                _write_line(self._descriptor, record)
                if durable or time.monotonic() - self._last_sync > _SECONDS_BETWEEN_SYNCS:
                    os.fsync(self._descriptor)
                    self._last_sync = time.monotonic()
            except OSError:
                # The file may end in half a line now, so the next record starts a new one.
                self._descriptor = None
                raise

    def close(self) -> None:
        """Flush this writer's file to disk and close it. A later `append` starts a new file."""
        with self._writing:
            if self._descriptor is not None:
                os.fsync(self._descriptor)
                os.close(self._descriptor)
                self._descriptor = None

    def read_new(self) -> Iterator[dict[str, Any]]:
        """Yield the records of every writer, this one included, that this object has not yet yielded."""
        for path in sorted(self.folder.glob("[!.]*.jsonl")):
            with path.open("rb") as file:
                offset = file.seek(self._offsets.get(path.name, 0))
                for line in file:
                    record = _parse(line)
                    if record is None and not line.endswith(b"\n"):
                        break  # torn, or still being written
                    offset += len(line)
                    self._offsets[path.name] = offset
                    if record is not None and _FORMAT_FIELD in record:
                        _check_format(record[_FORMAT_FIELD], path)
                    elif line.strip() and (sound := checked(record, self._shape, path)):
                        yield sound

    def merged_by_id(self) -> list[dict[str, Any]]:
        """Return one mapping for each `id` among the unread records, with the fields of all its lines."""
        merged: dict[str, dict[str, Any]] = {}
        for line in self.read_new():
            merged.setdefault(line["id"], {}).update(line)
        return list(merged.values())

    def _new_file(self) -> int:
        """Create this writer's file, write its format line, and return its descriptor."""
        self.folder.mkdir(parents=True, exist_ok=True)
        name = f"{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}-{uuid.uuid4().hex[:12]}.jsonl"
        descriptor = os.open(self.folder / name, os.O_WRONLY | os.O_CREAT | os.O_EXCL | os.O_APPEND, 0o666)
        _write_line(descriptor, {_FORMAT_FIELD: FORMAT})
        return descriptor


def append_one(folder: Path, record: dict[str, Any]) -> None:
    """Write one record to the journal in `folder`, in a file of its own."""
    with closing(Journal(folder)) as journal:
        journal.append(record)


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    """Turn a failure to write in the store's `folder` into an error for the user."""
    try:
        yield
    except OSError as error:
        raise UserError(
            f"Cannot write to the store at {folder}: {error.strerror}.\n"
            "Make room or fix its permissions, or set `store` to another folder, and run again."
        ) from error


def checked(record: object, shape: TypeAdapter[Any], place: Path) -> Any:
    """Return `record` without the fields that `shape` lacks, or warn and return None if it is damaged."""
    try:
        return shape.validate_python(record)
    except ValidationError:
        print(f"Skipping a damaged record in {place}.", file=sys.stderr)
        return None


def _write_line(descriptor: int, record: dict[str, Any]) -> None:
    # Half a surrogate pair in a model's output becomes its JSON escape, and so is read back as it was.
    line = (json.dumps(record, ensure_ascii=False, separators=(",", ":")) + "\n").encode(
        errors="backslashreplace"
    )
    while line:
        line = line[os.write(descriptor, line) :]


def _parse(line: bytes) -> dict[str, Any] | None:
    """Return the JSON object on a line, or None if it holds none."""
    try:
        record = json.loads(line)
    except ValueError:
        return None
    return record if isinstance(record, dict) else None


def _check_format(found: object, path: Path) -> None:
    """Raise if a file was written in a format that this release cannot read."""
    if found != FORMAT:
        raise UserError(
            f"{path} has store format {found}, and this Crossneedle reads format {FORMAT}.\n"
            "Update Crossneedle, or set `store` to another folder."
        )
