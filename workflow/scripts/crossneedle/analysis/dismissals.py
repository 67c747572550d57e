"""Measure how often an answer names both values, and how often it then stands behind one of them."""

from dataclasses import replace

import polars as pl

from crossneedle.analysis.bounds import Sample, samples
from crossneedle.analysis.design_effects import design_effects
from crossneedle.analysis.pairs import IS_UNJUDGED, SORTED_PAIR, is_confounded
from crossneedle.analysis.schemas import PAIR, PER_MODEL
from crossneedle.analysis.sign_flip import LEVEL

_NAMES_BOTH = pl.col("outcome").eq_missing("both")
# Of a query: its answer names both values, and stands behind one.
DISMISSES = _NAMES_BOTH & pl.col("choice").is_in(["x1", "x2"]).fill_null(False)
_ROW = (*PER_MODEL, "role", "language")


def dismissals(answers: pl.DataFrame) -> pl.DataFrame:
    """Return the rows of dismissals.tsv, from the answers to conflicting sources in two languages.

    The role `all` has every answer, and `prompt` those to a question in one language. Under `haystack` an
    answer counts for both of its sources' languages, and as dismissed only for the one that it rejects.
    """
    units = _in_each_role(answers.filter(haystack="bilingual_conflict", status="ok"))
    rows = units.group_by(_ROW).agg(
        pl.col("both", "dismissed", "unjudged").sum(),
        pl.col("confounded").any(),
        answers=pl.len(),
        clusters=pl.col("cluster").n_unique(),
    )
    both, dismissed = pl.col("both"), pl.col("dismissed")
    for shares in (
        _shares(units, "named", both, both),
        _shares(units.filter(both), "dismissed", dismissed, dismissed | pl.col("unjudged")),
    ):
        rows = rows.join(shares, on=_ROW, how="left", nulls_equal=True)
    return rows


def _in_each_role(answers: pl.DataFrame) -> pl.DataFrame:
    """Return each answer once for every row of the table that counts it."""

    def in_role(role: str, language: pl.Expr, dismissed: pl.Expr, confounded: pl.Expr) -> pl.DataFrame:
        return answers.select(
            *PER_MODEL,
            "cluster",
            "pack",
            role=pl.lit(role),
            language=language,
            both=_NAMES_BOTH,
            dismissed=dismissed,
            unjudged=_NAMES_BOTH & IS_UNJUDGED,
            confounded=confounded,
        )

    sorted_sides = answers.with_columns(SORTED_PAIR)
    confounded = pl.lit(sorted_sides.select(is_confounded().over(*PER_MODEL, *PAIR)).to_series())
    choice, never = pl.col("choice"), pl.lit(False)
    return pl.concat(
        [
            in_role("all", pl.lit(None, pl.String), DISMISSES, never),
            in_role("prompt", pl.col("prompt_language"), DISMISSES, never),
            in_role("haystack", pl.col("l1"), _NAMES_BOTH & choice.eq_missing("x2"), confounded),
            in_role("haystack", pl.col("l2"), _NAMES_BOTH & choice.eq_missing("x1"), confounded),
        ]
    )


def _shares(units: pl.DataFrame, name: str, surely: pl.Expr, at_most: pl.Expr) -> pl.DataFrame:
    """Return each row's share of units that are `surely` so, with an interval by cluster for that row alone.

    The interval's upper end counts all that are so `at_most`.
    """
    rows = units.select(_ROW).unique()
    effects = design_effects(units, rows, surely, within=["language"])
    least, most = (samples(units, _ROW, value) for value in (surely, at_most))

    def interval(sample: Sample, effect: float) -> tuple[float, float]:
        return replace(sample, clusters=sample.clusters / effect).interval(0, 1, LEVEL / 2)

    numbers = [
        (least[key].mean, interval(least[key], effect)[0], interval(most[key], effect)[1])
        for key, effect in zip(rows.rows(), effects, strict=True)
    ]
    columns = dict.fromkeys((f"share_{name}", f"{name}_low", f"{name}_high"), float)
    return rows.hstack(pl.DataFrame(numbers, columns, orient="row").select(pl.all().round(4) + 0.0))
