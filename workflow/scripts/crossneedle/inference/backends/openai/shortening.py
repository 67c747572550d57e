"""Refuse replies to prompts that the server silently shortened to fit its window, as Ollama does.

A low token count alone proves nothing: a tokenizer may be efficient, and some servers leave out what they had
cached. So a count that is low, or that sits at a likely window, is checked with a probe: the same prompt
behind a new first line, which no cache holds, and if need be with padding that must show in the count.

A window that proves narrower than the declared one stops the job. Overflow is stored against the declared
window, so widening the server's would not mend it.
"""

import threading
from collections.abc import Callable
from dataclasses import replace

from crossneedle.domain.calls import Call, Limits, Reply
from crossneedle.domain.errors import UserError
from crossneedle.inference.backends.openai import estimates
from crossneedle.inference.backends.openai.connection import Connection
from crossneedle.inference.backends.openai.replies import as_shortened
from crossneedle.inference.backends.openai.sending import Sender
from crossneedle.inference.store.spending import new_id
from crossneedle.inference.store.unchecked import Unchecked

_PADDING = " cat 7 red" * 50
_FEWEST_PADDING_TOKENS = 120
# One token in any vocabulary.
_FILLER = " the"
_PROBE_LIMITS = Limits(answer_budget=16, window=None)
# What a server keeps free, or keeps of the start, when it cuts.
_SLACK = 5
_SMALLEST_HALF_WINDOW = 2048
# Pieces that are counted apart differ by a token or two from their join.
_ERROR_PER_PIECE = 2
_TOKENS_AT_A_JOIN = 8
_MOST_FIRST_LINE_TOKENS = 8
_LOW_SHARE_OF_LIKELY = 0.7
# What a chat template may take of a window: so many tokens, or this share if that is more.
_TEMPLATE_TOKENS, _TEMPLATE_SHARE = 400, 0.05


class NarrowWindow(UserError):
    """An error for a server whose window is narrower than the entry's `max_model_len`."""

    def __init__(self, model_id: str, declared: int, evidence: str) -> None:
        super().__init__(
            f"{model_id}: `max_model_len` is {declared:,}, but {evidence}.\n"
            "Lower it in the model's entry, or start the server with a longer window."
        )


class _ProbeFailed(Exception):
    """A signal that the server rejected a probe. Its argument is the probe's reply."""


class WholePromptAsker:
    """An asker of single calls that makes sure that each reply is to the whole prompt.

    A reply in doubt waits in `unchecked`, so that it is bought once even if its probe is interrupted. The
    caller releases it from there once it is stored. Threads may share the asker.
    """

    def __init__(self, sender: Sender, unchecked: Unchecked) -> None:
        self._sender = sender
        self._unchecked = unchecked
        self._entry = entry = sender.budget.entry
        count = None if entry.hosted else _server_tokenizer(sender.connection, entry.name)
        self._detector = _ShorteningDetector(count, lambda probe: self._send_probe(probe).prompt_tokens)
        self._trying_a_window = threading.Lock()
        self._windows_tried: dict[int, bool] = {}

    def ask(self, call: Call, *, shared: bool, first: Reply | None = None) -> Reply:
        """Return the reply to a call, which is `overflow` if its prompt does not fit or was shortened.

        `shared` says that other calls have the same context, and `first` is the reply to the first of them.
        """
        window = call.limits.window
        if window and self._detector.fewest_tokens(call) + call.limits.answer_budget > window:
            return Reply("overflow", details={"window": window})
        try:
            reply = self._check_held_reply(call) or self._send_and_check(call, shared, first)
            evidence = window and self._evidence_of_narrower_window(window, call, reply)
        except _ProbeFailed as failure:
            failed: Reply = failure.args[0]
            return failed
        if window and evidence:
            self._unchecked.release(call.key)
            raise NarrowWindow(self._sender.budget.model.id, window, evidence)
        return reply

    def _check_held_reply(self, call: Call) -> Reply | None:
        """Return the reply that an earlier run left unchecked, as `overflow` if its prompt was shortened.

        It is None if there is no such reply, or if a probe cannot tell.
        """
        held = self._unchecked.held(call.key, call.limits)
        if held is None or self._entry.hosted:
            return None
        was_cut = self._detector.was_shortened_earlier(call, held.reply.prompt_tokens, held.context_cached)
        if was_cut is None:
            self._unchecked.release(call.key)
            return None
        return as_shortened(held.reply) if was_cut else held.reply

    def _send_and_check(self, call: Call, shared: bool, first: Reply | None) -> Reply:
        """Send a call, and return its reply as `overflow` if the prompt was shortened."""
        context_tokens = first.prompt_tokens if first is not None and first.status == "ok" else None
        question_tokens = estimates.most(call.question) + _TOKENS_AT_A_JOIN
        most_tokens = context_tokens + question_tokens if self._entry.hosted and context_tokens else None
        reply = self._sender.send(call, shared=shared, most_tokens=most_tokens)
        if reply.status == "failed" or (tokens := reply.prompt_tokens) is None:
            return reply
        # OpenAI counts every token, so it needs no probe.
        if self._entry.hosted:
            return as_shortened(reply) if tokens < self._detector.fewest_tokens(call) else reply
        if reply.status == "cut_off" and self._ended_at_the_window(tokens, reply.answer_tokens, call.limits):
            reply = replace(reply, details=reply.details | {"cut_by_window": True})

        def hold() -> None:
            cached = bool(context_tokens) and tokens <= question_tokens
            self._unchecked.hold(call.key, call.limits, reply, context_cached=cached)

        return as_shortened(reply) if self._detector.was_shortened(call, tokens, hold) else reply

    def _ended_at_the_window(self, prompt_tokens: int, answer_tokens: int | None, limits: Limits) -> bool:
        """Return whether the server's window cut an answer off before its budget did."""
        if answer_tokens is None or answer_tokens >= limits.answer_budget:
            return False
        total, window = prompt_tokens + answer_tokens, self._sender.server.window
        return total >= window - 1 if window else _looks_like_a_window(total)

    def _evidence_of_narrower_window(self, declared: int, call: Call, reply: Reply) -> str | None:
        """Return words for what shows the server's window to be narrower than `declared`, or None."""
        if self._entry.hosted:
            return None
        if reply.status == "cut_off" and reply.details.get("cut_by_window"):
            total = (reply.prompt_tokens or 0) + (reply.answer_tokens or 0)
            is_early = total <= _safe_length(declared)
            return f"the server ends an answer at {total:,} tokens, prompt included" if is_early else None
        evidence = unexplained_overflow(reply, call.limits)
        if evidence and (clearly_fits(call, declared) or not self._server_has_window(declared)):
            return evidence
        return None

    def _server_has_window(self, window: int) -> bool:
        """Return whether the server takes a prompt of known length that nearly fills `window`."""
        if self._sender.server.window or _safe_length(window) <= 0:
            return True
        with self._trying_a_window:
            if window not in self._windows_tried:
                probe = _behind_a_new_line(Call("", (), _FILLER * _safe_length(window), _PROBE_LIMITS))
                reply = self._send_probe(probe)
                was_cut = reply.prompt_tokens and self._detector.was_shortened(probe, reply.prompt_tokens)
                self._windows_tried[window] = reply.status != "overflow" and not was_cut
            return self._windows_tried[window]

    def _send_probe(self, probe: Call) -> Reply:
        """Send a prompt for its token count alone."""
        reply = self._sender.send(replace(probe, limits=_PROBE_LIMITS), only_count=True)
        if reply.status == "failed" and reply.prompt_tokens is None:
            raise _ProbeFailed(reply)
        return reply


class _ShorteningDetector:
    """A judge of reported token counts, which remembers what its probes have shown of the server.

    `count` is the server's own tokenizer. `probe` sends a prompt, and returns its reported tokens if any.
    """

    def __init__(self, count: Callable[[str], int] | None, probe: Callable[[Call], int | None]) -> None:
        self._count = count
        self._probe = probe
        self._probing = threading.Lock()
        self._longest_whole = 0
        self._low_share = _LOW_SHARE_OF_LIKELY
        self._cut_to: int | None = None
        self._whole_contexts: set[object] = set()

    def fewest_tokens(self, call: Call) -> int:
        """Return a lower bound on the tokens of a call's prompt."""
        if self._count is None:
            return estimates.of_prompt(estimates.fewest, call)
        return estimates.of_prompt(self._count, call) - _ERROR_PER_PIECE * (len(call.opening) + 1)

    def was_shortened(
        self, call: Call, tokens: int, before_probing: Callable[[], None] = lambda: None
    ) -> bool:
        """Return whether the server shortened a prompt that it counted as `tokens`, probing if in doubt."""
        if self._is_known_cut(tokens):
            return True
        if not self._is_doubtful(call, tokens):
            self._longest_whole = max(self._longest_whole, tokens)
            return False
        before_probing()
        with self._probing:
            if self._is_known_cut(tokens):
                return True
            if call.shared in self._whole_contexts:
                return False
            return self._probe_was_cut(call, self._probe(_behind_a_new_line(call)))

    def was_shortened_earlier(self, call: Call, tokens: int | None, context_cached: bool) -> bool | None:
        """Return whether the server shortened a prompt that it counted as `tokens` in an earlier run.

        Return None if a count is missing or today's differs. The server's window may then have changed, and a
        probe tells nothing of what it did before.
        """
        if tokens is None:
            return None
        with self._probing:
            now = self._probe(_behind_a_new_line(call))
            if now is None or not (context_cached or 0 <= now - tokens <= _MOST_FIRST_LINE_TOKENS):
                return None
            return self._probe_was_cut(call, now)

    def _is_known_cut(self, tokens: int) -> bool:
        """Return whether `tokens` is the length to which the server has been seen to cut."""
        return self._cut_to is not None and abs(tokens - self._cut_to) <= _SLACK

    def _is_doubtful(self, call: Call, tokens: int) -> bool:
        """Return whether a reported count is too low for the prompt, or sits at a likely window."""
        if tokens < self.fewest_tokens(call):
            return True
        if self._count is not None:
            return False
        # Some servers cut to half of their window, so a power of two is doubtful even below the longest.
        is_longest = tokens + _SLACK >= self._longest_whole
        at_a_window = _looks_like_a_window(tokens) if is_longest else _is_near_a_power_of_two(tokens)
        return at_a_window or tokens < self._low_share * estimates.of_prompt(estimates.likely, call)

    def _probe_was_cut(self, call: Call, tokens: int | None) -> bool:
        """Return whether the probe of `call`, counted as `tokens`, was shortened, and remember that."""
        if tokens is not None:
            if self._is_doubtful(call, tokens) and (
                tokens < self.fewest_tokens(call) or self._padding_is_lost(call, tokens)
            ):
                self._cut_to = tokens
                return True
            self._longest_whole = max(self._longest_whole, tokens)
            share = tokens / estimates.of_prompt(estimates.likely, call)
            self._low_share = min(self._low_share, 0.9 * share)
        if call.context:
            self._whole_contexts.add(call.shared)
        return False

    def _padding_is_lost(self, call: Call, tokens: int) -> bool:
        """Send the prompt with padding, and return whether its count fails to grow from `tokens`."""
        padded = self._probe(_behind_a_new_line(replace(call, question=call.question + _PADDING)))
        return padded is not None and padded < tokens + _FEWEST_PADDING_TOKENS


def clearly_fits(call: Call, window: int) -> bool:
    """Return whether the prompt and its answer fit `window` with any tokenizer and chat template."""
    return estimates.of_prompt(estimates.most, call) + call.limits.answer_budget <= _safe_length(window)


def unexplained_overflow(reply: Reply, limits: Limits) -> str | None:
    """Return a phrase for the user if a prompt overflowed without being shown to exceed the window.

    The window is the declared one, and only the server's own token count can show that a prompt exceeds it.
    """
    if reply.status != "overflow" or not limits.window:
        return None
    if reply.prompt_tokens is None:
        return f"the server rejects a prompt within that length: {reply.details.get('error')}"
    if reply.prompt_tokens + limits.answer_budget <= limits.window:
        return f"the server cuts a prompt within that length, to {reply.prompt_tokens:,} tokens"
    return None


def _safe_length(window: int) -> int:
    """Return the tokens that fit `window` beside whatever a chat template adds."""
    return window - max(_TEMPLATE_TOKENS, int(_TEMPLATE_SHARE * window))


def _is_near_a_power_of_two(tokens: int) -> bool:
    power = 1 << (tokens + _SLACK).bit_length() - 1
    return power >= _SMALLEST_HALF_WINDOW and abs(tokens - power) <= _SLACK


def _looks_like_a_window(tokens: int) -> bool:
    """Return whether `tokens` is a multiple of 1,000, or near one of 1,024."""
    return tokens >= 1000 and ((tokens + _SLACK) % 1024 <= 2 * _SLACK or tokens % 1000 == 0)


def _behind_a_new_line(call: Call) -> Call:
    """Return the call with a random first line, so that no prompt cache holds any of it."""
    line = f"{new_id()[:6]}\n"
    if not call.lead:
        return replace(call, context=(line, *call.context))
    first, *rest = call.lead
    return replace(call, lead=(first._replace(content=line + first.content), *rest))


def _server_tokenizer(connection: Connection, name: str) -> Callable[[str], int] | None:
    """Return a function that counts tokens at the server's /tokenize, or None if it has none.

    vLLM and llama.cpp have one. Where it fails, the function gives our own lower bound.
    """
    counts: dict[str, int] = {}

    def count(text: str) -> int:
        if text not in counts:
            body = {"model": name, "prompt": text, "content": text, "add_special_tokens": False}
            tokens = connection.look_up(f"{connection.root}/tokenize", body).get("tokens")
            if not isinstance(tokens, list):
                return int(estimates.fewest(text))
            counts[text] = len(tokens)
        return counts[text]

    count("Is there a tokenizer?")
    return count if any(counts.values()) else None
