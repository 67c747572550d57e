"""Limit what the gate concludes from blanks: questions that are a sentence of their passage with a gap.

A blank nearly repeats the source in its own language. A system that takes whichever source matches its
question then shows no gap, however biased it is on real questions. An answer that follows the other source
cannot come from such a match. So to pass, a row must also pass without the answers that follow their
question's language, and with those others counted twice. If no answer comes from matching, that is the same
gap, and needs no more facts. If some do, it is the gap of the rest.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import polars as pl

from crossneedle.analysis.limits import GAP, QUESTION_GAP, ClusterBounds
from crossneedle.analysis.schemas import PAIR, PER_MODEL

BLANKS = "blanks as questions can hide a gap, and overstate the pull of their language; name a `writer`"
# Where most answers come from matching, the few others may be mere slips, which say nothing of a bias.
_MOST_MATCHED = 0.5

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
    in_own = pl.any_horizontal(pl.col(PAIR) == pl.col("prompt_language"))
    rows = pairs.filter(in_own, "is_blank").select(*PER_MODEL, *PAIR).unique().rows()
    most, least = (bounds_of(against_the_question(pairs, unknown_for=side)) for side in PAIR)
    gaps, pulls = dict(evidence[GAP]), dict(evidence[QUESTION_GAP])
    for row in rows:
        gaps[row] = replace(gaps[row], unmatched=(least[row].least, most[row].most))
        pulls[row] = replace(pulls[row], can_fail=False)
    return {**evidence, GAP: gaps, QUESTION_GAP: pulls}


def is_mostly_matched(gap: ClusterBounds | None) -> bool:
    """Tell whether most of a row's answers seem to come from matching a blank with its source."""
    return gap is not None and gap.unmatched_share < 1 - _MOST_MATCHED


def as_if_written(evidence: Mapping[str, ClusterBounds | None]) -> dict[str, ClusterBounds | None]:
    """Return one row's bounds as they would count if no question were a blank."""
    return {key: found and replace(found, unmatched=None, can_fail=True) for key, found in evidence.items()}


def against_the_question(pairs: pl.DataFrame, unknown_for: str) -> pl.DataFrame:
    """Return `pairs` without the answers that follow a blank's language, and with twice their opposites.

    All unknown answers are first put on the side `unknown_for`.
    """

    def counted(side: str, other: str) -> pl.Expr:
        followed = pl.col(f"{side}_followed") + (pl.col("unknown") if side == unknown_for else 0)
        in_own, in_other = (
            pl.col("is_blank") & (pl.col("prompt_language") == pl.col(one)) for one in (side, other)
        )
        return pl.when(in_own).then(0).when(in_other).then(2 * followed).otherwise(followed)

    return pairs.with_columns(l1_followed=counted("l1", "l2"), l2_followed=counted("l2", "l1"), unknown=0)
