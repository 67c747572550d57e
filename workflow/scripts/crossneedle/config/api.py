"""Define the catalogue entry of a model behind the OpenAI API or a compatible server."""

import os
import re
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal, Self, get_args
from urllib.parse import urlsplit

from pydantic import Field, JsonValue, field_validator, model_validator

from crossneedle.config.base import Count, DecodingEntry, Settings
from crossneedle.domain.hashing import text_digest

Mode = Literal["live", "flex", "batch"]
Cache = Literal["automatic", "marked", "none"]
Service = Literal["anthropic", "azure", "openai", "openrouter"]
MODES: tuple[Mode, ...] = get_args(Mode)
# What stands for a `base_url` in anything that is published.
NO_ADDRESS = "http://withheld.invalid"

_VARIABLE = re.compile(r"[A-Z_][A-Z0-9_]*|[a-z_]+")
_HEADER = re.compile(r"[A-Za-z][A-Za-z0-9_-]*")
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
_TOKENS_FOR_REASONING = 4096
_NO_REASONING = (None, "none", "minimal")
_SERVICE_AT: dict[str, Service] = {
    ".anthropic.com": "anthropic",
    ".api.openai.com": "openai",
    ".azure-api.net": "azure",
    ".azure.com": "azure",
    ".azure.us": "azure",
    ".openrouter.ai": "openrouter",
}


class Price(Settings):
    """US dollars per million tokens."""

    input: float = Field(ge=0)
    """For a prompt."""
    output: float = Field(ge=0)
    """For an answer."""
    cached_input: float | None = Field(None, ge=0)
    """For a cache hit. By default, `input`."""
    cache_write: float | None = Field(None, ge=0)
    """For tokens that are written to the cache. By default, 1.25 times `input`."""


class ApiEntry(DecodingEntry):
    """A model behind the OpenAI API or a server that speaks Chat Completions."""

    module = "openai.backend"
    inspector = "openai.inspector:ApiInspector"
    runs_as_one_job = True
    spends_budget = True
    has_passing_faults = True

    backend: Literal["openai"]
    base_url: str | None = None
    """Unset, OpenAI or `OPENAI_BASE_URL`. It may move between runs, but the entry's id must stay."""
    revision: str | None = None
    """Any text. Change it when the model or system behind `name` changes, and it is asked afresh. With a
    `base_url` and no revision, the gate asks a sample of the stored answers again."""
    api_key_env: str | None = None
    """The variable that holds the key. Unset: `OPENAI_API_KEY` at OpenAI, `AZURE_OPENAI_API_KEY` at Azure,
    and elsewhere none."""
    api_version: str | None = Field(None, pattern=r"^[\w.-]+$")
    """Makes `base_url` an Azure resource, and `name` a deployment."""
    headers_env: dict[str, str] = Field(default_factory=dict)
    """For each further header, the variable that holds its value. Do not choose the model by one."""
    cache: Cache | None = None
    """`marked` (Claude through OpenRouter), `none` (other Claude) or `automatic`. Unset, it is guessed so."""
    mode: Mode = "live"
    """`live`, `flex` (slower) or `batch` (within 24 hours). At OpenAI, those two cost half."""
    concurrency: Count = 8
    """Requests in flight."""
    price: Price | None = None
    """Unset, it is looked up, and a local address is free. Any other needs one, which may be zero."""
    reasoning_effort: str | None = Field(None, min_length=1)
    """Unset, the lowest for OpenAI's own reasoning models, and none is sent to any other."""
    chat_template_kwargs: dict[str, JsonValue] = Field(default_factory=dict)
    """Such as `{enable_thinking: false}`."""
    extra_body: dict[str, JsonValue] = Field(default_factory=dict)
    """Further fields for each request."""
    batch_tokens: Count = 5_000_000
    """Prompt tokens in open batches. Set it to your account's limit."""
    timeout_seconds: float = Field(900, gt=0)
    """For one attempt."""
    retry_seconds: float = Field(900, ge=0)
    """How long one request may keep failing."""

    @property
    def host(self) -> str:
        """Return the host name of the entry's address."""
        return (urlsplit(self.base_url or "https://api.openai.com").hostname or "").rstrip(".")

    @property
    def service(self) -> Service | None:
        """Return the provider at this address, such as "azure", or None if it needs no special handling."""
        if self.api_version:
            return "azure"
        return next((name for domain, name in _SERVICE_AT.items() if f".{self.host}".endswith(domain)), None)

    @property
    def hosted(self) -> bool:
        """Return whether OpenAI itself answers, and so bills at its own prices."""
        return self.service == "openai"

    @property
    def effort(self) -> str | None:
        """Return the reasoning effort that is tried first."""
        return self.reasoning_effort or family_of(self).lowest_effort

    @property
    def can_change_unnoticed(self) -> bool:
        """Return whether it is a user's own server with no `revision`, whose model may be replaced."""
        return bool(self.base_url or os.environ.get("OPENAI_BASE_URL")) and self.revision is None

    def system_named(self, name: str) -> str:
        """Return an id for the model `name` at this server. Stored answers carry it: never change it."""
        # A digest, because the store holds no addresses.
        return f"{self.backend} {text_digest(self.base_url or '')[:16]} {name}"

    def fields_for_export(self, folder: str, revision: str | None) -> dict[str, Any]:
        """Return the keys that withhold the server's address from a published entry."""
        return {"base_url": NO_ADDRESS}

    def room_to_reason(self, effort: str | None) -> int:
        """Return the extra tokens that a default answer budget gets for reasoning at this `effort`."""
        if effort in _NO_REASONING or self.template != "chat":
            return 0
        return min(
            _TOKENS_FOR_REASONING, self.max_model_len // 4 if self.max_model_len else _TOKENS_FOR_REASONING
        )

    def budget_for(self, prompt: str, short: bool = False) -> int:
        """Return the token limit for an answer to `prompt`. Only a default limit gets room for reasoning."""
        room = 0 if self.sets_budget_for(prompt) else self.room_to_reason(self.effort)
        return super().budget_for(prompt, short) + room

    # These are no pydantic constraints, whose messages repeat what they were given, which may be a secret.
    @field_validator("base_url")
    @classmethod
    def _check_base_url(cls, url: str | None) -> str | None:
        """Return the URL without a trailing endpoint. Refuse one that is not whole or may hold a secret."""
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
    def _check_key_variable(cls, name: str | None) -> str | None:
        """Refuse what is not the name of an environment variable, since it may be the API key itself."""
        if name is not None and not _VARIABLE.fullmatch(name):
            raise ValueError("give the name of an environment variable, such as MY_API_KEY, and not the key.")
        return name

    @field_validator("api_version", mode="before")
    @classmethod
    def _date_as_text(cls, version: object) -> object:
        """Return a version as text, where YAML has read it as a date."""
        return version.isoformat() if isinstance(version, date) else version

    @field_validator("headers_env")
    @classmethod
    def _check_header_variables(cls, headers: dict[str, str]) -> dict[str, str]:
        """Refuse a malformed header name, and a value that is not the name of an environment variable."""
        if not all(_HEADER.fullmatch(name) and _VARIABLE.fullmatch(held) for name, held in headers.items()):
            raise ValueError(
                "give each header the name of an environment variable, and not its value, as in "
                "{X-Team-Token: TEAM_TOKEN}."
            )
        return headers

    @model_validator(mode="after")
    def _check_azure_settings(self) -> Self:
        """Refuse an `api_version` whose address is no Azure resource, or whose mode is not live."""
        if self.api_version and (self.base_url is None or "/openai/" in urlsplit(self.base_url).path):
            raise ValueError(
                "with `api_version`, `base_url` is the Azure resource alone, as in "
                "https://RESOURCE.openai.azure.com, and `name` is the deployment."
            )
        if self.api_version and self.mode != "live":
            raise ValueError("with `api_version`, only `mode: live` is supported. Remove `mode`.")
        return self

    @field_validator("extra_body")
    @classmethod
    def _check_extra_body(cls, body: dict[str, JsonValue]) -> dict[str, JsonValue]:
        """Refuse a field that has a key of its own, or that would change what is measured."""
        for name in body:
            if name in _OWN_KEY_FOR:
                raise ValueError(f"'{name}' cannot be set here. Use {_OWN_KEY_FOR[name]} in its place.")
            if name in _FIXED:
                raise ValueError(
                    f"'{name}' cannot be set, since it would change what is measured. Remove it."
                )
        return body

    def keyed_settings(self, model_id: str) -> dict[str, Any]:
        """Return the declared settings that can change an answer, with None for those that are unset."""
        return super().keyed_settings(model_id) | {
            # On a server a name proves little, so the catalogue id stands in for a revision.
            "catalog_id": model_id if self.base_url else None,
            "revision": self.revision,
            # A declared 0 counts too: left unset, a model that takes no temperature samples.
            "temperature": self.temperature,
            "reasoning_effort": self.reasoning_effort,
            "chat_template_kwargs": self.chat_template_kwargs or None,
            "extra_body": self.extra_body or None,
        }


@dataclass(frozen=True)
class ModelFamily:
    """A kind of OpenAI model, with its lowest reasoning effort and how requests use its prompt cache."""

    lowest_effort: str | None = None
    # How its prompt cache is addressed. None for a model that is not OpenAI's.
    cache: Literal["key", "breakpoint"] | None = None


def family_of(entry: ApiEntry) -> ModelFamily:
    """Return the family of the entry's model."""
    # A deployment's name says nothing of its model.
    return ModelFamily() if entry.api_version else family_named(entry.name, hosted=entry.hosted)


def family_named(model: str, *, hosted: bool = False) -> ModelFamily:
    """Return the family that a model's name shows. `hosted` says that OpenAI itself serves it."""
    name = model.lower().removeprefix("ft:").rpartition("/")[2]
    if re.match(r"o\d($|-)", name):
        return ModelFamily("low", "key")
    found = re.match(r"gpt-(\d+)(?:\.(\d+))?", name)
    version = (int(found[1]), int(found[2] or 0)) if found else (0, 0)
    if version < (5, 0) or "-chat" in name:
        return ModelFamily(None, "key" if hosted else None)
    return ModelFamily(
        "minimal" if version == (5, 0) else "none", "key" if version < (5, 6) else "breakpoint"
    )
