"""Read a server's completion, which may lack any field, into a reply with a status."""

import math
import re
from dataclasses import dataclass, replace
from typing import Any

from crossneedle.config.api import ApiEntry, Mode, family_named
from crossneedle.domain.calls import Limits, Reply
from crossneedle.domain.reasoning import ended_answer, visible_text
from crossneedle.domain.vocabulary import Status, Stop
from crossneedle.inference.backends.openai.bodies import Json
from crossneedle.inference.backends.openai.faults import Fault, classify_error
from crossneedle.inference.backends.openai.prices import SHORTEST_CACHED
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
    """A completion's token counts and its reported cost. Each is None where the server gives none."""

    prompt: int | None = None
    answer: int | None = None  # with its reasoning
    cached: int | None = None
    written: int | None = None
    reasoning: int | None = None
    usd: float | None = None  # as a gateway reports it


def read_usage(completion: Json) -> Usage:
    """Return a completion's token counts, mended for servers that count cache or reasoning apart."""
    prompt = _token_count(completion, "usage", "prompt_tokens")
    cached = _token_count(completion, "usage", "prompt_tokens_details", "cached_tokens")
    answer = _token_count(completion, "usage", "completion_tokens")
    reasoning = _token_count(completion, "usage", "completion_tokens_details", "reasoning_tokens")
    # Some servers count these apart, and not as a share of the whole.
    if prompt is not None and cached is not None and cached > prompt:
        prompt += cached
    if answer is not None and reasoning is not None and reasoning > answer:
        answer += reasoning
    written = _token_count(completion, "usage", "prompt_tokens_details", "cache_write_tokens")
    total = _token_count(completion, "usage", "total_tokens")
    if prompt and total and (unlisted := total - prompt - (answer or 0)) > 0:
        if unlisted == (cached or 0) + (written or 0):
            prompt += unlisted
        else:
            # Gemini's thinking is billed as output, and shows only in the total.
            answer, reasoning = (answer or 0) + unlisted, reasoning or unlisted
    # OpenRouter's providers differ in price, so it reports what it charged.
    cost = field_at(completion, "usage", "cost") if text_field(completion, "provider") else None
    usd = float(cost) if isinstance(cost, int | float) and 0 <= cost < math.inf else None
    # No prompt is empty: a server that says 0 does not count.
    return Usage(prompt or None, answer if prompt else answer or None, cached, written, reasoning, usd)


def with_unreported_writes(usage: Usage, entry: ApiEntry, served_model: str | None) -> Usage:
    """Return `usage` with its uncached tokens as cache writes, if the model bills those unreported."""
    charges = family_named(served_model or entry.name).cache == "breakpoint" or (
        entry.service == "azure" and entry.price is not None and entry.price.cache_write is not None
    )
    if not charges or entry.hosted or usage.written is not None or (usage.prompt or 0) < SHORTEST_CACHED:
        return usage
    return replace(usage, written=(usage.prompt or 0) - (usage.cached or 0))


def text_field(completion: Json, field: str) -> str | None:
    """Return the `model` or the `provider` that a completion names."""
    name = completion.get(field)
    return name if isinstance(name, str) and name else None


def billed_tier(completion: Json, mode: Mode) -> Mode:
    """Return the tier at which a completion is billed, which need not be the one asked for."""
    return "live" if mode == "flex" and completion.get("service_tier") not in ("flex", None) else mode


def read_completion(completion: Json, limits: Limits, stop: Stop | None, details: Json) -> Reply:
    """Return the reply that a completion amounts to, with `details` and the completion's own."""
    usage, choice = read_usage(completion), _first_choice(completion)
    status, text = _status_and_text(choice, usage, limits, stop)
    more = {
        "served_model": text_field(completion, "model"),
        "provider": text_field(completion, "provider"),
        "reasoning": _reasoning_text(_message(choice)) or None,
        "written_tokens": usage.written,
        "reasoning_tokens": usage.reasoning,
    }
    if status == "failed":
        more["error"], text = text, ""
    reply = judged(
        Reply(status, text, usage.prompt, usage.cached, usage.answer, _without_nones(details | more))
    )
    if status == "ok" and reply.status == "failed" and has_separate_reasoning(completion):
        return replace(reply, details=reply.details | {"error": ONLY_REASONING})
    return reply


def has_separate_reasoning(completion: Json) -> bool:
    """Return whether the server gives reasoning in a field or part of its own, under whatever name."""
    message = _message(_first_choice(completion))
    content = message.get("content")
    return any(value and _REASONING.search(name) for name, value in message.items()) or (
        isinstance(content, list) and any(map(_is_reasoning, content))
    )


def reply_to_fault(fault: Fault, details: Json) -> Reply | None:
    """Return the reply for a fault that is its prompt's result (too long, refused, cut off), or None."""
    if fault.kind == "overflow" or fault.kind == "refused" or fault.kind == "cut_off":
        return Reply(fault.kind, details=_without_nones(details) | {"error": str(fault)})
    return None


def failed_reply(fault: Fault) -> Reply:
    """Return a `failed` reply that records the fault."""
    return Reply("failed", details={"error": str(fault), "http_status": fault.status})


def as_shortened(reply: Reply) -> Reply:
    """Return the reply as `overflow` without its text, since it answers only part of its prompt."""
    return replace(reply, status="overflow", text="", details=reply.details | {"shortened": True})


def _status_and_text(choice: Json, usage: Usage, limits: Limits, stop: Stop | None) -> tuple[Status, str]:
    """Return a choice's status with its text, or `failed` with the reason."""
    if limits.window and (usage.prompt or 0) + limits.answer_budget > limits.window:
        return "overflow", ""
    if not choice:
        return "failed", "the reply had no choices"
    if choice.get("error"):
        fault = classify_error(200, choice)
        if rejection := reply_to_fault(fault, {}):
            return rejection.status, ""
        return "failed", f"the server broke off its answer: {fault}"
    message, finish = _message(choice), str(choice.get("finish_reason") or "")
    ending = _status_of_finish_reason(finish)
    # A gateway may say `stop`, and give the provider's own word beside it.
    native = str(choice.get("native_finish_reason") or "")
    if ending == "ok" and (native_ending := _status_of_finish_reason(native)) not in ("ok", None):
        ending, finish = native_ending, native
    content = message.get("content")
    text = content if isinstance(content, str) else _text_of_parts(content, _TEXT_PARTS, "text")
    refusal = message.get("refusal")
    refusal = refusal if isinstance(refusal, str) else _text_of_parts(refusal, ("refusal",), "refusal")
    refusal = refusal or _text_of_parts(content, ("refusal",), "refusal")
    if refusal or ending == "refused":
        return "refused", refusal or text
    if ending in ("failed", None):
        return "failed", f"the server broke off its answer, with the finish reason {finish[:80]!r}"
    if (ended := ended_answer(text, stop)) is not None:
        return "ok", ended
    spent = 0 <= (usage.answer or 0) - limits.answer_budget <= BUDGET_SLACK
    cut = ending == "cut_off" or (spent and (not finish or is_blank(visible_text(text))))
    return "cut_off" if cut else "ok", text


def _status_of_finish_reason(finish: str) -> Status | None:
    """Return the status that a finish reason stands for, or None if its words are unknown."""
    return next((status for status, words in _ENDINGS.items() if re.search(words, finish.lower())), None)


def _first_choice(completion: Json) -> Json:
    choices = completion.get("choices")
    return choices[0] if isinstance(choices, list) and choices and isinstance(choices[0], dict) else {}


def _message(choice: Json) -> Json:
    """Return a choice's message, also for a base model's completion, which has only a text."""
    message = choice.get("message")
    return message if isinstance(message, dict) else {"content": choice.get("text")}


def _is_reasoning(part: Any) -> bool:
    """Return whether a part of a message's content is marked as reasoning."""
    return isinstance(part, dict) and bool(part.get("thought") or _REASONING.search(str(part.get("type"))))


def _reasoning_text(message: Json) -> str:
    """Return the reasoning that is given apart from the answer. Gateways repeat it in several fields."""
    content = message.get("content")
    fields = [value for name, value in message.items() if _REASONING.search(name) and _holds_prose(name)]
    parts = [part for part in content if _is_reasoning(part)] if isinstance(content, list) else []
    return max(map(_prose, [*fields, parts]), key=len)


def _holds_prose(field: str) -> bool:
    """Return whether a reasoning field of this name holds text to read, and no signature or id."""
    return not re.search("signature|encrypted|opaque|effort|_id$", field)


def _prose(value: Any) -> str:
    """Return all the readable text in a nested reasoning field."""
    if isinstance(value, dict):
        value = [value.get(name) for name in _PROSE_FIELDS]
    if isinstance(value, list):
        return "\n".join(filter(None, map(_prose, value)))
    return value if isinstance(value, str) else ""


def _text_of_parts(content: Any, kinds: tuple[str, ...], field: str) -> str:
    """Return the joined `field` of those parts of a message that have one of the types `kinds`."""
    parts = [part for part in content if isinstance(part, dict)] if isinstance(content, list) else []
    texts = (part.get(field) for part in parts if part.get("type") in kinds and not _is_reasoning(part))
    return "".join(text for text in texts if isinstance(text, str))


def _without_nones(details: Json) -> Json:
    return {name: value for name, value in details.items() if value is not None}


def field_at(value: Any, *path: str) -> Any:
    """Return a nested field of a server's JSON, or None if it lacks any step of the path."""
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def _token_count(completion: Json, *path: str) -> int | None:
    """Return the number at `path`, or None if it is missing or no possible count."""
    value = field_at(completion, *path)
    return int(value) if type(value) in (int, float) and 0 <= value < 2**40 else None
