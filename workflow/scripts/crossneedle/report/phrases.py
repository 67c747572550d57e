"""Put findings into words: which languages were preferred, how strongly, and what could have been missed."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from crossneedle.analysis.conclusions import FEWEST_CLUSTERS_FOR_A_CLAIM
from crossneedle.analysis.findings import Conclusion, Estimate, Finding, winners_and_losers
from crossneedle.domain.evidence import UnitOfEvidence
from crossneedle.report.words import (
    counted,
    in_points,
    language_name,
    listed,
    p_value,
    per_hundred,
    percent,
    share_of,
)

UNCLUSTERED = "Imported counts have no clusters"
_MOST_CLAUSES, _MOST_NAMED = 3, 5


def name_of(estimate: Estimate) -> str:
    """Return what an estimate is about, as in "English over German" or "English"."""
    return " over ".join(language_name(tag) for tag in (estimate.l1, estimate.l2) if tag)


def lead_of(claim: Finding) -> str:
    """Return a row of claims.tsv as a clause, such as "English leads German by 31 points"."""
    wins, losses = claim.of_sides("wins")
    size = in_points(claim.value) if claim.has_value else f"{counted(wins, 'win')} to {losses:,}"
    return f"{language_name(claim.l1)} leads {language_name(claim.l2)} by {size}"


def interval_of(finding: Finding) -> str:
    """Return a finding's interval with its unit: shares for a posterior, and points for anything else."""
    if "median" in finding.row:
        return f"{share_of(finding.ci_low)} to {share_of(finding.ci_high)}"
    # A claim that is only just shown has an interval that reaches zero without holding it.
    low = "just above 0" if finding.ci_low == 0 and finding.is_claimed else per_hundred(finding.ci_low)
    return f"{low} to {in_points(finding.ci_high)}"


def p_of(finding: Finding) -> str:
    """Return a finding's own p-value, as in "p = 0.012" or "p < 0.001"."""
    written = p_value(finding.p)
    return f"p < {written[1:]}" if written.startswith("<") else f"p = {written}"


def in_shares(finding: Finding) -> str:
    """Return a posterior as in "88% (73% to 95%)", or the reason why it has no number."""
    if not finding.has_value:
        return str(finding.row["estimate"]).replace("_", " ")
    return f"{share_of(finding.value)} ({interval_of(finding)})"


def flags_of(finding: Finding) -> list[str]:
    """Return the reasons, of a word or two each, for which a row must be read with care."""
    row = finding.row
    raised = {
        "failed fit": finding.failed,
        "confounded": row.get("confounded"),
        "all shifted alike": row.get("shifted"),
        "one-sided": finding.has_value and row.get("one_sided"),
        "low probability": row.get("low_probability"),
        "some unjudged": row.get("unjudged"),
        "the models disagree": row.get("disputed"),
    }
    return [flag for flag, holds in raised.items() if holds]


def untested(allows_for_clusters: bool) -> str:
    """Return the sentence that tells an estimate apart from a tested claim."""
    if allows_for_clusters:
        return "This is an estimate, and no tested claim."
    return "This is no tested claim: it rests on the paper's assumption of independent trials."


def answers_behind(claim: Finding) -> str:
    """Return the counts behind a row of claims.tsv: its answers or, for imported counts, its pairs."""
    winner, loser = language_name(claim.l1), language_name(claim.l2)
    if total := claim.row["with_value"]:
        (first, second), what = claim.of_sides("followed"), "answers that gave a value"
    elif total := claim.row["pairs"]:
        (first, second), what = claim.of_sides("wins"), "pairs of answers"
    else:
        return ""
    return (
        f"{percent(first, total)} followed {winner} and {percent(second, total)} {loser} "
        f"({first:,} and {second:,} of {total:,} {what})"
    )


def largest_claim(claims: Iterable[Finding]) -> Finding:
    """Return the claim with the largest gap, or with the most net wins if none has a gap, winner first."""

    def size(claim: Finding) -> tuple[float, int]:
        return abs(claim.value) if claim.has_value else -1, abs(claim.row["net_wins"])

    return max(claims, key=size).favoured_first()


def largest_estimate(estimates: Iterable[Finding]) -> Finding:
    """Return the largest posterior, winner first. One whose size the prior sets is chosen last."""
    favoured = (estimate.favoured_first() for estimate in estimates)
    return max(favoured, key=lambda estimate: (not estimate.row["one_sided"], estimate.value))


def languages_of(findings: Iterable[Finding]) -> set[str]:
    """Return the languages of all these findings' pairs."""
    return {language for finding in findings for language in finding.pair}


def preferences(wins: Iterable[tuple[str, str]], languages: Collection[str]) -> str:
    """Sum up winners and losers, as in "Russian lost to every other language; Chinese beat German"."""
    groups, left = _grouped(wins, languages)
    clauses = [f"{one} {'lost to' if lost else 'beat'} {others}" for one, lost, others in groups]
    if left:
        clauses.append(f"{counted(left, 'more pair')} had a winner")
    return "; ".join(clauses)


def beliefs(wins: Iterable[tuple[str, str]], languages: Collection[str], order: Sequence[str]) -> str:
    """Sum up winners and losers for a headline, as in "Chinese and German over Russian".

    It starts from the leader of `order`.
    """
    # A headline names a few languages, since a reader does not yet know which the study has.
    groups, left = _grouped(wins, languages if len(languages) > _MOST_NAMED else (), order)
    clauses = [f"{others} over {one}" if lost else f"{one} over {others}" for one, lost, others in groups]
    if len(clauses) > 2 or left:
        return f"{clauses[0]}, among other preferences"
    return ", and ".join(clauses)


def firm_beliefs(conclusion: Conclusion, order: Sequence[str]) -> str:
    """Return `beliefs` for the significant findings.

    Those that rest on one category of question are left out, unless there are no others.
    """
    firm = [claim for claim in conclusion.claimed if not claim.row["rests_on_category"]]
    return beliefs(winners_and_losers(firm or conclusion.claimed), languages_of(conclusion.findings), order)


def _grouped(
    wins: Iterable[tuple[str, str]], languages: Collection[str], order: Sequence[str] = ()
) -> tuple[list[tuple[str, bool, str]], int]:
    """Return a few languages, each with whether it lost and against whom, and how many wins are left over."""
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


def gap_within(reach: float) -> str:
    """Return a bound on a gap, as in "a gap of up to 12 points"."""
    return f"a gap of up to {in_points(reach)}" if reach < 1 else "a gap of any size"


def could_be_missed(conclusion: Conclusion, unit: UnitOfEvidence) -> str:
    """Return how large a bias the unclaimed rows of claims.tsv leave room for.

    It is empty if there are none.
    """
    with_gap = [claim for claim in conclusion.unclaimed if claim.has_value]
    wins_alone = [claim for claim in conclusion.unclaimed if not claim.has_value]
    bounds = []
    if (reach := conclusion.reach) is not None:
        bounds.append(_missed_gap(with_gap, reach, unit))
    if wins_alone:
        bounds.append(_missed_wins(wins_alone, unit))
    return "; with wins alone, ".join(bounds)


def _missed_gap(claims: Sequence[Finding], reach: float, unit: UnitOfEvidence) -> str:
    """Return in words the largest gap that the rows' intervals leave room for.

    The intervals allow for unjudged answers, and the column `detectable` does not.
    """
    if reach >= 1:
        return gap_within(reach) + _too_few_clusters(claims, unit)
    if any(claim.row["unanswered"] for claim in claims):
        return f"{gap_within(reach)}, and a larger one in the pairs that lack an answer"
    return gap_within(reach)


def _missed_wins(claims: Sequence[Finding], unit: UnitOfEvidence) -> str:
    """Give the share of wins below which the test of imported counts would show nothing."""
    known = sorted(claim.row["detectable"] for claim in claims if claim.row["detectable"] is not None)
    if not known:
        return "a bias of any size" + _too_few_clusters(claims, unit)
    least, most = share_of(known[0]), share_of(known[-1])
    bound = f"a language that takes under {least} of the wins"
    if blind := len(claims) - len(known):
        return f"{bound}, and in {blind:,} of {counted(len(claims), 'comparison')} a bias of any size"
    return bound if least == most else f"{bound}, and in some comparisons up to {most}"


def _too_few_clusters(claims: Sequence[Finding], unit: UnitOfEvidence) -> str:
    """Return an aside on how much evidence the test lacks, if it has too little to show anything."""
    clusters = max(claim.row["clusters"] or FEWEST_CLUSTERS_FOR_A_CLAIM for claim in claims)
    if clusters >= FEWEST_CLUSTERS_FOR_A_CLAIM:
        return ""
    had, needs = (unit.per_cluster * count for count in (clusters, FEWEST_CLUSTERS_FOR_A_CLAIM))
    return f" (the test had only {counted(had, unit.name)}, and needs {needs})"
