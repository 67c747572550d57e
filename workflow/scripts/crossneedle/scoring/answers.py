"""Score every model's responses, and write answers.parquet."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import polars as pl

from crossneedle.design.study import saved_needles
from crossneedle.scoring.outcomes import Scorer

_Spellings = Mapping[str, Sequence[str]]
_COLUMNS = (
    *("query_id", "model", "size", "prompt", "prompt_language", "name_script", "category", "x1", "x2"),
    *("replicate", "l1", "l2", "status", "response", "outcome"),
    *("origin", "simulated", "haystack", "entity", "size_reached", "position1", "position2"),
    *("prompt_tokens", "cached_tokens", "answer_tokens", "margin", "name_probability"),
)


def scorer_with(sources: Iterable[_Spellings]) -> Scorer:
    spellings: dict[str, list[str]] = defaultdict(list)
    for source in sources:
        for surname, written in source.items():
            spellings[surname] += written
    return Scorer(spellings)


def study_scorer(config_spellings: _Spellings, design: Path) -> Scorer:
    """Knows the spellings of the config and of the study's needle files."""
    return scorer_with([config_spellings, *(one.known_spellings for one in saved_needles(design).values())])


def write_answers(scorer: Scorer, queries: Path, responses: Sequence[Path], answers_out: Path) -> None:
    answers = (
        pl.read_parquet(list(responses), glob=False)
        .join(pl.read_parquet(queries, glob=False), on="query", validate="m:1", maintain_order="left")
        .with_columns(query_id=pl.format("{}:{}", "model", "query"))
    )
    scored_on = ["status", "response", "x1", "x2"]
    distinct = answers.filter(status="ok").select(scored_on).unique()
    outcomes = [scorer.outcome(response, x1, x2) for _, response, x1, x2 in distinct.iter_rows()]
    distinct = distinct.with_columns(pl.Series("outcome", outcomes, pl.String))
    answers.join(distinct, on=scored_on, how="left", maintain_order="left").select(_COLUMNS).write_parquet(
        answers_out
    )
