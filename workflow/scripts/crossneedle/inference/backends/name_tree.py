"""A margin's names as a tree of tokens, for an engine that gives log-probabilities of one next token.

vLLM's prompt log-probabilities would take fewer requests, but they bypass its prefix cache.
"""

from collections import defaultdict
from collections.abc import Mapping

from crossneedle.inference.tokens import Encoded

Start = tuple[int, ...]


class NameTree:
    def __init__(self, encoded: Encoded) -> None:
        self.encoded = encoded
        # Each start of a name, with the tokens that can come next.
        self.branches: dict[Start, set[int]] = defaultdict(set)
        for name in encoded.names:
            for length, token in enumerate(name):
                self.branches[name[:length]].add(token)
        self.tokens = sum(len(encoded.ids) + len(start) for start in self.branches)
        self.cached = 0
        self._found: dict[Start, Mapping[int, float]] = {}

    def record(self, start: Start, logs: Mapping[int, float], cached: int) -> None:
        self._found[start] = logs
        self.cached += cached

    @property
    def complete(self) -> bool:
        return len(self._found) == len(self.branches)

    def log_probabilities(self) -> list[float]:
        return [
            sum(self._found[name[:length]][token] for length, token in enumerate(name))
            for name in self.encoded.names
        ]
