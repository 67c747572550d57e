"""Lay a user's model entries over the shipped catalogue."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from crossneedle.config.entries import DEFAULT_BACKEND, ENTRY_TYPES
from crossneedle.io.files import ROOT
from crossneedle.io.yaml_files import read_mapping


@cache
def shipped_entries() -> dict[str, Any]:
    """Return the entries of config/models.yaml by model id, not yet validated."""
    return read_mapping(ROOT / "config" / "models.yaml")


def completed_entry(model_id: str, given: object) -> object:
    """Return a user's entry, filled in from the shipped entry of the same id unless it has a `name`."""
    if not isinstance(given, Mapping) or "name" in given:
        return given
    shipped = shipped_entries().get(model_id, {})
    backend = given.get("backend", shipped.get("backend", DEFAULT_BACKEND))
    entry_type = ENTRY_TYPES.get(str(backend))
    kept = {key: value for key, value in shipped.items() if entry_type and key in entry_type.model_fields}
    named = {"name": model_id} if entry_type and entry_type.is_simulated else {}
    # A reader is replaced whole, or the shipped one's bias would hide in a user's.
    return merged({**kept, **named}, given) | {key: given[key] for key in ("reader",) if key in given}


def merged(base: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    """Return `base` with `over` laid on it. Mappings merge key by key, and anything else is replaced."""
    result = dict(base)
    for key, value in over.items():
        both_mappings = isinstance(value, Mapping) and isinstance(result.get(key), Mapping)
        result[key] = merged(result[key], value) if both_mappings else value
    return result
