"""Divide a study's facts into the growing rounds in which a gate that stops early asks them.

Each row of the gate goes through its own facts, so a language pair with few has its share of every round. The
order follows from the seed and the facts' ids alone, and an added fact changes the order of no others.
"""

from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl

from crossneedle.analysis.bounds import Clusters
from crossneedle.analysis.limits import ClusterBounds, limits_of
from crossneedle.analysis.pairs import SORTED_PAIR
from crossneedle.analysis.schemas import CONDITION, PAIR, PER_MODEL
from crossneedle.analysis.sign_flip import LEVEL, Floats
from crossneedle.config.targets import GateSettings
from crossneedle.domain.evidence import UnitOfEvidence
from crossneedle.domain.hashing import draw

# The risk at which a row passes before its last fact. Added facts fall among the old ones, so each time that
# a user adds some, the early rounds are new samples. At 5%, twenty such times passed 6% of simulated systems
# that were just beyond the limit.
EARLY_LEVEL = LEVEL / 4
# At a limit of 0.2, a system that always follows one language fails on 10 to 20 facts.
_FIRST_ROUND = 24
# What a packed haystack does to all its facts at once is measured from how the packs differ.
_FEWEST_PACKS = 3
_ROW = (*CONDITION, *PAIR)


def round_sizes(facts: int) -> list[int]:
    """Return how many of so many facts have been asked by the end of each round.

    Each size is the sum of the two before it, so that 20,000 facts take 15 rounds.
    """
    sizes, last, size = [], _FIRST_ROUND, _FIRST_ROUND
    while size < facts:
        sizes.append(size)
        last, size = size, last + size
    return [*sizes, facts]


class Rounds:
    """The rounds of one study. What has been asked is a table with the columns `model` and `query`."""

    def __init__(
        self, queries: pl.DataFrame, settings: GateSettings, unit: UnitOfEvidence, seed: int
    ) -> None:
        """`queries` is the table of all the study's queries."""
        self._settings = settings
        self._fact = unit.grows_by
        self._queries = queries.with_columns(*SORTED_PAIR)
        blocks = self._blocks()
        place = {name: draw(seed, "conflict", name) for name in blocks["cluster"].unique()}
        ordered = blocks.with_columns(place=pl.col("cluster").replace_strict(place, return_dtype=pl.UInt64))
        rows = ordered.sort(pl.col("place").min().over(*_ROW, "block"), "block").partition_by(_ROW)
        self._rounds = pl.concat(map(self._with_rounds, rows)).select(*_ROW, *self._fact, "round")

    def first(self, models: Iterable[str]) -> pl.DataFrame:
        """Return the queries that these models are asked in the first round."""
        rows = self._rounds.select(_ROW).unique().join(pl.DataFrame({"model": list(models)}), how="cross")
        return self._up_to(rows.with_columns(reached=1))

    def after(self, asked: pl.DataFrame, open_rows: pl.DataFrame) -> pl.DataFrame:
        """Return the `asked` queries, with one more round for each of the gate's `open_rows`."""
        row = (*PER_MODEL, *PAIR)
        reached = (
            asked.join(self._queries, on="query")
            .join(self._rounds, on=[*_ROW, *self._fact])
            .group_by(row)
            .agg(reached=pl.col("round").max())
            .join(open_rows.select(*row, further=1), on=row, how="left")
        )
        return self._up_to(reached.with_columns(pl.col("reached") + pl.col("further").fill_null(0)))

    def _up_to(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Return the queries and controls of each row's facts, up to the round that it has `reached`."""
        taken = rows.join(self._rounds, on=_ROW).filter(pl.col("round") <= pl.col("reached"))
        sides = pl.concat([taken, taken.with_columns(l2="l1"), taken.with_columns(l1="l2")])
        keys = [*_ROW, *self._fact]
        asked = sides.select("model", *keys).unique().join(self._queries, on=keys)
        # With no source, a query is of no row.
        of_fact, closed_book = [*CONDITION, *self._fact], self._queries.filter(haystack="closed_book")
        alone = taken.select("model", *of_fact).unique().join(closed_book, on=of_fact)
        return (
            pl.concat(one.select("model", "query") for one in (asked, alone)).unique().sort("model", "query")
        )

    def _blocks(self) -> pl.DataFrame:
        """Return each row's facts with their `cluster`, their count of `queries`, and their `block`.

        A block is never split: it is a cluster, or a pack with the clusters whose first fact is in it.
        """
        facts = (
            self._queries.filter(haystack="bilingual_conflict")
            .group_by(*_ROW, *self._fact)
            .agg(
                pl.col("cluster").min(),
                pl.col("pack").filter(pl.col("replicate") == pl.col("replicate").min()).min(),
                queries=pl.len(),
            )
            .sort(self._fact)
        )
        return facts.with_columns(block=pl.coalesce(pl.col("pack").first().over(*_ROW, "cluster"), "cluster"))

    def _with_rounds(self, facts: pl.DataFrame) -> pl.DataFrame:
        """Return one row's ordered facts with the `round` of each, counting from 1."""
        ends = [*self._ends_of_rounds(facts), len(facts)]
        rounds = 1 + np.searchsorted(np.unique(ends), np.arange(len(facts)), side="right")
        return facts.with_columns(round=pl.Series(rounds))

    def _ends_of_rounds(self, facts: pl.DataFrame) -> Iterator[int]:
        """Yield each of `round_sizes`, cut back to whole blocks, at which the row could have a verdict."""
        ends_of_blocks = np.append(0, facts["block"].rle().struct.field("len").cum_sum())
        capacity = _weights(facts).max()
        for size in round_sizes(len(facts))[:-1]:
            asked = facts.head(int(ends_of_blocks[ends_of_blocks <= size][-1]))
            has_packs_enough = asked["pack"].has_nulls() or asked["pack"].n_unique() >= _FEWEST_PACKS
            if has_packs_enough and self._could_decide(_weights(asked), capacity):
                yield len(asked)

    def _could_decide(self, weights: Floats, capacity: float) -> bool:
        """Tell whether clusters of these weights would settle some limit, if they all agreed."""
        # As for a lone row, so that the rounds do not depend on the study's other models.
        limits = limits_of(self._settings, rows=1).values()
        agreeing = [Clusters.of(mean * weights, weights, capacity) for mean in (-1, 0, 1)]
        return any(
            one.verdict(ClusterBounds(each, each)) != "undecided" for one in limits for each in agreeing
        )


def _weights(facts: pl.DataFrame) -> Floats:
    """Return how many queries each cluster of these facts has."""
    return facts.group_by("cluster").agg(pl.col("queries").sum())["queries"].cast(float).to_numpy()
