"""What a server tells about its model, if it has the means. None of it is required."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any
from urllib.parse import quote

from tenacity import Retrying, retry_if_exception, stop_after_attempt

from crossneedle.inference.backends.openai import estimates
from crossneedle.inference.backends.openai.connection import Connection
from crossneedle.inference.backends.openai.faults import Fault

_LOOKS = 3


def announced_shutdown(connection: Connection, name: str) -> object:
    """A restricted key may ask a model and yet not look it up."""
    return _looked_up(connection, f"/models/{quote(name, safe=':')}").get("shutdown_date")


def listing(connection: Connection, name: str) -> dict[str, Any]:
    """The model in the server's list. vLLM gives its `max_model_len` there."""
    with suppress(KeyError, TypeError):
        for model in _looked_up(connection, "/models")["data"]:
            if model["id"] in (name, f"{name}:latest"):
                return dict(model)
    return {}


def _looked_up(connection: Connection, path: str) -> dict[str, Any]:
    worth_another = retry_if_exception(
        lambda error: isinstance(error, Fault) and error.after_arrival and not error.retry_after
    )
    with suppress(Fault):
        return Retrying(retry=worth_another, stop=stop_after_attempt(_LOOKS), reraise=True)(
            connection.get, path
        )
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
