"""What a compatible server tells about itself, if it has the means. None of it is required."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache

from crossneedle.inference.api import estimates
from crossneedle.inference.api.connection import Connection
from crossneedle.inference.api.faults import Fault


def served_windows(connection: Connection) -> dict[str, int | None]:
    """Each model's window, which vLLM gives."""
    with suppress(Fault, KeyError, TypeError, AttributeError):
        windows = {
            str(model["id"]): model.get("max_model_len") for model in connection.get("/models")["data"]
        }
        return {name: window if isinstance(window, int) else None for name, window in windows.items()}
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
