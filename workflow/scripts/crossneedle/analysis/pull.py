"""The pull of the question's language: how much more often a language wins when the question is in it."""

import polars as pl

from crossneedle.analysis.design_effects import design_effects
from crossneedle.analysis.gaps import gaps
from crossneedle.analysis.pairs import ANSWERED, NET_WIN, is_balanced, is_confounded
from crossneedle.analysis.schemas import PAIR, PER_MODEL
from crossneedle.analysis.sign_flip import LEVEL, by_row_and_cluster, sign_flip_test


def question_pulls(pairs: pl.DataFrame, seed: int) -> pl.DataFrame:
    """For each model, from the `contrastive_pairs` that were asked in both of their own languages.

    A bias helps the question's language in one of the two as much as it hinders it in the other.
    All rows are one family, apart from the claims'.
    """
    asked = pl.col("prompt_language")
    side = pl.when(asked == pl.col("l1")).then(1).when(asked == pl.col("l2")).then(-1)
    usable = pairs.with_columns(won=NET_WIN * side).filter(
        side.is_not_null(), is_balanced(ANSWERED), ~is_confounded().over(*PER_MODEL, *PAIR)
    )
    counts = usable.group_by(*PER_MODEL, "cluster").agg(
        pl.col("won").sum(),
        wins=(pl.col("won") > 0).sum(),
        losses=(pl.col("won") < 0).sum(),
        pairs=pl.len(),
    )
    rows = (
        counts.group_by(PER_MODEL)
        .agg(pl.col("wins", "losses", "pairs").sum(), clusters=pl.len())
        .sort(PER_MODEL)
    )
    if rows.is_empty():
        return rows
    net_wins, asked_pairs = by_row_and_cluster(counts, rows.select(PER_MODEL), "won", "pairs")
    test = sign_flip_test(net_wins, seed, design_effects(usable, rows.select(PER_MODEL), pl.col("won"), PAIR))
    claimed = pl.Series(test.p_adjusted <= LEVEL)
    sizes = gaps(net_wins, asked_pairs, test.critical, claimed, pairs["by_conflict"].any())
    return rows.with_columns(*sizes, p_adjusted=pl.Series(test.p_adjusted), claimed=claimed)
