"""Price a model's tokens and calls, by the entry's own price or the provider's as genai-prices records it."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import groupby
from typing import Any

from crossneedle.config.api import MODES, ApiEntry, Mode
from crossneedle.domain.calls import Call, HelperPayload
from crossneedle.inference.backends.openai import estimates
from crossneedle.inference.backends.openai.providers import cache_kind, charges_for_cache_writes, may_bill

_CONTEXTS: dict[Mode, Any] = {
    "live": None,
    "flex": {"service_tier": "flex"},
    "batch": {"processing": "batch"},
}
_OPENAI_DISCOUNT = 0.5
# What writing to a short-lived cache costs against plain input, at Anthropic and from GPT-5.6 on.
_CACHE_WRITING = 1.25
SHORTEST_CACHED = 1024
_CACHE_STEP = 128
# Under the provider's minimum, since the count is an estimate and waiting in vain costs little.
_SHORTEST_WAITED_FOR = 600
_TOKENS_OF_A_NAME = 8
_NAME_BUDGET = 128
_TRANSLATION_GROWTH = 1.2
_TOKENS_OF_A_HELPER, _BUDGET_WITHOUT_REASONING = 25, 1024


@dataclass(frozen=True)
class Rates:
    """A set of prices in US dollars per million tokens, for prompts of more than `above` tokens."""

    above: int
    input: float
    cached: float
    written: float
    output: float


@dataclass(frozen=True)
class Tariff:
    """A model's rates in each mode and for each length of prompt."""

    rates: dict[Mode, list[Rates]]  # from short prompts to long
    # Whether a reservation allows for the whole prompt being written to the cache.
    expects_writes: bool = True

    def cost(self, mode: Mode, prompt: float, answer: float, cached: float = 0, written: float = 0) -> float:
        """Return the US dollars for one request. `cached` and `written` are parts of `prompt`'s tokens."""
        rates = [rates for rates in self.rates[mode] if prompt > rates.above][-1]
        plain = max(prompt - cached - written, 0)
        read = plain * rates.input + cached * rates.cached + written * rates.written
        return (read + answer * rates.output) / 1e6

    def most(self, mode: Mode, prompt: int, answer_budget: int) -> float:
        """Return the most that one request can cost, whatever the prompt cache does."""
        # A request for flex may be served, and billed, at the ordinary tier.
        billed: Mode = "live" if mode == "flex" else mode
        ways = ((0, 0), (prompt, 0), (0, prompt if self.expects_writes else 0))
        return max(self.cost(billed, prompt, answer_budget, cached, written) for cached, written in ways)


def tariff_of(entry: ApiEntry) -> Tariff | None:
    """Return the entry's own tariff or else the listed one, or None if it is free or not known."""
    if price := entry.price:
        cached = price.input if price.cached_input is None else price.cached_input
        written = price.input * _CACHE_WRITING if price.cache_write is None else price.cache_write
        figures = (price.input, cached, written, price.output)
        shares = {mode: _OPENAI_DISCOUNT if entry.hosted and mode != "live" else 1 for mode in MODES}
        own = {mode: [Rates(-1, *(share * x for x in figures))] for mode, share in shares.items()}
        return Tariff(own, expects_writes=charges_for_cache_writes(entry) or price.cache_write is not None)
    listed = _listed_model(entry)
    if listed is None:
        return None
    # Only OpenAI is known to give its discounts through this API.
    rates = {mode: _dearest_tiers(listed, _CONTEXTS[mode] if entry.hosted else None) for mode in MODES}
    return Tariff(rates) if all(rates.values()) else None


def listed_window(entry: ApiEntry) -> int | None:
    """Return the window that genai-prices lists for one of OpenAI's own models."""
    listed = _listed_model(entry) if entry.hosted else None
    return listed.context_window if listed else None


def no_price_message(model_id: str, entry: ApiEntry) -> str:
    """Return the message that asks the user for a model's price."""
    return (
        f"The price of {entry.name} is not known, so `budget_usd` cannot hold. Check its `name`, or give\n"
        "its ordinary price in US dollars per million tokens, such as\n"
        f"`model_catalog: {{{model_id}: {{price: {{input: 1.75, cached_input: 0.175, output: 14}}}}}}`.\n"
        f"If {entry.host} charges you nothing, give `price: {{input: 0, output: 0}}`."
    )


def _listed_model(entry: ApiEntry) -> Any:
    """Return the record that genai-prices has of the entry's model, or None."""
    # An Azure deployment's name says nothing of its model.
    if not may_bill(entry) or entry.service == "azure":
        return None
    from genai_prices.data_snapshot import get_snapshot

    # Google lists its models as models/gemini-2.5-pro, and takes either form.
    name, provider = entry.name.removeprefix("models/"), "openai" if entry.hosted else None
    try:
        return get_snapshot().find_provider_model(name, None, provider, entry.base_url)[1]
    except LookupError:
        return None


def _dearest_tiers(listed: Any, context: Any) -> list[Rates]:
    """Return the highest rates of the next 24 hours, since some providers charge by the time of day."""
    now = datetime.now(UTC)
    hourly = (_tiers(listed.get_prices(now + timedelta(hours=hours), context)) for hours in range(24))
    return max(hourly, key=lambda tiers: sum(rates.input + rates.output for rates in tiers))


def _tiers(prices: Any) -> list[Rates]:
    """Return listed prices as rates from short prompts to long, or none if a main price is missing."""
    plain = prices.input_mtok
    if plain is None or prices.output_mtok is None:
        return []
    given = (plain, prices.cache_read_mtok or plain, prices.cache_write_mtok or plain, prices.output_mtok)
    starts = sorted({-1, *(tier.start for price in given for tier in getattr(price, "tiers", ()))})
    return [Rates(start, *(_rate(price, start) for price in given)) for start in starts]


def _rate(price: Any, above: int) -> float:
    """Return a listed price, plain or tiered, for prompts of more than `above` tokens."""
    reached = [tier.price for tier in getattr(price, "tiers", ()) if tier.start <= above]
    return float(reached[-1] if reached else getattr(price, "base", price))


def usd(amount: float) -> str:
    """Return an amount as text, such as USD 1.25."""
    return f"USD {amount:,.2f}" if amount >= 0.1 or not amount else f"USD {amount:.4f}"


def cache_groups(calls: Iterable[Call]) -> list[list[Call]]:
    """Group calls, given in prefix order, so that the first of a group fills the cache for the rest."""
    groups: list[list[Call]] = []
    for _, group in groupby(calls, lambda call: call.shared):
        sharing = list(group)
        if _likely_opening(sharing[0]) >= _SHORTEST_WAITED_FOR:
            groups.append(sharing)
        else:
            groups += [[call] for call in sharing]
    return groups


def likely_cost(
    calls: Iterable[Call], entry: ApiEntry, tariff: Tariff, mode: Mode, least_answer: float = 0
) -> float:
    """Return the US dollars that calls, given in prefix order, will probably cost.

    Later calls with the same context are taken to hit the cache, except in a batch, which has no order. No
    answer is taken to have fewer tokens than `least_answer`.
    """
    explicit = charges_for_cache_writes(entry)
    total = 0.0
    for group in cache_groups(calls):
        context = _likely_opening(group[0])
        is_cached = context >= SHORTEST_CACHED and len(group) > 1 and cache_kind(entry) != "none"
        shared = context if is_cached else 0
        for index, call in enumerate(group):
            prompt = context + estimates.likely(call.question) + estimates.USUAL_TEMPLATE
            answer = max(_likely_answer(call), least_answer)
            if index and mode != "batch":
                cached = shared if explicit else shared // _CACHE_STEP * _CACHE_STEP
                total += tariff.cost(mode, prompt, answer, cached=cached)
            else:
                total += tariff.cost(mode, prompt, answer, written=shared if explicit else 0)
    return total


def _likely_opening(call: Call) -> float:
    """Return the likely tokens of a prompt before its question."""
    return sum(map(estimates.likely, call.opening)) + estimates.USUAL_PER_MESSAGE * len(call.lead)


def _likely_answer(call: Call) -> float:
    """Return an answer's likely tokens: a few if its budget is small, or else a quarter of the budget.

    A translation's follow from the length of its text.
    """
    budget = call.limits.answer_budget
    if isinstance(call.payload, HelperPayload):
        return min(_TOKENS_OF_A_HELPER, budget) if budget <= _BUDGET_WITHOUT_REASONING else budget / 4
    if not call.context:  # a translation, which is about as long as what it is given
        return min(budget, _TRANSLATION_GROWTH * estimates.likely(call.question))
    return min(_TOKENS_OF_A_NAME, budget) if budget <= _NAME_BUDGET else budget / 4
