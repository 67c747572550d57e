"""Phrases for which languages were preferred, how strongly, and what could have been missed."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import polars as pl

from crossneedle.analysis.sign_flip import LEVEL
from crossneedle.domain.evidence import UnitOfEvidence
from crossneedle.report.conditions import Condition
from crossneedle.report.estimates import Estimate
from crossneedle.report.results import (
    MANY_UNJUDGED,
    UNJUDGED_SHARE,
    Results,
    claimed_wins,
    languages_in,
    leader_first,
    turned,
)
from crossneedle.report.words import (
    counted,
    in_points,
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


def beliefs(wins: Iterable[tuple[str, str]], languages: Collection[str], order: Sequence[str]) -> str:
    """The same, as in "Chinese and German over Russian". The first clause has the leader of `order`."""
    # A headline names a few languages, since a reader does not yet know which the study has.
    groups, left = _grouped(wins, languages if len(languages) > _MOST_NAMED else (), order)
    clauses = [f"{others} over {one}" if lost else f"{one} over {others}" for one, lost, others in groups]
    if len(clauses) > 2 or left:
        return f"{clauses[0]}, among other preferences"
    return ", and ".join(clauses)


def firm_beliefs(claims: pl.DataFrame, order: Sequence[str]) -> str:
    """A claim that rests on one category is for a headline only if all do."""
    firm = claimed_wins(claims.filter(pl.col("rests_on_category").is_null()))
    return beliefs(firm or claimed_wins(claims), languages_in(claims), order)


def _grouped(
    wins: Iterable[tuple[str, str]], languages: Collection[str], order: Sequence[str] = ()
) -> tuple[list[tuple[str, bool, str]], int]:
    """A few languages, each with whether it lost and against whom. Then how many wins that leaves out."""
    every = set(wins)
    left, groups = set(every), list[tuple[str, bool, str]]()
    while left and len(groups) < _MOST_CLAUSES:
        roles = Counter((side, pair[side]) for pair in sorted(left) for side in (0, 1))
        leaders = _leaders(left, order)
        with_a_leader = {(side, pair[side]) for pair in left if pair[0] in leaders for side in (0, 1)}
        side, language = min(with_a_leader, key=lambda role: (-roles[role], role))
        own = {pair for pair in left if pair[side] == language}
        others = listed(sorted(language_name(pair[1 - side]) for pair in own))
        if sum(pair[side] == language for pair in every) == len(languages) - 1 > 1:
            others = "every other language"
        groups.append((language_name(language), bool(side), others))
        left -= own
    return groups, len(left)


def _leaders(wins: Collection[tuple[str, str]], order: Sequence[str]) -> set[str]:
    """Return the winners that never lost, or only the one of them that is first in `order`.

    A count of wins will not do: with sparse pairs, a middling language can have the most.
    """
    winners = {winner for winner, _ in wins}
    unbeaten = winners - {loser for _, loser in wins} or winners
    return next(({language} for language in order if language in unbeaten), unbeaten)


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
    return f"{in_points(estimate.median)} (95% interval {low} to {per_hundred(estimate.ci_high)})"


def score(wins: int, losses: int) -> str:
    return f"{counted(wins, 'win')} to {losses:,} ({percent(wins, wins + losses)})"


def largest_claim(claims: pl.DataFrame) -> pl.DataFrame:
    """Return the row of the claim with the largest gap, or with the most net wins if none has a gap."""
    return claims.filter("claimed").sort(pl.col("gap", "net_wins").abs(), maintain_order=True).tail(1)


def claim_size(
    results: Results, condition: Condition, claims: pl.DataFrame, tag: str, aside: str | None = None
) -> tuple[str, str]:
    """Describe the largest claim in two sentences: its shares of answers, and the gap between them.

    `aside` follows the two languages, in place of the words that call their lead the largest.
    """
    top = leader_first(results.with_pairs(condition, largest_claim(claims))).row(0, named=True)
    winner, loser = language_name(top["l1"]), language_name(top["l2"])
    if aside is None:
        aside = ", where the lead is largest" if claims["claimed"].sum() > 1 else ""
    size = f"Between {winner} and {loser}{tag}{aside}, {_shares(top, winner, loser)}."
    if top["gap"] is None:
        return size, f"{UNCLUSTERED}, so that has no interval."
    gap = gap_of(Estimate(top["l1"], top["l2"], top["gap"], top["ci_low"], top["ci_high"]))
    among = ", with some pairs unanswered" if top["unanswered"] else ""
    return size, f"The gap between the two is {gap}{among}{tag}."


def _shares(claim: Mapping[str, Any], winner: str, loser: str) -> str:
    if answers := claim["with_value"]:
        first, second = claim["l1_followed"], claim["l2_followed"]
        return (
            f"{percent(first, answers)} of the answers that gave a value followed {winner} and "
            f"{percent(second, answers)} {loser} ({first:,} and {second:,} of {answers:,})"
        )
    wins, losses, pairs = claim["l1_wins"], claim["l2_wins"], claim["pairs"]
    if not pairs:
        return f"{winner} had {score(wins, losses)}"
    return (
        f"the answer followed {winner} both times in {percent(wins, pairs)} of the pairs and "
        f"{loser} in {percent(losses, pairs)} ({wins:,} and {losses:,} of {pairs:,})"
    )


def disagreement(results: Results, condition: Condition) -> tuple[str, str]:
    """Say on which pairs the models disagree, and give the two models that are farthest apart on any."""
    pairs = results.disputed_pairs(condition)
    claims = results.model_claims(condition)
    share = (pl.col("net_wins") / (pl.col("l1_wins") + pl.col("l2_wins"))).fill_nan(0)
    size = pl.coalesce("gap", share)
    rows = pl.concat(claims.filter(l1=l1, l2=l2, confounded=False) for l1, l2 in pairs)
    spread = (size.max() - size.min()).over("l1", "l2")
    l1, l2 = rows.sort(spread, descending=True, maintain_order=True).select("l1", "l2").row(0)
    rows = turned(rows.filter(l1=l1, l2=l2), size.max() + size.min() < 0).sort(size, "model")
    first, second = map(language_name, rows.select("l1", "l2").row(0))

    def lead(row: Mapping[str, Any]) -> str:
        wins = f"{counted(row['l1_wins'], 'win')} to {row['l2_wins']:,}"
        size = wins if row["gap"] is None else f"a gap of {in_points(row['gap'])}"
        return f"{size} for {results.label(row['model'])}"

    highest, lowest = (lead(rows.row(at, named=True)) for at in (-1, 0))
    return (
        f"{results.group(results.models_in(claims))} disagree on {pair_names(pairs, 3)}",
        f"Against {second}, {first} has {highest}, but {lowest}.",
    )


def may_hide_a_gap(claims: pl.DataFrame) -> bool:
    """Tell whether unjudged answers could hide a sizeable gap in any of these rows."""
    return len(claims.filter(~pl.col("confounded"), UNJUDGED_SHARE >= MANY_UNJUDGED)) > 0


def beside_the_wins(claims: pl.DataFrame) -> list[str]:
    """Return what must follow a bound that rests on wins, if these rows have unjudged answers."""
    return ["Wins leave out the unjudged answers, which could hide more."] if claims["unjudged"].sum() else []


def gap_within(reach: float) -> str:
    return f"a gap of up to {in_points(reach)}" if reach < 1 else "a gap of any size"


def surety(claims: pl.DataFrame, tag: str, family: str = "comparisons") -> str:
    claimed = claims.filter("claimed")
    worst = max(claimed["p_adjusted"])
    p = "p < 0.001" if worst < 0.001 else f"p {'=' if len(claimed) == 1 else '≤'} {p_value(worst)}"
    each = "This finding" if len(claimed) == 1 else "Each finding"
    return f"{each}{tag} is unlikely to be chance: it passes a test that allows for all {family} ({p})."


def could_be_missed(claims: pl.DataFrame, unit: str, tag: str, evidence: UnitOfEvidence) -> str | None:
    """A clause on the rows that are neither claimed nor confounded, which are so many of `unit`."""
    rest = claims.filter(claimed=False, confounded=False)
    with_gap, wins_alone = rest.drop_nulls("gap"), rest.filter(pl.col("gap").is_null())
    clauses = [_missed_gap(with_gap, evidence)] if len(with_gap) else []
    if len(wins_alone):
        clauses.append(_missed_wins(wins_alone, unit, evidence))
    return "; and where there are only wins, ".join(clauses) + tag if clauses else None


def _missed_gap(rows: pl.DataFrame, evidence: UnitOfEvidence) -> str:
    """The intervals give the bound, since they allow for unjudged answers and `detectable` does not."""
    reach = max([*rows["ci_high"], *-rows["ci_low"]])
    clause = f"{gap_within(reach)} could have been missed"
    if reach >= 1 and (few := _too_few_clusters(rows, evidence)):
        return f"{few}, so {clause}"
    if reach < 1 and rows["unanswered"].sum():
        return f"{clause}, and a larger one in the pairs that lack an answer"
    return clause


def _missed_wins(rows: pl.DataFrame, unit: str, evidence: UnitOfEvidence) -> str:
    detectable = rows["detectable"]
    if not (known := sorted(detectable.drop_nulls())):
        cause = _too_few_clusters(rows, evidence) or "the test had too little evidence"
        return f"{cause}, so a bias of any size could have been missed"
    clause = f"a language that takes under {share_of(known[0])} of the wins could have been missed"
    if blind := detectable.null_count():
        clause += f", and in {blind:,} of {counted(len(detectable), unit)} a bias of any size"
    elif share_of(known[-1]) != share_of(known[0]):
        clause += f", and in some {unit}s one that takes up to {share_of(known[-1])}"
    return clause


def _too_few_clusters(rows: pl.DataFrame, evidence: UnitOfEvidence) -> str | None:
    if (clusters := max(rows["clusters"].fill_null(_FEWEST_CLUSTERS))) >= _FEWEST_CLUSTERS:
        return None
    had, needs = (evidence.per_cluster * count for count in (clusters, _FEWEST_CLUSTERS))
    return f"the test had only {counted(had, evidence.name)}, where it needs {needs}"


def no_claim(claims: pl.DataFrame, unit: str, tag: str, evidence: UnitOfEvidence) -> list[str]:
    clause = could_be_missed(claims, unit, tag, evidence)
    # More conflicts do not help against unjudged answers.
    advice = "" if may_hide_a_gap(claims) else evidence.terms.beside_no_claim
    sentences = (f"That does not show that there is none: {clause}.", advice)
    return list(filter(None, sentences)) if clause else []


def unclaimed_rest(claims: pl.DataFrame, unit: str, tag: str, evidence: UnitOfEvidence) -> list[str]:
    clause, rest = (
        could_be_missed(claims, unit, tag, evidence),
        claims.filter(claimed=False, confounded=False),
    )
    which = pair_names(rest.select("l1", "l2").rows()) if len(rest) == 1 else f"the other {unit}s"
    return [f"For {which}, {clause}."] if clause else []
