"""Check the folder of a LoRA adapter, and tell which adapter a model's answers are keyed by."""

from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from crossneedle.config.local import LocalEntry
from crossneedle.domain.errors import UserError
from crossneedle.inference.backends.local.hub import folder_digest
from crossneedle.inference.store.revisions import remember, remembered
from crossneedle.io.text import read_text

_CONFIG = "adapter_config.json"
_WEIGHTS = ("adapter_model.safetensors", "adapter_model.bin")


class AdapterConfig(BaseModel):
    """What we read of the settings that PEFT saves with an adapter."""

    peft_type: str
    rank: int = Field(8, alias="r")
    rank_pattern: dict[str, int] | None = None

    @property
    def largest_rank(self) -> int:
        """Return the highest rank of any of its layers."""
        return max([self.rank, *(self.rank_pattern or {}).values()])


def adapter_config(folder: Path) -> AdapterConfig:
    """Return an adapter's settings, or raise if the folder holds no LoRA adapter."""
    if not (folder / _CONFIG).is_file() or not any((folder / name).is_file() for name in _WEIGHTS):
        raise UserError(
            f"`adapter` names {folder}, which is no folder with {_CONFIG} and {_WEIGHTS[0]}.\n"
            "Name the folder that PEFT saved. One on the Hugging Face Hub must be downloaded first."
        )
    try:
        config = AdapterConfig.model_validate_json(read_text(folder / _CONFIG))
    except ValidationError as error:
        cause = error.errors()[0]["msg"]
        raise UserError(f"{folder / _CONFIG} is damaged: {cause}. Copy the adapter again.") from None
    if config.peft_type != "LORA":
        raise UserError(
            f"The adapter in {folder} is of the type {config.peft_type}, and only LoRA can be applied.\n"
            "Merge it into the model, and set `name` to the folder of the result."
        )
    return config


def adapter_revision(entry: LocalEntry, store: Path) -> str | None:
    """Return the digest of the entry's adapter, or None if it has none.

    One that is gone or frozen keeps its last digest, so that its stored answers can still be scored.
    """
    if (folder := entry.adapter) is None:
        return None
    known = remembered(store, str(folder), None, latest=True)
    if known and (entry.frozen or not folder.exists()):
        return known
    adapter_config(folder)
    if (revision := folder_digest(folder)) != known:
        remember(store, str(folder), None, revision)
    return revision
