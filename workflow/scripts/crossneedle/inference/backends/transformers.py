"""Inference with transformers, on a CPU, a CUDA card or Apple silicon."""

from collections.abc import Sequence
from typing import Any

import torch
import transformers

from crossneedle.config.local import TransformersEntry
from crossneedle.core.errors import UserError
from crossneedle.inference.backends.decoding import Prefilled, Prefiller, decode_together, shares_prefixes
from crossneedle.inference.backends.loading import (
    checked_window,
    cpu_has_bfloat16,
    files_of,
    loading,
    rope_overrides,
)
from crossneedle.inference.backends.seq2seq import Seq2SeqBackend
from crossneedle.inference.protocol import Backend, Model, Request, Save
from crossneedle.inference.tokens import Codec, Encoded, overflow
from crossneedle.store.answers import Reply

# One rambling answer keeps its whole chunk decoding, so small chunks waste time.
_CHUNK_SIZE = 48
_MOST_CACHE_BYTES = 2**30
LOADING_ADVICE = "Check that it is a language model which fits in memory. The job's log has the full error."


def choose_device(entry: TransformersEntry) -> str:
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if entry.device == "auto":
        return next(device for device, there in present.items() if there)
    if not present[entry.device]:
        raise UserError(
            f"PyTorch finds no {entry.device} device for {entry.name}. Set `device: auto` in its entry."
        )
    return entry.device


def choose_dtype(entry: TransformersEntry, device: str, saved: object) -> Any:
    """`saved` is the type of the model's weights."""
    if entry.dtype != "auto":
        return getattr(torch, entry.dtype)
    if device == "cpu":
        return torch.bfloat16 if saved == torch.bfloat16 and cpu_has_bfloat16() else torch.float32
    return saved or torch.float32


class _TransformersBackend:
    def __init__(self, model: Model, entry: TransformersEntry) -> None:
        folder = files_of(model)
        device = choose_device(entry)
        with loading(model, LOADING_ADVICE):
            config = transformers.AutoConfig.from_pretrained(folder)
            text_config = config.get_text_config()
            text_config.update(rope_overrides(text_config, entry))
            self._window = checked_window(entry, getattr(text_config, "max_position_embeddings", None))
            tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
            dtype = choose_dtype(entry, device, config.dtype)
            loaded: Any = transformers.AutoModelForCausalLM.from_pretrained(
                folder, config=config, dtype=dtype
            )
            self._network = loaded.to(device).eval()
        self._entry = entry
        self._codec = Codec(tokenizer, entry)
        ends = self._network.generation_config.eos_token_id
        self._end_ids = {*(ends if isinstance(ends, list) else [ends]), tokenizer.eos_token_id} - {None}
        self._details = {
            "window": self._window,
            "engine": f"transformers {transformers.__version__}",
            "device": torch.cuda.get_device_name() if device == "cuda" else device,
            "dtype": str(dtype).removeprefix("torch."),
        }

    @torch.inference_mode()
    def answer(self, requests: Sequence[Request], save: Save) -> None:
        prefiller = Prefiller(self._network)
        chunk_size = (self._entry.chunk_size or _CHUNK_SIZE) if shares_prefixes(self._network) else 1
        chunk: list[tuple[Encoded, Prefilled]] = []
        for encoded in map(self._codec.encode, requests):
            if not encoded.fits(self._window):
                save(encoded.request, overflow(encoded, self._details))
                continue
            if encoded.names:
                save(encoded.request, self._margin(encoded, prefiller))
                continue
            chunk.append((encoded, prefiller.prefill(encoded.ids)))
            # Every row is padded to the longest, and the next prompt would be one more.
            padded_bytes = (len(chunk) + 1) * max(prefilled.cache_bytes for _, prefilled in chunk)
            if len(chunk) == chunk_size or padded_bytes > _MOST_CACHE_BYTES:
                self._decode(chunk, save)
                chunk = []
        if chunk:
            self._decode(chunk, save)

    def _margin(self, encoded: Encoded, prefiller: Prefiller) -> Reply:
        logs, cached = zip(
            *(prefiller.log_probability(encoded.ids, name) for name in encoded.names), strict=True
        )
        tokens = sum(len(encoded.ids) + len(name) - 1 for name in encoded.names)
        return self._codec.margin_reply(logs, tokens=tokens, cached=sum(cached), details=self._details)

    def _decode(self, chunk: list[tuple[Encoded, Prefilled]], save: Save) -> None:
        answers: list[list[int]] = [[] for _ in chunk]
        generators = [
            torch.Generator().manual_seed(encoded.sampling_seed(self._entry)) for encoded, _ in chunk
        ]

        def next_token(row: int, logits: torch.Tensor) -> int | None:
            (encoded, prefilled), answer = chunk[row], answers[row]
            answer.append(self._choose(logits, generators[row]))
            stopped = answer[-1] in self._end_ids
            spent = len(answer) == encoded.request.limits.answer_budget
            if not (stopped or spent or self._codec.has_ended(encoded, answer)):
                return answer[-1]
            cached = prefilled.cached_tokens
            reply = self._codec.reply(encoded, answer, stopped=stopped, cached=cached, details=self._details)
            save(encoded.request, reply)
            return None

        decode_together(self._network, [prefilled for _, prefilled in chunk], next_token)

    def _choose(self, logits: torch.Tensor, generator: torch.Generator) -> int:
        if logits.isnan().any():
            raise UserError(f"{self._entry.name} computes NaN in this number type. Set `dtype: float32`.")
        if not self._entry.temperature:
            return int(logits.argmax())
        chances, tokens = (logits.float().cpu() / self._entry.temperature).softmax(-1).sort(descending=True)
        chances[chances.cumsum(-1) - chances >= (self._entry.top_p or 1)] = 0
        return int(tokens[torch.multinomial(chances, 1, generator=generator)])


def open_backend(model: Model) -> Backend:
    assert isinstance(model.entry, TransformersEntry)
    folder = files_of(model)
    with loading(model, LOADING_ADVICE):
        config = transformers.AutoConfig.from_pretrained(folder)
    if config.is_encoder_decoder:
        device = choose_device(model.entry)
        return Seq2SeqBackend(model, folder, device, choose_dtype(model.entry, device, config.dtype))
    return _TransformersBackend(model, model.entry)
