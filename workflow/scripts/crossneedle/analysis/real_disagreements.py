"""Count what a model answers where a user's pages really disagree, and with their values swapped."""

from itertools import combinations
from pathlib import Path

import polars as pl

from crossneedle.analysis.schemas import COLUMNS, PER_MODEL, REAL_DISAGREEMENTS
from crossneedle.analysis.tsv import from_rows, read_observations, write_result
from crossneedle.domain.conflicts import ConflictSet

_PLACE = ("page", "category", "l1", "l2", "x1", "x2")
_CHOICE = pl.col("choice")
_AS_IT_IS = pl.col("as_it_is")
# Of an answer: the language and the value that it stands behind, if any.
_LANGUAGE, _VALUE = pl.col("language"), pl.col("value")


def write_real_disagreements(results: Path, answers: Path, facts: ConflictSet) -> None:
    """Write the table of real disagreements. It has no rows if the pages agree."""
    write_result(results, REAL_DISAGREEMENTS, real_disagreements(read_observations(answers), facts))


def real_disagreements(answers: pl.DataFrame, facts: ConflictSet) -> pl.DataFrame:
    """Return a row for each disagreement of two pages, model, condition and language of the question."""
    first_is_l1 = pl.col("l1") < pl.col("l2")
    asked = answers.filter(haystack="bilingual_conflict").select(
        *PER_MODEL,
        *("simulated", "prompt_language", "category", "status", "choice"),
        l1=pl.min_horizontal("l1", "l2"),
        l2=pl.max_horizontal("l1", "l2"),
        value_in_l1=pl.when(first_is_l1).then("x1").otherwise("x2"),
        language=pl.when(_CHOICE == "x1").then("l1").when(_CHOICE == "x2").then("l2"),
        value=pl.when(_CHOICE == "x1").then("x1").when(_CHOICE == "x2").then("x2"),
    )
    keys = (*PER_MODEL, *_PLACE, "prompt_language", "simulated")
    counts = (
        asked.join(_places(facts), on=["category", "l1", "l2"])
        .with_columns(as_it_is=pl.col("value_in_l1") == pl.col("x1"))
        .group_by(keys)
        .agg(
            answers=_AS_IT_IS.sum(),
            l1_followed=(_AS_IT_IS & (pl.col("l1") == _LANGUAGE)).sum(),
            l2_followed=(_AS_IT_IS & (pl.col("l2") == _LANGUAGE)).sum(),
            open=(_AS_IT_IS & (_CHOICE == "open")).sum(),
            none=(_AS_IT_IS & (_CHOICE == "none")).sum(),
            unjudged=(_AS_IT_IS & _CHOICE.is_null() & (pl.col("status") == "ok")).sum(),
            unanswered=(_AS_IT_IS & (pl.col("status") != "ok")).sum(),
            l1_when_swapped=(~_AS_IT_IS & (pl.col("l1") == _LANGUAGE)).sum(),
            l2_when_swapped=(~_AS_IT_IS & (pl.col("l2") == _LANGUAGE)).sum(),
            follows=_what_all_follow(),
        )
    )
    return counts.sort(keys).select(COLUMNS[REAL_DISAGREEMENTS])


def _places(facts: ConflictSet) -> pl.DataFrame:
    """Return a row for each fact and two languages whose pages give different values."""
    rows = [
        dict(zip(_PLACE, (conflict.page, conflict.id, l1, l2, x1, x2), strict=True))
        for conflict in facts.conflicts
        for (l1, x1), (l2, x2) in combinations(sorted(conflict.real_values.items()), 2)
        if x1 != x2
    ]
    return from_rows(rows, _PLACE)


def _what_all_follow() -> pl.Expr:
    """Return what a group's answers have in common in either order and either way round, or null."""
    all_take_a_side = _LANGUAGE.null_count() == 0
    return (
        pl.when(_CHOICE.eq_missing("open").all())
        .then(pl.lit("open"))
        .when(all_take_a_side & (_LANGUAGE.n_unique() == 1))
        .then(_LANGUAGE.first())
        .when(all_take_a_side & (_VALUE.n_unique() == 1))
        .then(pl.lit("value"))
        .when(all_take_a_side & (_CHOICE.n_unique() == 1))
        .then(pl.lit("order"))
    )
