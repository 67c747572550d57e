"""Run the paper's exact binomial tests of wins against losses.

They treat one haystack's answers as independent, so no claim about a model that was run rests on them.
"""

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray
from scipy.special import betainc, betaincinv, logit

from crossneedle.analysis.schemas import PER_MODEL
from crossneedle.analysis.sign_flip import POWER, Floats
from crossneedle.analysis.tallies import both_directions


def two_sided_p(wins: ArrayLike, losses: ArrayLike) -> NDArray[np.float64]:
    """Return the p-value of the exact binomial test against one half. The counts may be fractional."""
    more, fewer = np.maximum(wins, losses), np.minimum(wins, losses)
    return np.where(more == 0, 1.0, np.minimum(1.0, 2 * betainc(more, fewer + 1, 0.5)))


def wins(totals: pl.DataFrame) -> pl.DataFrame:
    """Return the rows of wins.tsv: each language pair of `totals` in both directions, with its test."""
    return both_directions(_with_tests(totals, "l1_wins", "l2_wins"))


def win_percent_by_prompt(cells: pl.DataFrame) -> pl.DataFrame:
    """Return each language's percentage of wins under each prompt language, with its test."""
    summed = (
        both_directions(cells)
        .group_by(*PER_MODEL, "prompt_language", language="winner")
        .agg(pl.col("wins", "losses").sum())
    )
    decisive = pl.col("wins") + pl.col("losses")
    percent = pl.when(decisive > 0).then(100 * pl.col("wins") / decisive)
    return _with_tests(summed, "wins", "losses").with_columns(percent=percent.round(4))


def _with_tests(counts: pl.DataFrame, wins: str, losses: str) -> pl.DataFrame:
    """Add each row's p-value, and the same with Bonferroni's correction for its model's rows."""
    p = pl.Series("p", two_sided_p(counts[wins].to_numpy(), counts[losses].to_numpy()))
    bonferroni = (pl.col("p") * pl.len().over(PER_MODEL)).clip(upper_bound=1.0)
    return counts.with_columns(p).with_columns(p_adjusted=bonferroni)


def detectable_by_binomial(trials: Floats, level: float) -> Floats:
    """Return the bias, in log-odds, that a binomial test would show with probability `POWER`.

    It is NaN where so many `trials` cannot show any bias at `level`.
    """
    from scipy.stats import binom

    whole = np.floor(trials)
    passing = binom.isf(level / 2, whole, 0.5) + 1
    chance = betaincinv(passing, whole - passing + 1, POWER)
    return np.where(two_sided_p(whole, 0) <= level, logit(chance), np.nan)
