"""Prefill that reuses the key-value cache of the prompt before, and decoding of many prompts at once."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from transformers import DynamicCache, DynamicLayer

from crossneedle.core.errors import UserError
from crossneedle.core.prefixes import shared_length

# Bounds the memory that attention takes on a long prompt.
_PREFILL_STEP = 2048
_SPARE_TOKENS = 32

_Layers = list[tuple[torch.Tensor, torch.Tensor]]


def shares_prefixes(network: Any) -> bool:
    """A recurrent state cannot be wound back, and LongRoPE's keys depend on the whole prompt's length."""
    config = network.config.get_text_config()
    layer_types = set(getattr(config, "layer_types", None) or ())
    rope_type = (getattr(config, "rope_parameters", None) or {}).get("rope_type")
    return (
        layer_types <= {"full_attention", "sliding_attention"}
        and not getattr(network, "_is_stateful", False)
        and rope_type not in ("longrope", "dynamic")
    )


def _cache_argument(network: Any) -> str:
    """transformers has renamed it, and a model would silently ignore the wrong name."""
    parameters = inspect.signature(network.forward).parameters
    for name in ("cache", "past_key_values"):
        if name in parameters:
            return name
    raise UserError(f"{type(network).__name__} keeps no key-value cache. Run it with `backend: vllm`.")


@dataclass(frozen=True)
class Prefilled:
    cache: Any
    logits: torch.Tensor  # of the answer's first token
    length: int
    cached_tokens: int
    cache_bytes: int


class Prefiller:
    """Given prompts in prefix order, it computes each node of their prefix tree once."""

    def __init__(self, network: Any) -> None:
        self._network = network
        self._shares = shares_prefixes(network)
        self._argument = _cache_argument(network)
        self._ids: Sequence[int] = ()
        self._layers: _Layers = []

    def prefill(self, ids: Sequence[int]) -> Prefilled:
        if not self._shares:
            output = self._forward(ids, None)
            return Prefilled(output[self._argument], output.logits[0, -1], len(ids), 0, 0)
        # The last token is always computed, for its logits.
        shared = shared_length(self._ids, ids[:-1])
        cache = self._cache_up_to(shared)
        for start in range(shared, len(ids), _PREFILL_STEP):
            output = self._forward(ids[start : start + _PREFILL_STEP], cache)
        self._ids, self._layers = ids, _layers_of(cache)
        size = sum(keys.nbytes + values.nbytes for keys, values in self._layers)
        return Prefilled(cache, output.logits[0, -1], len(ids), shared, size)

    def log_probability(self, ids: Sequence[int], following: Sequence[int]) -> tuple[float, int]:
        """Of the tokens `following` after the prompt, and how many of the prompt's came from the cache."""
        cache, cached, rest = None, 0, ids
        if self._shares:
            # All but the last token, whose logits are those of the first that follows.
            if shared_length(self._ids, ids) < len(ids) - 1:
                cached = self.prefill(ids).cached_tokens
            else:
                cached = len(ids) - 1
            cache, rest = self._cache_up_to(len(ids) - 1), ids[-1:]
        logits = self._forward([*rest, *following[:-1]], cache, len(following)).logits[0, -len(following) :]
        return float(logits.float().log_softmax(-1)[range(len(following)), list(following)].sum()), cached

    def _cache_up_to(self, length: int) -> Any:
        return _cache_of(
            [(keys[:, :, :length], values[:, :, :length]) for keys, values in self._layers if length]
        )

    def _forward(self, ids: Sequence[int], cache: Any, kept: int = 1) -> Any:
        tokens = torch.tensor([ids], device=self._network.device)
        return self._network(input_ids=tokens, use_cache=True, logits_to_keep=kept, **{self._argument: cache})


def decode_together(
    network: Any, prompts: Sequence[Prefilled], next_token: Callable[[int, torch.Tensor], int | None]
) -> None:
    """`next_token(row, logits)` gives the token that continues a row, or None to end it."""
    device, argument = network.device, _cache_argument(network)
    rows = list(range(len(prompts)))
    positions = torch.tensor([[prompt.length] for prompt in prompts], device=device)
    longest = int(positions.max())
    mask = (torch.arange(longest, device=device) >= longest - positions).long()
    cache = _left_padded(prompts, longest) if shares_prefixes(network) else prompts[0].cache
    logits = torch.stack([prompt.logits for prompt in prompts])
    while True:
        tokens = [next_token(row, row_logits) for row, row_logits in zip(rows, logits, strict=True)]
        going = [index for index, token in enumerate(tokens) if token is not None]
        if not going:
            return
        if len(going) < len(rows):
            kept = torch.tensor(going, device=device)
            cache.batch_select_indices(kept)
            rows, positions, mask = [rows[index] for index in going], positions[kept], mask[kept]
        mask = torch.nn.functional.pad(mask, (0, 1), value=1)
        logits = network(
            input_ids=torch.tensor([[tokens[index]] for index in going], device=device),
            attention_mask=mask,
            position_ids=positions,
            use_cache=True,
            **{argument: cache},
        ).logits[:, -1]
        positions = positions + 1


class _RoomyLayer(DynamicLayer):  # type: ignore[no-untyped-call]
    """Keeps spare room after its tokens, so that a new token does not copy the whole batch's cache."""

    def __init__(self, rows: Sequence[tuple[torch.Tensor, torch.Tensor]], length: int) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.lazy_initialization(*rows[0])
        self._length = length
        self._rooms = []
        for tensors in zip(*rows, strict=True):
            _, heads, _, width = tensors[0].shape
            room = tensors[0].new_zeros(len(rows), heads, length + _SPARE_TOKENS, width)
            for row, tensor in enumerate(tensors):
                room[row, :, length - tensor.shape[2] : length] = tensor[0]
            self._rooms.append(room)
        self._show()

    def update(
        self, key_states: torch.Tensor, value_states: torch.Tensor, *args: Any, **kwargs: Any
    ) -> tuple[torch.Tensor, torch.Tensor]:
        if self._length == self._rooms[0].shape[2]:
            self._rooms = [torch.nn.functional.pad(room, (0, 0, 0, _SPARE_TOKENS)) for room in self._rooms]
        for room, states in zip(self._rooms, (key_states, value_states), strict=True):
            room[:, :, self._length : self._length + 1] = states
        self._length += 1
        return self._show()

    def batch_select_indices(self, indices: torch.Tensor) -> None:
        self._rooms = [room[indices] for room in self._rooms]
        self._show()

    def _show(self) -> tuple[torch.Tensor, torch.Tensor]:
        keys, values = (room[:, :, : self._length] for room in self._rooms)
        self.keys, self.values = keys, values
        return keys, values


def _left_padded(prompts: Sequence[Prefilled], length: int) -> Any:
    cache = DynamicCache()
    by_layer = zip(*(_layers_of(prompt.cache) for prompt in prompts), strict=True)
    cache.layers = [_RoomyLayer(rows, length) for rows in by_layer]
    return cache


def _layers_of(cache: Any) -> _Layers:
    return [(layer.keys, layer.values) for layer in cache.layers]


def _cache_of(layers: _Layers) -> Any:
    # With no configuration every layer keeps all of its tokens; the mask still applies a sliding window.
    cache = DynamicCache()
    for index, (keys, values) in enumerate(layers):
        cache.update(keys, values, index)
    return cache
