"""Which kind of entry each back end takes."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import PlainSerializer, PlainValidator

from crossneedle.config.api import ApiEntry
from crossneedle.config.base import Entry
from crossneedle.config.local import TransformersEntry, VllmEntry
from crossneedle.config.simulated import SimulatedEntry
from crossneedle.config.systems import FileEntry, PythonEntry
from crossneedle.domain.errors import suggestion

# The one list of back ends.
ENTRY_TYPES: dict[str, type[Entry]] = {
    "transformers": TransformersEntry,
    "vllm": VllmEntry,
    "openai": ApiEntry,
    "python": PythonEntry,
    "file": FileEntry,
    "simulated": SimulatedEntry,
}
DEFAULT_BACKEND = "transformers"


def parse_entry(fields: object) -> Entry:
    if isinstance(fields, Entry):
        return fields
    if not isinstance(fields, Mapping):
        raise ValueError("an entry is a mapping, such as {backend: vllm, name: Qwen/Qwen3-4B}.")
    backend = str(fields.get("backend", DEFAULT_BACKEND))
    if backend not in ENTRY_TYPES:
        raise ValueError(
            f"there is no back end '{backend}'.{suggestion(backend, ENTRY_TYPES)} "
            f"The back ends are {', '.join(ENTRY_TYPES)}."
        )
    return ENTRY_TYPES[backend].model_validate(fields)


def dump_entry(entry: Entry) -> dict[str, Any]:
    return {"backend": entry.backend, **entry.model_dump(mode="json", exclude_defaults=True)}


AnyEntry = Annotated[Entry, PlainValidator(parse_entry), PlainSerializer(dump_entry)]
