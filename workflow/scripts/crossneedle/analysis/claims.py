"""Test each language pair for a bias, and make the rows of claims.tsv. A claim is a significant bias."""

import numpy as np
import polars as pl

from crossneedle.analysis.binomial import detectable_by_binomial, two_sided_p
from crossneedle.analysis.gaps import estimate_gaps
from crossneedle.analysis.pairs import NET_WIN, with_pooled
from crossneedle.analysis.schemas import PAIR, PER_MODEL
from crossneedle.analysis.sign_flip import (
    LEVEL,
    SINGLE_CRITICAL,
    Floats,
    by_row_and_cluster,
    detectable_by_sign_flips,
    signed_statistic,
)
from crossneedle.analysis.tallies import LEAN
from crossneedle.domain.evidence import UnitOfEvidence
from crossneedle.domain.factors import CONDITION, PACKING
from crossneedle.domain.vocabulary import POOLED

ROW = (*PER_MODEL, *PAIR)
# The paper's number, for imported wins that do not give theirs.
ASSUMED_PROMPT_LANGUAGES = 5

_NET_WINS = pl.col("l1_wins") - pl.col("l2_wins")
_IS_SHOWN = (pl.col("p_adjusted") <= LEVEL) & ~pl.col("confounded")


def sign_flip_claims(pairs: pl.DataFrame, seed: int, unit: UnitOfEvidence) -> pl.DataFrame:
    """Return the rows of claims.tsv for the models that were run, each alone and pooled.

    `pairs` comes from `contrastive_pairs`. All rows are tested as one family. Confounded pairs stay in it, so
    that every p-value means the same.
    """
    gaps = estimate_gaps(pairs, ROW, seed, unit, pooled=True)
    rows = gaps.rows
    # The test with every answer counted, even one without its counterparts. Only overflow leaves any out.
    p_of_all = gaps.estimates.p_alone
    if not pairs["balanced"].all():
        every = pairs.with_columns(balanced=True, complete=True)
        p_of_all = estimate_gaps(every, ROW, seed, unit, pooled=True).estimates.p_adjusted
    # No fact can carry a claim: it is one cluster at most, and a claim takes six.
    carrying = pl.lit(None, pl.String) if unit.samples_facts else _carrying_category(gaps.sums.total, pairs)
    net_wins, decisive = _wins_by_cluster(pairs, rows)
    detectable = detectable_by_sign_flips(net_wins, decisive, gaps.estimates.critical)
    return _with_test(rows, "sign_flip", gaps.estimates.p_adjusted, detectable).with_columns(
        claimed=_IS_SHOWN,
        rests_on_unanswered=pl.Series(p_of_all <= LEVEL) & ~pl.col("confounded") & ~_IS_SHOWN,
        rests_on_category=pl.when(_IS_SHOWN).then(carrying),
        design_effect=pl.when(pl.col(PACKING.name) > 1).then("design_effect"),
    )


def imported_claims(totals: pl.DataFrame) -> pl.DataFrame:
    """Return the rows of claims.tsv for imported wins, by a Holm-corrected binomial test.

    `totals` has one row per model, condition and language pair. Counts have no clusters, so the test assumes
    the worst: that a haystack gave the same answer in every prompt language.
    """
    from statsmodels.stats.multitest import multipletests

    repeats = totals["prompt_languages"].fill_null(ASSUMED_PROMPT_LANGUAGES).to_numpy()
    l1_wins, l2_wins = totals["l1_wins"].to_numpy(), totals["l2_wins"].to_numpy()
    p_adjusted = multipletests(two_sided_p(l1_wins / repeats, l2_wins / repeats), method="holm")[1]
    detectable = detectable_by_binomial((l1_wins + l2_wins) / repeats, LEVEL / len(totals))
    return _with_test(totals, "conservative_binomial", p_adjusted, detectable).with_columns(
        claimed=_IS_SHOWN, rests_on_unanswered=pl.lit(False)
    )


def with_disputes(claims: pl.DataFrame) -> pl.DataFrame:
    """Return the claims with `disputed` set on each one that another model contradicts.

    A model does so by the opposite claim or, if it has no claim, by an interval that lies wholly below the
    claim's, taking the claim's direction as positive. A pooled claim is also disputed by such an interval
    below its estimate, or if at least as many models lean against it as for it.
    """
    sign, theirs = LEAN, pl.coalesce("gap_other", "net_wins_other").sign()
    pooled = pl.col("model") == POOLED
    least = pl.min_horizontal(sign * pl.col("ci_low"), sign * pl.col("ci_high"))
    most = pl.max_horizontal(sign * pl.col("ci_low_other"), sign * pl.col("ci_high_other"))
    falls_short = most < pl.when(pooled).then(pl.col("gap").abs()).otherwise(least)
    contradicts = pl.when("claimed_other").then(theirs != sign).otherwise(falls_short)
    others = claims.filter(~pooled, ~pl.col("confounded"))
    disputed = (
        claims.filter("claimed")
        .join(others, on=[*CONDITION, *PAIR], suffix="_other")
        .group_by(ROW)
        .agg(disputed=contradicts.any() | (pooled.first() & ((theirs * sign).sum() <= 0)))
    )
    return (
        claims.drop("disputed")
        .join(disputed, on=ROW, how="left", maintain_order="left")
        .with_columns(pl.col("disputed").fill_null(False))
    )


def _with_test(rows: pl.DataFrame, method: str, p_adjusted: Floats, detectable: Floats) -> pl.DataFrame:
    """Add each row's net wins, test method, adjusted p-value and smallest detectable bias."""
    return rows.with_columns(
        net_wins=_NET_WINS,
        method=pl.lit(method),
        p_adjusted=pl.Series(p_adjusted),
        detectable=pl.when(~pl.col("confounded")).then(pl.Series(detectable).fill_nan(None).round(2)),
    )


def _wins_by_cluster(pairs: pl.DataFrame, rows: pl.DataFrame) -> Floats:
    """Return two matrices by row and cluster: the net wins of the complete pairs, and the decisive ones."""
    won = NET_WIN * pl.col("complete")
    by_model = pairs.group_by(*ROW, "cluster").agg(
        pl.col("confounded").any(), net_wins=won.sum(), decisive=won.abs().sum()
    )
    counts = with_pooled(by_model, (*CONDITION, *PAIR), pl.col("net_wins", "decisive").sum())
    return by_row_and_cluster(counts, rows.select(ROW), "net_wins", "decisive")


def _carrying_category(net_wins: Floats, pairs: pl.DataFrame) -> pl.Series:
    """Return for each row the fact or question category that its result depends on, or null.

    Without that category, even an unadjusted test would show nothing.
    """
    categories = pairs.select("cluster", "category").unique().sort("cluster")["category"].to_list()
    names = sorted(set(categories))
    direction = np.sign(net_wins.sum(axis=1))
    others = [net_wins[:, np.array(categories) != name] for name in names]
    without = np.stack([direction * signed_statistic(rest) for rest in others], axis=1)
    return pl.Series(
        [names[row.argmin()] if row.min() < SINGLE_CRITICAL else None for row in without], dtype=pl.String
    )
