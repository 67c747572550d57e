"""Run a model's forward passes over token sequences that begin alike: as one tree, or else one by one."""

import inspect
import math
import os
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import torch

from crossneedle.domain.errors import UserError
from crossneedle.inference.backends.transformers.cpu_kernels import BLOCK_ATTENTION
from crossneedle.inference.backends.transformers.masks import PassMask, Rows
from crossneedle.inference.backends.transformers.slots import Slots
from crossneedle.inference.protocol import shared_length

# Bounds the memory that attention takes on a long prompt.
_STEP = 2048
# A CPU's matrix product is at its best here, and a larger pass leaves the processor's cache.
_STEP_ON_CPU = 256
# Beside the longest text. Each token of a step is scored against all of them, and most are then masked.
_MOST_SLOTS = 4096
# Where attention is computed in blocks, more cost only memory, so as many are taken as fit in this.
_MOST_BYTES_IN_BLOCKS = 2**30


@dataclass(eq=False)
class TokenSequence:
    """A prompt or a partial answer, with its KV cache and the logits of its next token."""

    ids: Sequence[int]
    cached_tokens: int = 0
    # Of the next token, once it has been computed.
    logits: torch.Tensor = field(default_factory=lambda: torch.empty(0))
    # Where its keys and values are: a slot for each token, or a cache of its own.
    held: Any = None


class PassRunner(Protocol):
    """A scheduler of forward passes, which computes the next-token logits of the sequences it is given."""

    def add(self, ids: Sequence[int], like: TokenSequence) -> TokenSequence:
        """Return a new sequence for these ids, which may reuse the cache of its prefix from `like`."""

    def compute(self) -> None:
        """Give each sequence that was added its logits."""

    def keep(self, texts: Collection[TokenSequence]) -> None:
        """Free the cache of all sequences but these. No other will be given as `like`."""

    def has_room(self) -> bool:
        """Return whether one more prompt fits in the next pass, beside those that are being answered."""


def runner_for(network: Any) -> PassRunner:
    """Return the runner that shares prefixes if the network allows it, or else the plain one."""
    return _TreeRunner(network) if shares_prefixes(network) else _OneByOneRunner(network)


def shares_prefixes(network: Any) -> bool:
    """Return whether the network's cache of a prefix can serve another prompt that begins with it.

    A recurrent state cannot be wound back, and LongRoPE's keys depend on the whole prompt's length.
    """
    config = network.config.get_text_config()
    layer_types = set(getattr(config, "layer_types", None) or ())
    rope_type = (getattr(config, "rope_parameters", None) or {}).get("rope_type")
    return (
        layer_types <= {"full_attention", "sliding_attention"}
        and not getattr(network, "_is_stateful", False)
        and rope_type not in ("longrope", "dynamic")
    )


def has_plain_attention(network: Any) -> bool:
    """Return whether the network's attention is the usual one, so that another kernel can compute it."""
    usual = ("sdpa", BLOCK_ATTENTION)
    return bool(network._supports_attention_backend) and network.config._attn_implementation in usual


def cache_argument(network: Any) -> str:
    """Return the name of the argument by which the network takes its KV cache.

    transformers has renamed it, and a model would silently ignore the wrong name.
    """
    parameters = inspect.signature(network.forward).parameters
    for name in ("cache", "past_key_values"):
        if name in parameters:
            return name
    raise UserError(f"{type(network).__name__} keeps no key-value cache. Run it with `backend: vllm`.")


class _OneByOneRunner:
    """A runner that computes each sequence at once, and reuses a cache only to add one token to it."""

    def __init__(self, network: Any) -> None:
        self._network, self._argument = network, cache_argument(network)

    def add(self, ids: Sequence[int], like: TokenSequence) -> TokenSequence:
        """Compute a new sequence. If it is `like` with one more token, it takes over that cache."""
        cache, like.held = like.held if like.ids == ids[:-1] else None, None
        cached = 0 if cache is None else len(like.ids)
        tokens = torch.tensor([ids[cached:]], device=self._network.device)
        output = self._network(input_ids=tokens, use_cache=True, logits_to_keep=1, **{self._argument: cache})
        return TokenSequence(ids, cached, output.logits[0, -1], output[self._argument])

    def compute(self) -> None:
        """Do nothing, since `add` has computed everything."""

    def keep(self, texts: Collection[TokenSequence]) -> None:
        """Do nothing, since a cache is freed with its sequence."""

    def has_room(self) -> bool:
        """Return False, so that one call is answered at a time."""
        return False


class _SequencePiece(NamedTuple):
    """A range of a sequence's tokens that waits to be computed."""

    text: TokenSequence
    start: int
    end: int


class _TreeRunner:
    """A runner that computes and holds a shared token once, and mixes several sequences in one pass."""

    def __init__(self, network: Any) -> None:
        self._network, self._argument = network, cache_argument(network)
        self._config = network.config.get_text_config()
        self._step = _STEP
        if network.device.type == "cpu":
            self._step = _STEP_ON_CPU
            # Otherwise, under a mask, keys and values are copied for each head that shares them.
            os.environ.setdefault("TRANSFORMERS_SDPA_FORCE_GQA", "1")
        self._slots = Slots(self._config.num_hidden_layers, network.device)
        self._waiting: deque[_SequencePiece] = deque()
        self._longest = 0
        self._most_slots = _MOST_SLOTS
        self._in_blocks = False
        self._mixes = self._can_mix()
        if self._mixes and network.device.type == "cpu" and has_plain_attention(network):
            network.set_attn_implementation(BLOCK_ATTENTION)
            self._in_blocks = True
            self._most_slots = max(_MOST_SLOTS, _MOST_BYTES_IN_BLOCKS // self._slots.bytes_each)

    def add(self, ids: Sequence[int], like: TokenSequence) -> TokenSequence:
        """Return a new sequence that shares slots with `like`, and queue its other tokens."""
        # The last token is always computed, for its logits.
        shared = shared_length(like.ids, ids[:-1])
        own = self._slots.take(len(ids) - shared)
        text = TokenSequence(ids, shared, held=torch.cat([like.held[:shared], own]) if shared else own)
        self._waiting.append(_SequencePiece(text, shared, len(ids)))
        self._longest = max(self._longest, len(ids))
        return text

    def compute(self) -> None:
        """Run passes of about equal size until no token is queued. A small last one would waste time."""
        size = math.ceil(self._queued / max(1, round(self._queued / self._step)))
        while pieces := list(self._next_step(size)):
            if len(pieces) > 1 or self._in_blocks:
                self._run_mixed(pieces)
            else:
                self._run_one(*pieces[0])

    def keep(self, texts: Collection[TokenSequence]) -> None:
        """Free every slot that none of these sequences uses."""
        self._slots.free_all_but([text.held for text in texts if text.ids])
        self._longest = max(len(text.ids) for text in texts)

    def has_room(self) -> bool:
        """Return whether the next pass is not yet full, and the cached tokens are below their limit."""
        return self._queued < self._step and self._slots.taken < self._longest + self._most_slots

    @property
    def _queued(self) -> int:
        """The number of tokens that wait to be computed."""
        return sum(end - start for _, start, end in self._waiting)

    def _can_mix(self) -> bool:
        """Return whether one pass can hold several sequences, by trying it.

        Some models go by the cache's length, whatever positions and mask they are given.
        """
        if not self._network._supports_attention_backend:
            return False
        if self._network.config._attn_implementation not in ("sdpa", "eager", BLOCK_ATTENTION):
            return False
        self._run_mixed(
            [_SequencePiece(TokenSequence([0], held=self._slots.take(1)), 0, 1) for _ in range(2)]
        )
        return not self._slots.length_was_asked

    def _next_step(self, room: int) -> Iterator[_SequencePiece]:
        """Take the pieces for a pass of at most `room` tokens from the queue, and yield them."""
        while self._waiting and room:
            text, start, end = self._waiting.popleft()
            if end - start > room:
                self._waiting.appendleft(_SequencePiece(text, start + room, end))
                end = start + room
            room = room - (end - start) if self._mixes else 0
            yield _SequencePiece(text, start, end)

    def _run_one(self, text: TokenSequence, start: int, end: int) -> None:
        """Run a pass over one piece, for which the model makes its own mask or needs none."""
        cache = self._slots.cache(text.held[:end], text.held[start:end])
        text.logits = self._forward(text.ids[start:end], cache, logits_to_keep=1)[-1]

    def _run_mixed(self, pieces: Sequence[_SequencePiece]) -> None:
        """Run one pass over pieces of several sequences, with a mask that keeps them apart."""
        device = self._network.device
        mask = PassMask([Rows(text.held[:end], start) for text, start, end in pieces], self._in_blocks)
        lengths = torch.tensor([end - start for _, start, end in pieces], device=device)
        positions = torch.cat([torch.arange(start, end, device=device) for _, start, end in pieces])
        logits = self._forward(
            [token for text, start, end in pieces for token in text.ids[start:end]],
            self._slots.cache(mask.slots, torch.cat([text.held[start:end] for text, start, end in pieces])),
            position_ids=positions[None],
            attention_mask=mask.for_model(self._config, self._network.dtype),
            logits_to_keep=lengths.cumsum(0) - 1,
            **({"blocks": mask.blocks} if self._in_blocks else {}),
        )
        for piece, own in zip(pieces, logits, strict=True):
            piece.text.logits = own

    def _forward(self, ids: Sequence[int], cache: Any, **arguments: Any) -> Any:
        """Run the network on these ids with this cache, and return its logits."""
        tokens = torch.tensor([ids], device=self._network.device)
        return self._network(input_ids=tokens, use_cache=True, **{self._argument: cache}, **arguments).logits[
            0
        ]
