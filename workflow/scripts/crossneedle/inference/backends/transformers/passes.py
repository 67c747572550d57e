"""How a transformers model reads many texts that begin alike: as one tree of tokens, or else one by one."""

import inspect
import os
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import torch

from crossneedle.domain.errors import UserError
from crossneedle.inference.backends.transformers.slots import Slots
from crossneedle.inference.protocol import shared_length

# Bounds the memory that attention takes on a long prompt.
_STEP = 2048
# Behind a cached prefix, a CPU computes the masked half of a step's attention too.
_STEP_ON_CPU = 512
# Beside the longest text. Each token of a step is scored against all of them, and most are then masked.
_MOST_SLOTS = 4096


@dataclass(eq=False)
class TokenSequence:
    ids: Sequence[int]
    cached_tokens: int = 0
    # Of the next token, once it has been computed.
    logits: torch.Tensor = field(default_factory=lambda: torch.empty(0))
    # Where its keys and values are: a slot for each token, or a cache of its own.
    held: Any = None


class PassRunner(Protocol):
    def add(self, ids: Sequence[int], like: TokenSequence) -> TokenSequence:
        """What it shares with `like` need not be computed again."""

    def compute(self) -> None:
        """Gives each text that was added its logits."""

    def keep(self, texts: Collection[TokenSequence]) -> None:
        """No other will be given as `like`."""

    def has_room(self) -> bool:
        """For one more prompt beside those that are being answered."""


def runner_for(network: Any) -> PassRunner:
    return _TreeRunner(network) if shares_prefixes(network) else _OneByOneRunner(network)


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


def cache_argument(network: Any) -> str:
    """transformers has renamed it, and a model would silently ignore the wrong name."""
    parameters = inspect.signature(network.forward).parameters
    for name in ("cache", "past_key_values"):
        if name in parameters:
            return name
    raise UserError(f"{type(network).__name__} keeps no key-value cache. Run it with `backend: vllm`.")


class _OneByOneRunner:
    """A text that is another with one more token takes over its cache."""

    def __init__(self, network: Any) -> None:
        self._network, self._argument = network, cache_argument(network)

    def add(self, ids: Sequence[int], like: TokenSequence) -> TokenSequence:
        cache, like.held = like.held if like.ids == ids[:-1] else None, None
        cached = 0 if cache is None else len(like.ids)
        tokens = torch.tensor([ids[cached:]], device=self._network.device)
        output = self._network(input_ids=tokens, use_cache=True, logits_to_keep=1, **{self._argument: cache})
        return TokenSequence(ids, cached, output.logits[0, -1], output[self._argument])

    def compute(self) -> None:
        pass

    def keep(self, texts: Collection[TokenSequence]) -> None:
        pass

    def has_room(self) -> bool:
        return False


class _SequencePiece(NamedTuple):
    text: TokenSequence
    start: int
    end: int


class _TreeRunner:
    """A shared token is computed and held once. One pass of the network takes pieces of several texts."""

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
        self._mixes = self._can_mix()

    def add(self, ids: Sequence[int], like: TokenSequence) -> TokenSequence:
        # The last token is always computed, for its logits.
        shared = shared_length(like.ids, ids[:-1])
        own = self._slots.take(len(ids) - shared)
        text = TokenSequence(ids, shared, held=torch.cat([like.held[:shared], own]) if shared else own)
        self._waiting.append(_SequencePiece(text, shared, len(ids)))
        self._longest = max(self._longest, len(ids))
        return text

    def compute(self) -> None:
        while pieces := list(self._next_step()):
            if len(pieces) > 1:
                self._run_mixed(pieces)
            else:
                self._run_one(*pieces[0])

    def keep(self, texts: Collection[TokenSequence]) -> None:
        self._slots.free_all_but([text.held for text in texts if text.ids])
        self._longest = max(len(text.ids) for text in texts)

    def has_room(self) -> bool:
        return self._slots.taken < self._longest + _MOST_SLOTS

    def _can_mix(self) -> bool:
        """Some models go by the cache's length, whatever positions and mask they are given."""
        if not self._network._supports_attention_backend:
            return False
        if self._network.config._attn_implementation not in ("sdpa", "eager"):
            return False
        self._run_mixed(
            [_SequencePiece(TokenSequence([0], held=self._slots.take(1)), 0, 1) for _ in range(2)]
        )
        return not self._slots.length_was_asked

    def _next_step(self) -> Iterator[_SequencePiece]:
        room = self._step
        while self._waiting and room:
            text, start, end = self._waiting.popleft()
            if end - start > room:
                self._waiting.appendleft(_SequencePiece(text, start + room, end))
                end = start + room
            room = room - (end - start) if self._mixes else 0
            yield _SequencePiece(text, start, end)

    def _run_one(self, text: TokenSequence, start: int, end: int) -> None:
        """The model makes its own mask, or needs none."""
        cache = self._slots.cache(text.held[:end], text.held[start:end])
        text.logits = self._forward(text.ids[start:end], cache, logits_to_keep=1)[-1]

    def _run_mixed(self, pieces: Sequence[_SequencePiece]) -> None:
        device = self._network.device
        seen = self._slots.union([text.held[:end] for text, _, end in pieces])
        lengths = torch.tensor([end - start for _, start, end in pieces], device=device)
        positions = torch.cat([torch.arange(start, end, device=device) for _, start, end in pieces])
        # For each piece, the position of each slot in its text. Another text's slots lie beyond its end.
        places = torch.full((len(pieces), len(seen)), torch.iinfo(torch.int32).max, device=device)
        for row, (text, _, end) in enumerate(pieces):
            places[row, torch.searchsorted(seen, text.held[:end])] = torch.arange(end, device=device)
        logits = self._forward(
            [token for text, start, end in pieces for token in text.ids[start:end]],
            self._slots.cache(seen, torch.cat([text.held[start:end] for text, start, end in pieces])),
            position_ids=positions[None],
            attention_mask=self._mask(positions[:, None] - places.repeat_interleave(lengths, dim=0)),
            logits_to_keep=lengths.cumsum(0) - 1,
        )
        for piece, own in zip(pieces, logits, strict=True):
            piece.text.logits = own

    def _mask(self, distances: torch.Tensor) -> torch.Tensor | dict[str, torch.Tensor]:
        def hiding(hidden: torch.Tensor) -> torch.Tensor:
            mask = torch.zeros_like(hidden, dtype=self._network.dtype)
            return mask.masked_fill_(hidden, torch.finfo(mask.dtype).min)[None, None]

        window = getattr(self._config, "sliding_window", None)
        kinds = set(getattr(self._config, "layer_types", None) or ["sliding_attention"])
        if not window or "sliding_attention" not in kinds:
            return hiding(distances < 0)
        sliding = hiding((distances < 0) | (distances >= window))
        if len(kinds) == 1:
            return sliding
        return {"full_attention": hiding(distances < 0), "sliding_attention": sliding}

    def _forward(self, ids: Sequence[int], cache: Any, **arguments: Any) -> Any:
        tokens = torch.tensor([ids], device=self._network.device)
        return self._network(input_ids=tokens, use_cache=True, **{self._argument: cache}, **arguments).logits[
            0
        ]
