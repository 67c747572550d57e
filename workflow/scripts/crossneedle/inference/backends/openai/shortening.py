"""Notice a server that silently shortens prompts to fit its window, as Ollama does.

A low count alone proves nothing: a tokenizer may be efficient, and some servers leave out what they had
cached. So a count that is low, or that sits at a likely window, is checked with a probe: the same prompt
behind a new first line, which no cache holds, and if need be with padding that must show in the count.
"""

import threading
from collections.abc import Callable
from dataclasses import replace

from crossneedle.domain.calls import Call
from crossneedle.inference.backends.openai import estimates
from crossneedle.inference.store.spending import new_id

_PADDING = " cat 7 red" * 50
_FEWEST_PADDING_TOKENS = 120
# What a server keeps free, or keeps of the start, when it cuts.
_SLACK = 5
_SMALLEST_HALF_WINDOW = 2048
# Pieces that are counted apart differ by a token or two from their join.
_ERROR_PER_PIECE = 2
_LOW_SHARE_OF_LIKELY = 0.7
_MOST_FIRST_LINE_TOKENS = 8

Probe = Callable[[Call], int | None]


def _near_a_power_of_two(tokens: int) -> bool:
    power = 1 << (tokens + _SLACK).bit_length() - 1
    return power >= _SMALLEST_HALF_WINDOW and abs(tokens - power) <= _SLACK


def looks_like_a_window(tokens: int) -> bool:
    return tokens >= 1000 and ((tokens + _SLACK) % 1024 <= 2 * _SLACK or tokens % 1000 == 0)


class Shortening:
    def __init__(self, count: Callable[[str], int] | None, probe: Probe | None) -> None:
        """`count` is the server's own tokenizer. `probe` gives a prompt's reported tokens, if it is taken."""
        self._count = count
        self._probe = probe
        self._probing = threading.Lock()
        self._highest = 0
        self._low_share = _LOW_SHARE_OF_LIKELY
        self._cut_to: int | None = None
        self._whole_contexts: set[object] = set()

    def fewest(self, request: Call) -> int:
        if self._count is None:
            return estimates.of_prompt(estimates.fewest, request)
        return estimates.of_prompt(self._count, request) - _ERROR_PER_PIECE * (len(request.opening) + 1)

    def happened(
        self, request: Call, reported: int | None, in_doubt: Callable[[], None] = lambda: None
    ) -> bool:
        """`in_doubt` is called before any probe, which may fail or be interrupted."""
        if reported is None:
            return False
        if self._probe is None:
            return reported < self.fewest(request)
        if self._at_the_known_cut(reported):
            return True
        if self._doubtful(request, reported):
            in_doubt()
            with self._probing:
                return self._at_the_known_cut(reported) or self._confirmed(request, self._probe)
        self._highest = max(self._highest, reported)
        return False

    def happened_earlier(self, request: Call, reported: int | None, context_cached: bool) -> bool | None:
        """Of a reply from an earlier run. None if the server counts otherwise now.

        Its window may then have changed, and a probe tells nothing of what it did before.
        """
        if self._probe is None or reported is None:
            return None
        with self._probing:
            tokens = self._probe(_uncached(request))
            if tokens is None or not (context_cached or 0 <= tokens - reported <= _MOST_FIRST_LINE_TOKENS):
                return None
            return self._judged(request, tokens, self._probe)

    def _at_the_known_cut(self, tokens: int) -> bool:
        return self._cut_to is not None and abs(tokens - self._cut_to) <= _SLACK

    def _doubtful(self, request: Call, tokens: int) -> bool:
        if tokens < self.fewest(request):
            return True
        if self._count is not None:
            return False
        # Some servers cut to half of their window, so a power of two is doubtful even below the highest.
        at_a_window = looks_like_a_window if tokens + _SLACK >= self._highest else _near_a_power_of_two
        return at_a_window(tokens) or tokens < self._low_share * estimates.of_prompt(
            estimates.likely, request
        )

    def _confirmed(self, request: Call, probe: Probe) -> bool:
        if request.shared in self._whole_contexts:
            return False
        return self._judged(request, probe(_uncached(request)), probe)

    def _judged(self, request: Call, tokens: int | None, probe: Probe) -> bool:
        if tokens is not None and self._doubtful(request, tokens) and self._is_cut(request, tokens, probe):
            self._cut_to = tokens
            return True
        if tokens is not None:
            self._highest = max(self._highest, tokens)
            share = tokens / estimates.of_prompt(estimates.likely, request)
            self._low_share = min(self._low_share, 0.9 * share)
        if request.context:
            self._whole_contexts.add(request.shared)
        return False

    def _is_cut(self, request: Call, tokens: int, probe: Probe) -> bool:
        if tokens < self.fewest(request):
            return True
        padded = probe(_uncached(request, _PADDING))
        return padded is not None and padded < tokens + _FEWEST_PADDING_TOKENS


def _uncached(request: Call, padding: str = "") -> Call:
    line, padded = f"{new_id()[:6]}\n", replace(request, question=request.question + padding)
    if not request.lead:
        return replace(padded, context=(line, *request.context))
    first, *rest = request.lead
    return replace(padded, lead=(first._replace(content=line + first.content), *rest))
