"""Estimate how often a user would agree with our choices, from the sample that they labelled.

The checked answers count as they are. The rest of each stratum is estimated from its checked items, and the
interval is that of a weighted sum of binomials: after Fay and Feuer, with beta laws for their gammas.
"""

import math
from pathlib import Path

import numpy as np
import polars as pl
from scipy.special import betaincinv

from crossneedle.analysis.misreadings import Misreadings, claims_at_risk
from crossneedle.analysis.sample import STRATUM, weighted_items
from crossneedle.analysis.schemas import AGREEMENT, ALL_LANGUAGES, COLUMNS, MISREADINGS
from crossneedle.analysis.sign_flip import LEVEL, Floats
from crossneedle.analysis.tsv import from_rows, read_observations, read_result, write_result

_IS_CHECKED = pl.col("label").is_not_null()
_AGREES = pl.col("label") == pl.col("choice")


def write_agreement(results: Path, answers_file: Path, items_file: Path) -> None:
    """Write agreement.tsv, and misreadings.tsv for the claims in tables/claims.tsv."""
    items, claims = pl.read_parquet(items_file, glob=False), read_result(results, "tables/claims.tsv")
    write_result(results, AGREEMENT, agreement(items))
    at_risk = claims_at_risk(claims, read_observations(answers_file), Misreadings(items))
    write_result(results, MISREADINGS, at_risk)


def agreement(items: pl.DataFrame) -> pl.DataFrame:
    """Return the rows of agreement.tsv: one for each language of the questions, and one for all."""
    strata, rows = _strata(weighted_items(items)), []
    for language in (*items["prompt_language"].unique().sort(), ALL_LANGUAGES):
        is_own = pl.lit(language == ALL_LANGUAGES) | (pl.col("prompt_language") == language)
        row = _counts(items.filter(is_own)) | _estimate(strata.filter(is_own))
        rows.append(row | {"language": language, "simulated": items["simulated"].any()})
    return from_rows(rows, COLUMNS[AGREEMENT]).with_columns(pl.col(pl.Float64).round(4))


def _counts(items: pl.DataFrame) -> dict[str, object]:
    """Count the labels: those that can be compared with our choice, those that agree, and the others."""
    labels = (
        items.filter(_IS_CHECKED)
        .group_by("id")
        .agg(
            is_used=pl.col("answers").sum() > 0,
            is_judged=pl.col("choice").is_not_null().any(),
            agrees=_AGREES.all(),
        )
    )
    used, judged = pl.col("is_used"), pl.col("is_judged")
    return labels.select(
        checked=judged.sum(),
        agreed=(judged & pl.col("agrees")).sum(),
        unjudged=(used & ~judged).sum(),
        unused=(~used).sum(),
    ).row(0, named=True)


def _strata(weighted: pl.DataFrame) -> pl.DataFrame:
    """Return each stratum's answers: all, those known to agree, and the `rest` with what is known of it.

    `rate` is the agreement of the rest. It is as sure as that of so many binomial `trials`, which are few if
    the checked items are, and also if a few items make up the rest.
    """
    size, weight = pl.col("answers").cast(float), pl.col("stands_for")
    unchecked = size.filter(~_IS_CHECKED)

    def concentration(weights: pl.Expr) -> pl.Expr:
        return (weights**2).sum() / weights.sum() ** 2

    return (
        weighted.group_by(STRATUM)
        .agg(
            answers=size.sum(),
            is_sampled=_IS_CHECKED.any(),
            agreeing=size.filter(_AGREES).sum(),
            rest=unchecked.sum(),
            rate=(weight.filter(_AGREES).sum() / weight.sum()).clip(0, 1),
            trials=1 / (concentration(weight) + concentration(unchecked)),
        )
        .sort(STRATUM)
    )


def _estimate(strata: pl.DataFrame) -> dict[str, object]:
    """Return the agreement over these strata, with its interval.

    A stratum without a label is left out of the estimate, and may go either way in the interval.
    """
    sampled = strata.filter("is_sampled")
    if sampled.is_empty():
        return {}
    rest, rate, trials = (
        sampled.filter(pl.col("rest") > 0)[one].to_numpy() for one in ("rest", "rate", "trials")
    )
    total, covered, known = (
        float(one.sum()) for one in (strata["answers"], sampled["answers"], sampled["agreeing"])
    )
    return {
        "agreement": (known + rest @ rate) / covered,
        "ci_low": max(0.0, known + rest.sum() - _upper_end(rest, 1 - rate, trials)) / total,
        "ci_high": (known + _upper_end(rest, rate, trials) + total - covered) / total,
    }


def _upper_end(sizes: Floats, rates: Floats, trials: Floats) -> float:
    """Return the upper end of the 95% interval of `sizes @ rates`.

    One more success is put where it would count most. For one stratum, that is Clopper and Pearson's end.
    """
    whole, room = float(sizes.sum()), sizes * (1 - rates) / (trials + 1)
    if room.sum() <= 1e-9 * whole:
        return whole
    extra = np.arange(len(room)) == room.argmax()
    counts = trials + extra
    means = (rates * trials + extra) / counts
    mean = sizes @ means / whole
    variance = (sizes / whole) ** 2 @ (means * (1 - means) / (counts + 1))
    weight = mean * (1 - mean) / variance - 1
    # Answers are whole, which matters where few are left unchecked.
    return math.ceil(whole * float(betaincinv(mean * weight, (1 - mean) * weight, 1 - LEVEL / 2)))
