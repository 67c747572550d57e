"""Tell about a model behind an API without asking it anything: its tokens, its prices, its settings."""

from collections.abc import Sequence
from typing import Any, cast

from crossneedle.config.api import ApiEntry, Mode
from crossneedle.domain.calls import Call, Reply
from crossneedle.inference.backends.inspection import Inspector
from crossneedle.inference.backends.openai.budget import Overruns
from crossneedle.inference.backends.openai.prices import likely_cost, listed_window, tariff_of
from crossneedle.inference.backends.openai.provenance import applied_settings, check_stored_answers
from crossneedle.inference.backends.openai.servers import shutdown_problem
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
        """Return a counter that estimates tokens, since no tokenizer is at hand."""
        return estimating(self.entry.max_model_len or listed_window(self.entry))

    def pricing(self, stored: Answers | None = None) -> ApiPricing:
        """Return the forecast of costs, which allows for overlong answers among `stored`."""
        return ApiPricing(self.entry, stored)

    def check_stored(self, model: Model, stored: Answers) -> None:
        """Raise if stored answers were made under penalties that new ones would not have."""
        check_stored_answers(model, stored)

    def applied_settings(self, replies: Sequence[Reply]) -> dict[str, set[Any]]:
        """Return every value that each setting took among the replies."""
        return applied_settings(self.entry, replies)
