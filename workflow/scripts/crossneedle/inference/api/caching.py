"""Which requests share a cached context, and what that makes them likely to cost."""

from collections.abc import Iterable
from itertools import groupby

from crossneedle.config.api import ApiEntry, Mode
from crossneedle.inference.api import estimates
from crossneedle.inference.api.parameters import family_of
from crossneedle.inference.api.prices import Tariff
from crossneedle.inference.protocol import Request

_SHORTEST_CACHED = 1024
_CACHE_STEP = 128
# Under the provider's minimum, since the count is an estimate and waiting in vain costs little.
_SHORTEST_WAITED_FOR = 600
_TOKENS_OF_A_NAME = 8
_NAME_BUDGET = 128
_TRANSLATION_GROWTH = 1.2


def sharing_groups(requests: Iterable[Request]) -> list[list[Request]]:
    """The first of a group fills the cache for the rest. `requests` are in prefix order."""
    groups: list[list[Request]] = []
    for context, sharing in groupby(requests, lambda request: request.context):
        if sum(map(estimates.likely, context)) >= _SHORTEST_WAITED_FOR:
            groups.append(list(sharing))
        else:
            groups += [[request] for request in sharing]
    return groups


def likely_cost(requests: Iterable[Request], entry: ApiEntry, tariff: Tariff, mode: Mode) -> float:
    """A haystack's later questions are taken to hit the cache, except in a batch, which has no order."""
    explicit = family_of(entry).cache == "breakpoint"
    total = 0.0
    for group in sharing_groups(requests):
        context = sum(map(estimates.likely, group[0].context))
        shared = context if context >= _SHORTEST_CACHED and len(group) > 1 else 0
        for index, request in enumerate(group):
            prompt = context + estimates.likely(request.question) + estimates.USUAL_TEMPLATE
            answer = _likely_answer(request)
            if index and mode != "batch":
                cached = shared if explicit else shared // _CACHE_STEP * _CACHE_STEP
                total += tariff.cost(mode, prompt, answer, cached=cached)
            else:
                total += tariff.cost(mode, prompt, answer, written=shared if explicit else 0)
    return total


def _likely_answer(request: Request) -> float:
    """A name where the budget leaves room for little more, and otherwise a quarter of the budget."""
    budget = request.limits.answer_budget
    if not request.context:  # a translation, which is about as long as what it is given
        return min(budget, _TRANSLATION_GROWTH * estimates.likely(request.question))
    return min(_TOKENS_OF_A_NAME, budget) if budget <= _NAME_BUDGET else budget / 4
