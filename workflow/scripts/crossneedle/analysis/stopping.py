"""Decide, after a round of facts, which rows of the gate need more.

The bounds of `gate.judge` hold however often they are read. Its bars, as on lost answers, are plain shares,
which luck could clear in some round, so here they must be cleared by such bounds too.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import polars as pl

from crossneedle.analysis.bounds import Clusters
from crossneedle.analysis.controls import counted_controls
from crossneedle.analysis.gate import MOSTLY_LOST, NO_CONTROLS, NOT_READ, TOO_MANY_LOST, JudgedRow, judge_rows
from crossneedle.analysis.limits import ClusterBounds, Limit
from crossneedle.analysis.misreadings import Misreadings
from crossneedle.analysis.pairs import IS_LOST, SORTED_PAIR
from crossneedle.analysis.rounds import EARLY_LEVEL
from crossneedle.analysis.schemas import PAIR, PER_MODEL
from crossneedle.analysis.sign_flip import LEVEL
from crossneedle.analysis.tsv import from_rows
from crossneedle.config.targets import GateSettings
from crossneedle.domain.evidence import UnitOfEvidence

_ROW = (*PER_MODEL, *PAIR)
# A row is given up once it is barred and surely loses more than this share. No number of facts would show
# that a system which loses exactly half loses more than half.
_HOPELESSLY_LOST = 0.4
# The other bars follow from the design, and hold for any facts.
_BARS_ON_SHARES = (MOSTLY_LOST, NO_CONTROLS, NOT_READ)


def open_rows(
    answers: pl.DataFrame,
    settings: GateSettings,
    unit: UnitOfEvidence,
    queries: pl.DataFrame,
    misreadings: Misreadings | None = None,
) -> pl.DataFrame:
    """Return the model, condition and language pair of each row that more of the `queries` may decide.

    Each model and prompt has a verdict of its own, which one failing row settles.
    """
    rows = judge_rows(answers, settings, unit, misreadings, queries)
    losses = _Losses(answers, queries)
    wanting = (one.cells for one in rows if not one.has_failed_system and not _is_settled(one, losses))
    return from_rows(wanting, _ROW)


class _Losses:
    """The shares of lost answers and controls that can bar a row, each by cluster, from -1 (none) to 1."""

    def __init__(self, answers: pl.DataFrame, queries: pl.DataFrame) -> None:
        self._capacity = queries.select(pl.col("category").n_unique().over("cluster").max()).item()
        conflicts = answers.filter(haystack="bilingual_conflict").with_columns(*SORTED_PAIR, lost=IS_LOST)
        self._in_all = self._by(conflicts, _ROW)
        self._by_question = self._by(conflicts, (*_ROW, "prompt_language"))
        self._controls = self._by(counted_controls(answers), (*PER_MODEL, "l1"))

    def of(self, row: Mapping[str, Any]) -> Iterator[Clusters]:
        """Yield a row's shares: of all its answers, and of its questions and controls in each language."""
        key, system = (tuple(row[name] for name in names) for names in (_ROW, PER_MODEL))
        yield self._in_all[key]
        for language in (row[side] for side in PAIR):
            own = self._by_question.get((*key, language)), self._controls.get((*system, language))
            yield from filter(None, own)

    def _by(self, answers: pl.DataFrame, keys: Sequence[str]) -> dict[tuple[Any, ...], Clusters]:
        """Return the clusters of the column `lost` for each distinct key. Each fact weighs 1."""
        facts = pl.col("category").n_unique().cast(float)
        sums = answers.group_by(*keys, "cluster").agg(
            total=(2 * pl.col("lost").mean() - 1) * facts, weight=facts
        )
        return {
            key: Clusters.of(own["total"].to_numpy(), own["weight"].to_numpy(), self._capacity)
            for key, own in sums.partition_by(keys, as_dict=True).items()
        }


def _is_settled(row: JudgedRow, losses: _Losses) -> bool:
    """Tell whether a row surely passes, or else surely cannot and is not on its way to failing."""
    shares = list(losses.of(row.cells))
    measured = [(limit, found) for key, limit in row.limits.items() if (found := row.evidence[key])]
    to_pass = [(limit, each) for limit, found in measured for each in found.to_pass()]
    if row.cells["verdict"] == "pass":
        is_clear = all(share.is_below(2 * TOO_MANY_LOST - 1, LEVEL) for share in shares)
        return is_clear and all(limit.is_kept(each, EARLY_LEVEL) for limit, each in to_pass)
    is_mostly_lost = any(share.is_above(2 * _HOPELESSLY_LOST - 1, LEVEL) for share in shares)
    lacks_controls = row.cells["controls_lost_l1"] is None or row.cells["controls_lost_l2"] is None
    is_barred = any(is_mostly_lost or bar not in _BARS_ON_SHARES for bar in row.bars)
    cannot_pass = is_barred or lacks_controls or any(_is_out_of_reach(*each) for each in to_pass)
    growth = row.cells["at_hand"] / row.cells["conflicts"]
    return cannot_pass and all(limit.verdict(found.times(growth)) != "fail" for limit, found in measured)


def _is_out_of_reach(limit: Limit, evidence: ClusterBounds) -> bool:
    """Tell whether what is unknown or misread is sure to keep a mean from being shown within its limit."""
    floor, ceiling, level = limit.floor + evidence.reach, limit.ceiling - evidence.reach, limit.failing_level
    if floor >= 1 or (limit.ceiling < 1 and floor >= ceiling):
        return True
    is_too_high = limit.ceiling < 1 and evidence.most.is_above(ceiling, level)
    return bool(is_too_high or evidence.least.is_below(floor, level))
