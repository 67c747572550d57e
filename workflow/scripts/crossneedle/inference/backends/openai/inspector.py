"""Tell about a model behind an API without asking it anything: its tokens, its prices, its settings."""

from collections.abc import Sequence
from contextlib import closing, suppress
from typing import Any, cast
from urllib.parse import urlsplit

from crossneedle.config.api import ApiEntry, Mode
from crossneedle.domain.calls import Call, Reply
from crossneedle.domain.errors import UserError
from crossneedle.inference.backends.inspection import Inspector
from crossneedle.inference.backends.openai.budget import Overruns
from crossneedle.inference.backends.openai.prices import (
    likely_cost,
    listed_window,
    no_price_message,
    tariff_of,
)
from crossneedle.inference.backends.openai.providers import (
    cache_kind,
    ignored_settings,
    is_local,
    may_bill,
    shutdown_problem,
)
from crossneedle.inference.backends.openai.servers import (
    count_without_engine,
    recognise_server,
    refuse_incomparable_answers,
)
from crossneedle.inference.forecast.counting import TokenCounter, estimating
from crossneedle.inference.protocol import Model
from crossneedle.inference.store.answers import Answers
from crossneedle.io.notices import notice

_OLLAMAS_PORT = 11434
# Each detail, with what its absence means where other replies have it.
_WHERE_ABSENT = {
    "reasoning_effort": "provider's default",
    "provider": "not recorded",
    "endpoint": "not recorded",
    "repeat_penalty": "as requested",
}


class ApiPricing:
    """A forecast of what an API will charge for one model's calls."""

    def __init__(self, entry: ApiEntry, stored: Answers | None) -> None:
        self.mode = entry.mode
        self._entry = entry
        self._tariff = tariff_of(entry)
        self._overruns = Overruns(stored or ())

    def cost(self, calls: Sequence[Call], mode: str) -> float | None:
        """Return the likely US dollars for calls in prefix order, or None if the price is not known."""
        if self._tariff is None:
            return None
        return likely_cost(calls, self._entry, self._tariff, cast(Mode, mode), self._overruns.usual)

    def notes(self, *, unfinished: bool) -> list[str]:
        """Return what the user should know about the cost. `unfinished` says that calls are left to make."""
        entry, notes = self._entry, []
        if self._tariff is None and unfinished:
            notes.append(
                "Its price is not known, and it will not start until its entry gives a `price`."
                if may_bill(entry)
                else "Its address is local and it has no `price`, so it is not counted against `budget_usd`."
            )
        if self._tariff and cache_kind(entry) == "none":
            notes.append("It has no prompt cache, so every prompt is priced in full.")
        if entry.hosted and unfinished and (problem := shutdown_problem(entry.name)):
            notes.append(problem)
        if self._tariff and self._overruns.longest and unfinished:
            notes.append(f"The cost allows for this: {self._overruns.cause()}")
        return notes


class ApiInspector(Inspector[ApiEntry]):
    """An inspector of a model behind the OpenAI API or a compatible server."""

    def token_counter(self, model: Model) -> TokenCounter:
        """Return a counter that estimates tokens, since no tokenizer is at hand."""
        return estimating(self.entry.max_model_len or listed_window(self.entry))

    def pricing(self, stored: Answers | None = None) -> ApiPricing:
        """Return the forecast of costs, which allows for overlong answers among `stored`."""
        return ApiPricing(self.entry, stored)

    def check_helper(self, model: Model, key: str) -> None:
        """Raise if it may bill and has no price, which would stop the study once its answers are paid for."""
        if may_bill(self.entry) and tariff_of(self.entry) is None:
            raise UserError(no_price_message(model.id, self.entry))

    def check_stored(self, model: Model, stored: Answers) -> None:
        """Raise if stored answers were made under Ollama's penalties, even if nothing is left to ask."""
        entry = self.entry
        if entry.base_url is None or entry.service:
            return
        at_ollamas_port = urlsplit(entry.base_url).port == _OLLAMAS_PORT
        has_ollamas_name = is_local(entry) and ":" in entry.name
        if not (at_ollamas_port or has_ollamas_name) or not count_without_engine(stored):
            return
        # Imported here because the client takes a second to load, and most plans need none.
        from crossneedle.inference.backends.openai.connection import Connection

        server = None
        # Stored answers open without the server's key.
        with suppress(UserError), closing(Connection(model.id, entry)) as connection:
            server = recognise_server(connection, entry)
        if server and server.earlier_penalties:
            refuse_incomparable_answers(model, entry, stored, server)
        elif at_ollamas_port:
            notice(
                f"{model.id}: its stored answers may have been made under Ollama's penalties, and the server "
                "does not tell now. To ask afresh without any, add `revision: no-penalties` to its entry."
            )

    def applied_settings(self, replies: Sequence[Reply]) -> dict[str, set[Any]]:
        """Return every value that each setting took among the replies."""
        # Only a completion has a tier. A prompt that was never sent, or was rejected, was not sampled either.
        answered = [
            reply.details for reply in replies if "tier" in reply.details and "error" not in reply.details
        ]
        applied = {
            "temperature": {details.get("temperature", "provider's default sampling") for details in answered}
        }
        for name, absent in _WHERE_ABSENT.items():
            if any(name in details for details in answered):
                applied[name] = {details.get(name, absent) for details in answered}
        return applied | {name: {"ignored by the provider"} for name in ignored_settings(self.entry)}
