"""What vllm and transformers must decide alike when they load a model."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from crossneedle.config.local import LocalEntry
from crossneedle.core.errors import UserError
from crossneedle.inference.hub import cached_folder, model_folder
from crossneedle.inference.protocol import Model


def files_of(model: Model) -> Path:
    """The workflow has fetched them, so a compute node needs no network."""
    assert isinstance(model.entry, LocalEntry)
    revision = model.identity.revision
    return cached_folder(model.entry, revision) or model_folder(model.entry, revision)


def cpu_has_bfloat16() -> bool:
    """Without these instructions bfloat16 is several times slower than float32."""
    cpuinfo = Path("/proc/cpuinfo")
    return cpuinfo.exists() and bool({"avx512_bf16", "amx_bf16", "bf16"} & set(cpuinfo.read_text().split()))


def rope_overrides(text_config: Any, entry: LocalEntry) -> dict[str, Any]:
    """The changes to a model's configuration that its `rope_scaling` asks for."""
    if not entry.rope_scaling:
        return {}
    parameters = dict(getattr(text_config, "rope_parameters", None) or {})
    if "rope_type" not in parameters:
        raise UserError(
            f"{entry.name} has no single set of RoPE parameters to scale. Remove its `rope_scaling`."
        )
    parameters |= entry.rope_scaling
    # Neither engine lengthens the window by the factor itself.
    original = parameters.get("original_max_position_embeddings", text_config.max_position_embeddings)
    return {
        "rope_parameters": parameters,
        "max_position_embeddings": int(original * parameters["factor"]),
    }


def checked_window(entry: LocalEntry, own: int | None) -> int:
    """`own` is the window that the model's configuration gives, after any RoPE scaling."""
    if entry.max_model_len and own and entry.max_model_len > own:
        raise UserError(
            f"`max_model_len` is {entry.max_model_len:,}, but the window of {entry.name} is {own:,} tokens.\n"
            "Lower it, or lengthen the window with `rope_scaling` as the model's makers advise."
        )
    window = entry.max_model_len or own
    if window is None:
        raise UserError(f"{entry.name} does not state its window. Set `max_model_len` in its entry.")
    return window


@contextmanager
def loading(model: Model, advice: str) -> Iterator[None]:
    """Turns a failure to load into a few lines. The job's log keeps the rest."""
    try:
        yield
    except UserError:
        raise
    except Exception as error:
        traceback.print_exc()
        cause = (str(error).strip().splitlines() or [type(error).__name__])[0]
        raise UserError(
            f"{model.entry.backend} could not load {model.entry.name}: {cause:.400}\n{advice}"
        ) from None
