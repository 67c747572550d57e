"""How much prompts have in common."""

from collections.abc import Iterator, Sequence

from crossneedle.domain.calls import Call
from crossneedle.inference.protocol import in_prefix_order


def shared_length(one: Sequence[object], other: Sequence[object]) -> int:
    """The length of their common opening."""
    shorter = min(len(one), len(other))
    if one[:shorter] == other[:shorter]:  # far quicker, and what a growing answer always finds
        return shorter
    for index, (mine, theirs) in enumerate(zip(one, other, strict=False)):
        if mine != theirs:
            return index
    return shorter


def unshared_pieces(requests: Sequence[Call]) -> Iterator[str]:
    """What is computed of the openings and margins' names, when each shared opening is computed once."""
    before: tuple[str, ...] = ()
    for request in in_prefix_order(requests):
        if (opening := request.opening) != before:
            yield from opening[shared_length(before, opening) :]
            before = opening
        yield from request.continuations
