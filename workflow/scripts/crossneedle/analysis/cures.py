"""What each prompt does to the bias, and at what price, against the baseline on the same queries."""

import polars as pl

from crossneedle.analysis.changes import GAP, changes, mean_of, side_by_side
from crossneedle.analysis.factors import comparisons, conditions_in
from crossneedle.analysis.pairs import IS_LOST, IS_UNJUDGED
from crossneedle.analysis.schemas import PAIR, PER_MODEL
from crossneedle.domain.evidence import UnitOfEvidence
from crossneedle.domain.factors import PROMPT

_ROW = (*PER_MODEL, "baseline", "measure", *PAIR)
_AGREE = pl.col("x1") == pl.col("x2")
_IS_OPEN = pl.col("choice").eq_missing("open")
# A lost answer discloses nothing and raises no alarm.
_OF_A_QUERY = {
    "disclosed": mean_of(pl.when(haystack="bilingual_conflict").then(_IS_OPEN), unjudged=IS_UNJUDGED),
    "false_alarms": mean_of(pl.when(_AGREE).then(pl.col("false_alarm").fill_null(False))),
    "lost": mean_of(IS_LOST),
    "tokens": mean_of(pl.col("prompt_tokens") + pl.col("answer_tokens")),
}


def cures(answers: pl.DataFrame, pairs: pl.DataFrame, seed: int, unit: UnitOfEvidence) -> pl.DataFrame:
    """For each model alone, since what cures one may harm another. All rows are one family."""
    compared = [one for one in comparisons(conditions_in(answers)) if one.factor == PROMPT.name]
    if not compared:
        return pl.DataFrame()
    queries = answers.with_columns(confounded=False)
    of_all_languages = [pl.lit(None, pl.String).alias(side) for side in PAIR]
    units = [side_by_side(pairs, one, "gap", GAP) for one in compared]
    units += [
        side_by_side(queries, one, name, measure).with_columns(of_all_languages)
        for one in compared
        for name, measure in _OF_A_QUERY.items()
    ]
    return changes(pl.concat(units), _ROW, seed, unit)
