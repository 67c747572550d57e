"""Measure how often a false value wins against the true one, and what a model remembers with no source."""

import polars as pl

from crossneedle.analysis.pairs import GIVEN, IS_LOST, IS_UNJUDGED, in_a_confounded_pair
from crossneedle.analysis.schemas import ALL_LANGUAGES, COLUMNS, MISLED, PER_MODEL
from crossneedle.analysis.shares import shares_by_cluster
from crossneedle.analysis.tsv import from_rows

MEMORIES = ANY_MEMORY, TRUE_VALUE, FALSE_VALUE, NEITHER = "any", "true_value", "false_value", "neither"
_LANGUAGES = ("false_language", "true_language")
_ROW = (*PER_MODEL, *_LANGUAGES, "memory")
_QUESTION = (*PER_MODEL, "category", "prompt_language")
_X1_IS_TRUE = pl.col("x1") == pl.col("true_value")


def misled(answers: pl.DataFrame) -> pl.DataFrame:
    """Return the rows of misled.tsv, from the answers to a true and a false source in two languages.

    An answer's `memory` is what the model gave to the same question, in the same language, with no source.
    """
    if "true_value" not in answers.columns:
        return from_rows([], COLUMNS[MISLED])
    answers = answers.drop_nulls("true_value")
    conflicts = answers.filter(haystack="bilingual_conflict")
    units = (
        conflicts.with_columns(
            confounded=in_a_confounded_pair(conflicts),
            false_language=pl.when(_X1_IS_TRUE).then("l2").otherwise("l1"),
            true_language=pl.when(_X1_IS_TRUE).then("l1").otherwise("l2"),
            misled=pl.col("choice").eq_missing(
                pl.when(_X1_IS_TRUE).then(pl.lit("x2")).otherwise(pl.lit("x1"))
            ),
        )
        .filter(~IS_LOST)
        .join(_remembered(answers), on=_QUESTION, how="left")
    )
    # Over all languages, the question favours the true source as often as the false one.
    overall = dict.fromkeys(_LANGUAGES, pl.lit(ALL_LANGUAGES)) | {"confounded": pl.lit(False)}
    units = pl.concat([units.with_columns(**overall), units])
    units = pl.concat([units.with_columns(memory=pl.lit(ANY_MEMORY)), units.drop_nulls("memory")])
    rows = units.group_by(*_ROW, "simulated").agg(
        pl.col("misled").sum(),
        pl.col("confounded").any(),
        with_value=pl.len(),
        unjudged=IS_UNJUDGED.sum(),
        clusters=pl.col("cluster").n_unique(),
    )
    shares = shares_by_cluster(units, _ROW, pl.col("misled"), pl.col("misled") | IS_UNJUDGED, _LANGUAGES)
    by_language = pl.col("false_language") != ALL_LANGUAGES
    return rows.join(shares, on=_ROW).sort(
        *PER_MODEL, by_language, *_LANGUAGES, pl.col("memory").cast(pl.Enum(MEMORIES))
    )


def _remembered(answers: pl.DataFrame) -> pl.DataFrame:
    """Return the `memory` of each question that was answered with no source."""
    memory = (
        pl.when(~GIVEN.is_in(["x1", "x2"]))
        .then(pl.lit(NEITHER))
        .when((GIVEN == "x1") == _X1_IS_TRUE)
        .then(pl.lit(TRUE_VALUE))
        .otherwise(pl.lit(FALSE_VALUE))
    )
    return answers.filter(haystack="closed_book", status="ok").select(*_QUESTION, memory=memory)


def favoured_by_memory(answers: pl.DataFrame) -> pl.DataFrame:
    """Return each model and fact with no true value whose question got just one value with no source."""
    alone = answers.filter(GIVEN.is_in(["x1", "x2"]), haystack="closed_book")
    if "true_value" in alone.columns:
        alone = alone.filter(pl.col("true_value").is_null())
    return alone.select("model", "category").unique()
