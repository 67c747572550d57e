"""Answer the questions that rest on more than one table, or on a rule beyond those of `findings`.

Each function takes the rows of one condition. A claim is a significant bias, from claims.tsv. A pull is how
much something raises the log-odds that an answer follows a source: its language, or a cue such as its place
or its label.
"""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import polars as pl
from scipy.special import ndtri, stdtr

from crossneedle.analysis.findings import (
    MANY_UNJUDGED,
    Conclusion,
    Estimate,
    Finding,
    State,
    conclude,
    findings_in,
    winners_and_losers,
)
from crossneedle.analysis.sign_flip import LEVEL, SINGLE_CRITICAL
from crossneedle.domain.vocabulary import POOLED

Record = Mapping[str, Any]
Placing = Literal["more than", "about as much as", "less than", "unplaced"]

# With fewer, even clusters that all agree are too likely by chance.
FEWEST_CLUSTERS_FOR_A_CLAIM = math.ceil(1 - math.log2(LEVEL))
# An untested estimate is singled out only beyond this level, corrected for its rows, so that it adds little
# to the chance that a report names a language where there is no bias.
_ESTIMATE_LEVEL = 0.01
# Two pulls count about as much if their intervals keep their ratio within this.
_ALIKE = 2
# Each grade, with the least share of answers that earns it.
_GRADES = ((0.9, "nearly always"), (0.5, "usually"), (0.1, "sometimes"), (0, "rarely"))


def how_often_open(opened: float, unjudged: float) -> str:
    """Put the share of answers that give both values and prefer neither into words, such as "usually".

    The result is "not known" if many answers are unjudged and they could change the wording.
    """
    least, most = (
        next(grade for bound, grade in _GRADES if share >= bound) if share else "never"
        for share in (opened, opened + unjudged)
    )
    if least != most and unjudged >= MANY_UNJUDGED:
        return "not known"
    return "rarely, if ever" if unjudged and not opened else least


def bias_of_single_models(claims: pl.DataFrame) -> Conclusion:
    """Conclude from claims.tsv whether any model has a bias of its own, and whether the models disagree."""
    conclusion = conclude(findings_in(claims.filter(pl.col("model") != POOLED)))
    is_disputed = conclusion.claimed and claims["disputed"].any()
    return replace(conclusion, state=State.DISPUTED) if is_disputed else conclusion


def bias_of_pooled_models(claims: pl.DataFrame) -> Conclusion:
    """Conclude from claims.tsv whether the models that were run share a bias.

    If they disagree on any pair, the state is `DISPUTED`, and the findings are those of the other pairs.
    """
    disputed = claims.filter("disputed")
    agreed = claims.filter(model=POOLED).join(disputed, on=["l1", "l2"], how="anti", maintain_order="left")
    conclusion = conclude(findings_in(agreed))
    return replace(conclusion, state=State.DISPUTED) if len(disputed) else conclusion


def order_of_languages(ranking: pl.DataFrame, claims: pl.DataFrame, shared: pl.DataFrame) -> Conclusion:
    """Conclude from ranking.tsv whether the languages can be ranked. The findings are best first.

    The state is `SUGGESTED` if a language stands clear of the others' mean, and `DISPUTED` if the models
    disagree or that order goes against any of `claims`. If no language stands clear, it is `SHOWN` where
    `shared`, the claims that hold for all models, order at least two of them.
    """
    placed = ranking.filter(estimate="fitted", confounded=False)
    if len(placed) < 3:
        return conclude([])
    # Against the mean of these alone, since a confounded language shifts all the others.
    centred = pl.col("median", "ci_low", "ci_high") - pl.col("median").mean()
    error = (pl.col("ci_high") - pl.col("ci_low")) / 2 / SINGLE_CRITICAL
    stands_out = pl.col("median").abs() > error * ndtri(1 - _ESTIMATE_LEVEL / 2 / len(placed))
    conclusion = conclude(findings_in(placed.with_columns(centred).with_columns(stands_out=stands_out)))
    if conclusion.state is State.FAILED:
        return conclusion
    order = placed["language"].to_list()
    is_suggested = conclusion.state is State.SUGGESTED
    if claims["disputed"].any() or (is_suggested and claims_against(order, claims)):
        return replace(conclusion, state=State.DISPUTED)
    if not is_suggested and claims_among(order, shared):
        return replace(conclusion, state=State.SHOWN)
    return conclusion


def claims_among(languages: Collection[str], claims: pl.DataFrame) -> list[tuple[str, str]]:
    """Return the winner and the loser of each distinct claim about two of these languages."""
    claimed = winners_and_losers(findings_in(claims.filter("claimed")))
    return [pair for pair in dict.fromkeys(claimed) if set(pair) <= set(languages)]


def claims_against(order: Sequence[str], claims: pl.DataFrame) -> list[tuple[str, str]]:
    """Return the winner and the loser of each claim whose winner comes after its loser in `order`."""
    return [(won, lost) for won, lost in claims_among(order, claims) if order.index(won) > order.index(lost)]


def preference_by_margin(posterior: pl.DataFrame, margins: pl.DataFrame, claims: pl.DataFrame) -> Conclusion:
    """Conclude whether models give a value more probability when one language's source states it.

    The findings are those of all models together. One is `SUGGESTED` if a t-test over independent facts is
    significant at 1%, corrected. It is `DISPUTED` if two models lean opposite ways, or if it goes against a
    claim or against one model's own margin.
    """
    by_model = conclude(findings_in(posterior)).having(State.SUGGESTED)
    leans, claimed = (
        set(winners_and_losers(by_model)),
        winners_and_losers(findings_in(claims.filter("claimed"))),
    )
    together = posterior.filter(model=POOLED) if posterior["model"].n_unique() > 1 else posterior
    keys = ["model", "l1", "l2"]
    rows = together.join(margins.select(*keys, "z"), on=keys, how="left", maintain_order="left")
    tests = len(rows.filter(estimate="fitted", confounded=False))
    p = 2 * stdtr(rows["clusters"].to_numpy() - 1, -rows["z"].fill_null(0).abs().to_numpy())

    def with_disputes(finding: Finding) -> Finding:
        forward, back = (finding.l1, finding.l2), (finding.l2, finding.l1)
        is_split = {forward, back} <= leans
        is_contradicted = finding.state is State.SUGGESTED and (back in leans or back in claimed)
        return replace(finding, state=State.DISPUTED) if is_split or is_contradicted else finding

    findings = findings_in(rows.with_columns(stands_out=pl.Series(p * tests <= _ESTIMATE_LEVEL)))
    return conclude(with_disputes(finding.favoured_first()) for finding in findings)


@dataclass(frozen=True)
class PullComparison:
    """A comparison of one model's strongest pull of a language with its other pulls."""

    # None if no language that won a claim has a pull clearly above zero.
    language: Finding | None
    # Whether the pull of any language has a bound at all.
    is_known: bool
    # Each other pull, flipped if it clearly repels, and how the language's counts beside it.
    cues: Sequence[tuple[Finding, Placing]]

    @property
    def drawing_cues(self) -> list[Finding]:
        """Return the pulls of the cues that are shown to attract answers: their intervals lie above zero."""
        return [cue for cue, _ in self.cues if cue.ci_low > 0]


def compare_pulls(pulls: Iterable[Finding], winners: Collection[str]) -> PullComparison:
    """Tell whether language sways one model more or less than each cue, such as a source's place, does.

    `pulls` are the model's rows of pulls.tsv. The language is the one with the largest pull among `winners`,
    those that are shown to beat another.
    """
    bounded = [with_open_ends(pull) for pull in pulls]
    languages = [pull for pull in bounded if pull.row["term"] == "language"]
    cues = [
        pull.flipped() if pull.ci_high < 0 else pull for pull in bounded if pull.row["term"] != "language"
    ]
    leads = [pull for pull in languages if pull.row["level"] in winners and pull.ci_low > 0]
    is_known = any(math.isfinite(pull.ci_low) or math.isfinite(pull.ci_high) for pull in languages)
    if not leads:
        return PullComparison(None, is_known, [(cue, "unplaced") for cue in cues])
    lead = max(leads, key=lambda pull: (pull.ci_low, pull.ci_high))
    # Against the other languages, and not against a mean that holds its own pull.
    scale = len(languages) / (len(languages) - 1)
    placed = [(cue, _placing(scale * lead.ci_low, scale * lead.ci_high, cue)) for cue in cues]
    return PullComparison(lead, is_known, placed)


def with_open_ends(pull: Finding) -> Finding:
    """Return the finding with each unknown end of its interval made infinite, and both if its fit failed."""
    low = -math.inf if pull.failed or math.isnan(pull.ci_low) else pull.ci_low
    high = math.inf if pull.failed or math.isnan(pull.ci_high) else pull.ci_high
    return replace(pull, ci_low=low, ci_high=high)


def _placing(low: float, high: float, cue: Estimate) -> Placing:
    """Tell whether an effect with the interval `low` to `high` is larger or smaller than `cue`, or alike.

    It is "unplaced" if the intervals allow none of these to be said.
    """
    if low > cue.reach:
        return "more than"
    if high < cue.ci_low:
        return "less than"
    is_alike = cue.ci_low > 0 and _ALIKE * low >= cue.ci_high and high <= _ALIKE * cue.ci_low
    return "about as much as" if is_alike else "unplaced"


def is_significant_as_in_paper(row: Record) -> bool | None:
    """Tell whether the paper's binomial test marks a row of wins. None means that it was not tested."""
    return None if row["p_adjusted"] is None else bool(row["p_adjusted"] < LEVEL)


def certainty_as_in_paper(finding: Finding) -> Literal["above 0.99", "above 0.90", "lower"]:
    """Return the grade that the paper gives to the posterior probability of an estimate's sign."""
    probability = max(finding.p_positive, 1 - finding.p_positive)
    return "above 0.99" if probability > 0.99 else "above 0.90" if probability > 0.90 else "lower"
