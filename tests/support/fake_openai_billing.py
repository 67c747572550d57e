"""The FAKE API's parameter rules, prompt cache and prices, from OpenAI's guides and not from our own code."""

import hashlib

# US dollars per million tokens: input, cached, written, output. Flex and batch halve them.
PRICES = {
    "gpt-5.2": (1.75, 0.175, 1.75, 14.0),
    "gpt-6-luna": (0.10, 0.01, 0.125, 0.50),
    "priced": (2.0, 2.0, 2.0, 10.0),
}
_SHORTEST_CACHED, _CACHE_STEP, _TEMPLATE_TOKENS = 1024, 128, 6


def rejected_parameter(body):
    if not body["model"].startswith(("gpt-5", "gpt-6")):
        return None
    rejected = ["max_tokens", "n"]
    rejected += ["temperature", "top_p"] if body.get("reasoning_effort", "none") != "none" else []
    rejected += ["prompt_cache_options"] if body["model"].startswith("gpt-5.2") else ["stop"]
    return next((name for name in rejected if name in body), None)


def by_bytes(text):
    return len(text.encode()) // 4


class Billing:
    """`count(text)` stands for the tokenizer."""

    def __init__(self, count=by_bytes):
        self.count = count
        self._cached = set()

    def read(self, body, prompt):
        details = {"cached_tokens": 0}
        opening, name = self._cacheable(body, prompt)
        tokens = self.count(opening)
        explicit = body["model"].startswith("gpt-6")
        if tokens >= _SHORTEST_CACHED and name in self._cached:
            details["cached_tokens"] = tokens if explicit else tokens // _CACHE_STEP * _CACHE_STEP
        elif tokens >= _SHORTEST_CACHED and explicit:
            details["cache_write_tokens"] = tokens
        return {"prompt_tokens": self.count(prompt) + _TEMPLATE_TOKENS, "prompt_tokens_details": details}

    def charge(self, body, prompt, answer, usage, batch):
        self._cached.add(self._cacheable(body, prompt)[1])
        usage["completion_tokens"] = self.count(answer) + 1
        rates = next((rates for name, rates in PRICES.items() if body["model"].startswith(name)), (0,) * 4)
        details = usage["prompt_tokens_details"]
        cached, written = details["cached_tokens"], details.get("cache_write_tokens", 0)
        tokens = (usage["prompt_tokens"] - cached - written, cached, written, usage["completion_tokens"])
        share = 0.5 if batch or body.get("service_tier") == "flex" else 1
        return share * sum(count * rate for count, rate in zip(tokens, rates, strict=True)) / 1e6

    @staticmethod
    def _cacheable(body, prompt):
        """The opening that the cache can hold, and its name there."""
        if body["model"].startswith("gpt-6"):
            content = body["messages"][-1]["content"]
            marked = not isinstance(content, str) and "prompt_cache_breakpoint" in content[0]
            # With no explicit breakpoint there is one at the end of the message, unless it is turned off.
            opening = content[0]["text"] if marked else "" if "prompt_cache_options" in body else prompt
        else:
            # Hits are best effort. Here a request finds only what came with its own key.
            opening = prompt[: prompt.rfind("\n\n") + 1] if "prompt_cache_key" in body else ""
        return opening, (body.get("prompt_cache_key"), hashlib.sha256(opening.encode()).digest())
