"""Estimate how a measure changes from a baseline, with an interval and a test by cluster.

A unit is one query or one contrastive pair. Packing puts several facts in the same context.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl
from scipy.special import stdtrit

from crossneedle.analysis.design_effects import design_effects
from crossneedle.analysis.estimator import SUM_COLUMNS, ClusterSums, estimate
from crossneedle.analysis.factors import MODEL, Comparison
from crossneedle.analysis.gaps import GAP_SUMS
from crossneedle.analysis.pairs import LAYOUT, models_behind, with_pooled
from crossneedle.analysis.schemas import PAIR, TYPES
from crossneedle.analysis.sign_flip import LEVEL, Floats
from crossneedle.domain.evidence import UnitOfEvidence

# A unit is a query or a contrastive pair. A measure gives its part of each of `SUM_COLUMNS`, whether it is
# `counted` in the mean, and whether it is `complete`, so that no query without an answer can have tilted it.
Measure = Mapping[str, pl.Expr]

GAP: Measure = {**GAP_SUMS, "counted": pl.col("balanced"), "complete": pl.col("complete")}
_GAP_MEASURES = ("gap", "net_wins")
# A margin can move where the model would say neither value, and tokens are a price. Both are only estimated.
_IS_TESTED = ~pl.col("measure").is_in(["margin", "tokens"])
_BOTH_SIDES = [f"{side}_{name}" for side in ("before", "after") for name in SUM_COLUMNS]
_SAME_UNIT = ("prompt_language", *PAIR, *LAYOUT, "cluster")
_NOTHING = pl.lit(0)


def mean_of(value: pl.Expr, unjudged: pl.Expr = _NOTHING) -> Measure:
    """Return the measure that averages `value` where it is not null.

    `unjudged` is how much higher `value` could be, given the answers that scoring could not read.
    """
    value = value.cast(float)
    sums = {"total": value, "least": value, "most": value + unjudged.cast(float), "weight": pl.lit(1)}
    return {**sums, "counted": value.is_not_null(), "complete": pl.lit(True)}


def side_by_side(units: pl.DataFrame, comparison: Comparison, name: str, measure: Measure) -> pl.DataFrame:
    """Return a row per unit, with its sums under the baseline and under the condition.

    `paired` marks the units that are complete and carry weight under both. Only facts that both were asked
    count, since a gate may have stopped one sooner.
    """
    same = _SAME_UNIT if comparison.factor == MODEL else (MODEL, *_SAME_UNIT)

    fact = [column for column in same if column in (MODEL, "category", *PAIR)]
    before, after = (units.filter(**levels) for levels in (comparison.baseline, comparison.condition))

    def under(asked: pl.DataFrame, other: pl.DataFrame, side: str) -> pl.DataFrame:
        sums = {column: measure[column].cast(float) for column in SUM_COLUMNS}
        sums["is_sound"] = measure["complete"] & (sums["weight"] > 0)
        common = asked.join(other, on=fact, how="semi", nulls_equal=True, maintain_order="left")
        own = common.filter(measure["counted"]).select(*same, "pack", "confounded", **sums)
        return own.rename(lambda column: column if column in same else f"{side}_{column}")

    joined = under(after, before, "after").join(
        under(before, after, "before"), on=same, how="full", coalesce=True, maintain_order="left_right"
    )
    labels = {key: pl.lit(level).cast(TYPES[key]) for key, level in comparison.labels.items()}
    return joined.with_columns(
        pl.col(_BOTH_SIDES).fill_null(0),
        paired=(pl.col("before_is_sound") & pl.col("after_is_sound")).fill_null(False),
        confounded=pl.coalesce("after_confounded", "before_confounded"),
        measure=pl.lit(name),
        **labels,
    ).filter(pl.col("paired") | _IS_TESTED)


def changes(
    units: pl.DataFrame,
    row: Sequence[str],
    seed: int,
    unit: UnitOfEvidence,
    *,
    pooled: pl.Expr | bool = False,
) -> pl.DataFrame:
    """Estimate the change for each `row` of units from `side_by_side`. The tested rows are one family.

    The rows that `pooled` selects are also estimated for all models together.
    """
    sums = _by_cluster(units, row, pooled)
    rows = (
        sums.group_by(row)
        .agg(
            pl.col("confounded").any(),
            pl.col("pairs", "before_weight", "after_weight").sum(),
            *models_behind(pl.col("models").explode()),
            clusters=pl.len(),
        )
        .filter(pl.min_horizontal("pairs", "before_weight", "after_weight") > 0)
        .sort(row)
    )
    if rows.is_empty():
        return pl.DataFrame()
    rows = rows.with_columns(design_effect=pl.Series(_design_effects(units, rows.select(row))))
    paired = None if units["paired"].all() else _by_cluster(units.filter("paired"), row, pooled)
    tested = _tested(rows.filter(_IS_TESTED), row, sums, paired, seed, unit)
    return pl.concat([tested, _only_estimated(rows.filter(~_IS_TESTED), row, sums)], how="diagonal").sort(row)


def _by_cluster(units: pl.DataFrame, row: Sequence[str], pooled: pl.Expr | bool) -> pl.DataFrame:
    """Return the sums of both sides for each row and cluster, with rows for the pooled models."""
    sums = pl.col(*_BOTH_SIDES, "pairs").sum()
    by_model = (
        units.with_columns(pairs=pl.col("paired").cast(int))
        .group_by(*row, "cluster")
        .agg(sums, pl.col("confounded").any())
        .sort(*row, "cluster")
    )
    return with_pooled(by_model, [key for key in row if key != MODEL], sums, where=pooled)


def _sides(sums: pl.DataFrame, rows: pl.DataFrame) -> tuple[ClusterSums, ClusterSums]:
    """Return the matrices of sums under the baseline and under the condition."""
    return ClusterSums.of(sums, rows, "before_"), ClusterSums.of(sums, rows, "after_")


def _with_means(rows: pl.DataFrame, before: ClusterSums, after: ClusterSums) -> pl.DataFrame:
    """Return `rows` with the rounded columns `baseline_mean` and `mean`."""
    means = {"baseline_mean": before.mean, "mean": after.mean}
    return rows.with_columns(pl.Series(name, mean).round(4) + 0.0 for name, mean in means.items())


def _tested(
    rows: pl.DataFrame,
    row: Sequence[str],
    sums: pl.DataFrame,
    paired: pl.DataFrame | None,
    seed: int,
    unit: UnitOfEvidence,
) -> pl.DataFrame:
    """Return `rows` with their means, and each change's interval, adjusted p and claim.

    A change must also show in the `paired` units, or losing the most biased facts would look like one.
    """
    before, after = _sides(sums, rows.select(row))
    change, effects = after.minus(before), rows["design_effect"].to_numpy()
    p_paired = np.zeros(len(rows))
    if paired is not None:
        paired_before, paired_after = _sides(paired, rows.select(row))
        check = estimate(paired_after.minus(paired_before), seed, unit, effects)
        p_paired = check.p_towards(change.mean)
    limit = np.where(rows["measure"].is_in(_GAP_MEASURES), 2.0, 1.0)
    found = estimate(change, seed, unit, effects, limit=limit, p_at_least=p_paired)
    rows = _with_means(rows, before, after).with_columns(found.columns("difference_in_mean"))
    return rows.with_columns(claimed=(pl.col("p_adjusted") <= LEVEL) & ~pl.col("confounded"))


def _only_estimated(rows: pl.DataFrame, row: Sequence[str], sums: pl.DataFrame) -> pl.DataFrame:
    """Return `rows` with their means, and Student's interval for each change alone. None is claimed."""
    before, after = _sides(sums, rows.select(row))
    change, clusters = after.minus(before), rows["clusters"].to_numpy().astype(float)
    freedom = np.where(clusters > 1, clusters - 1, np.nan)
    scatter = np.square(change.total - change.mean[:, None] * change.weight).sum(axis=1)
    variance = scatter * clusters / freedom * rows["design_effect"].to_numpy()
    reach = stdtrit(freedom, 1 - LEVEL / 2) * np.sqrt(variance)
    ends = {"difference_in_mean": change.mean, "ci_low": change.mean - reach, "ci_high": change.mean + reach}
    columns = (pl.Series(name, end.round(4) + 0.0).fill_nan(None) for name, end in ends.items())
    return _with_means(rows, before, after).with_columns(*columns, claimed=False)


def _design_effects(units: pl.DataFrame, rows: pl.DataFrame) -> Floats:
    """Return for each row the factor by which packing inflates the variance of its change."""

    def influence(side: str) -> pl.Expr:
        total, weight = pl.col(f"{side}_total"), pl.col(f"{side}_weight")
        return ((total - weight * total.sum() / weight.sum()) / weight.sum()).over(rows.columns).fill_nan(0)

    packed = units.filter(pl.coalesce("after_pack", "before_pack").is_not_null())
    # Rounded, so that a change that is the same everywhere has no scatter.
    packed = packed.with_columns(influence=(influence("after") - influence("before")).round(12))
    # Two levels of packing each have their own packs.
    others = pl.when(pl.col("before_pack").ne_missing(pl.col("after_pack"))).then("before_pack")
    own, other = (
        design_effects(packed.with_columns(pack=pack), rows, pl.col("influence"))
        for pack in (pl.col("after_pack"), others)
    )
    return own + other - 1
