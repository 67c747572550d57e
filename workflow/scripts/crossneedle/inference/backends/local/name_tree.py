"""Score the names of a margin as a tree of tokens, with one engine request for each branch.

A margin is the log-odds of one candidate answer (a value) against another, and its names are the spellings of
both. vLLM's prompt log-probabilities would take fewer requests, but they bypass its prefix cache.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from crossneedle.inference.protocol import shared_length

Tokens = tuple[int, ...]
# What is left of a probability after a longer name's is taken off cannot be known more finely.
_LEAST_SHARE = 1e-7


def split_where_ways_differ(sides: Sequence[Sequence[Tokens]]) -> tuple[Tokens, tuple[Tokens, ...]]:
    """Return the tokens that all spellings begin with, and each one's further tokens.

    `sides` has the spellings of each value. A spelling is cut after the first token in which it differs from
    all those of the other value, so a long value pays for no more tokens than a short one.
    """
    ways = [way for own in sides for way in own]
    common = min(min(shared_length(way, ways[0]), len(way) - 1) for way in ways)
    names = (
        way[
            common : 1
            + max(shared_length(way, rival) for other in sides if other is not own for rival in other)
        ]
        for own in sides
        for way in own
    )
    return ways[0][:common], tuple(names)


class NameTree:
    """A prefix tree of one margin's tokenised names, which collects next-token log-probabilities."""

    def __init__(self, prompt_tokens: int, names: Sequence[Tokens], *, exclusive: bool) -> None:
        """Build the tree. With `exclusive`, text that begins with several names counts for the longest."""
        self._names, self._exclusive = names, exclusive
        # Each start of a name, with the tokens that can come next.
        self.branches: dict[Tokens, set[int]] = defaultdict(set)
        for name in sorted(names):
            for length, token in enumerate(name):
                self.branches[name[:length]].add(token)
        # All that the engine is given, and how much of that it finds in its cache.
        self.tokens = sum(prompt_tokens + len(start) for start in self.branches)
        self.cached = 0
        self._found: dict[Tokens, Mapping[int, float]] = {}

    def record(self, start: Tokens, logs: Mapping[int, float], cached: int) -> None:
        """Store the log-probabilities of the tokens that can follow `start`, and the cached tokens used."""
        self._found[start] = logs
        self.cached += cached

    @property
    def complete(self) -> bool:
        """Whether every branch has been recorded."""
        return len(self._found) == len(self.branches)

    def log_probabilities(self) -> list[float]:
        """Return the log-probability of each name, in the order in which they were given."""
        logs = {
            name: sum(self._found[name[:length]][token] for length, token in enumerate(name))
            for name in self._names
        }
        if not self._exclusive:
            return [logs[name] for name in self._names]
        left, copies = dict.fromkeys(logs, 1.0), Counter(self._names)
        for name in logs:
            if stems := [name[:length] for length in range(len(name)) if name[:length] in logs]:
                left[stems[-1]] -= math.exp(logs[name] - logs[stems[-1]])
        return [logs[name] + math.log(max(left[name], _LEAST_SHARE) / copies[name]) for name in self._names]
