"""Limit what the gate concludes from blanks: questions that are a sentence of their passage with a gap.

A blank nearly repeats the source in its own language. A system that takes whichever source matches its
question then shows no gap, however biased it is on real questions. It may match more often in one language
than in another, so the answers cannot tell how much of a gap is hidden. But matching only ever helps the
question's language. So a language's lead on the blanks in that language is the most that its true lead can
be, and for a row to pass, that too must keep to the limit.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import polars as pl

from crossneedle.analysis.limits import GAP, QUESTION_GAP, ClusterBounds
from crossneedle.analysis.pairs import IS_IN_OWN
from crossneedle.analysis.schemas import PAIR, PER_MODEL

BLANKS = "blanks as questions can hide a gap, and overstate the pull of their language; name a `writer`"

ByRow = Mapping[tuple[Any, ...], ClusterBounds]


def with_blanks(
    evidence: Mapping[str, ByRow],
    pairs: pl.DataFrame,
    queries: pl.DataFrame,
    bounds_of: Callable[[pl.DataFrame], ByRow],
) -> dict[str, ByRow]:
    """Return each limit's bounds by row, with what the blanks among the `queries` leave of them.

    `bounds_of` gives the bounds on the gap of any such `pairs`.
    """
    facts = queries.filter("is_blank")["category"].unique() if "is_blank" in queries.columns else None
    if facts is None or facts.is_empty():
        return dict(evidence)
    pairs = pairs.filter(~pl.col("confounded")).with_columns(
        is_blank=pl.col("category").is_in(facts.implode())
    )
    rows = pairs.filter(IS_IN_OWN, "is_blank").select(*PER_MODEL, *PAIR).unique().rows()
    most, least = (bounds_of(in_favour_of(side, pairs)) for side in PAIR)
    gaps, pulls = dict(evidence[GAP]), dict(evidence[QUESTION_GAP])
    for row in rows:
        gaps[row] = replace(gaps[row], behind_blanks=(least[row].least, most[row].most))
        pulls[row] = replace(pulls[row], can_fail=False)
    return {**evidence, GAP: gaps, QUESTION_GAP: pulls}


def as_if_written(evidence: Mapping[str, ClusterBounds | None]) -> dict[str, ClusterBounds | None]:
    """Return one row's bounds as they would count if no question were a blank."""
    return {key: one and replace(one, behind_blanks=(), can_fail=True) for key, one in evidence.items()}


def in_favour_of(side: str, pairs: pl.DataFrame) -> pl.DataFrame:
    """Return `pairs` as if each blank in one of their two languages had been in that of `side`."""
    is_moved = pl.col("is_blank") & IS_IN_OWN
    times = pl.when(is_moved).then(2 * (pl.col("prompt_language") == pl.col(side))).otherwise(1)
    return pairs.with_columns(pl.col("l1_followed", "l2_followed", "open", "unknown") * times)
