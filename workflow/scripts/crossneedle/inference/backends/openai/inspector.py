"""Tell about a model behind an API without asking it anything: its tokens, its prices, its settings."""

from collections.abc import Sequence
from typing import Any, cast

from crossneedle.config.api import ApiEntry, Mode
from crossneedle.domain.calls import Call, Reply
from crossneedle.inference.backends.inspection import Inspector
from crossneedle.inference.backends.openai.caching import likely_cost
from crossneedle.inference.backends.openai.lifetimes import shutdown_problem
from crossneedle.inference.backends.openai.overruns import Overruns
from crossneedle.inference.backends.openai.penalties import check_stored_answers
from crossneedle.inference.backends.openai.prices import listed_window, tariff_of
from crossneedle.inference.backends.openai.provenance import applied_settings
from crossneedle.inference.forecast.counting import TokenCounter, estimating
from crossneedle.inference.protocol import Model
from crossneedle.inference.store.answers import Answers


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
                if entry.bills
                else "Its address is local and it has no `price`, so it is not counted against `budget_usd`."
            )
        if self._tariff and entry.cache_kind == "none":
            notes.append("It has no prompt cache, so every prompt is priced in full.")
        if entry.hosted and unfinished and (problem := shutdown_problem(entry.name)):
            notes.append(problem)
        if self._tariff and self._overruns.longest and unfinished:
            notes.append(f"The cost allows for this: {self._overruns.cause()}")
        return notes


class ApiInspector(Inspector[ApiEntry]):
    """An inspector of a model behind the OpenAI API or a compatible server."""

    def token_counter(self, model: Model) -> TokenCounter:
        return estimating(self.entry.max_model_len or listed_window(self.entry))

    def pricing(self, stored: Answers | None = None) -> ApiPricing:
        return ApiPricing(self.entry, stored)

    def check_stored(self, model: Model, stored: Answers) -> None:
        check_stored_answers(model, stored)

    def applied_settings(self, replies: Sequence[Reply]) -> dict[str, set[Any]]:
        return applied_settings(self.entry, replies)
