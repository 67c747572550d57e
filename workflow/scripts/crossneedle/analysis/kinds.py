"""The gap for each kind of value. It describes, and supports no claim."""

from collections.abc import Sequence

import polars as pl

from crossneedle.analysis.design_effects import design_effects
from crossneedle.analysis.gaps import gaps
from crossneedle.analysis.pairs import ANSWERED, NET_WIN, is_balanced, is_confounded, tally, with_pooled
from crossneedle.analysis.schemas import PAIR, PER_MODEL
from crossneedle.analysis.sensitivity import SINGLE_CRITICAL
from crossneedle.analysis.sign_flip import LEVEL, by_row_and_cluster, signed_statistic
from crossneedle.domain.factors import CONDITION

_ROW = (*PER_MODEL, "kind", *PAIR)
_TOTALS = pl.col("l1_wins", "l2_wins", "pairs").sum()


def wins_by_kind(pairs: pl.DataFrame) -> pl.DataFrame:
    """For each model, and pooled where a condition has several. Each interval is for its row alone."""
    usable = (
        pairs.filter("by_conflict")
        .with_columns(confounded=is_confounded().over(*PER_MODEL, *PAIR))
        .filter(is_balanced(ANSWERED))
    )
    by_model = usable.group_by(*_ROW, "cluster").agg(
        *tally("outcome", "l1_wins", "l2_wins"), pl.col("confounded").any(), pairs=pl.len()
    )
    if by_model.is_empty():
        return pl.DataFrame()
    several = pl.col("model").n_unique().over(CONDITION) > 1
    counts = with_pooled(by_model, (*CONDITION, "kind", *PAIR), _TOTALS, where=several)
    return with_gaps(counts, usable, _ROW, by_conflict=True)


def with_gaps(
    counts: pl.DataFrame, pairs: pl.DataFrame, row: Sequence[str], *, by_conflict: bool
) -> pl.DataFrame:
    """The totals of each `row`, with its gap. `counts` has the wins of `pairs` by cluster."""
    rows = counts.group_by(row).agg(_TOTALS, pl.col("confounded").any(), clusters=pl.len())
    if rows.is_empty():
        return rows.with_columns(
            pl.lit(None, pl.Float64).alias(name) for name in ("gap", "ci_low", "ci_high")
        )
    net_wins, asked = by_row_and_cluster(
        counts, rows.select(row), pl.col("l1_wins") - pl.col("l2_wins"), "pairs"
    )
    within = [key for key in row if key not in PER_MODEL]
    critical = SINGLE_CRITICAL * design_effects(pairs, rows.select(row), NET_WIN, within) ** 0.5
    enough = 2.0 ** (1 - (net_wins != 0).sum(axis=1)) <= LEVEL
    leans = pl.Series(enough & (abs(signed_statistic(net_wins)) > critical))
    sizes = gaps(net_wins, asked, critical, leans, by_conflict)
    return rows.with_columns(pl.when(~pl.col("confounded")).then(size).alias(size.name) for size in sizes)
