"""Record that a gate stopped a study early, and withhold from its tables what that spoils.

Such a study ends when its answers look decisive, so a test or an interval that is made for a fixed number of
facts errs more often than it says. A study that asked every query is whole: it has the results that it would
have had without `stop_early`, and gives them less often, so it makes no more false claims.
"""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import polars as pl
import polars.selectors as cs

from crossneedle.analysis.schemas import AGREEMENT, GATE

WHY_WITHHELD = "The gate stopped the study early, which spoils it. Run without `stop_early` to get it."
# Under this key in the metadata of answers.parquet, so that it cannot part from the answers.
_KEY = "crossneedle.early_stop"
# The gate's bounds hold however the study stops, and the agreement is of a sample that is drawn afterwards.
_UNSPOILT = (GATE, AGREEMENT)
_TESTS = cs.by_name("p", "z", "standard_error", "detectable", "rests_on_category", require_all=False)
_NUMBERS = _TESTS | cs.starts_with("p_") | cs.ends_with("_low", "_high")
_VERDICTS = cs.by_name("claimed", "disputed", "rests_on_unanswered", "could_vanish", require_all=False)


@dataclass(frozen=True)
class EarlyStop:
    """How far a study had come when its gate stopped it. Queries are counted over all its models."""

    facts: int
    facts_at_hand: int
    queries: int
    queries_at_hand: int

    @classmethod
    def of(cls, answers: pl.DataFrame, queries: pl.DataFrame) -> Self | None:
        """Return how many of the study's `queries` are among the `answers`, or None if no row lacks any."""
        own, every = (one.filter(haystack="bilingual_conflict") for one in (answers, queries))
        models = answers["model"].n_unique()
        if len(own) == models * len(every):
            return None
        return cls(
            own["category"].n_unique(), every["category"].n_unique(), len(answers), models * len(queries)
        )

    @classmethod
    def load(cls, results: Path) -> Self | None:
        """Return the stop of the study in this folder of results, or None if it is whole."""
        answers = results / "answers.parquet"
        if not answers.is_file():
            return None
        with answers.open("rb") as file:
            saved = pl.read_parquet_metadata(file).get(_KEY)
        return cls(**json.loads(saved)) if saved else None

    @property
    def metadata(self) -> dict[str, str]:
        """Return the metadata for answers.parquet that `load` reads."""
        return {_KEY: json.dumps(asdict(self))}


def without_inference(table: str, rows: pl.DataFrame) -> pl.DataFrame:
    """Return a stopped study's result table with its counts and estimates, and no test, interval or claim."""
    if table in _UNSPOILT:
        return rows
    return rows.with_columns(pl.when(False).then(_NUMBERS).name.keep(), _VERDICTS.as_expr() & False)
