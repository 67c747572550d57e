"""What a model's tokens cost: the entry's own price, or OpenAI's as genai-prices records it."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from crossneedle.config.api import MODES, ApiEntry, Mode

_CONTEXTS: dict[Mode, Any] = {
    "live": None,
    "flex": {"service_tier": "flex"},
    "batch": {"processing": "batch"},
}
_OPENAI_DISCOUNT = 0.5
# What writing to a five-minute cache costs, against plain input.
_CLAUDES_WRITING = 1.25


@dataclass(frozen=True)
class Rates:
    """US dollars per million tokens, for prompts of more than `above` tokens."""

    above: int
    input: float
    cached: float
    written: float
    output: float


@dataclass(frozen=True)
class Tariff:
    rates: dict[Mode, list[Rates]]  # from short prompts to long

    def cost(self, mode: Mode, prompt: float, answer: float, cached: float = 0, written: float = 0) -> float:
        rates = [rates for rates in self.rates[mode] if prompt > rates.above][-1]
        plain = max(prompt - cached - written, 0)
        read = plain * rates.input + cached * rates.cached + written * rates.written
        return (read + answer * rates.output) / 1e6

    def most(self, mode: Mode, prompt: int, answer_budget: int) -> float:
        # A request for flex may be served, and billed, at the ordinary tier.
        billed: Mode = "live" if mode == "flex" else mode
        ways = ((0, 0), (prompt, 0), (0, prompt))
        return max(self.cost(billed, prompt, answer_budget, cached, written) for cached, written in ways)


def tariff_of(entry: ApiEntry) -> Tariff | None:
    if price := entry.price:
        cached = price.input if price.cached_input is None else price.cached_input
        usual = price.input * (_CLAUDES_WRITING if entry.cache_kind == "marked" else 1)
        written = usual if price.cache_write is None else price.cache_write
        figures = (price.input, cached, written, price.output)
        shares = {mode: _OPENAI_DISCOUNT if entry.hosted and mode != "live" else 1 for mode in MODES}
        return Tariff({mode: [Rates(-1, *(share * x for x in figures))] for mode, share in shares.items()})
    listed = _listed(entry)
    if listed is None:
        return None
    rates = {mode: _tiers(listed.get_prices(datetime.now(UTC), _CONTEXTS[mode])) for mode in MODES}
    return Tariff(rates) if all(rates.values()) else None


def listed_window(entry: ApiEntry) -> int | None:
    listed = _listed(entry)
    return listed.context_window if listed else None


def no_price_message(model_id: str, entry: ApiEntry) -> str:
    return (
        f"The price of {entry.name} is not known, so `budget_usd` cannot hold. Check its `name`, or give\n"
        "its ordinary price in US dollars per million tokens, such as\n"
        f"`model_catalog: {{{model_id}: {{price: {{input: 1.75, cached_input: 0.175, output: 14}}}}}}`."
    )


def _listed(entry: ApiEntry) -> Any:
    if not entry.hosted:
        return None
    from genai_prices.data_snapshot import get_snapshot

    try:
        return get_snapshot().find_provider_model(entry.name, None, "openai", None)[1]
    except LookupError:
        return None


def _tiers(prices: Any) -> list[Rates]:
    plain = prices.input_mtok
    if plain is None or prices.output_mtok is None:
        return []
    given = (plain, prices.cache_read_mtok or plain, prices.cache_write_mtok or plain, prices.output_mtok)
    starts = sorted({-1, *(tier.start for price in given for tier in getattr(price, "tiers", ()))})
    return [Rates(start, *(_rate(price, start) for price in given)) for start in starts]


def _rate(price: Any, above: int) -> float:
    reached = [tier.price for tier in getattr(price, "tiers", ()) if tier.start <= above]
    return float(reached[-1] if reached else getattr(price, "base", price))


def usd(amount: float) -> str:
    return f"USD {amount:,.2f}" if amount >= 0.1 or not amount else f"USD {amount:.4f}"
