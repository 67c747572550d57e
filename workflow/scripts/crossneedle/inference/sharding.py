"""Split a model's missing requests into shards of about equal work."""

import math
from collections.abc import Sequence
from functools import cache

from crossneedle.domain.calls import Call
from crossneedle.inference.protocol import unshared_pieces

# Near enough to balance shards and to size their jobs, in any script and with no tokenizer.
_BYTES_PER_TOKEN = 4
# For the time that a job asks of a cluster: unlike an answer, a translation is mostly decoding.
WORK_PER_TRANSLATED_TOKEN = 4


@cache
def _bytes(text: str) -> int:
    return len(text.encode())


def tree_tokens(requests: Sequence[Call]) -> int:
    """An estimate of the tokens to compute when each shared opening is computed once."""
    pieces = [*unshared_pieces(requests), *(request.question for request in requests)]
    return math.ceil(sum(map(_bytes, pieces)) / _BYTES_PER_TOKEN)


def split(layouts: Sequence[Sequence[Call]], shard_tokens: int) -> list[list[Call]]:
    """A layout stays whole, since its haystacks share their opening articles."""
    weighed = sorted(((tree_tokens(layout), index) for index, layout in enumerate(layouts)), reverse=True)
    count = min(len(layouts), math.ceil(sum(tokens for tokens, _ in weighed) / shard_tokens))
    shards: list[list[Call]] = [[] for _ in range(count)]
    loads = [0] * count
    for tokens, index in weighed:
        lightest = loads.index(min(loads))
        shards[lightest] += layouts[index]
        loads[lightest] += tokens
    return shards
