"""What a study may assert about each language pair."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from crossneedle.core.vocabulary import POOLED
from crossneedle.tables.binomial import two_sided_p
from crossneedle.tables.pairs import ANSWERED, NET_WIN, is_balanced, is_confounded, tally
from crossneedle.tables.schemas import CONDITION, PAIR, PER_MODEL
from crossneedle.tables.sensitivity import SINGLE_CRITICAL, detectable_by_binomial, detectable_by_sign_flips
from crossneedle.tables.sign_flip import LEVEL, Floats, sign_flip_test, signed_statistic

ROW = (*PER_MODEL, *PAIR)
# The paper's number, for imported wins that do not give theirs.
ASSUMED_PROMPT_LANGUAGES = 5

_NET_WINS = pl.col("l1_wins") - pl.col("l2_wins")
_PASSES = (pl.col("p_adjusted") <= LEVEL) & ~pl.col("confounded")


def sign_flip_claims(pairs: pl.DataFrame, seed: int) -> pl.DataFrame:
    """The claims of the models that were run, each alone and pooled, from `contrastive_pairs`.

    All rows are one family. Confounded pairs stay in it, so that every p-value means the same.
    """
    pairs = pairs.with_columns(pl.col("cluster").rank("dense") - 1)
    counts = _counts_by_cluster(pairs)
    rows = (
        counts.group_by(ROW)
        .agg(pl.col("l1_wins", "l2_wins", "unanswered").sum(), pl.col("confounded").any(), clusters=pl.len())
        .sort(ROW)
    )
    counts = counts.join(rows.select(ROW).with_row_index("row"), on=ROW)
    categories = pairs.select("cluster", "category").unique().sort("cluster")["category"].to_list()

    def matrix(values: pl.Expr) -> Floats:
        filled = np.zeros((len(rows), len(categories)))
        filled[counts["row"].to_numpy(), counts["cluster"].to_numpy()] = counts.select(values).to_series()
        return filled

    net_wins, balanced = matrix(_NET_WINS), matrix(pl.col("balanced_net_wins"))
    test = sign_flip_test(net_wins, seed)
    check = test if np.array_equal(balanced, net_wins) else sign_flip_test(balanced, seed)
    holds = pl.Series((check.p_adjusted <= LEVEL) & (balanced.sum(axis=1) * net_wins.sum(axis=1) > 0))
    detectable = detectable_by_sign_flips(
        balanced, matrix(pl.col("balanced_decisive")), max(test.critical, check.critical)
    )
    return (
        _with_test(rows, "sign_flip", test.p_adjusted, detectable)
        .with_columns(claimed=_PASSES & holds, rests_on_unanswered=_PASSES & ~holds)
        .with_columns(rests_on_category=pl.when("claimed").then(_carrying_category(net_wins, categories)))
    )


def imported_claims(totals: pl.DataFrame) -> pl.DataFrame:
    """The claims of imported models, from one row per model, condition and language pair.

    Without layouts, assume the worst: that a haystack gave the same answer in every prompt language.
    """
    from statsmodels.stats.multitest import multipletests

    repeats = totals["prompt_languages"].fill_null(ASSUMED_PROMPT_LANGUAGES).to_numpy()
    l1_wins, l2_wins = totals["l1_wins"].to_numpy(), totals["l2_wins"].to_numpy()
    p_adjusted = multipletests(two_sided_p(l1_wins / repeats, l2_wins / repeats), method="holm")[1]
    detectable = detectable_by_binomial((l1_wins + l2_wins) / repeats, LEVEL / len(totals))
    return _with_test(totals, "conservative_binomial", p_adjusted, detectable).with_columns(
        claimed=_PASSES, rests_on_unanswered=pl.lit(False)
    )


def _with_test(rows: pl.DataFrame, method: str, p_adjusted: Floats, detectable: Floats) -> pl.DataFrame:
    return rows.with_columns(
        net_wins=_NET_WINS,
        method=pl.lit(method),
        p_adjusted=pl.Series(p_adjusted),
        detectable=pl.when(~pl.col("confounded")).then(pl.Series(detectable).fill_nan(None).round(2)),
    )


def _counts_by_cluster(pairs: pl.DataFrame) -> pl.DataFrame:
    """Wins by row and cluster, for each model and pooled: of all pairs, and of the balanced ones alone."""
    by_model = (
        pairs.with_columns(won=NET_WIN * is_balanced(ANSWERED), confounded=is_confounded().over(ROW))
        .group_by(*ROW, "cluster")
        .agg(
            *tally("outcome", "l1_wins", "l2_wins", "unanswered"),
            balanced_net_wins=pl.col("won").sum(),
            balanced_decisive=pl.col("won").abs().sum(),
            confounded=pl.col("confounded").any(),
        )
    )
    pooled = by_model.group_by(*CONDITION, *PAIR, "cluster").agg(
        pl.col("l1_wins", "l2_wins", "unanswered", "balanced_net_wins", "balanced_decisive").sum(),
        pl.col("confounded").any(),
    )
    return pl.concat([by_model, pooled.with_columns(model=pl.lit(POOLED))], how="diagonal")


def _carrying_category(net_wins: Floats, categories: Sequence[str]) -> pl.Series:
    """For each row, the category without which the rest would not pass even an unadjusted test."""
    names = sorted(set(categories))
    direction = np.sign(net_wins.sum(axis=1))
    others = [net_wins[:, np.array(categories) != name] for name in names]
    without = np.stack([direction * signed_statistic(rest) for rest in others], axis=1)
    return pl.Series(
        [names[row.argmin()] if row.min() < SINGLE_CRITICAL else None for row in without], dtype=pl.String
    )
