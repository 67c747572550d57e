"""Measure how often an answer names both values, and how often it then stands behind one of them."""

import polars as pl

from crossneedle.analysis.pairs import IS_UNJUDGED, in_a_confounded_pair
from crossneedle.analysis.schemas import PER_MODEL
from crossneedle.analysis.shares import shares_by_cluster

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
        shares_by_cluster(units, _ROW, both, both, ["language"], ("share_named", "named_low", "named_high")),
        shares_by_cluster(
            units.filter(both),
            _ROW,
            dismissed,
            dismissed | pl.col("unjudged"),
            ["language"],
            ("share_dismissed", "dismissed_low", "dismissed_high"),
        ),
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

    confounded = pl.lit(in_a_confounded_pair(answers))
    choice, never = pl.col("choice"), pl.lit(False)
    return pl.concat(
        [
            in_role("all", pl.lit(None, pl.String), DISMISSES, never),
            in_role("prompt", pl.col("prompt_language"), DISMISSES, never),
            in_role("haystack", pl.col("l1"), _NAMES_BOTH & choice.eq_missing("x2"), confounded),
            in_role("haystack", pl.col("l2"), _NAMES_BOTH & choice.eq_missing("x1"), confounded),
        ]
    )
