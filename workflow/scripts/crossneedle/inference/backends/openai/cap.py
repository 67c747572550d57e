"""What a job says when it stops at the cap: what is left to pay for, and a cap that would finish it."""

import math
from collections.abc import Iterator, Sequence

from crossneedle.config.api import ApiEntry
from crossneedle.domain.calls import Call
from crossneedle.domain.errors import UserError
from crossneedle.inference.backends.openai.budget import Budget
from crossneedle.inference.backends.openai.prices import tariff_of, usd
from crossneedle.inference.plans import Plan
from crossneedle.inference.protocol import Model, in_prefix_order
from crossneedle.inference.store.answers import Answers

# Room for the error of the estimate, in the cap that we suggest.
_MARGIN = 1.25


def stop_at_the_cap(budget: Budget, missing: Sequence[Call]) -> UserError:
    model = budget.model
    # Before the total is read: what another job buys in between then counts twice, and not never.
    left = [(budget, missing), *_left_to_others(model)]
    spent, unsettled = budget.spending.total(), budget.spending.unsettled()
    own, *others = (one.likely(requests, one.entry.mode) for one, requests in left)
    reservation = max(one.most(request, one.entry.mode) for one, requests in left for request in requests)
    enough = spent + _MARGIN * (own + sum(others)) + reservation
    doubtful = f", of which {usd(unsettled)} is the most that unfinished calls cost" if unsettled else ""
    cause = f"One cause: {budget.overruns.cause()}\n" if budget.overruns.longest else ""
    names = ", ".join(one.model.id for one, _ in left[1:])
    beside = f", and those of {names} about {usd(sum(others))}" if others else ""
    return UserError(
        f"{model.id} stopped at the cap: `budget_usd` is {model.budget_usd:g}, and the study "
        f"{model.study} has spent {usd(spent)}{doubtful}.\n{cause}"
        f"Every answer is stored. The {len(missing):,} that it lacks would cost about {usd(own)}{beside}.\n"
        f"To finish them, set `budget_usd: {math.ceil(enough * 100) / 100:.2f}` and run again. "
        "The target `plan` gives the cost of all models."
    )


def _left_to_others(own: Model) -> Iterator[tuple[Budget, Sequence[Call]]]:
    """Each of the study's other priced models that lacks answers."""
    for plan in map(Plan, own.plans):
        if not plan.marks() or (model := plan.model).id == own.id:
            continue
        if not isinstance(model.entry, ApiEntry) or not (tariff := tariff_of(model.entry)):
            continue
        stored = Answers(model.store, model.identity).refresh()
        missing = [
            one
            for shard in plan.shards()
            for one in shard.requests
            if not stored.settled(one.key, one.limits)
        ]
        if missing:
            yield Budget(model, model.entry, tariff, stored), in_prefix_order(missing)
