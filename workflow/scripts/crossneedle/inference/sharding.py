"""Split a model's missing requests into shards of about equal work."""

import math
from collections.abc import Sequence
from functools import cache

from crossneedle.core.prefixes import shared_length
from crossneedle.inference.protocol import Request, in_prefix_order

# Near enough to balance shards and to size their jobs, in any script and with no tokenizer.
_BYTES_PER_TOKEN = 4


@cache
def _bytes(text: str) -> int:
    return len(text.encode())


def tree_tokens(requests: Sequence[Request]) -> int:
    """An estimate of the tokens to compute when each shared opening is computed once."""
    total = 0
    before: tuple[str, ...] = ()
    for request in in_prefix_order(requests):
        if request.context is not before:
            total += sum(map(_bytes, request.context[shared_length(before, request.context) :]))
            before = request.context
        total += _bytes(request.question) + sum(map(_bytes, request.names))
    return math.ceil(total / _BYTES_PER_TOKEN)


def split(layouts: Sequence[Sequence[Request]], shard_tokens: int) -> list[list[Request]]:
    """A layout stays whole, since its haystacks share their opening articles."""
    weighed = sorted(((tree_tokens(layout), index) for index, layout in enumerate(layouts)), reverse=True)
    count = min(len(layouts), math.ceil(sum(tokens for tokens, _ in weighed) / shard_tokens))
    shards: list[list[Request]] = [[] for _ in range(count)]
    loads = [0] * count
    for tokens, index in weighed:
        lightest = loads.index(min(loads))
        shards[lightest] += layouts[index]
        loads[lightest] += tokens
    return shards
