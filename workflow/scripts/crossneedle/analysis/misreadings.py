"""Bound how far our misreadings could move a result, at the rates that a user's labels show.

The checked answers have their labels as their choices. Each other answer is taken to be misread as often as
those of its stratum, and every misreading to push the same way. So labels that all agree move nothing.

A model's own rate counts where it is higher, so that well-read models cannot hide a misread one.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import polars as pl

from crossneedle.analysis.pairs import IS_LOST, SORTED_PAIR
from crossneedle.analysis.sample import READING, STRATUM, weighted_items
from crossneedle.analysis.schemas import PAIR, PER_MODEL
from crossneedle.analysis.sign_flip import SINGLE_CRITICAL
from crossneedle.domain.factors import CONDITION
from crossneedle.domain.vocabulary import POOLED

_OURS, _THEIRS = pl.col("choice"), pl.col("label")
_SIDES = {"x1": 1, "x2": -1, "open": 0, "none": 0}
_CHANGES = {
    # Of the net answers, which the wrong value moves by two.
    "net": (_OURS.replace_strict(_SIDES) - _THEIRS.replace_strict(_SIDES)).abs(),
    "valued": (_OURS == "none") != (_THEIRS == "none"),
    "opened": (_OURS == "open") != (_THEIRS == "open"),
}
_RATES = (*_CHANGES, "net_error")
_ROW = (*PER_MODEL, *PAIR)


class Misreadings:
    """The mean changes that a user's label would make to an unchecked answer, by stratum."""

    def __init__(self, items: pl.DataFrame) -> None:
        self._checked = weighted_items(items).drop_nulls("label").with_columns(**_CHANGES)
        self._by_model = self._checked.explode("models").rename({"models": "model"})

    @classmethod
    def load(cls, items_file: Path) -> Self:
        """Read the table of items that scoring wrote."""
        return cls(pl.read_parquet(items_file, glob=False))

    def by_row(self, answers: pl.DataFrame, where: pl.Expr | bool = True) -> pl.DataFrame:
        """Return the expected changes for each model, condition and language pair.

        They are to its `net` answers, with the standard error `net_error`, to its answers with a value
        (`valued`) and to its open ones (`opened`). `given` counts those with a value, and `asked` all.
        """
        strata = (
            answers.filter(where, haystack="bilingual_conflict")
            .with_columns(*READING, *SORTED_PAIR)
            .group_by(*_ROW, *STRATUM)
            .agg(given=(~IS_LOST).sum(), asked=pl.len())
        )
        of_all, of_model = _rates(strata, self._checked), _rates(strata, self._by_model, "model")
        strata = strata.with_columns(
            pl.max_horizontal(of_all[name], of_model[name]) * pl.col("asked") for name in _RATES
        )
        return strata.group_by(_ROW).agg(
            pl.col(*_CHANGES, "given", "asked").sum(), (pl.col("net_error") ** 2).sum().sqrt()
        )


def _rates(strata: pl.DataFrame, checked: pl.DataFrame, *within: str) -> pl.DataFrame:
    """Return the mean changes for each row of `strata`, from the checked items that share its `within`.

    A stratum without a label gets those of the same reading in the other languages.
    """
    own, elsewhere, weight = (*within, *STRATUM), (*within, *STRATUM[1:]), pl.col("stands_for")
    borrowed = _mean_changes(checked, elsewhere, weight + pl.col("answers"))
    return (
        strata.join(_mean_changes(checked, own, weight), on=own, how="left", maintain_order="left")
        .join(borrowed, on=elsewhere, how="left", suffix="_elsewhere", maintain_order="left")
        .select(pl.coalesce(name, f"{name}_elsewhere") for name in _RATES)
    )


def _mean_changes(checked: pl.DataFrame, keys: Sequence[str], weight: pl.Expr) -> pl.DataFrame:
    """Return the weighted mean of each change by `keys`, where the items have any weight."""
    share = weight / weight.sum()
    means = {name: (pl.col(name) * share).sum() for name in _CHANGES}
    error = ((share * (pl.col("net") - means["net"])) ** 2).sum().sqrt()
    return checked.group_by(keys).agg(**means, net_error=error).drop_nans()


def claims_at_risk(claims: pl.DataFrame, answers: pl.DataFrame, misreadings: Misreadings) -> pl.DataFrame:
    """Return the rows of misreadings.tsv: each gap of claims.tsv, and how far misreadings could move it.

    That is at the upper end of the rates' 95% interval, since a sample of 30 can easily show half of them. A
    claim could vanish if it would bring the claim's own interval to zero.
    """
    by_model = misreadings.by_row(answers).select(
        *_ROW, pl.col("net") + SINGLE_CRITICAL * pl.col("net_error")
    )
    pooled = by_model.group_by(*CONDITION, *PAIR).agg(pl.col("net").sum(), model=pl.lit(POOLED))
    reach, nearer_end = pl.col("reach"), pl.min_horizontal(pl.col("ci_low", "ci_high").abs())
    return (
        claims.drop_nulls("gap")
        .join(pl.concat([by_model, pooled], how="diagonal"), on=_ROW, maintain_order="left")
        .with_columns(reach=(pl.col("net") / pl.col("with_value")).clip(0, 2).round(4))
        .with_columns(could_vanish=pl.col("claimed") & (reach > 0) & (reach >= nearer_end))
    )
