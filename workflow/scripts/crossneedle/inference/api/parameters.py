"""The body of a request: what the entry declares, and our own choices as far as the model accepts them."""

import json
import re
import threading
from dataclasses import dataclass
from typing import Any, Literal

from crossneedle.config.api import ApiEntry, Mode
from crossneedle.core.hashing import text_digest
from crossneedle.inference.protocol import Request
from crossneedle.inputs.notices import notice

_EFFORTS = ("none", "minimal", "low", "medium", "high")
_CAPS = ("max_tokens", "max_completion_tokens")
_BREAKPOINT = "prompt_cache_breakpoint"
_EXPLICIT = "prompt_cache_options"
_CACHE_KEY = "prompt_cache_key"


@dataclass(frozen=True)
class Family:
    """What OpenAI documents for a kind of model."""

    lowest_effort: str | None = None
    # How its prompt cache is addressed. None for a model that is not OpenAI's.
    cache: Literal["key", "breakpoint"] | None = None


def family_of(entry: ApiEntry) -> Family:
    name = entry.name.lower().removeprefix("ft:").rpartition("/")[2]
    if re.match(r"o\d($|-)", name):
        return Family("low", "key")
    found = re.match(r"gpt-(\d+)(?:\.(\d+))?", name)
    version = (int(found[1]), int(found[2] or 0)) if found else (0, 0)
    if version < (5, 0) or "-chat" in name:
        return Family(None, "key" if entry.hosted else None)
    return Family("minimal" if version == (5, 0) else "none", "key" if version < (5, 6) else "breakpoint")


class Bodies:
    """Builds bodies, and gives up a choice of ours when the server turns it down."""

    def __init__(self, entry: ApiEntry) -> None:
        self._entry = entry
        self._changing = threading.Lock()
        declared: dict[str, Any] = {
            "temperature": entry.temperature,
            "top_p": entry.top_p,
            "seed": entry.seed,
            "reasoning_effort": entry.reasoning_effort,
            "chat_template_kwargs": entry.chat_template_kwargs or None,
        }
        self._declared = {name: value for name, value in declared.items() if value is not None}
        self._declared |= entry.extra_body
        chat = entry.template == "chat"
        self.path = "/chat/completions" if chat else "/completions"
        family = family_of(entry) if chat else Family()
        self._cap = _CAPS[family.cache is not None]
        self._cap_changed = False
        reasons = family.lowest_effort and (entry.reasoning_effort or family.lowest_effort) != "none"
        chosen = {
            "reasoning_effort": family.lowest_effort,
            "temperature": None if reasons else 0,
            "store": False if chat and entry.hosted else None,
            # Left out, the tier is the project's, which may cost twice what we reserve.
            "service_tier": "default" if chat and entry.hosted and entry.mode == "live" else None,
            _CACHE_KEY: "" if family.cache else None,
            _EXPLICIT: {"mode": "explicit"} if family.cache == "breakpoint" else None,
            "stop": None if chat else ["Question:"],
        }
        self._chosen: dict[str, Any] = {
            name: value for name, value in chosen.items() if value is not None and name not in self._declared
        }
        self._ours = frozenset(self._chosen)

    def body(self, request: Request, mode: Mode, *, shared: bool) -> dict[str, Any]:
        """`shared`: other requests have the same context, so it is worth caching."""
        with self._changing:
            body = {"model": self._entry.name, self._cap: request.limits.answer_budget, **self._chosen}
        # A server cannot stop at a line break for us: one may come before the answer.
        if request.stop != "question":
            body.pop("stop", None)
        context = "".join(request.context)
        if body.pop(_CACHE_KEY, None) is not None and context:
            body[_CACHE_KEY] = text_digest(context)[:32]
        if mode == "flex":
            body["service_tier"] = "flex"
        if self._entry.template == "base":
            return body | self._declared | {"prompt": context + request.question}
        content: Any = context + request.question
        if _EXPLICIT in body and context:
            mark = {_BREAKPOINT: {"mode": "explicit"}} if shared else {}
            content = [{"type": "text", "text": context, **mark}, {"type": "text", "text": request.question}]
        return body | self._declared | {"messages": [{"role": "user", "content": content}]}

    def adapt(self, sent: dict[str, Any], complaint: str) -> bool:
        """Whether `complaint` is about a choice of ours in `sent`, which the next body will not repeat."""
        named = [_EXPLICIT if word == _BREAKPOINT else word for word in re.findall(r"\w+", complaint)]
        name = next(
            (word for word in named if word in sent and word not in ("model", "messages", "prompt")), None
        )
        if name is None or name in self._declared:
            return False
        with self._changing:
            if name in _CAPS:
                return self._change_cap(name, complaint)
            if name not in self._ours:
                return False
            # Several requests in flight meet the same complaint, and only the first may act on it.
            if name == "reasoning_effort":
                self._raise_effort(sent[name])
            elif self._chosen.pop(name, None) is not None and name == "temperature":
                notice(f"{self._entry.name} takes no temperature, so its answers are sampled.")
        return True

    def _raise_effort(self, rejected: str) -> None:
        if self._chosen.get("reasoning_effort") == rejected:
            del self._chosen["reasoning_effort"]
            if rejected != _EFFORTS[-1]:
                self._chosen["reasoning_effort"] = _EFFORTS[_EFFORTS.index(rejected) + 1]

    def _change_cap(self, name: str, complaint: str) -> bool:
        if name == self._cap:
            unknown = re.search(r"unsupported|not supported|unrecogni|unknown|not permitted", complaint, re.I)
            if self._cap_changed or not unknown:
                return False
            self._cap, self._cap_changed = _CAPS[name == _CAPS[0]], True
        return True


def settings_in(body: dict[str, Any]) -> dict[str, Any]:
    """A body without its text."""
    return {name: value for name, value in body.items() if name not in ("messages", "prompt")}


def sent_details(settings: dict[str, Any]) -> dict[str, Any]:
    """What our choices became."""
    return {name: settings.get(name) for name in ("temperature", "reasoning_effort")}


def encoded(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode()
