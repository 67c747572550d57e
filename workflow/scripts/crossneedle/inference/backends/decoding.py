"""Prefill that reuses the key-value cache of the prompt before, and decoding of many prompts at once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from transformers import DynamicCache

# Bounds the memory that attention takes on a long prompt.
_PREFILL_STEP = 2048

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
        self._ids: Sequence[int] = ()
        self._layers: _Layers = []

    def prefill(self, ids: Sequence[int]) -> Prefilled:
        if not self._shares:
            output = self._forward(ids, None)
            return Prefilled(output.past_key_values, output.logits[0, -1], len(ids), 0, 0)
        shared = 0
        # The last token is always computed, for its logits.
        for before, now in zip(self._ids, ids[:-1], strict=False):
            if before != now:
                break
            shared += 1
        kept = [(keys[:, :, :shared], values[:, :, :shared]) for keys, values in self._layers if shared]
        cache = _cache_of(kept)
        for start in range(shared, len(ids), _PREFILL_STEP):
            output = self._forward(ids[start : start + _PREFILL_STEP], cache)
        self._ids, self._layers = ids, _layers_of(cache)
        size = sum(keys.nbytes + values.nbytes for keys, values in self._layers)
        return Prefilled(cache, output.logits[0, -1], len(ids), shared, size)

    def _forward(self, ids: Sequence[int], cache: Any) -> Any:
        tokens = torch.tensor([ids], device=self._network.device)
        return self._network(input_ids=tokens, past_key_values=cache, use_cache=True, logits_to_keep=1)


def decode_together(
    network: Any, prompts: Sequence[Prefilled], next_token: Callable[[int, torch.Tensor], int | None]
) -> None:
    """`next_token(row, logits)` gives the token that continues a row, or None to end it."""
    device = network.device
    rows = list(range(len(prompts)))
    positions = torch.tensor([[prompt.length] for prompt in prompts], device=device)
    longest = int(positions.max())
    mask = (torch.arange(longest, device=device) >= longest - positions).long()
    cache = prompts[0].cache if len(prompts) == 1 else _left_padded(prompts, longest)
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
            past_key_values=cache,
            use_cache=True,
        ).logits[:, -1]
        positions = positions + 1


def _left_padded(prompts: Sequence[Prefilled], length: int) -> Any:
    def stacked(tensors: Sequence[torch.Tensor]) -> torch.Tensor:
        return torch.cat([torch.nn.functional.pad(one, (0, 0, length - one.shape[2], 0)) for one in tensors])

    by_layer = zip(*(_layers_of(prompt.cache) for prompt in prompts), strict=True)
    return _cache_of(
        [
            (stacked([keys for keys, _ in layer]), stacked([values for _, values in layer]))
            for layer in by_layer
        ]
    )


def _layers_of(cache: Any) -> _Layers:
    return [(layer.keys, layer.values) for layer in cache.layers]


def _cache_of(layers: _Layers) -> Any:
    # With no configuration every layer keeps all of its tokens; the mask still applies a sliding window.
    cache = DynamicCache()
    for index, (keys, values) in enumerate(layers):
        cache.update(keys, values, index)
    return cache
