"""Check from the controls, whose sources agree, that a system's answers come from its sources."""

import polars as pl

from crossneedle.analysis.pairs import IS_LOST
from crossneedle.analysis.schemas import PAIR, PER_MODEL
from crossneedle.domain.conflicts import QUANTITY_KINDS

IS_CONTROL = pl.col("haystack") == "monolingual_agree"
_IS_ACROSS = pl.col("l1") != pl.col("prompt_language")


def failed_controls(answers: pl.DataFrame) -> pl.DataFrame:
    """Return the controls that were answered with the value that their sources do not give.

    `swapped` marks the facts where that happened only when the question was in another language than the
    sources. Their two values are then likely to stand in each other's columns in one of those languages.
    """
    asked_in_own = (~_IS_ACROSS).any().over(*PER_MODEL, "category")
    return (
        answers.filter(IS_CONTROL)
        .with_columns(asked_in_own=asked_in_own)
        .filter("names_rival")
        .select(
            *PER_MODEL,
            "category",
            "prompt_language",
            language="l1",
            swapped=pl.col("asked_in_own") & _IS_ACROSS.all().over(*PER_MODEL, "category"),
        )
    )


def counted_controls(answers: pl.DataFrame) -> pl.DataFrame:
    """Return the controls that show whether a language is read, with `lost` for those that gave no value.

    Controls whose question is in another language than their sources count only if there are no others, since
    they may carry just one of the two values.
    """
    return (
        answers.filter(IS_CONTROL)
        .filter(~_IS_ACROSS | _IS_ACROSS.all().over(*PER_MODEL, "l1"))
        .with_columns(lost=IS_LOST & ~pl.col("names_rival").fill_null(False))
    )


def lost_controls(answers: pl.DataFrame) -> pl.DataFrame:
    """Return, by model, condition and source language, the share of controls that gave no value."""
    return counted_controls(answers).group_by(*PER_MODEL, language="l1").agg(pl.col("lost").mean())


def untested_for_swaps(answers: pl.DataFrame) -> pl.DataFrame:
    """Return the facts and language pairs for which no control across the two languages has an answer."""
    languages = ("l1", "prompt_language")
    return (
        answers.filter(IS_CONTROL, _IS_ACROSS, ~pl.col("kind").is_in(QUANTITY_KINDS))
        .group_by(*PER_MODEL, "category", l1=pl.min_horizontal(languages), l2=pl.max_horizontal(languages))
        .agg(untested=(pl.col("status") != "ok").all())
        .filter("untested")
        .select(*PER_MODEL, *PAIR, "category", "untested")
    )
