"""From a server's completion, which may lack any field, to a reply with a status."""

import math
import re
from dataclasses import dataclass, replace
from typing import Any

from crossneedle.config.api import Mode
from crossneedle.domain.calls import Limits, Reply
from crossneedle.domain.reasoning import ended_answer, visible_text
from crossneedle.domain.vocabulary import Status, Stop
from crossneedle.inference.backends.openai.faults import Fault, fault_of
from crossneedle.inference.store.answers import ONLY_REASONING, is_blank, judged

# A server may count a few tokens beside the answer's, such as the one that ends it.
BUDGET_SLACK = 8

# What a finish reason means, by the first pattern found in it. One that fits none is taken as broken.
_ENDINGS: dict[Status, str] = {
    "refused": "filter|refus|safety|sensitive|prohibited|block|recitation|spii|guardrail|moderat|policy"
    "|censor|flagged|toxic",
    "failed": "error|abort|fail|cancel|time|rate.?limit|interrupt|unexpected|incomplete|unfinished|abnormal",
    "cut_off": "length|max.*token|limit|context|truncat|repetition",
    "ok": "(^|[^a-z])(stop|eos|eot|end(_?turn|oftext)?$|end_of|complete|finish(ed)?$|done|success|normal)"
    "|^(|null|none)$",
}
_TEXT_PARTS = ("text", "output_text")
_REASONING = re.compile("reason|think|thought")
_PROSE_FIELDS = ("text", "thinking", "reasoning", "summary", "content")


@dataclass(frozen=True)
class Usage:
    prompt: int | None = None
    answer: int | None = None  # with its reasoning
    cached: int | None = None
    written: int | None = None
    reasoning: int | None = None
    usd: float | None = None  # as a gateway reports it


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
    total = _count(completion, "usage", "total_tokens")
    if prompt and total and (unlisted := total - prompt - (answer or 0)) > 0:
        if unlisted == (cached or 0) + (written or 0):
            prompt += unlisted
        else:
            # Gemini's thinking is billed as output, and shows only in the total.
            answer, reasoning = (answer or 0) + unlisted, reasoning or unlisted
    # OpenRouter's providers differ in price, so it reports what it charged.
    cost = field_at(completion, "usage", "cost") if named_in(completion, "provider") else None
    usd = float(cost) if isinstance(cost, int | float) and 0 <= cost < math.inf else None
    # No prompt is empty: a server that says 0 does not count.
    return Usage(prompt or None, answer if prompt else answer or None, cached, written, reasoning, usd)


def named_in(completion: dict[str, Any], field: str) -> str | None:
    """Return the `model` or the `provider` that a completion names."""
    name = completion.get(field)
    return name if isinstance(name, str) and name else None


def tier_of(completion: dict[str, Any], mode: Mode) -> Mode:
    """The tier that is billed, which need not be the one asked for."""
    return "live" if mode == "flex" and completion.get("service_tier") not in ("flex", None) else mode


def reply_of(completion: dict[str, Any], limits: Limits, stop: Stop | None, details: dict[str, Any]) -> Reply:
    usage, choice = usage_in(completion), _choice(completion)
    status, text = _read(choice, usage, limits, stop)
    more = {
        "served_model": named_in(completion, "model"),
        "provider": named_in(completion, "provider"),
        "reasoning": _reasoning_text(_message(choice)) or None,
        "written_tokens": usage.written,
        "reasoning_tokens": usage.reasoning,
    }
    if status == "failed":
        more["error"], text = text, ""
    reply = judged(Reply(status, text, usage.prompt, usage.cached, usage.answer, _known(details | more)))
    if status == "ok" and reply.status == "failed" and reasons_apart(completion):
        return replace(reply, details=reply.details | {"error": ONLY_REASONING})
    return reply


def reasons_apart(completion: dict[str, Any]) -> bool:
    """Whether the server gives reasoning in a field or part of its own, under whatever name."""
    message = _message(_choice(completion))
    content = message.get("content")
    return any(value and _REASONING.search(name) for name, value in message.items()) or (
        isinstance(content, list) and any(map(_is_reasoning, content))
    )


def reply_to_fault(fault: Fault, details: dict[str, Any]) -> Reply | None:
    """A rejection that is about this prompt alone is its answer."""
    if fault.kind == "overflow" or fault.kind == "refused" or fault.kind == "cut_off":
        return Reply(fault.kind, details=_known(details) | {"error": str(fault)})
    return None


def failed(fault: Fault) -> Reply:
    return Reply("failed", details={"error": str(fault), "http_status": fault.status})


def shortened(reply: Reply) -> Reply:
    """The answer to part of a prompt is no answer to the prompt."""
    return replace(reply, status="overflow", text="", details=reply.details | {"shortened": True})


def _read(choice: dict[str, Any], usage: Usage, limits: Limits, stop: Stop | None) -> tuple[Status, str]:
    """The status with the text, or `failed` with the reason."""
    if limits.window and (usage.prompt or 0) + limits.answer_budget > limits.window:
        return "overflow", ""
    if not choice:
        return "failed", "the reply had no choices"
    if choice.get("error"):
        fault = fault_of(200, choice)
        if rejection := reply_to_fault(fault, {}):
            return rejection.status, ""
        return "failed", f"the server broke off its answer: {fault}"
    message, finish = _message(choice), str(choice.get("finish_reason") or "")
    ending = _ending(finish)
    # A gateway may say `stop`, and give the provider's own word beside it.
    if ending == "ok" and (native := _ending(own := str(choice.get("native_finish_reason") or ""))):
        ending, finish = (native, own) if native != "ok" else (ending, finish)
    content = message.get("content")
    text = content if isinstance(content, str) else _parts(content, _TEXT_PARTS, "text")
    refusal = message.get("refusal")
    refusal = refusal if isinstance(refusal, str) else _parts(refusal, ("refusal",), "refusal")
    refusal = refusal or _parts(content, ("refusal",), "refusal")
    if refusal or ending == "refused":
        return "refused", refusal or text
    if ending in ("failed", None):
        return "failed", f"the server broke off its answer, with the finish reason {finish[:80]!r}"
    if (ended := ended_answer(text, stop)) is not None:
        return "ok", ended
    spent = 0 <= (usage.answer or 0) - limits.answer_budget <= BUDGET_SLACK
    cut = ending == "cut_off" or (spent and (not finish or is_blank(visible_text(text))))
    return "cut_off" if cut else "ok", text


def _ending(finish: str) -> Status | None:
    return next((status for status, words in _ENDINGS.items() if re.search(words, finish.lower())), None)


def _choice(completion: dict[str, Any]) -> dict[str, Any]:
    choices = completion.get("choices")
    return choices[0] if isinstance(choices, list) and choices and isinstance(choices[0], dict) else {}


def _message(choice: dict[str, Any]) -> dict[str, Any]:
    message = choice.get("message")
    return message if isinstance(message, dict) else {"content": choice.get("text")}


def _is_reasoning(part: Any) -> bool:
    return isinstance(part, dict) and bool(part.get("thought") or _REASONING.search(str(part.get("type"))))


def _reasoning_text(message: dict[str, Any]) -> str:
    """Return the reasoning that is given apart from the answer. Gateways repeat it in several fields."""
    content = message.get("content")
    fields = [value for name, value in message.items() if _REASONING.search(name) and _holds_prose(name)]
    parts = [part for part in content if _is_reasoning(part)] if isinstance(content, list) else []
    return max(map(_prose, [*fields, parts]), key=len)


def _holds_prose(field: str) -> bool:
    return not re.search("signature|encrypted|opaque|effort|_id$", field)


def _prose(value: Any) -> str:
    if isinstance(value, dict):
        value = [value.get(name) for name in _PROSE_FIELDS]
    if isinstance(value, list):
        return "\n".join(filter(None, map(_prose, value)))
    return value if isinstance(value, str) else ""


def _parts(content: Any, kinds: tuple[str, ...], field: str) -> str:
    parts = [part for part in content if isinstance(part, dict)] if isinstance(content, list) else []
    texts = (part.get(field) for part in parts if part.get("type") in kinds and not _is_reasoning(part))
    return "".join(text for text in texts if isinstance(text, str))


def _known(details: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in details.items() if value is not None}


def field_at(value: Any, *path: str) -> Any:
    """Return a nested field of a server's JSON, or None if it lacks any step of the path."""
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def _count(completion: dict[str, Any], *path: str) -> int | None:
    value = field_at(completion, *path)
    return int(value) if type(value) in (int, float) and 0 <= value < 2**40 else None
