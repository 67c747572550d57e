"""Write our own files whole or not at all, and read them back."""

import json
import uuid
from pathlib import Path
from typing import Any


def write_bytes(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode())


def write_json(path: Path, value: object, *, indent: int | None = None) -> None:
    write_text(path, json.dumps(value, sort_keys=True, ensure_ascii=False, indent=indent) + "\n")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())
