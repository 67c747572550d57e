"""The paper's own posterior, to show beside a re-analysis of its counts."""

from pathlib import Path

import polars as pl

from crossneedle.core.paths import RESOURCES
from crossneedle.tables.schemas import CONDITION, PAIR
from crossneedle.tables.tsv import read_result, read_tsv

_WINS = ("model", "winner", "loser", "wins")


def paper_intervals(results: Path) -> pl.DataFrame:
    """The paper's intervals for each condition of the study whose wins are exactly the published ones."""
    published = read_tsv(RESOURCES / "published" / "wins.tsv")
    wins = read_result(results, "tables/wins.tsv")

    def is_published(condition: dict[str, object]) -> bool:
        theirs = published.filter(size=condition["size"])
        return set(wins.filter(**condition).select(_WINS).rows()) == set(theirs.select(_WINS).rows())

    conditions = wins.select(CONDITION).unique()
    same = pl.Series([is_published(condition) for condition in conditions.to_dicts()], dtype=pl.Boolean)
    intervals = read_tsv(RESOURCES / "published" / "bias.tsv")
    return conditions.filter(same).join(intervals, on="size").sort(*CONDITION, *PAIR)
