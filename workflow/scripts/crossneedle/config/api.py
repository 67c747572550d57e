"""The catalogue entry of a model behind the OpenAI API or a compatible server."""

import re
from typing import Any, Literal, get_args
from urllib.parse import urlsplit

from pydantic import Field, JsonValue, field_validator

from crossneedle.config.base import Count, DecodingEntry, Settings

Mode = Literal["live", "flex", "batch"]
MODES: tuple[Mode, ...] = get_args(Mode)

_VARIABLE = re.compile(r"[A-Z_][A-Z0-9_]*|[a-z_]+")
# The cap on spending and the reading of a reply rest on these, so `extra_body` may not change them.
_OWN_KEY_FOR = {
    "model": "`name`",
    "max_tokens": "`answer_budget`",
    "max_completion_tokens": "`answer_budget`",
    "service_tier": "`mode`",
    "chat_template_kwargs": "`chat_template_kwargs`",
    "reasoning_effort": "`reasoning_effort`",
    "temperature": "`temperature`",
    "top_p": "`top_p`",
    "seed": "`seed`",
    "api_key": "`api_key_env`",
}
_FIXED = ("messages", "prompt", "n", "best_of", "stream", "echo", "tools", "truncate_prompt_tokens")


class Price(Settings):
    """US dollars per million tokens. Cached and written tokens cost as much as others unless given."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)
    cached_input: float | None = Field(None, ge=0)
    cache_write: float | None = Field(None, ge=0)


class ApiEntry(DecodingEntry):
    backend: Literal["openai"]
    base_url: str | None = None
    api_key_env: str | None = None
    mode: Mode = "live"
    concurrency: Count = 8
    price: Price | None = None
    reasoning_effort: str | None = Field(None, min_length=1)
    chat_template_kwargs: dict[str, JsonValue] = Field(default_factory=dict)
    extra_body: dict[str, JsonValue] = Field(default_factory=dict)
    batch_tokens: Count = 5_000_000
    timeout_seconds: float = Field(900, gt=0)
    retry_seconds: float = Field(900, ge=0)

    @property
    def hosted(self) -> bool:
        """Whether OpenAI itself answers, and so bills at its own prices."""
        host = "api.openai.com" if self.base_url is None else urlsplit(self.base_url).hostname
        return f".{host}".endswith(".api.openai.com")

    # No message here repeats what it was given, which may be a secret.
    @field_validator("base_url")
    @classmethod
    def _a_plain_url(cls, url: str | None) -> str | None:
        if url is None:
            return None
        if set(url) & set("@?#"):
            raise ValueError(
                "a URL is saved with the results, so it cannot hold a user name, a password or a query. "
                "Put the key in an environment variable, and name that in `api_key_env`."
            )
        try:
            parts = urlsplit(url.strip())
            valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
        except ValueError:
            valid = False
        if not valid or len(url.split()) > 1:
            raise ValueError("give a whole URL, such as http://localhost:8000/v1.")
        return url.strip().rstrip("/").removesuffix("/chat/completions").removesuffix("/completions")

    @field_validator("api_key_env")
    @classmethod
    def _a_variable(cls, name: str | None) -> str | None:
        if name is not None and not _VARIABLE.fullmatch(name):
            raise ValueError("give the name of an environment variable, such as MY_API_KEY, and not the key.")
        return name

    @field_validator("extra_body")
    @classmethod
    def _leave_our_fields(cls, body: dict[str, JsonValue]) -> dict[str, JsonValue]:
        for name in body:
            if name in _OWN_KEY_FOR:
                raise ValueError(f"'{name}' cannot be set here. Use {_OWN_KEY_FOR[name]} in its place.")
            if name in _FIXED:
                raise ValueError(
                    f"'{name}' cannot be set, since it would change what is measured. Remove it."
                )
        return body

    def keyed_settings(self, model_id: str) -> dict[str, Any]:
        return super().keyed_settings(model_id) | {
            # On a server a name proves little, so the catalogue id stands in for a revision.
            "catalog_id": model_id if self.base_url else None,
            # A declared 0 counts too: left unset, a model that takes no temperature samples.
            "temperature": self.temperature,
            "reasoning_effort": self.reasoning_effort,
            "chat_template_kwargs": self.chat_template_kwargs or None,
            "extra_body": self.extra_body or None,
        }
