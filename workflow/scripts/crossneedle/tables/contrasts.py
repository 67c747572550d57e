"""What a prompt or a name script changes, on the same contrastive pairs, tested cluster by cluster."""

import numpy as np
import polars as pl
from scipy.special import stdtrit

from crossneedle.core.vocabulary import POOLED
from crossneedle.inputs.languages import is_in_latin_letters
from crossneedle.tables.factors import Comparison, comparisons
from crossneedle.tables.pairs import ANSWERED, LAYOUT, NET_WIN, is_balanced, is_confounded, models_behind
from crossneedle.tables.schemas import CONDITION, PAIR, PER_MODEL
from crossneedle.tables.sign_flip import LEVEL, sign_flip_test

# A contrastive pair's value, from l1's side, and null where it is not known.
_MEASURES = {
    "both": pl.col("named_both"),
    "net_wins": pl.when(ANSWERED).then(NET_WIN).cast(float),
    "margin": pl.col("preference"),
}
_SAME_PAIR = ("model", "prompt_language", *PAIR, *LAYOUT)
_TEST = (*CONDITION, "factor", "baseline", "measure", "language")
_ROW = ("model", *_TEST)
_SUMS = pl.col("before", "after", "pairs").sum()


def contrasts(pairs: pl.DataFrame, seed: int) -> pl.DataFrame | None:
    """For each model, and pooled where there are several. All rows are one family, apart from the claims'."""
    compared = list(comparisons(pairs.select(CONDITION).unique().sort(CONDITION).to_dicts()))
    if not compared:
        return None
    pairs = pairs.with_columns(confounded=is_confounded().over(*PER_MODEL, *PAIR))
    by_model = pl.concat(
        _sums(pairs, comparison, measure) for comparison in compared for measure in _MEASURES
    )
    if by_model.is_empty():
        return None
    pooled = (
        by_model.filter(pl.col("model").n_unique().over(_TEST) > 1)
        .group_by(*_TEST, "cluster", maintain_order=True)
        .agg(_SUMS, pl.col("confounded").any(), models="model")
        .with_columns(model=pl.lit(POOLED))
    )
    return _tested(pl.concat([by_model, pooled], how="diagonal"), seed)


def _sums(pairs: pl.DataFrame, comparison: Comparison, measure: str) -> pl.DataFrame:
    """By model, language and cluster, over the pairs that are known, with their counterparts, under both."""
    before = pairs.filter(**comparison.baseline).select(*_SAME_PAIR, before=_MEASURES[measure])
    known = (
        pairs.filter(**comparison.condition)
        .with_columns(after=_MEASURES[measure])
        .join(before, on=_SAME_PAIR, maintain_order="left")
        .filter(is_balanced(pl.col("before").is_not_null() & pl.col("after").is_not_null()))
    )
    if measure == "both":
        known = known.with_columns(language=pl.lit(None, pl.String), confounded=False)
    else:
        known = _by_language(known, comparison.factor)
    labels = {name: pl.lit(value) for name, value in comparison.labels.items() if name not in CONDITION}
    return (
        known.with_columns(pairs=1, measure=pl.lit(measure), **labels)
        .group_by(*_ROW, "cluster")
        .agg(_SUMS, pl.col("confounded").any())
        .with_columns(models=pl.concat_list("model"))
        .sort(*_ROW, "cluster")
    )


def _by_language(pairs: pl.DataFrame, factor: str) -> pl.DataFrame:
    """Each pair from both sides. A language's confounded pairs count only if it has no others."""
    sides = pl.concat(
        [
            pairs.with_columns(language="l1", opponent="l2"),
            pairs.with_columns(-pl.col("before", "after"), language="l2", opponent="l1"),
        ]
    )
    if factor == "name_script":
        # Only the others' names change. Where both sides' do, one's loss would pass for the other's gain.
        latin = [tag for tag in sides["language"].unique() if is_in_latin_letters(tag)]
        sides = sides.filter(~pl.col("language").is_in(latin)).with_columns(
            pl.col("confounded") | ~pl.col("opponent").is_in(latin)
        )
    return sides.filter(~pl.col("confounded") | pl.col("confounded").all().over("model", "language"))


def _tested(sums: pl.DataFrame, seed: int) -> pl.DataFrame:
    change, pairs = pl.col("after") - pl.col("before"), pl.col("pairs")
    mean_change = change.sum() / pairs.sum()
    scatter = ((change - pairs * mean_change) ** 2).sum() * pl.len() / (pl.len() - 1)
    rows = (
        sums.group_by(_ROW)
        .agg(
            pl.col("confounded").any(),
            *models_behind(pl.col("models").explode()),
            baseline_mean=pl.col("before").sum() / pairs.sum(),
            mean=pl.col("after").sum() / pairs.sum(),
            difference_in_mean=mean_change,
            standard_error=pl.when(pl.len() > 1).then(scatter.sqrt() / pairs.sum()),
            pairs=pairs.sum(),
            clusters=pl.len(),
        )
        .sort(_ROW)
    )
    placed = sums.join(rows.select(_ROW).with_row_index("row"), on=_ROW, nulls_equal=True).select(
        "row", column=pl.col("cluster").rank("dense") - 1, change=change
    )
    changes = np.zeros((len(rows), sums["cluster"].n_unique()))
    changes[placed["row"].to_numpy(), placed["column"].to_numpy()] = placed["change"]
    # A margin can move where the model would say neither name, so it is estimated and never tested.
    is_tested = rows["measure"] != "margin"
    p_adjusted = pl.Series(sign_flip_test(changes * is_tested.to_numpy()[:, None], seed).p_adjusted)
    quantile = pl.Series(stdtrit(np.maximum(rows["clusters"].to_numpy() - 1, 1), 1 - LEVEL / 2))
    reach = quantile * pl.col("standard_error")
    return rows.with_columns(
        ci_low=pl.col("difference_in_mean") - reach,
        ci_high=pl.col("difference_in_mean") + reach,
        p_adjusted=pl.when(is_tested).then(p_adjusted),
    ).with_columns(
        pl.col("baseline_mean", "mean", "difference_in_mean", "ci_low", "ci_high").round(4),
        claimed=(pl.col("p_adjusted") <= LEVEL).fill_null(False) & ~pl.col("confounded"),
    )
