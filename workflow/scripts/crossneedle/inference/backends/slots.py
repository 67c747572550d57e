"""A key-value cache in which each token has a slot, so that texts can share some and free the others."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers import DynamicCache, DynamicLayer

_SPARE_SLOTS = 2048


class Slots:
    def __init__(self, layers: int, device: torch.device) -> None:
        self._rooms: list[list[torch.Tensor]] = [[] for _ in range(layers)]
        self._in_use = torch.zeros(0, dtype=torch.bool, device=device)
        self.length_was_asked = False

    @property
    def taken(self) -> int:
        return int(self._in_use.sum())

    def take(self, count: int) -> torch.Tensor:
        if (lacking := self.taken + count - len(self._in_use)) > 0:
            self._in_use = torch.cat([self._in_use, self._in_use.new_zeros(lacking + _SPARE_SLOTS)])
        free = (~self._in_use).nonzero()[:count, 0]
        self._in_use[free] = True
        return free

    def union(self, slots: Sequence[torch.Tensor]) -> torch.Tensor:
        """In rising order."""
        return self._marked(slots).nonzero()[:, 0]

    def free_all_but(self, slots: Sequence[torch.Tensor]) -> None:
        self._in_use = self._marked(slots)

    def cache(self, seen: torch.Tensor, new: torch.Tensor) -> Any:
        """For one pass, which fills the slots `new` and attends to `seen`. These include the new ones."""
        cache = DynamicCache()
        cache.layers = [_Layer(self, rooms, len(self._in_use), seen, new) for rooms in self._rooms]
        return cache

    def _marked(self, slots: Sequence[torch.Tensor]) -> torch.Tensor:
        marked = torch.zeros_like(self._in_use)
        for some in slots:
            marked[some] = True
        return marked


class _Layer(DynamicLayer):  # type: ignore[no-untyped-call]
    """It keeps all of its tokens. A sliding window is the mask's work."""

    def __init__(
        self, slots: Slots, rooms: list[torch.Tensor], size: int, seen: torch.Tensor, new: torch.Tensor
    ) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._slots, self._rooms, self._size, self._seen, self._new = slots, rooms, size, seen, new
        self._length = len(seen) - len(new)

    def get_seq_length(self) -> int:
        self._slots.length_was_asked = True
        return self._length

    def update(
        self, key_states: torch.Tensor, value_states: torch.Tensor, *args: Any, **kwargs: Any
    ) -> tuple[torch.Tensor, torch.Tensor]:
        # Slot first, so that a token's heads are copied in one piece.
        given = [states[0].transpose(0, 1) for states in (key_states, value_states)]
        rooms = self._rooms or [states[:0] for states in given]
        if lacking := self._size - len(rooms[0]):
            self._rooms[:] = [torch.cat([room, room.new_empty(lacking, *room.shape[1:])]) for room in rooms]
        self._length = len(self._seen)
        keys, values = (
            room.index_copy_(0, self._new, states).index_select(0, self._seen).transpose(0, 1)[None]
            for room, states in zip(self._rooms, given, strict=True)
        )
        return keys, values
