"""Keep a KV cache with one slot for each token, so that sequences can share some and free the others."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers import DynamicCache, DynamicLayer

_SPARE_SLOTS = 2048


class Slots:
    """A pool of slots, each of which holds one token's keys and values in every layer."""

    def __init__(self, layers: int, device: torch.device) -> None:
        self._buffers: list[list[torch.Tensor]] = [[] for _ in range(layers)]
        self._in_use = torch.zeros(0, dtype=torch.bool, device=device)
        self.length_was_asked = False

    @property
    def taken(self) -> int:
        """The number of slots in use."""
        return int(self._in_use.sum())

    @property
    def bytes_each(self) -> int:
        """The memory that one slot takes. It is known after the first pass."""
        return sum(buffer[0].nbytes for buffers in self._buffers for buffer in buffers)

    def take(self, count: int) -> torch.Tensor:
        """Return the numbers of `count` free slots and mark them as in use. The pool grows if it must."""
        if (lacking := self.taken + count - len(self._in_use)) > 0:
            self._in_use = torch.cat([self._in_use, self._in_use.new_zeros(lacking + _SPARE_SLOTS)])
        free = (~self._in_use).nonzero()[:count, 0]
        self._in_use[free] = True
        return free

    def free_all_but(self, slots: Sequence[torch.Tensor]) -> None:
        """Free every slot that is in none of these lists."""
        self._in_use.fill_(False)
        for some in slots:
            self._in_use[some] = True

    def cache(self, seen: torch.Tensor, new: torch.Tensor) -> Any:
        """Return a transformers cache for one pass, which fills the slots `new` and attends to `seen`.

        `seen` includes the new slots.
        """
        cache = DynamicCache()
        cache.layers = [_SlotLayer(self, buffers, len(self._in_use), seen, new) for buffers in self._buffers]
        return cache


class _SlotLayer(DynamicLayer):  # type: ignore[no-untyped-call]
    """One layer of such a cache. It keeps all of its tokens, and leaves a sliding window to the mask."""

    def __init__(
        self, slots: Slots, buffers: list[torch.Tensor], size: int, seen: torch.Tensor, new: torch.Tensor
    ) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._slots, self._buffers, self._size, self._seen, self._new = slots, buffers, size, seen, new
        self._length = len(seen) - len(new)

    def get_seq_length(self) -> int:
        """Return the number of cached tokens that this pass sees, and note that the model asked."""
        self._slots.length_was_asked = True
        return self._length

    def update(
        self, key_states: torch.Tensor, value_states: torch.Tensor, *args: Any, **kwargs: Any
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Write the new tokens' keys and values to their slots, and return those of all the seen slots."""
        # Slot first, so that a token's heads are copied in one piece.
        given = [states[0].transpose(0, 1) for states in (key_states, value_states)]
        buffers = self._buffers or [states[:0] for states in given]
        if lacking := self._size - len(buffers[0]):
            self._buffers[:] = [
                torch.cat([buffer, buffer.new_empty(lacking, *buffer.shape[1:])]) for buffer in buffers
            ]
        self._length = len(self._seen)
        keys, values = (
            buffer.index_copy_(0, self._new, states).index_select(0, self._seen).transpose(0, 1)[None]
            for buffer, states in zip(self._buffers, given, strict=True)
        )
        return keys, values
