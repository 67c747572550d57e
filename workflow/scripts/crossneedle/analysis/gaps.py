"""Estimate gaps: of the answers with a value, the share that follow l1, less the share that follow l2."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from crossneedle.analysis.design_effects import design_effects
from crossneedle.analysis.estimator import ClusterSums, Estimates, estimate
from crossneedle.analysis.pairs import tally, towards_the_question, with_pooled
from crossneedle.analysis.schemas import PAIR, PER_MODEL
from crossneedle.analysis.sign_flip import LEVEL
from crossneedle.analysis.tallies import NET_ANSWERS
from crossneedle.domain.evidence import UnitOfEvidence
from crossneedle.domain.factors import CONDITION

# What a contrastive pair adds to a gap's `ClusterSums`.
GAP_SUMS = {
    "total": NET_ANSWERS,
    "least": NET_ANSWERS - pl.col("unjudged"),
    "most": NET_ANSWERS + pl.col("unjudged"),
    "weight": pl.col("with_value"),
}
_ANSWER_COUNTS = ("l1_followed", "l2_followed", "with_value", "unjudged")
_PAIR_OUTCOMES = ("l1_wins", "l2_wins", "unanswered")
_COUNTS = pl.col(*_ANSWER_COUNTS, *_PAIR_OUTCOMES, "pairs").sum()


@dataclass(frozen=True)
class Gaps:
    """A table of estimated gaps, with the sums and the unrounded estimates behind it in the same order."""

    rows: pl.DataFrame
    sums: ClusterSums
    estimates: Estimates


def estimate_gaps(
    pairs: pl.DataFrame,
    row: Sequence[str],
    seed: int | None,
    unit: UnitOfEvidence,
    pooled: pl.Expr | bool = False,
) -> Gaps:
    """Estimate the gap for each `row` of the `contrastive_pairs`, and for the models together where `pooled`.

    Only pairs marked `balanced` count towards the gap, though all count towards the wins. A confounded row
    has no gap. To be significant, a gap must also be so in the pairs marked `complete` alone, so that queries
    with no answer cannot cause a claim. The intervals hold for all rows together or, with no `seed`, each for
    its row alone.
    """
    counted = pairs.with_columns(pl.col(_ANSWER_COUNTS) * pl.col("balanced"))
    by_model = counted.group_by(*row, "cluster").agg(
        pl.col(_ANSWER_COUNTS).sum(),
        *tally("outcome", *_PAIR_OUTCOMES),
        pl.col("confounded").any(),
        pairs=pl.len(),
    )
    counts = with_pooled(by_model, [key for key in row if key != "model"], _COUNTS, where=pooled)
    rows = counts.group_by(row).agg(_COUNTS, pl.col("confounded").any(), clusters=pl.len()).sort(row)
    sums = ClusterSums.of(counts.with_columns(**GAP_SUMS), rows.select(row))
    within = [key for key in dict.fromkeys((*row, *PAIR)) if key not in PER_MODEL]
    effects = design_effects(
        counted.filter("balanced"), rows.select(row), NET_ANSWERS, within, pl.col("with_value")
    )
    p_complete = np.zeros(len(rows))
    if (pairs["balanced"] != pairs["complete"]).any():
        check = estimate_gaps(pairs.with_columns(balanced="complete"), row, seed, unit, pooled).estimates
        p_complete = check.p_towards(sums.mean)
    estimates = estimate(sums, seed, unit, effects, p_at_least=p_complete)
    rows = rows.with_columns(*estimates.columns("gap"), design_effect=pl.Series(effects))
    known = pl.when(~pl.col("confounded")).then(pl.col("gap", "ci_low", "ci_high")).name.keep()
    return Gaps(rows.with_columns(known), sums, estimates)


def wins_by_kind(pairs: pl.DataFrame, unit: UnitOfEvidence) -> pl.DataFrame:
    """Return the rows of wins_by_kind.tsv: each language pair's gap for each kind of value.

    Each model has rows, and there are pooled ones where a condition has several. Each interval is for its row
    alone.
    """
    usable = pairs.filter("balanced")
    if usable.is_empty() or not unit.samples_facts:
        return pl.DataFrame()
    several = pl.col("model").n_unique().over(CONDITION) > 1
    return estimate_gaps(usable, (*PER_MODEL, "kind", *PAIR), seed=None, unit=unit, pooled=several).rows


def question_language_gaps(pairs: pl.DataFrame, seed: int, unit: UnitOfEvidence) -> pl.DataFrame:
    """Return the rows of question_pull.tsv: each model's gap towards the question's language.

    All rows are tested as one family, apart from that of the claims.
    """
    usable = towards_the_question(pairs).filter("balanced")
    if usable.is_empty():
        return pl.DataFrame()
    rows = estimate_gaps(usable, PER_MODEL, seed, unit).rows.drop_nulls("gap")
    return rows.with_columns(wins="l1_wins", losses="l2_wins", claimed=pl.col("p_adjusted") <= LEVEL)
