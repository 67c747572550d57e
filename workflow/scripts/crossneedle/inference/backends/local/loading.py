"""Decide the files, the window and the error messages of a model that is being loaded."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from crossneedle.config.local import ADAPTER, LocalEntry
from crossneedle.domain.errors import UserError
from crossneedle.inference.backends.local.adapters import adapter_config
from crossneedle.inference.backends.local.hub import cached_folder, folder_digest, model_folder
from crossneedle.inference.backends.local.rope import own_window
from crossneedle.inference.cards import driver_problem
from crossneedle.inference.protocol import Model


def files_of(model: Model) -> Path:
    """Return the folder with the model's files. The workflow has fetched them, so no network is needed."""
    assert isinstance(model.entry, LocalEntry)
    revision = model.identity.revision
    return cached_folder(model.entry, revision) or model_folder(model.entry, revision)


def adapter_of(model: Model) -> Path | None:
    """Return the folder of the model's adapter, if any. Raise if it is not the one that keys its replies."""
    assert isinstance(model.entry, LocalEntry)
    if (folder := model.entry.adapter) is None:
        return None
    adapter_config(folder)
    if folder_digest(folder) != model.identity.settings[ADAPTER]:
        raise UserError(f"The adapter in {folder} changed after this run began. Run again.")
    return folder.absolute()


def cpu_has_bfloat16() -> bool:
    """Return whether this CPU has bfloat16 instructions. Without them float32 is several times faster."""
    cpuinfo = Path("/proc/cpuinfo")
    return cpuinfo.exists() and bool({"avx512_bf16", "amx_bf16", "bf16"} & set(cpuinfo.read_text().split()))


def checked_window(entry: LocalEntry, configured: int | None) -> int:
    """Return the window to run the model with, or raise if `max_model_len` is too long or is needed.

    `configured` is the model's `max_position_embeddings`, after `rope_overrides`.
    """
    own = own_window(entry, configured)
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
def explained_loading(model: Model, advice: str) -> Iterator[None]:
    """Check the GPU's driver, and turn a failure to load the model into a few lines for the user.

    The job's log keeps the whole traceback.
    """
    if model.entry.gpus_needed:
        import torch

        # On a cluster this is the first sight of the machine that has the cards.
        if problem := driver_problem(torch.version.cuda):
            raise UserError(problem)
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


def engine_details(engine: ModuleType, window: int, device: str, dtype: object) -> dict[str, Any]:
    """Return what is recorded with each reply: the window, the library's version, the device and dtype."""
    import torch

    return {
        "window": window,
        "engine": f"{engine.__name__} {engine.__version__}",
        "device": torch.cuda.get_device_name() if device == "cuda" else device,
        "dtype": str(dtype).removeprefix("torch."),
    }
