"""Build a request's body from what the entry declares and our own choices, as far as the model takes them."""

import json
import re
import threading
from dataclasses import replace
from typing import Any

from crossneedle.config.api import ApiEntry, Mode, ModelFamily, family_named, family_of
from crossneedle.domain.calls import Call, Limits
from crossneedle.domain.hashing import text_digest
from crossneedle.inference.backends.openai.providers import cache_kind, ignored_settings, turns_thinking_off
from crossneedle.io.notices import notice

Json = dict[str, Any]

_EFFORTS = ("none", "minimal", "low", "medium", "high")
_BUDGET_FIELDS = ("max_tokens", "max_completion_tokens")
_BREAKPOINT = "prompt_cache_breakpoint"
_EXPLICIT = "prompt_cache_options"
_CACHE_KEY = "prompt_cache_key"
_CACHE_CONTROL = {"cache_control": {"type": "ephemeral"}}


class BodyBuilder:
    """A builder of request bodies that gives up a choice of ours when the server rejects it.

    A choice is a field that the entry leaves open, such as temperature 0. Threads may share the builder.
    """

    def __init__(self, entry: ApiEntry) -> None:
        self._entry = entry
        self._changing = threading.Lock()
        declared: Json = {
            "temperature": entry.temperature,
            "top_p": entry.top_p,
            "seed": entry.seed,
            "reasoning_effort": entry.reasoning_effort,
            "chat_template_kwargs": entry.chat_template_kwargs or None,
        }
        self._declared = {name: value for name, value in declared.items() if value is not None}
        self._declared |= entry.extra_body
        for name in ignored_settings(entry):
            del self._declared[name]
            notice(f"{entry.host} ignores `{name}`, so it has no effect on {entry.name}.")
        chat = entry.template == "chat"
        self.path = "/chat/completions" if chat else "/completions"
        family = family_of(entry) if chat else ModelFamily()
        self._budget_field = _BUDGET_FIELDS[family.cache is not None]
        self._budget_field_changed = False
        reasons = family.lowest_effort and (entry.reasoning_effort or family.lowest_effort) != "none"
        chosen = {
            "reasoning_effort": family.lowest_effort,
            "temperature": None if reasons else 0,
            "store": False if chat and entry.hosted else None,
            # Left out, the tier is the project's, which may cost twice what we reserve.
            "service_tier": "default" if chat and entry.hosted and entry.mode == "live" else None,
            **_cache_choices(family),
            "stop": None if chat else ["Question:"],
        }
        self.chosen: Json = {}
        self._ours: set[str] = set()
        self._accepted: Json = {}
        self.add_choices(chosen)

    def add_azure_cache_choices(self, served_model: str) -> None:
        """Add the cache fields that an Azure deployment's model wants. Only a reply names that model."""
        entry = self._entry
        if entry.service == "azure" and entry.template == "chat":
            self.add_choices(_cache_choices(family_named(served_model)))

    def turn_reasoning_off(self, sent: Json) -> bool:
        """Set `reasoning_effort` to `none`, since the server ignored the entry's switch for thinking.

        Return whether this adds a field that `sent` lacked, so that another try is worthwhile.
        """
        if not turns_thinking_off(self._entry):
            return False
        self.add_choices({"reasoning_effort": "none"})
        if "reasoning_effort" not in sent and "reasoning_effort" in self.chosen:
            return True
        notice(f"{self._entry.name} reasons although its `chat_template_kwargs` turn that off.")
        return False

    def note_accepted(self, sent: Json) -> None:
        """Note that the server took these settings, so that an error naming one is blamed on a prompt."""
        self._accepted = sent

    def limits(self, asked: Limits, sent: Json) -> Limits:
        """Return `asked`, with a larger answer budget if a rejection made us raise the reasoning effort."""
        entry = self._entry
        if entry.answer_budget is not None or entry.room_to_reason(entry.effort):
            return asked
        return replace(
            asked, answer_budget=asked.answer_budget + entry.room_to_reason(sent.get("reasoning_effort"))
        )

    def build(self, call: Call, mode: Mode, *, shared: bool) -> Json:
        """Return the body of the request for a call.

        `shared` says that other calls have the same context, so that it is worth caching.
        """
        with self._changing:
            budget = self.limits(call.limits, self.chosen).answer_budget
            body = {"model": self._entry.name, self._budget_field: budget, **self.chosen}
        # A server cannot stop at a line break for us: one may come before the answer.
        if call.stop != "question":
            body.pop("stop", None)
        if body.pop(_CACHE_KEY, None) is not None and (opening := "".join(call.opening)):
            body[_CACHE_KEY] = text_digest(opening)[:32]
        if mode == "flex":
            body["service_tier"] = "flex"
        if self._entry.template == "base":
            return body | self._declared | {"prompt": call.text}
        messages = [message._asdict() for message in call.messages]
        is_marked = shared and cache_kind(self._entry) == "marked"
        if _EXPLICIT in body or is_marked:
            mark = _CACHE_CONTROL if is_marked else {_BREAKPOINT: {"mode": "explicit"}} if shared else {}
            if context := "".join(call.context):
                question = [{"type": "text", "text": call.question}] if call.question else []
                messages[-1]["content"] = [{"type": "text", "text": context, **mark}, *question]
            elif call.lead and mark:
                messages[-2]["content"] = [{"type": "text", "text": call.lead[-1].content, **mark}]
        return body | self._declared | {"messages": messages}

    def blamed_setting(self, sent: Json, complaint: str) -> str | None:
        """Return the setting in `sent` that `complaint` names, unless the server has accepted it."""
        named = [_EXPLICIT if word == _BREAKPOINT else word for word in re.findall(r"\w+", complaint)]
        # A breakpoint is in some messages only, so its acceptance shows nothing.
        doubted = {name for name in sent if name == _EXPLICIT or self._accepted.get(name) != sent[name]}
        return next((word for word in named if word in doubted and word != "model"), None)

    def drop_rejected_choice(self, sent: Json, complaint: str) -> bool:
        """Drop or change the choice of ours that `complaint` names, and return whether there is one."""
        name = self.blamed_setting(sent, complaint)
        if name is None or name in self._declared:
            return False
        with self._changing:
            if name in _BUDGET_FIELDS:
                return self._switch_budget_field(name, complaint)
            if name not in self._ours:
                return False
            # Several requests in flight meet the same complaint, and only the first may act on it.
            if name == "reasoning_effort":
                self._raise_effort(sent[name])
            elif self.chosen.pop(name, None) is not None and name == "temperature":
                notice(f"{self._entry.name} takes no temperature, so its answers are sampled.")
        return True

    def add_choices(self, choices: Json) -> None:
        """Add to later bodies those of `choices` that the entry leaves open and that have not been tried."""
        with self._changing:
            for name, value in choices.items():
                if value is not None and name not in self._declared and name not in self._ours:
                    self.chosen[name] = value
                    self._ours.add(name)

    def _raise_effort(self, rejected: str) -> None:
        """Replace a rejected reasoning effort with the next higher one, or with none at all."""
        if self.chosen.get("reasoning_effort") == rejected:
            del self.chosen["reasoning_effort"]
            if rejected != _EFFORTS[-1] and self._entry.effort:
                self.chosen["reasoning_effort"] = _EFFORTS[_EFFORTS.index(rejected) + 1]

    def _switch_budget_field(self, name: str, complaint: str) -> bool:
        """Use the other name for the answer budget if `name` is unsupported. Return whether to retry."""
        if name == self._budget_field:
            unknown = re.search(r"unsupported|not supported|unrecogni|unknown|not permitted", complaint, re.I)
            if self._budget_field_changed or not unknown:
                return False
            self._budget_field, self._budget_field_changed = _BUDGET_FIELDS[name == _BUDGET_FIELDS[0]], True
        return True


def _cache_choices(family: ModelFamily) -> Json:
    """Return the fields by which a family's prompt cache is addressed. `build` fills in the key."""
    return {
        _CACHE_KEY: "" if family.cache else None,
        _EXPLICIT: {"mode": "explicit"} if family.cache == "breakpoint" else None,
    }


def places_breakpoints(body: Json) -> bool:
    """Return whether the request says itself what is to be written to the cache."""
    return _EXPLICIT in body


def settings_in(body: Json) -> Json:
    """Return a body without its prompt."""
    return {name: value for name, value in body.items() if name not in ("messages", "prompt")}


def sent_details(settings: Json, asked: Limits, sent: Limits) -> Json:
    """Return what is recorded of a request: its temperature, its effort and any widened budget."""
    widened = {} if sent == asked else {"answer_budget": sent.answer_budget}
    return {name: settings.get(name) for name in ("temperature", "reasoning_effort")} | widened


def encode_json(value: object) -> bytes:
    """Return compact JSON in UTF-8, which keeps a batch's file small in every script."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode()
