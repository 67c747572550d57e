"""The pull of the question's language: how much more often a source is followed when it shares it."""

import polars as pl

from crossneedle.analysis.gaps import estimate_gaps
from crossneedle.analysis.pairs import towards_the_question
from crossneedle.analysis.schemas import PER_MODEL
from crossneedle.analysis.sign_flip import LEVEL
from crossneedle.domain.evidence import UnitOfEvidence


def question_pulls(pairs: pl.DataFrame, seed: int, unit: UnitOfEvidence) -> pl.DataFrame:
    """Return a row for each model and condition. All rows are one family, apart from the claims'."""
    usable = towards_the_question(pairs).filter("balanced")
    if usable.is_empty():
        return pl.DataFrame()
    rows = estimate_gaps(usable, PER_MODEL, seed, unit).rows.drop_nulls("gap")
    return rows.with_columns(wins="l1_wins", losses="l2_wins", claimed=pl.col("p_adjusted") <= LEVEL)
