"""What a server tells about its model, if it has the means. None of it is required."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any
from urllib.parse import quote

from crossneedle.inference.api import estimates
from crossneedle.inference.api.connection import Connection
from crossneedle.inference.api.faults import Fault

_LOOKS = 3


def announced_shutdown(connection: Connection, name: str) -> object:
    """A restricted key may ask a model and yet not look it up."""
    return _looked_up(connection, f"/models/{quote(name, safe=':')}").get("shutdown_date")


def served_window(connection: Connection, name: str) -> int | None:
    """vLLM lists it."""
    with suppress(KeyError, TypeError):
        for model in _looked_up(connection, "/models")["data"]:
            if model["id"] == name and isinstance(model["max_model_len"], int):
                return int(model["max_model_len"])
    return None


def _looked_up(connection: Connection, path: str) -> dict[str, Any]:
    for _ in range(_LOOKS):
        try:
            return connection.get(path)
        except Fault as fault:
            if not fault.after_arrival or fault.retry_after:
                break
    return {}


def token_counter(connection: Connection, name: str) -> Callable[[str], int] | None:
    """The tokenizer of vLLM or llama.cpp, which lies beside /v1."""
    url = f"{connection.url.removesuffix('/v1')}/tokenize"

    @cache
    def ask(text: str) -> int:
        body = {"model": name, "prompt": text, "content": text, "add_special_tokens": False}
        tokens = connection.post(url, body, quick=True).get("tokens")
        if not isinstance(tokens, list):
            raise Fault("rejected", "no tokens")
        return len(tokens)

    def count(text: str) -> int:
        try:
            return ask(text)
        except Fault:
            return int(estimates.fewest(text))

    with suppress(Fault):
        return count if ask("Is there a tokenizer?") else None
    return None
