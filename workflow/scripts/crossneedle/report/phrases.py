"""Phrases for which languages were preferred, how strongly, and what could have been missed."""

import math
from collections import Counter
from collections.abc import Collection, Iterable

import polars as pl

from crossneedle.analysis.sign_flip import LEVEL
from crossneedle.report.conditions import Condition
from crossneedle.report.estimates import Estimate, estimates_in
from crossneedle.report.results import Results, claimed_wins, languages_in
from crossneedle.report.terms import Terms
from crossneedle.report.words import (
    counted,
    language_name,
    listed,
    p_value,
    pair_names,
    per_hundred,
    percent,
    share_of,
)

ONLY_AN_ESTIMATE = "That is no tested claim: it rests on the paper's assumption of independent trials."
UNCLUSTERED = "Imported counts have no clusters"
NO_TESTED_CLAIM = "That is an estimate, and no tested claim."
# An estimate is spelt out only beyond this level, corrected for its rows, so that it adds little to the
# chance that a summary names a language where there is no bias.
ESTIMATE_LEVEL = 0.01
_MOST_CLAUSES, _MOST_NAMED = 3, 5
# With fewer, even clusters that all agree are too likely by chance.
_FEWEST_CLUSTERS = math.ceil(1 - math.log2(LEVEL))


def preferences(wins: Iterable[tuple[str, str]], languages: Collection[str]) -> str:
    """Winners and losers, as in "Russian lost to every other language; Chinese beat German"."""
    groups, left = _grouped(wins, languages)
    clauses = [f"{one} {'lost to' if lost else 'beat'} {others}" for one, lost, others in groups]
    return "; ".join([*clauses, *[f"{counted(left, 'more pair')} had a winner"] * bool(left)])


def beliefs(wins: Iterable[tuple[str, str]], languages: Collection[str]) -> str:
    """The same, as in "Chinese and German over Russian, and Chinese over German"."""
    # A headline names a few languages, since a reader does not yet know which the study has.
    groups, left = _grouped(wins, languages if len(languages) > _MOST_NAMED else ())
    clauses = [f"{others} over {one}" if lost else f"{one} over {others}" for one, lost, others in groups]
    if len(clauses) > 2 or left:
        return f"{clauses[0]}, among other preferences"
    return ", and ".join(clauses)


def firm_beliefs(claims: pl.DataFrame) -> str:
    """A claim that rests on one category is for a headline only if all do."""
    firm = claimed_wins(claims.filter(pl.col("rests_on_category").is_null()))
    return beliefs(firm or claimed_wins(claims), languages_in(claims))


def _grouped(
    wins: Iterable[tuple[str, str]], languages: Collection[str]
) -> tuple[list[tuple[str, bool, str]], int]:
    """A few languages, each with whether it lost and against whom. Then how many wins that leaves out."""
    every = set(wins)
    left, groups = set(every), list[tuple[str, bool, str]]()
    while left and len(groups) < _MOST_CLAUSES:
        roles = Counter((side, pair[side]) for pair in sorted(left) for side in (0, 1))
        side, language = min(roles, key=lambda role: (-roles[role], role))
        own = {pair for pair in left if pair[side] == language}
        others = listed(sorted(language_name(pair[1 - side]) for pair in own))
        if sum(pair[side] == language for pair in every) == len(languages) - 1 > 1:
            others = "every other language"
        groups.append((language_name(language), bool(side), others))
        left -= own
    return groups, len(left)


def largest(estimates: Collection[Estimate]) -> Estimate:
    """One whose size the data set, rather than the prior, if there is one."""
    return max(estimates, key=lambda each: (not each.one_sided, each.median))


def largest_sentence(estimates: Collection[Estimate], tag: str) -> str:
    """`estimates` are quotable, and each has its winner first."""
    chosen = largest(estimates)
    which = "The bias is" if len(estimates) == 1 else "The largest bias is"
    if any(each.median > chosen.median for each in estimates):
        which = "The largest bias with wins on both sides is"
    limit = " All its wins are on one side, so the prior sets that size." if chosen.one_sided else ""
    return (
        f"{which} {chosen.name}{tag}: where language decides the answer, a typical model follows "
        f"{language_name(chosen.l1)} {share_with_interval(chosen, 'of the time')}.{limit}"
    )


def share_with_interval(estimate: Estimate, of_what: str) -> str:
    ends = f"{share_of(estimate.ci_low)} to {share_of(estimate.ci_high)}"
    return f"{share_of(estimate.median)} {of_what} (95% interval {ends})"


def as_far_as(reach: float) -> str:
    """A difference in log-odds."""
    return f"a difference as large as that between 50% and {share_of(reach)} of wins"


def gap_of(estimate: Estimate) -> str:
    """A claim that only just passes has an interval that reaches zero without holding it."""
    low = "just above 0" if estimate.ci_low == 0 else per_hundred(estimate.ci_low)
    return f"{per_hundred(estimate.median)} points (95% interval {low} to {per_hundred(estimate.ci_high)})"


def score(wins: int, losses: int) -> str:
    return f"{counted(wins, 'win')} to {losses:,} ({percent(wins, wins + losses)})"


def claim_size(results: Results, condition: Condition, claims: pl.DataFrame, tag: str) -> tuple[str, str]:
    """The largest claim as shares, and then its gap, from the clusters that the test rests on."""
    claimed = results.with_pairs(condition, claims.filter("claimed"))
    top = claimed.sort(pl.col("gap").abs(), pl.col("net_wins").abs(), maintain_order=True).tail(1)
    lead = estimates_in(top.with_columns(median="gap"))[0].facing(claimed_wins(top)[0][0])
    winner, loser, pairs = language_name(lead.l1), language_name(lead.l2), top["pairs"][0]
    largest = ", where the lead is largest" * (len(claimed) > 1)
    shares = f"{winner} had {score(lead.l1_wins, lead.l2_wins)}"
    if pairs:
        shares = (
            f"the answer followed {winner} both times in {percent(lead.l1_wins, pairs)} of the pairs and "
            f"{loser} in {percent(lead.l2_wins, pairs)} ({lead.l1_wins:,} and {lead.l2_wins:,} of {pairs:,})"
        )
    size = f"Between {winner} and {loser}{tag}{largest}, {shares}."
    if top["gap"][0] is None:
        return size, f"{UNCLUSTERED}, so that has no interval."
    among = ", among the pairs whose counterparts were answered" if top["unanswered"][0] else ""
    return size, f"The gap between the two is {gap_of(lead)}{among}{tag}."


def disagreement(results: Results, condition: Condition) -> tuple[str, str]:
    """On which pairs the models disagree, and the two that are farthest apart on the first of them."""
    pairs = results.disputed_pairs(condition)
    claims = results.model_claims(condition)
    names = pair_names(pairs, 3)
    l1, l2 = pairs[0]
    share = (pl.col("net_wins") / (pl.col("l1_wins") + pl.col("l2_wins"))).fill_nan(0)
    rows = claims.filter(l1=l1, l2=l2, confounded=False).sort(pl.coalesce("gap", share), "model")
    ends = (
        f"{row['l1_wins']:,} to {row['l2_wins']:,} for {results.label(row['model'])}"
        for row in (rows.row(-1, named=True), rows.row(0, named=True))
    )
    return (
        f"{results.group(results.models_in(claims))} disagree on {names}",
        f"The wins of {language_name(l1)} against {language_name(l2)} are {', but '.join(ends)}.",
    )


def surety(claims: pl.DataFrame, tag: str, family: str = "comparisons") -> str:
    claimed = claims.filter("claimed")
    worst = max(claimed["p_adjusted"])
    p = "p < 0.001" if worst < 0.001 else f"p {'=' if len(claimed) == 1 else '≤'} {p_value(worst)}"
    each = "This finding" if len(claimed) == 1 else "Each finding"
    return f"{each}{tag} is unlikely to be chance: it passes a test that allows for all {family} ({p})."


def could_be_missed(claims: pl.DataFrame, unit: str, tag: str, terms: Terms) -> str | None:
    """A clause on the rows that are neither claimed nor confounded, which are so many of `unit`."""
    rest = claims.filter(claimed=False, confounded=False)
    if len(rest) and not rest["gap"].has_nulls() and (reach := max([*rest["ci_high"], *-rest["ci_low"]])) < 1:
        return f"a gap of up to {per_hundred(reach)} points could have been missed{tag}"
    detectable = rest["detectable"]
    if detectable.is_empty():
        return None
    known = sorted(detectable.drop_nulls())
    if not known:
        clusters = max(claims["clusters"].fill_null(_FEWEST_CLUSTERS))
        had, needs = (terms.units_in_a_cluster * count for count in (clusters, _FEWEST_CLUSTERS))
        few = f"{counted(had, terms.unit)}, where it needs {needs}"
        cause = (
            f"the test had only {few}" if clusters < _FEWEST_CLUSTERS else "the test had too little evidence"
        )
        return f"{cause}, so a bias of any size could have been missed{tag}"
    clause = f"a language that takes under {share_of(known[0])} of the wins could have been missed"
    if blind := detectable.null_count():
        clause += f", and in {blind:,} of {counted(len(detectable), unit)} a bias of any size"
    elif share_of(known[-1]) != share_of(known[0]):
        clause += f", and in some {unit}s one that takes up to {share_of(known[-1])}"
    return clause + tag


def no_claim(claims: pl.DataFrame, unit: str, tag: str, terms: Terms) -> list[str]:
    clause = could_be_missed(claims, unit, tag, terms)
    sentences = (f"That does not show that there is none: {clause}.", terms.beside_no_claim)
    return list(filter(None, sentences)) if clause else []


def unclaimed_rest(claims: pl.DataFrame, unit: str, tag: str, terms: Terms) -> list[str]:
    clause, rest = could_be_missed(claims, unit, tag, terms), claims.filter(claimed=False, confounded=False)
    which = pair_names(rest.select("l1", "l2").rows()) if len(rest) == 1 else f"the other {unit}s"
    return [f"For {which}, {clause}."] if clause else []
