"""List the back ends, and read a model's entry as the class of its back end."""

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
# How a message says that a back end lacks a kind of call.
_LACKS = {
    "translation": "cannot translate",
    "judgement": "cannot read an answer",
    "question": "cannot write a question",
    "margin": "gives no log-probability of a chosen name",
    "attention": "cannot record attention",
    "knockout": "cannot block attention heads",
}


def parse_entry(fields: object) -> Entry:
    """Return the validated entry that a mapping of config keys describes."""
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
    """Return the entry as JSON that `parse_entry` reads, without the keys that are at their defaults."""
    return {"backend": entry.backend, **entry.model_dump(mode="json", exclude_defaults=True)}


def refusal_of(model_id: str, entry: Entry, kind: str) -> str | None:
    """Return why the model cannot serve calls of this kind and what would, or None if it can."""
    if entry.serves(kind):
        return None
    if kind in entry.kinds:
        return (
            f"{model_id} samples its answers, and `{kind}` needs greedy decoding. Remove its `temperature`."
        )
    able = [name for name, other in ENTRY_TYPES.items() if kind in other.kinds and not other.is_simulated]
    lack = _LACKS.get(kind, f"serves no `{kind}` calls")
    return (
        f"The back end `{entry.backend}` of {model_id} {lack}. "
        f"That takes `backend: {'` or `backend: '.join(able)}`."
    )


AnyEntry = Annotated[Entry, PlainValidator(parse_entry), PlainSerializer(dump_entry)]
