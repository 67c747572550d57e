"""Notice a server that silently shortens prompts to fit its window, as Ollama does.

A low count alone proves nothing: some servers leave out what they had cached. So a count that is too low,
or that sits at a likely window, is checked with a probe: the same prompt behind a new first line.
"""

import threading
from collections.abc import Callable
from dataclasses import replace

from crossneedle.inference.api import estimates
from crossneedle.inference.protocol import Request
from crossneedle.store.spending import new_id

_PADDING = " and so on" * 20
# What a server keeps free, or keeps of the start, when it cuts.
_SLACK = 5
_SMALLEST_WINDOW = 512
# Pieces that are counted apart differ by a token or two from their join.
_ERROR_PER_PIECE = 2


def looks_like_a_window(tokens: int) -> bool:
    power_of_two = abs(tokens - _SMALLEST_WINDOW) <= _SLACK or (tokens + _SLACK) % 1024 <= 2 * _SLACK
    return tokens >= _SMALLEST_WINDOW - _SLACK and (power_of_two or tokens % 1000 == 0)


class Shortening:
    def __init__(
        self, count: Callable[[str], int] | None, probe: Callable[[Request], int | None] | None
    ) -> None:
        """`count` is the server's own tokenizer. `probe` gives a prompt's reported tokens, if it is taken."""
        self._count = count
        self._probe = probe
        self._probing = threading.Lock()
        self._highest = 0
        self._whole_contexts: set[tuple[str, ...]] = set()
        self.window: int | None = None

    def fewest(self, request: Request) -> int:
        if self._count is None:
            return estimates.of_prompt(estimates.fewest, request)
        return estimates.of_prompt(self._count, request) - _ERROR_PER_PIECE * (len(request.context) + 1)

    def happened(self, request: Request, reported: int | None) -> bool:
        if reported is None:
            return False
        fewest = self.fewest(request)
        if self._probe is None:
            return reported < fewest
        if reported >= fewest and not self._may_be_the_window(reported):
            self._highest = max(self._highest, reported)
            return False
        with self._probing:
            return self._confirmed(request, reported, fewest, self._probe)

    def _may_be_the_window(self, tokens: int) -> bool:
        return self._count is None and tokens + _SLACK >= self._highest and looks_like_a_window(tokens)

    def _confirmed(
        self, request: Request, reported: int, fewest: int, probe: Callable[[Request], int | None]
    ) -> bool:
        if self.window is not None and (fewest > self.window or abs(reported - self.window) <= _SLACK):
            return True
        if reported < fewest and request.context in self._whole_contexts:
            return False
        tokens = reported if reported >= fewest else probe(_uncached(request))
        if tokens is not None and tokens >= fewest and self._may_be_the_window(tokens):
            longer = probe(_uncached(request, _PADDING))
            if longer is not None and longer <= tokens + _SLACK:
                fewest = tokens + 1
            else:
                tokens = longer
        if tokens is not None and tokens < fewest:
            self.window = tokens
            return True
        self._highest = max(self._highest, tokens or reported + _SLACK + 1)
        if request.context:
            self._whole_contexts.add(request.context)
        return False


def _uncached(request: Request, padding: str = "") -> Request:
    return replace(
        request, context=(f"{new_id()[:6]}\n", *request.context), question=request.question + padding
    )
