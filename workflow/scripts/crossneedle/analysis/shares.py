"""Estimate a share of answers, with an interval that allows for clusters, packs and unjudged answers."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from crossneedle.analysis.bounds import Sample, samples
from crossneedle.analysis.design_effects import design_effects
from crossneedle.analysis.sign_flip import LEVEL


def shares_by_cluster(
    units: pl.DataFrame,
    row: Sequence[str],
    surely: pl.Expr,
    at_most: pl.Expr,
    within: Sequence[str] = (),
    names: Sequence[str] = ("share", "ci_low", "ci_high"),
) -> pl.DataFrame:
    """Return each row's share of units that are `surely` so, with an interval for that row alone.

    The interval's upper end counts all that are so `at_most`. `within` is as for `design_effects`.
    """
    rows = units.select(row).unique()
    effects = design_effects(units, rows, surely, within)
    least, most = (samples(units, row, value) for value in (surely, at_most))

    def interval(sample: Sample, effect: float) -> tuple[float, float]:
        return replace(sample, clusters=sample.clusters / effect).interval(0, 1, LEVEL / 2)

    numbers = [
        (least[key].mean, interval(least[key], effect)[0], interval(most[key], effect)[1])
        for key, effect in zip(rows.rows(), effects, strict=True)
    ]
    columns = dict.fromkeys(names, float)
    return rows.hstack(pl.DataFrame(numbers, columns, orient="row").select(pl.all().round(4) + 0.0))
