"""Faster linear layers and attention for a CPU, built on oneDNN's matrix product.

PyTorch lays a layer's weights out again for every product, and its fused attention reaches a tenth of the
processor's speed on some CPUs. docs/evidence/performance.md has the figures.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

BLOCK_ATTENTION = "crossneedle_blocks"
# The number of tokens in a pass for which weights are laid out. Any other number works too.
_USUAL_TOKENS = 256
# More scores than this at once leave the processor's cache.
_MOST_SCORES = 2**20
_FEWEST_ROWS = 32
# Above this, bfloat16 rounds a score by more than a sixteenth. The fused kernel keeps scores in float32.
_LARGEST_PRECISE_SCORE = 32
_UNUSUAL_OPTIONS = ("softcap", "s_aux", "position_bias")


class PackedLinear(torch.nn.Module):
    """A linear layer whose weights are laid out once for oneDNN."""

    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__()
        self.in_features, self.out_features, self.bias = layer.in_features, layer.out_features, layer.bias
        self._packed = torch.ops.mkldnn._reorder_linear_weight(layer.weight.detach(), _USUAL_TOKENS)

    @property
    def weight(self) -> Any:
        """A plain copy of the weights, for the few models that read them without calling the layer."""
        return self._packed.to_dense()

    def forward(self, states: torch.Tensor) -> Any:
        """Return the layer's output."""
        return torch.ops.mkldnn._linear_pointwise(states, self._packed, self.bias, "none", [], "")


def pack_linear_layers(network: Any) -> None:
    """Replace the network's plain linear layers with packed ones, if oneDNN has its number type here."""
    if not torch.backends.mkldnn.is_available():  # type: ignore[no-untyped-call]
        return
    has_bfloat16 = torch.ops.mkldnn._is_mkldnn_bf16_supported()
    number_types = (torch.float32, torch.bfloat16) if has_bfloat16 else (torch.float32,)
    # By name, so that each layer's old weights are freed before the next is packed.
    names = [name for name, layer in network.named_modules() if type(layer) is torch.nn.Linear]
    for name in names:
        # peft reads the weights of an adapter's own small layers in every pass.
        if "lora_" not in name and (layer := network.get_submodule(name)).weight.dtype in number_types:
            network.set_submodule(name, PackedLinear(layer))


class AttentionBlock(NamedTuple):
    """A range of a pass's tokens, and the range of keys outside which the mask hides everything from them."""

    rows: slice
    keys: slice


def _attend_in_blocks(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: torch.Tensor,
    *arguments: Any,
    blocks: Sequence[AttentionBlock] = (),
    **options: Any,
) -> Any:
    """Return a layer's attention, computed only within the blocks of its mask."""
    if not blocks or arguments or any(options.get(name) is not None for name in _UNUSUAL_OPTIONS):
        return sdpa_attention_forward(module, query, key, value, attention_mask, *arguments, **options)
    _, heads, tokens, width = query.shape
    scaling = options.get("scaling") or width**-0.5
    output = query.new_empty(1, tokens, heads, value.shape[-1])
    for rows, keys in blocks:
        own_keys, own_values = key[0, :, keys].contiguous(), value[0, :, keys].contiguous()
        step = max(_FEWEST_ROWS, _MOST_SCORES // (heads * own_keys.shape[1]))
        for start in range(rows.start, rows.stop, step):
            some = slice(start, min(start + step, rows.stop))
            mask = attention_mask[0, :, some, keys]
            attended = _attend(query[0, :, some], own_keys, own_values, mask, scaling)
            output[0, some] = attended.transpose(0, 1)
    return output, None


def _attend(
    query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, mask: torch.Tensor, scaling: float
) -> torch.Tensor:
    """Return plain attention for one block. Each tensor's first dimension is the head."""
    heads, rows, width = query.shape
    # Heads that share their keys are rows of one product.
    grouped = query.reshape(len(key), -1, width)
    scores = torch.baddbmm(query.new_empty(1), grouped, key.mT, beta=0, alpha=scaling)
    scores.view(heads, rows, -1).add_(mask)
    if scores.dtype != torch.float32 and float(scores.amax(-1).abs().max()) > _LARGEST_PRECISE_SCORE:
        return torch.nn.functional.scaled_dot_product_attention(
            query[None], key[None], value[None], mask[None], scale=scaling, enable_gqa=True
        )[0]
    return torch.bmm(scores.softmax(-1), value).view(heads, rows, -1)


AttentionInterface.register(BLOCK_ATTENTION, _attend_in_blocks)
AttentionMaskInterface.register(BLOCK_ATTENTION, sdpa_mask)
