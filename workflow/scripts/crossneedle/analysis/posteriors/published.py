"""Find the paper's own posterior intervals, to show beside a re-analysis of its counts."""

from collections.abc import Mapping
from pathlib import Path

import polars as pl

from crossneedle.analysis.factors import conditions_in
from crossneedle.analysis.schemas import PAIR
from crossneedle.analysis.tsv import from_rows, read_result, read_tsv
from crossneedle.domain.factors import CONDITION
from crossneedle.io.files import RESOURCES

_WINS = ("model", "winner", "loser", "wins")


def paper_intervals(results: Path) -> pl.DataFrame:
    """Return the paper's intervals for each condition whose wins are exactly the published ones."""
    published = read_tsv(RESOURCES / "published" / "wins.tsv")
    wins = read_result(results, "tables/wins.tsv")

    def is_published(condition: Mapping[str, object]) -> bool:
        theirs = published.filter(size=condition["size"])
        return set(wins.filter(**condition).select(_WINS).rows()) == set(theirs.select(_WINS).rows())

    same = from_rows(filter(is_published, conditions_in(wins)), CONDITION)
    return same.join(read_tsv(RESOURCES / "published" / "bias.tsv"), on="size").sort(*CONDITION, *PAIR)
