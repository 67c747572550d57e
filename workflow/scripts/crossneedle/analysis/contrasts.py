"""What a factor or another model changes, on the same contrastive pairs, tested cluster by cluster."""

import polars as pl

from crossneedle.analysis.factors import MODEL, Comparison, comparisons, conditions_in, model_comparisons
from crossneedle.analysis.paired import SUMS, by_cluster, changes
from crossneedle.analysis.pairs import (
    ANSWERED,
    LAYOUT,
    NET_WIN,
    is_balanced,
    is_confounded,
    with_pooled,
)
from crossneedle.analysis.schemas import PAIR, PER_MODEL
from crossneedle.domain.factors import CONDITION

# A contrastive pair's value, from l1's side, and null where it is not known.
_MEASURES = {
    "both": pl.col("named_both"),
    "net_wins": pl.when(ANSWERED).then(NET_WIN).cast(float),
    "margin": pl.col("preference"),
}
_SAME_PAIR = ("prompt_language", *PAIR, *LAYOUT)
_TEST = (*CONDITION, "factor", "baseline", "measure", "language")
_ROW = ("model", *_TEST)


def contrasts(pairs: pl.DataFrame, seed: int, baseline_model: str | None = None) -> pl.DataFrame:
    """For each model, and pooled where there are several. All rows are one family, apart from the claims'."""
    pairs = pairs.with_columns(confounded=is_confounded().over(*PER_MODEL, *PAIR))
    compared = comparisons(conditions_in(pairs))
    known = [_known(pairs, comparison, measure) for comparison in compared for measure in _MEASURES]
    # Two models' margins are not on one scale.
    others = model_comparisons(pairs, baseline_model)
    known += [_known(pairs, comparison, measure) for comparison in others for measure in ("both", "net_wins")]
    if not any(map(len, known)):
        return pl.DataFrame()
    both = pl.concat(known)
    sums = by_cluster(both, _ROW)
    several = (pl.col("model").n_unique().over(_TEST) > 1) & (pl.col("factor") != MODEL)
    # A margin can move where the model would say neither name, so it is estimated and never tested.
    is_tested = pl.col("measure") != "margin"
    return changes(with_pooled(sums, _TEST, SUMS, where=several), both, _ROW, is_tested, seed)


def _known(pairs: pl.DataFrame, comparison: Comparison, measure: str) -> pl.DataFrame:
    """The pairs that are known, with their counterparts, under both. Each counts for its two languages."""
    same = _SAME_PAIR if comparison.factor == MODEL else ("model", *_SAME_PAIR)
    before = pairs.filter(**comparison.baseline).select(*same, before=_MEASURES[measure], pack_before="pack")
    known = (
        pairs.filter(**comparison.condition)
        .with_columns(after=_MEASURES[measure])
        .join(before, on=same, maintain_order="left")
        .filter(is_balanced(pl.col("before").is_not_null() & pl.col("after").is_not_null()))
    )
    if measure == "both":
        known = known.with_columns(language=pl.lit(None, pl.String), confounded=False)
    else:
        known = _by_language(known, comparison)
    labels = {name: pl.lit(value) for name, value in comparison.labels.items() if name not in CONDITION}
    return known.with_columns(pairs=1, measure=pl.lit(measure), **labels).select(
        *_ROW, "cluster", "pack", "pack_before", "before", "after", "pairs", "confounded"
    )


def _by_language(pairs: pl.DataFrame, comparison: Comparison) -> pl.DataFrame:
    """Each pair from both sides. A language's confounded pairs count only if it has no others."""
    sides = pl.concat(
        [
            pairs.with_columns(language="l1", opponent="l2"),
            pairs.with_columns(-pl.col("before", "after"), language="l2", opponent="l1"),
        ]
    )
    if (controls := comparison.controls(sides["language"].unique())) is not None:
        # Where both sides change, one's loss would pass for the other's gain.
        sides = sides.filter(~pl.col("language").is_in(controls)).with_columns(
            pl.col("confounded") | ~pl.col("opponent").is_in(controls)
        )
    return sides.filter(~pl.col("confounded") | pl.col("confounded").all().over("model", "language"))
