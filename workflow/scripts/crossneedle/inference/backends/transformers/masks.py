"""Make the attention mask of a pass that holds pieces of several sequences, and keeps them apart."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import torch

from crossneedle.inference.backends.transformers.cpu_kernels import AttentionBlock

# A piece is cut into parts of this many tokens, so that its first tokens are not scored against its last.
_PART = 128
# What a block costs beside its scores: to fetch a key, as so many more rows, and to start, as so many scores.
_ROWS_PER_FETCH = 8
_SCORES_PER_BLOCK = 6000
# oneDNN compiles a kernel for each shape, so a block's keys are padded to a multiple of this.
_KEYS_MULTIPLE = 64
_HIDDEN = torch.iinfo(torch.int32).max


class Rows(NamedTuple):
    """The tokens of one sequence that a pass computes: those from `start` to the last of its `slots`."""

    slots: torch.Tensor
    start: int

    @property
    def length(self) -> int:
        """The number of these tokens."""
        return len(self.slots) - self.start


class PassMask:
    """The slots that a pass attends to, and which of them each of its tokens may see.

    With `in_blocks`, tokens that see mostly the same slots form a block, with its own range of `slots`.
    Otherwise the whole pass is one block.
    """

    def __init__(self, pieces: Sequence[Rows], in_blocks: bool) -> None:
        self.blocks: list[AttentionBlock] = []
        self._distances: list[torch.Tensor] = []
        seen, row, key = [], 0, 0
        for group in _groups(list(_parts(pieces))) if in_blocks else [pieces]:
            slots = torch.unique(torch.cat([one.slots for one in group]))
            padding = -len(slots) % _KEYS_MULTIPLE if in_blocks else 0
            seen += [slots, slots[:1].expand(padding)]
            distances = torch.cat([_distances(one, slots, padding) for one in group])
            rows, keys = distances.shape
            self.blocks.append(AttentionBlock(slice(row, row + rows), slice(key, key + keys)))
            self._distances.append(distances)
            row, key = row + rows, key + keys
        self.slots = torch.cat(seen)

    def for_model(self, config: Any, dtype: torch.dtype) -> torch.Tensor | dict[str, torch.Tensor]:
        """Return the mask as a model takes it. One with full and sliding layers gets one for each kind."""
        window = getattr(config, "sliding_window", None)
        kinds = set(getattr(config, "layer_types", None) or ["sliding_attention"])
        if not window or "sliding_attention" not in kinds:
            return self._within(_HIDDEN, dtype)
        if len(kinds) == 1:
            return self._within(window, dtype)
        return {
            "full_attention": self._within(_HIDDEN, dtype),
            "sliding_attention": self._within(window, dtype),
        }

    def _within(self, window: int, dtype: torch.dtype) -> torch.Tensor:
        """Return the additive mask that shows each token the last `window` tokens of its own sequence."""
        shape = (self.blocks[-1].rows.stop, len(self.slots))
        mask = torch.full(shape, torch.finfo(dtype).min, dtype=dtype, device=self.slots.device)
        for (rows, keys), distances in zip(self.blocks, self._distances, strict=True):
            mask[rows, keys].masked_fill_((distances >= 0) & (distances < window), 0)
        return mask[None, None]


def _distances(rows: Rows, slots: torch.Tensor, padding: int) -> torch.Tensor:
    """Return how far back each of the sorted slots lies from each row. It is negative for one not seen."""
    positions = torch.arange(len(rows.slots), dtype=torch.int32, device=slots.device)
    places = positions.new_full((len(slots) + padding,), _HIDDEN)
    places[torch.searchsorted(slots, rows.slots)] = positions
    return positions[rows.start :, None] - places


def _parts(pieces: Sequence[Rows]) -> Iterator[Rows]:
    """Yield the pieces, each cut into parts of at most `_PART` tokens."""
    for slots, first in pieces:
        for start in range(first, len(slots), _PART):
            yield Rows(slots[: start + _PART], start)


def _groups(parts: Sequence[Rows]) -> Iterator[list[Rows]]:
    """Yield runs of neighbouring parts that cost less as one block than apart."""
    group, rows, keys = [parts[0]], parts[0].length, len(parts[0].slots)
    for part in parts[1:]:
        # Sequences share slots only as a prefix.
        shorter = min(len(part.slots), len(group[-1].slots))
        shared = int((part.slots[:shorter] == group[-1].slots[:shorter]).sum())
        joined = rows + part.length, keys + len(part.slots) - shared
        if _cost(*joined) <= _cost(rows, keys) + _cost(part.length, len(part.slots)):
            group.append(part)
            rows, keys = joined
        else:
            yield group
            group, rows, keys = [part], part.length, len(part.slots)
    yield group


def _cost(rows: int, keys: int) -> int:
    """Return the time that a block of this shape takes, counted in scores."""
    return (rows + _ROWS_PER_FETCH) * keys + _SCORES_PER_BLOCK
