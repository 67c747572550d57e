"""Load a causal language model with transformers, on the right device and in the right number type."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
import transformers

from crossneedle.config.local import TransformersEntry
from crossneedle.domain.calls import Reply
from crossneedle.domain.errors import UserError
from crossneedle.inference.backends.local.loading import (
    adapter_of,
    checked_window,
    cpu_has_bfloat16,
    engine_details,
    explained_loading,
    files_of,
)
from crossneedle.inference.backends.local.rope import rope_overrides
from crossneedle.inference.backends.local.tokens import Codec, EncodedCall
from crossneedle.inference.backends.transformers.cpu_kernels import pack_linear_layers
from crossneedle.inference.backends.transformers.passes import shares_prefixes
from crossneedle.inference.protocol import Model

LOADING_ADVICE = "Check that it is a language model which fits in memory. The job's log has the full error."


def choose_device(entry: TransformersEntry) -> str:
    """Return the entry's device, or for `auto` the best that is present. Raise if it is absent."""
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if entry.device == "auto":
        return next(device for device, there in present.items() if there)
    if not present[entry.device]:
        raise UserError(
            f"PyTorch finds no {entry.device} device for {entry.name}. Set `device: auto` in its entry."
        )
    return entry.device


def choose_dtype(entry: TransformersEntry, device: str, config: Any) -> Any:
    """Return the entry's number type, or else the one that suits the model's weights on this device."""
    if entry.dtype != "auto":
        return getattr(torch, entry.dtype)
    saved = config.dtype or config.get_text_config().dtype
    if device == "cpu":
        return torch.bfloat16 if saved == torch.bfloat16 and cpu_has_bfloat16() else torch.float32
    return saved or torch.float32


def _network_class(config: Any) -> Any:
    """Return the class of transformers that loads a model with this configuration.

    Some models that also read images, such as Mistral Small 3, are not listed as causal models.
    """
    is_causal = type(config) in transformers.MODEL_FOR_CAUSAL_LM_MAPPING
    if not is_causal and type(config) in transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING:
        return transformers.AutoModelForImageTextToText
    return transformers.AutoModelForCausalLM


def imported_peft() -> Any:
    """Return the library peft, which a user's own interpreter may lack."""
    try:
        import peft
    except ImportError:
        raise UserError(
            f"An adapter needs peft. Install it with `{sys.executable} -m pip install peft`."
        ) from None
    return peft


def _with_adapter(network: Any, folder: Path) -> Any:
    """Return the network with a LoRA adapter, or raise if any of its weights would not be applied."""
    peft = imported_peft()
    adapted = peft.PeftModel(network, peft.PeftConfig.from_pretrained(str(folder)))
    report = adapted.load_adapter(str(folder), "default", torch_device="cpu")
    if unmatched := [*report.unexpected_keys, *report.missing_keys]:
        raise UserError(
            f"The adapter in {folder} does not fit this model: {len(unmatched):,} weights have no "
            f"counterpart, such as {unmatched[0]}.\nSet `name` to the model that it was trained on."
        )
    # Merged weights are faster, but a shorter number type would round much of the change away.
    return adapted.merge_and_unload() if network.dtype == torch.float32 else adapted.get_base_model()


class LoadedNetwork:
    """A causal language model in memory, with its tokenizer, its window and any adapter."""

    def __init__(self, model: Model, *, for_training: bool = False) -> None:
        entry = model.entry
        assert isinstance(entry, TransformersEntry)
        folder = files_of(model)
        device = choose_device(entry)
        with explained_loading(model, LOADING_ADVICE):
            config = transformers.AutoConfig.from_pretrained(folder)
            text_config = config.get_text_config()
            text_config.update(rope_overrides(text_config, entry))
            self.window = checked_window(entry, getattr(text_config, "max_position_embeddings", None))
            tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
            dtype = choose_dtype(entry, device, config)
            # Quantised weights are laid out for their device as they load, and cannot be moved afterwards.
            placement = {"device_map": device} if getattr(config, "quantization_config", None) else {}
            loaded = _network_class(config).from_pretrained(folder, config=config, dtype=dtype, **placement)
            loaded = loaded if placement else loaded.to(device)
            adapter = adapter_of(model)
            self.network = (_with_adapter(loaded, adapter) if adapter else loaded).eval()
        if device == "cpu" and shares_prefixes(self.network) and not for_training:
            pack_linear_layers(self.network)
        self.model = model
        self.codec = Codec(tokenizer, entry)
        ends = self.network.generation_config.eos_token_id
        self._end_ids = {*(ends if isinstance(ends, list) else [ends]), tokenizer.eos_token_id} - {None}
        self.details = engine_details(transformers, self.window, device, dtype)

    def reply_if_ended(self, encoded: EncodedCall, answer: Sequence[int], cached: int) -> Reply | None:
        """Return the reply if these tokens end the answer or use up its budget, and otherwise None."""
        stopped = answer[-1] in self._end_ids
        spent = len(answer) == encoded.call.limits.answer_budget
        if not (stopped or spent or self.codec.has_ended(encoded, answer)):
            return None
        return self.codec.reply(encoded, answer, stopped=stopped, cached=cached, details=self.details)
