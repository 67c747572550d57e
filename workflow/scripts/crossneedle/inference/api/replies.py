"""From a server's completion, which may lack any field, to a reply with a status."""

from dataclasses import dataclass, replace
from typing import Any

from crossneedle.config.api import Mode
from crossneedle.core.templates import Stop, ended_answer
from crossneedle.core.vocabulary import Status
from crossneedle.inference.api.faults import Fault
from crossneedle.store.answers import Limits, Reply

_BROKEN_OFF = ("error", "abort", "insufficient_system_resource")
_FILTERED = ("content_filter", "refusal", "safety")
_OUT_OF_TOKENS = ("length", "max_tokens", "model_length")


@dataclass(frozen=True)
class Usage:
    prompt: int | None = None
    answer: int | None = None  # with its reasoning
    cached: int | None = None
    written: int | None = None
    reasoning: int | None = None


def usage_in(completion: dict[str, Any]) -> Usage:
    prompt = _count(completion, "usage", "prompt_tokens")
    cached = _count(completion, "usage", "prompt_tokens_details", "cached_tokens")
    answer = _count(completion, "usage", "completion_tokens")
    reasoning = _count(completion, "usage", "completion_tokens_details", "reasoning_tokens")
    # Some servers count these apart, and not as a share of the whole.
    if prompt is not None and cached is not None and cached > prompt:
        prompt += cached
    if answer is not None and reasoning is not None and reasoning > answer:
        answer += reasoning
    written = _count(completion, "usage", "prompt_tokens_details", "cache_write_tokens")
    # No prompt is empty: a server that says 0 does not count.
    return Usage(prompt or None, answer if prompt else answer or None, cached, written, reasoning)


def tier_of(completion: dict[str, Any], mode: Mode) -> Mode:
    """The tier that is billed, which need not be the one asked for."""
    return "live" if mode == "flex" and completion.get("service_tier") not in ("flex", None) else mode


def reply_of(completion: dict[str, Any], limits: Limits, stop: Stop | None, details: dict[str, Any]) -> Reply:
    """Raises a passing Fault if `completion` holds no answer."""
    choices = completion.get("choices")
    choice = choices[0] if isinstance(choices, list) and choices else None
    if not isinstance(choice, dict):
        raise Fault("transient", "the reply had no choices", maybe_billed=True)
    finish = str(choice.get("finish_reason") or "").lower()
    message = choice.get("message")
    if finish in _BROKEN_OFF or choice.get("error") or not (finish or message or "text" in choice):
        raise Fault("transient", "the server broke off its answer", maybe_billed=True)
    if not isinstance(message, dict):
        message = {"content": choice.get("text")}

    usage = usage_in(completion)
    text = _parts(message.get("content"), "text")
    refusal = _parts(message.get("refusal"), "refusal") or _parts(
        message.get("content"), "refusal", plain=False
    )
    ended = ended_answer(text, stop)
    spent = (usage.answer or 0) >= limits.answer_budget and (not finish or not text.strip())
    status: Status = "ok"
    if limits.window and (usage.prompt or 0) + limits.answer_budget > limits.window:
        status, text = "overflow", ""
    elif refusal or finish in _FILTERED:
        status, text = "refused", refusal or text
    elif ended is not None:
        text = ended
    elif finish in _OUT_OF_TOKENS or spent:
        status = "cut_off"
    served = completion.get("model")
    more = {
        "served_model": served if isinstance(served, str) else None,
        "written_tokens": usage.written,
        "reasoning_tokens": usage.reasoning,
    }
    known = {name: value for name, value in (details | more).items() if value is not None}
    return Reply(status, text, usage.prompt, usage.cached, usage.answer, known)


def reply_to_fault(fault: Fault, details: dict[str, Any]) -> Reply | None:
    """A rejection that is about this prompt alone is its answer."""
    if fault.kind == "overflow" or fault.kind == "refused":
        known = {name: value for name, value in details.items() if value is not None}
        return Reply(fault.kind, details=known | {"error": str(fault)})
    return None


def shortened(reply: Reply) -> Reply:
    """The answer to part of a prompt is no answer to the prompt."""
    return replace(reply, status="overflow", text="", details=reply.details | {"shortened": True})


def _parts(content: Any, kind: str, *, plain: bool = True) -> str:
    if isinstance(content, list):
        texts = (part.get(kind) for part in content if isinstance(part, dict) and part.get("type") == kind)
        return "".join(text for text in texts if isinstance(text, str))
    return content if plain and isinstance(content, str) else ""


def _count(value: Any, *path: str) -> int | None:
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return int(value) if type(value) in (int, float) and 0 <= value < 2**40 else None
