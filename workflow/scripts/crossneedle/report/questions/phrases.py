"""Phrases for which languages were preferred, how strongly, and what could have been missed."""

import math
from collections import Counter
from collections.abc import Collection, Iterable

import polars as pl

from crossneedle.figures.estimates import Estimate, by_pair
from crossneedle.figures.results import Condition, Results, claimed_wins
from crossneedle.figures.words import counted, interval, language_name, listed, number, percent, win_share
from crossneedle.tables.sign_flip import LEVEL

ONLY_AN_ESTIMATE = "That is no tested claim: it rests on the paper's assumption of independent trials."
NO_TESTED_CLAIM = "That is an estimate, and no tested claim."
# An estimate is spelt out only beyond this level, corrected for its rows, so that it adds little to the
# chance that a summary names a language where there is no bias.
ESTIMATE_LEVEL = 0.01
_WIDE = "Unlike the test, that interval counts differences between models or prompt languages as noise."
_MOST_CLAUSES = 3
# With fewer, even clusters that all agree are too likely by chance.
_FEWEST_CLUSTERS = math.ceil(1 - math.log2(LEVEL))


def preferences(wins: Iterable[tuple[str, str]], languages: Collection[str]) -> str:
    """Winners and losers, as in "Russian lost to every other language; Chinese beat German"."""
    every = set(wins)
    left, clauses = set(every), list[str]()
    while left and len(clauses) < _MOST_CLAUSES:
        roles = Counter((side, pair[side]) for pair in sorted(left) for side in (0, 1))
        side, language = min(roles, key=lambda role: (-roles[role], role))
        verb = "lost to" if side else "beat"
        own = {pair for pair in left if pair[side] == language}
        others = listed(sorted(language_name(pair[1 - side]) for pair in own))
        if sum(pair[side] == language for pair in every) == len(languages) - 1 > 1:
            others = "every other language"
        clauses.append(f"{language_name(language)} {verb} {others}")
        left -= own
    if left:
        clauses.append(f"{counted(len(left), 'more pair')} had a winner")
    return "; ".join(clauses)


def size_of(estimate: Estimate) -> str:
    return (
        f"{number(estimate.median)} log-odds (95% interval {interval(estimate.ci_low, estimate.ci_high)}), "
        f"or {percent(win_share(estimate.median))} of wins"
    )


def largest(estimates: Collection[Estimate]) -> Estimate:
    """One whose size the data set, rather than the prior, if there is one."""
    return max(estimates, key=lambda each: (not each.one_sided, each.median))


def largest_sentence(estimates: Collection[Estimate], tag: str) -> str:
    """`estimates` are quotable, and each has its winner first."""
    chosen = largest(estimates)
    which = "The bias is" if len(estimates) == 1 else "The largest is"
    if any(each.median > chosen.median for each in estimates):
        which = "The largest with wins on both sides is"
    limit = " All its wins are on one side, so the prior sets that size." if chosen.one_sided else ""
    return f"{which} {chosen.name}{tag}: {size_of(chosen)}.{limit}"


def claim_sizes(results: Results, condition: Condition, claims: pl.DataFrame) -> list[str]:
    """The size of the largest claim among rows that speak for the same models as the posterior."""
    posterior = by_pair(results.table("posteriors/bias.tsv", condition))
    tag = results.tag(results.models_in(results.model_claims(condition)))
    found = [
        posterior[key].facing(pair[0])
        for pair in claimed_wins(claims)
        if (key := frozenset(pair)) in posterior
    ]
    if quotable := [estimate for estimate in found if estimate.quotable]:
        return [largest_sentence(quotable, tag), *([] if largest(quotable).excludes_zero else [_WIDE])]
    if any(estimate.failed for estimate in found):
        return ["No size is given, because the fit failed its checks."]
    return ["All wins are on one side, so the size is unbounded."] if found else []


def surety(claims: pl.DataFrame, tag: str) -> str:
    claimed = claims.filter("claimed")
    worst = max(claimed["p_adjusted"])
    p = "p < 0.001" if worst < 0.001 else f"p {'=' if len(claimed) == 1 else '≤'} {_rounded_up(worst)}"
    each = "The claim" if len(claimed) == 1 else "Each claim"
    return f"{each}{tag} passes a test corrected for all comparisons ({p})."


def _rounded_up(p: float) -> str:
    return f"{-(-round(p * 1e6) // 1000) / 1000:.3f}"


def could_be_missed(claims: pl.DataFrame, unit: str, tag: str) -> str | None:
    """A clause on the rows that are neither claimed nor confounded, which are so many of `unit`."""
    detectable = claims.filter(claimed=False, confounded=False)["detectable"]
    if detectable.is_empty():
        return None
    known = sorted(detectable.drop_nulls())
    if not known:
        clusters = max(claims["clusters"].fill_null(_FEWEST_CLUSTERS))
        few = f"{2 * clusters} layouts, where it needs {2 * _FEWEST_CLUSTERS}"
        cause = (
            f"the test had only {few}" if clusters < _FEWEST_CLUSTERS else "the test had too little evidence"
        )
        return f"{cause}, so a bias of any size could have been missed{tag}"
    least = f"{number(known[0])} log-odds ({percent(win_share(known[0]))} of wins)"
    clause = f"a bias under {least} could have been missed"
    if blind := detectable.null_count():
        clause += f", and in {blind:,} of {counted(len(detectable), unit)} one of any size"
    elif number(known[-1]) != number(known[0]):
        clause += f", and in some {unit}s one of up to {number(known[-1])}"
    return clause + tag


def no_claim(claims: pl.DataFrame, unit: str, tag: str) -> list[str]:
    clause = could_be_missed(claims, unit, tag)
    return [f"That does not show that there is none: {clause}."] if clause else []


def unclaimed_rest(claims: pl.DataFrame, unit: str, tag: str) -> list[str]:
    clause = could_be_missed(claims, unit, tag)
    return [f"Where nothing is claimed, {clause}."] if clause else []
