"""Apply an entry's `rope_scaling`, which widens a model's window, alike in both engines."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from crossneedle.config.local import RAMP, RAMPED_KINDS, TRAINED_LENGTH, LocalEntry
from crossneedle.domain.errors import UserError
from crossneedle.inference.backends.local.hub import cached_folder, model_folder
from crossneedle.inference.store.answers import Answers
from crossneedle.inference.store.keys import Identity

# For these kinds of RoPE scaling both engines read `max_position_embeddings` as the length before scaling.
_FROM_TRAINED_LENGTH = ("linear", "dynamic")


def stated_trained_length(text_config: Any) -> int | None:
    """Return the context length before RoPE scaling, if the configuration has a separate field for it."""
    parameters = getattr(text_config, "rope_parameters", None) or {}
    return getattr(text_config, TRAINED_LENGTH, None) or parameters.get(TRAINED_LENGTH)


def rope_overrides(text_config: Any, entry: LocalEntry) -> dict[str, Any]:
    """Return the changes to a model's configuration that the entry's `rope_scaling` asks for."""
    if not entry.rope_scaling:
        return {}
    parameters = dict(getattr(text_config, "rope_parameters", None) or {})
    if "rope_type" not in parameters:
        raise UserError(
            f"{entry.name} has no single set of RoPE parameters to scale. Remove its `rope_scaling`."
        )
    parameters |= entry.rope_scaling
    original = parameters.get(TRAINED_LENGTH, text_config.max_position_embeddings)
    if parameters["rope_type"] in RAMPED_KINDS:
        # Left out, both engines would fill it in from the enlarged window.
        parameters.setdefault(TRAINED_LENGTH, stated_trained_length(text_config) or original)
    length = original if parameters["rope_type"] in _FROM_TRAINED_LENGTH else original * parameters["factor"]
    return {"rope_parameters": parameters, "max_position_embeddings": int(length)}


def own_window(entry: LocalEntry, configured: int | None) -> int | None:
    """Return the most tokens that the model can take with its RoPE scaling, if that is known.

    `configured` is the model's `max_position_embeddings`, after `rope_overrides`.
    """
    scaling: dict[str, Any] = entry.rope_scaling or {}
    if configured and scaling.get("rope_type") in _FROM_TRAINED_LENGTH:
        return int(configured * scaling["factor"])
    return configured


def with_sound_ramp(identity: Identity, entry: LocalEntry, store: Path) -> Identity:
    """Return the identity that earlier releases stored answers under, if their RoPE scaling was right.

    Otherwise, or if `identity` already has answers, return `identity`. The two differ only in `RAMP`, a
    marker among the settings that key the answers.

    Earlier releases took the enlarged window for the trained length, unless the entry or the model's own
    configuration stated that length. `RAMP` is in the key of every entry that does not state it, so that such
    answers are asked again. Those of a model whose configuration states it were right, and are kept.
    """
    if not identity.settings.get(RAMP):
        return identity
    earlier = replace(identity, settings={**identity.settings, RAMP: None})
    if _has_records(store, identity) or not _has_records(store, earlier):
        return identity
    from transformers import AutoConfig

    folder = cached_folder(entry, identity.revision)
    if folder is None or not folder.is_dir():
        folder = model_folder(entry, identity.revision, weights=False)
    config = AutoConfig.from_pretrained(folder).get_text_config()
    return earlier if stated_trained_length(config) else identity


def _has_records(store: Path, identity: Identity) -> bool:
    return any(Answers(store, identity).refresh())
