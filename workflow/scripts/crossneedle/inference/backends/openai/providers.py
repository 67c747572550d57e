"""Tell from an entry alone what its provider does: its key, whether it bills, its cache and its shutdowns."""

import ipaddress
import re
from datetime import UTC, date, datetime

from crossneedle.config.api import ApiEntry, Cache, family_of

# These endings are not in the public DNS.
_LOCAL_DOMAINS = (".localhost", ".local", ".localdomain", ".internal", ".lan", ".home.arpa", ".svc")
# Its compatible endpoint accepts these, and does nothing with them.
_IGNORED_BY_ANTHROPIC = (
    "reasoning_effort",
    "seed",
    "presence_penalty",
    "frequency_penalty",
    "logit_bias",
    "response_format",
)
THINKING_SWITCHES = ("enable_thinking", "thinking")
_DEPRECATIONS = "https://developers.openai.com/api/docs/deprecations"
# From that page, for when the API gives no date, as for a model that it no longer lists.
_RETIRED = {
    "gpt-5-mini": (date(2026, 12, 11), "gpt-6.1-terra"),
    "gpt-5-nano": (date(2026, 12, 11), "gpt-6-luna"),
}


def key_variable(entry: ApiEntry) -> str | None:
    """Return the environment variable that holds the key, or None if the server gets no key."""
    if entry.api_key_env:
        return entry.api_key_env
    if entry.api_version:
        return "AZURE_OPENAI_API_KEY"
    return None if entry.base_url else "OPENAI_API_KEY"


def is_local(entry: ApiEntry) -> bool:
    """Return whether the address is on this machine or a private network, by its text alone."""
    try:
        return not ipaddress.ip_address(entry.host).is_global
    except ValueError:
        return "." not in entry.host or entry.host.endswith(_LOCAL_DOMAINS)


def may_bill(entry: ApiEntry) -> bool:
    """Return whether the model may cost money, so that it must not start without a price."""
    return entry.service is not None or not is_local(entry)


def ignored_settings(entry: ApiEntry) -> list[str]:
    """Return the declared settings that the service accepts and does not apply."""
    declared = {"reasoning_effort": entry.reasoning_effort, "seed": entry.seed} | entry.extra_body
    ignored = _IGNORED_BY_ANTHROPIC if entry.service == "anthropic" else ()
    return [name for name in ignored if declared.get(name) is not None]


def turns_thinking_off(entry: ApiEntry) -> bool:
    """Return whether the entry's `chat_template_kwargs` ask the model not to reason."""
    switches = map(entry.chat_template_kwargs.get, THINKING_SWITCHES)
    return entry.template == "chat" and any(switch is False for switch in switches)


def cache_kind(entry: ApiEntry) -> Cache:
    """Return the kind of prompt cache that the entry declares, or else our guess.

    Claude caches only what is marked, and only through OpenRouter, which calls it anthropic/claude.
    """
    if entry.cache:
        return entry.cache
    name = entry.name.lower()
    if entry.service == "anthropic":
        return "none"
    if "claude" not in name:
        return "automatic"
    return "marked" if entry.service == "openrouter" or "anthropic/" in name else "none"


def charges_for_cache_writes(entry: ApiEntry) -> bool:
    """Return whether writing to the prompt cache is expected to cost extra. An Azure deployment's may."""
    return entry.service == "azure" or cache_kind(entry) == "marked" or family_of(entry).cache == "breakpoint"


def shutdown_problem(name: str, announced: date | None = None) -> str | None:
    """Return a message if OpenAI has shut the model down, by the `announced` date or by our own list."""
    day = announced or _retirement(name)[0]
    if day is None or day > datetime.now(UTC).date():
        return None
    return f"{name} was shut down on {day}. Only its stored answers can be used.\n{successor_sentence(name)}"


def _retirement(name: str) -> tuple[date | None, str | None]:
    """Return the shutdown date and the successor that our own list gives for a model or its snapshot."""
    return _RETIRED.get(re.sub(r"-\d{4}-\d\d-\d\d$", "", name), (None, None))


def successor_sentence(name: str) -> str:
    """Return a sentence that names the model's successor, or the page that does."""
    successor = _retirement(name)[1]
    return f"Its successor is {successor}." if successor else f"{_DEPRECATIONS} names its successor."
