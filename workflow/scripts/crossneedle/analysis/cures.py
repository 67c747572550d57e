"""What each prompt does to the bias, and at what price, against the baseline on the same queries."""

import polars as pl

from crossneedle.analysis.factors import Comparison, comparisons, conditions_in
from crossneedle.analysis.paired import by_cluster, changes
from crossneedle.analysis.pairs import ANSWERED, IS_LOST, LAYOUT, NET_WIN, is_balanced, is_confounded
from crossneedle.analysis.schemas import PAIR, PER_MODEL
from crossneedle.analysis.sign_flip import LEVEL
from crossneedle.domain.factors import PROMPT

_ROW = (*PER_MODEL, "baseline", "measure", *PAIR)
_SAME = ("model", "prompt_language", *PAIR, *LAYOUT)
_AGREE = pl.col("x1") == pl.col("x2")
# A query's value, and null where it does not count. A lost answer discloses nothing and raises no alarm.
_OF_A_QUERY = {
    "disclosed": pl.when(haystack="bilingual_conflict").then(pl.col("outcome").eq_missing("both")),
    "false_alarms": pl.when(_AGREE).then(pl.col("false_alarm").fill_null(False)),
    "lost": IS_LOST,
    "tokens": pl.col("prompt_tokens") + pl.col("answer_tokens"),
}


def cures(answers: pl.DataFrame, pairs: pl.DataFrame, seed: int) -> pl.DataFrame:
    """For each model alone, since what cures one may harm another. All rows are one family."""
    compared = [one for one in comparisons(conditions_in(answers)) if one.factor == PROMPT.name]
    if not compared:
        return pl.DataFrame()
    known = pl.when(is_balanced(ANSWERED) & (pl.col("outcome") != "failure")).then(NET_WIN)
    pairs = pairs.with_columns(value=known, confounded=is_confounded().over(*PER_MODEL, *PAIR))
    queries = answers.with_columns(confounded=False)
    units = pl.concat(
        [
            *(_gaps(pairs, one) for one in compared),
            *(_of_queries(queries, one, measure) for one in compared for measure in _OF_A_QUERY),
        ]
    )
    sums = by_cluster(units, _ROW)
    is_tested = pl.col("measure") != "tokens"
    rows = changes(sums.with_columns(models=pl.concat_list("model")), units, _ROW, is_tested, seed)
    # Where no cluster differs, as many could as a sample of this size misses once in 20 times.
    unseen = pl.when(is_tested).then(1 - LEVEL ** (1 / pl.col("clusters"))).otherwise(0)
    change, is_still = pl.col("difference_in_mean"), pl.col("ci_low") == pl.col("ci_high")
    return rows.with_columns(
        ci_low=pl.when(is_still).then((change - unseen).round(4)).otherwise("ci_low"),
        ci_high=pl.when(is_still).then((change + unseen).round(4)).otherwise("ci_high"),
    ).with_columns(
        # A share cannot change by more than all of it.
        pl.when(pl.col("measure").is_in(["gap", "tokens"]))
        .then(end)
        .otherwise(pl.col(end).clip(-1, 1))
        .alias(end)
        for end in ("ci_low", "ci_high")
    )


def _gaps(pairs: pl.DataFrame, comparison: Comparison) -> pl.DataFrame:
    """A pair that one prompt loses keeps the other's result, so that losing answers narrows no gap."""
    return _side_by_side(pairs, comparison, "gap").with_columns(
        before=pl.coalesce("before", "after", 0), after=pl.coalesce("after", "before", 0)
    )


def _of_queries(queries: pl.DataFrame, comparison: Comparison, measure: str) -> pl.DataFrame:
    valued = queries.with_columns(value=_OF_A_QUERY[measure]).drop_nulls("value")
    return _side_by_side(valued, comparison, measure).with_columns(
        pl.lit(None, pl.String).alias(side) for side in PAIR
    )


def _side_by_side(units: pl.DataFrame, comparison: Comparison, measure: str) -> pl.DataFrame:
    value = pl.col("value").cast(float)
    before = units.filter(**comparison.baseline).select(*_SAME, before=value, pack_before="pack")
    return (
        units.filter(**comparison.condition)
        .join(before, on=_SAME, maintain_order="left")
        .with_columns(
            after=value, pairs=1, measure=pl.lit(measure), baseline=pl.lit(comparison.labels["baseline"])
        )
        .select(*_ROW, "cluster", "pack", "pack_before", "before", "after", "pairs", "confounded")
    )
