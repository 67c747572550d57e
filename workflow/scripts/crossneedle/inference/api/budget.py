"""One model's share in the study's cap on spending."""

import math
from collections.abc import Sequence

from crossneedle.config.api import ApiEntry, Mode
from crossneedle.core.errors import UserError
from crossneedle.inference.api import estimates
from crossneedle.inference.api.caching import likely_cost
from crossneedle.inference.api.prices import Tariff
from crossneedle.inference.api.replies import Usage
from crossneedle.inference.protocol import Model, Request
from crossneedle.store.spending import Spending

# Room for the error of the estimate, in the cap that we suggest.
_MARGIN = 1.25


class CapReached(Exception):
    pass


class Budget:
    """With no tariff nothing is counted."""

    def __init__(self, model: Model, entry: ApiEntry, tariff: Tariff | None) -> None:
        self._model = model
        self._entry = entry
        self.tariff = tariff
        self.spending = Spending(model.store, model.study)

    def most(self, request: Request, mode: Mode, prompt_tokens: int | None = None) -> float:
        """`prompt_tokens` is a known bound, where there is one."""
        tokens = prompt_tokens or estimates.most_of_prompt(request, self._entry.hosted)
        return self.tariff.most(mode, tokens, request.limits.answer_budget) if self.tariff else 0.0

    def bill(self, usage: Usage, tier: Mode, answer_budget: int, reserved: float) -> float:
        """What the server does not count is taken at its most."""
        if self.tariff is None or usage.prompt is None:
            return reserved
        answer = answer_budget if usage.answer is None else usage.answer
        return self.tariff.cost(tier, usage.prompt, answer, usage.cached or 0, usage.written or 0)

    def room(self) -> float:
        cap = self._model.budget_usd
        return math.inf if cap is None or self.tariff is None else max(cap - self.spending.total(), 0)

    def reserve(self, call: str, usd: float) -> bool:
        return not usd or self.spending.reserve(call, usd, self._model.budget_usd, self._model.id)

    def never_fits(self, usd: float) -> bool:
        cap = self._model.budget_usd
        return cap is not None and usd > 0 and self.spending.never_fits(usd, cap)

    def settle(self, call: str, usd: float) -> None:
        if self.tariff is not None:
            self.spending.settle(call, usd)

    def stop_message(self, missing: Sequence[Request]) -> UserError:
        assert self.tariff is not None
        model, mode = self._model, self._entry.mode
        spent, unsettled = self.spending.total(), self.spending.unsettled()
        rest = likely_cost(missing, self._entry, self.tariff, mode)
        enough = spent + _MARGIN * rest + max(self.most(request, mode) for request in missing)
        doubtful = f", of which {usd(unsettled)} is the most that unfinished calls cost" if unsettled else ""
        return UserError(
            f"{model.id} stopped at the cap: `budget_usd` is {model.budget_usd:g}, and the study "
            f"{model.study} has spent {usd(spent)}{doubtful}.\n"
            f"Every answer is stored. The {len(missing):,} that it lacks would cost about {usd(rest)}.\n"
            f"To finish them, set `budget_usd: {math.ceil(enough * 100) / 100:.2f}` and run again. "
            "The target `plan` gives the cost of all models."
        )


def usd(amount: float) -> str:
    return f"USD {amount:,.2f}" if amount >= 0.1 or not amount else f"USD {amount:.4f}"
