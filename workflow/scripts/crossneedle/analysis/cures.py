"""Measure what another prompt or another model does to the bias, and at what price, on the same queries."""

from collections.abc import Sequence

import polars as pl

from crossneedle.analysis.changes import GAP, changes, mean_of, side_by_side
from crossneedle.analysis.factors import MODEL, Comparison, comparisons, conditions_in
from crossneedle.analysis.pairs import IS_LOST, IS_PLAIN, IS_UNJUDGED, contrastive_pairs
from crossneedle.analysis.schemas import COLUMNS, MODEL_CHANGES, PAIR, PER_MODEL
from crossneedle.analysis.tsv import from_rows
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
# Of a contrastive pair: the share of its two queries that gave no value.
_LOST_IN_A_PAIR = mean_of(1 - pl.col("with_value") / 2)


def cures(answers: pl.DataFrame, pairs: pl.DataFrame, seed: int, unit: UnitOfEvidence) -> pl.DataFrame:
    """Return the rows of cures.tsv: each prompt against the baseline prompt, tested as one family.

    Models are not pooled, since what cures one may harm another.
    """
    compared = [one for one in comparisons(conditions_in(answers)) if one.factor == PROMPT.name]
    if not compared:
        return pl.DataFrame()
    units = [side_by_side(pairs, one, "gap", GAP) for one in compared]
    units += [_queries_side_by_side(answers, one, name) for one in compared for name in _OF_A_QUERY]
    return changes(pl.concat(units), _ROW, seed, unit)


def model_steps(models: Sequence[str], baseline: str | None) -> list[tuple[str, str]]:
    """Return the pairs of models to compare, each as (reference, model). Those of the newest come last.

    Every model is set against `baseline`, or else against the first. The newest is also set against its
    predecessor, since a release can be better than the first and worse than the one before it.
    """
    first = baseline if baseline and baseline in models else next(iter(models), "")
    steps = [(first, model) for model in models if model != first]
    if steps:
        newest = steps[-1][1]
        before_it = models[: models.index(newest)][-1:]
        steps += [(model, newest) for model in before_it if model != first]
    return steps


def model_changes(
    answers: pl.DataFrame, order: Sequence[str], baseline: str | None, seed: int, unit: UnitOfEvidence
) -> pl.DataFrame:
    """Return the rows of model_changes.tsv: each model against an earlier one, tested as one family.

    `model_steps` chooses the comparisons, among the models in `order` that were asked.
    """
    answers = answers.filter(IS_PLAIN).with_columns(pl.col(pl.Categorical, pl.Enum).cast(str))
    asked = set(answers[MODEL].unique())
    steps = model_steps([model for model in order if model in asked], baseline)
    compared = [
        Comparison(MODEL, {**condition, MODEL: after}, {**condition, MODEL: before})
        for condition in conditions_in(answers)
        for before, after in steps
    ]
    pairs, empty = contrastive_pairs(answers), from_rows([], COLUMNS[MODEL_CHANGES])
    if pairs.is_empty() or not compared:
        return empty
    units = [side_by_side(pairs, one, "gap", GAP) for one in compared]
    units += [side_by_side(pairs, one, "lost", _LOST_IN_A_PAIR) for one in compared]
    units += [_queries_side_by_side(answers, one, "disclosed") for one in compared]
    rows = changes(pl.concat(units), _ROW, seed, unit)
    simulated = pl.col(MODEL).is_in(answers.filter("simulated")[MODEL].unique().implode())
    rows = pl.concat([empty, rows], how="diagonal_relaxed").with_columns(simulated=simulated)
    return rows.select(empty.columns)


def _queries_side_by_side(answers: pl.DataFrame, comparison: Comparison, measure: str) -> pl.DataFrame:
    """Return `side_by_side` for a measure of single queries, which covers all language pairs together."""
    units = side_by_side(answers.with_columns(confounded=False), comparison, measure, _OF_A_QUERY[measure])
    return units.with_columns(pl.lit(None, pl.String).alias(side) for side in PAIR)
