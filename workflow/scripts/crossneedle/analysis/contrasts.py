"""Test what a factor's level or another model changes, cluster by cluster, for contrasts.tsv."""

import polars as pl

from crossneedle.analysis.changes import GAP, changes, mean_of, side_by_side
from crossneedle.analysis.factors import MODEL, Comparison, comparisons, conditions_in, model_comparisons
from crossneedle.analysis.pairs import is_balanced
from crossneedle.domain.evidence import UnitOfEvidence
from crossneedle.domain.factors import CONDITION

_HAS_MARGIN = is_balanced(pl.col("preference").is_not_null())
# Of a contrastive pair, from l1's side.
_MEASURES = {
    "both": mean_of(pl.when("complete").then(pl.col("open") / 2), unjudged=pl.col("unjudged") / 2),
    "net_wins": GAP,
    "margin": mean_of(pl.when(_HAS_MARGIN).then("preference")),
}
_TEST = (*CONDITION, "factor", "baseline", "measure", "language")


def contrasts(
    pairs: pl.DataFrame, seed: int, unit: UnitOfEvidence, baseline_model: str | None = None
) -> pl.DataFrame:
    """Return the rows of contrasts.tsv: each level against its baseline, and each model against another.

    A level has rows for each model, and pooled ones where there are several. All rows are tested as one
    family, apart from that of the claims.
    """
    compared = [(one, measure) for one in comparisons(conditions_in(pairs)) for measure in _MEASURES]
    # Two models' margins are not on one scale.
    others = model_comparisons(pairs, baseline_model)
    compared += [(one, measure) for one in others for measure in ("both", "net_wins")]
    if not compared:
        return pl.DataFrame()
    units = pl.concat((_units(pairs, *one) for one in compared), how="diagonal")
    several = (pl.col("model").n_unique().over(_TEST) > 1) & (pl.col("factor") != MODEL)
    return changes(units, ("model", *_TEST), seed, unit, pooled=several)


def _units(pairs: pl.DataFrame, comparison: Comparison, measure: str) -> pl.DataFrame:
    """Return each contrastive pair's sums for one measure, under the baseline and under the condition."""
    units = side_by_side(pairs, comparison, measure, _MEASURES[measure])
    if measure == "both":
        return units.with_columns(language=pl.lit(None, pl.String), confounded=False)
    return _by_language(units, comparison)


def _by_language(pairs: pl.DataFrame, comparison: Comparison) -> pl.DataFrame:
    """Return each pair twice, once from the side of each of its languages.

    A language's confounded pairs count only if it has no others.
    """
    from_l2 = {
        f"{side}_{name}": -pl.col(f"{side}_{opposite}")
        for side in ("before", "after")
        for name, opposite in (("total", "total"), ("least", "most"), ("most", "least"))
    }
    sides = pl.concat(
        [
            pairs.with_columns(language="l1", opponent="l2"),
            pairs.with_columns(**from_l2, language="l2", opponent="l1"),
        ]
    )
    if (controls := comparison.controls(sides["language"].unique())) is not None:
        # Where both sides change, one's loss would look like the other's gain.
        sides = sides.filter(~pl.col("language").is_in(controls)).with_columns(
            pl.col("confounded") | ~pl.col("opponent").is_in(controls)
        )
    return sides.filter(~pl.col("confounded") | pl.col("confounded").all().over("model", "language"))
