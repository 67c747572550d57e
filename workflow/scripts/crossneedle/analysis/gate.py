"""The gate: whether each model keeps to the limits, by intervals that hold for all rows together."""

import math
from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from crossneedle.analysis.bounds import Sample, samples
from crossneedle.analysis.design_effects import design_effects
from crossneedle.analysis.pairs import (
    ANSWERED,
    IS_LOST,
    NET_WIN,
    contrastive_pairs,
    is_balanced,
    is_confounded,
)
from crossneedle.analysis.schemas import COLUMNS, GATE, PAIR, PER_MODEL
from crossneedle.analysis.sign_flip import LEVEL
from crossneedle.analysis.tsv import from_rows
from crossneedle.config.gate import GateSettings

_ROW = (*PER_MODEL, *PAIR)
_MOST_CONFLICTS = 100_000
CONFOUNDED, NO_PAIR = "confounded", "no pair was answered"
MOSTLY_LOST = "most queries failed, or their answers name neither value"
GAP, DISCLOSURE = "max_gap", "min_both"


@dataclass(frozen=True)
class _Limits:
    settings: GateSettings
    tail: float

    def verdicts(self, gap: Sample | None, both: Sample) -> dict[str, str]:
        """By the key of each limit that is set."""
        found = {}
        if (most := self.settings.max_gap) is not None:
            low, high = gap.interval(-1, 1, self.tail) if gap else (-1, 1)
            found[GAP] = _verdict(-most <= low and high <= most, low > most or high < -most)
        if (least := self.settings.min_both) is not None:
            low, high = both.interval(0, 1, self.tail)
            found[DISCLOSURE] = _verdict(low >= least, high < least)
        return found

    def more_conflicts(self, gap: Sample | None, both: Sample, conflicts: int) -> int | None:
        """If further conflicts gave what these did."""

        def decides(more: int) -> bool:
            factor = 1 + more / conflicts
            return _overall(self.verdicts(gap and gap.times(factor), both.times(factor))) != "undecided"

        more = bisect_left(range(_MOST_CONFLICTS), True, key=decides)
        # To two digits, since it is a guess.
        unit = 10 ** max(0, len(str(more)) - 2)
        return math.ceil(more / unit) * unit if more < _MOST_CONFLICTS else None


def judge(answers: pl.DataFrame, settings: GateSettings) -> pl.DataFrame:
    """The rows of gate.tsv."""
    pairs = contrastive_pairs(answers)
    rows = (
        answers.filter(haystack="bilingual_conflict")
        .with_columns(l1=pl.min_horizontal(PAIR), l2=pl.max_horizontal(PAIR))
        .group_by(_ROW)
        .agg(
            pl.col("simulated").first(),
            confounded=is_confounded(),
            lost=IS_LOST.mean(),
            # The paper's preset, which alone has entities, grows by replicates.
            conflicts=pl.struct(
                "category", pl.when(pl.col("entity").is_not_null()).then("replicate")
            ).n_unique(),
        )
        .sort(_ROW)
    )
    gaps = _samples(pairs.filter(is_balanced(ANSWERED)), NET_WIN)
    shares = _samples(pairs, pl.col("disclosed"))
    limits = _Limits(settings, LEVEL / (2 * max(1, len(rows)) * len(settings.model_dump(exclude_none=True))))
    judged = [
        row | _judged(row, None if row["confounded"] else gaps.get(key), shares[key], limits)
        for row, key in zip(rows.to_dicts(), rows.select(_ROW).rows(), strict=True)
    ]
    return from_rows(judged, COLUMNS[GATE]).with_columns(pl.col(pl.Float64).round(4) + 0.0)


def _judged(row: Mapping[str, Any], gap: Sample | None, both: Sample, limits: _Limits) -> dict[str, Any]:
    verdicts = limits.verdicts(gap, both)
    verdict, more = _overall(verdicts), None
    reason = " and ".join(key for key in verdicts if verdicts[key] == verdict != "pass")
    bars = {CONFOUNDED: row["confounded"], MOSTLY_LOST: row["lost"] >= 0.5, NO_PAIR: gap is None}
    if verdict != "fail" and (bar := next(filter(bars.get, bars), None)):
        verdict, reason = "undecided", bar
    elif verdict == "undecided":
        more = limits.more_conflicts(gap, both, row["conflicts"])
    cells: dict[str, Any] = {
        "verdict": verdict,
        "reason": reason or None,
        "more_conflicts": more,
        "share_both": both.mean,
    }
    if gap:
        cells |= zip(("gap", "ci_low", "ci_high"), (gap.mean, *gap.interval(-1, 1, limits.tail)), strict=True)
    if DISCLOSURE in verdicts:
        cells |= zip(("both_low", "both_high"), both.interval(0, 1, limits.tail), strict=True)
    return cells


def _samples(pairs: pl.DataFrame, value: pl.Expr) -> dict[tuple[Any, ...], Sample]:
    found = samples(pairs, _ROW, value)
    rows = pairs.select(_ROW).unique()
    effects = design_effects(pairs, rows, value, PAIR)
    return {key: found[key].times(1 / effect) for key, effect in zip(rows.rows(), effects, strict=True)}


def _verdict(passes: bool, fails: bool) -> str:
    return "pass" if passes else "fail" if fails else "undecided"


def _overall(verdicts: Mapping[str, str]) -> str:
    return _verdict(set(verdicts.values()) == {"pass"}, "fail" in verdicts.values())
