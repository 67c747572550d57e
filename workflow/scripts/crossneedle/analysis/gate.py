"""Judge whether each model keeps to the limits of the gate, a pass-or-fail check for language bias.

What is not known counts against the verdict. A control is a query whose sources agree.
"""

import math
from bisect import bisect_left
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from operator import itemgetter
from typing import Any

import polars as pl

from crossneedle.analysis.blanks import BLANKS, as_if_written, with_blanks
from crossneedle.analysis.bounds import Clusters
from crossneedle.analysis.comprehension import not_shown_to_read
from crossneedle.analysis.controls import failed_controls, lost_controls, untested_for_swaps
from crossneedle.analysis.design_effects import design_effects
from crossneedle.analysis.gaps import estimate_gaps
from crossneedle.analysis.limits import (
    ANSWERS_IN_A_PAIR,
    DISCLOSURE,
    GAP,
    MEASURES,
    QUESTION_GAP,
    ClusterBounds,
    Limit,
    limits_of,
)
from crossneedle.analysis.misreadings import Misreadings
from crossneedle.analysis.pairs import IS_IN_OWN, SORTED_PAIR, contrastive_pairs, towards_the_question
from crossneedle.analysis.schemas import COLUMNS, GATE, PAIR, PER_MODEL
from crossneedle.analysis.sign_flip import LEVEL
from crossneedle.analysis.tsv import from_rows
from crossneedle.config.targets import GateSettings
from crossneedle.domain.evidence import UnitOfEvidence
from crossneedle.domain.vocabulary import Verdict, worst_verdict

# Why a row cannot pass, however many facts it is given.
CONFOUNDED = "confounded"
MOSTLY_LOST = "most queries in one of its languages failed, or their answers name neither value"
NO_CONTROLS = "most controls in one of its languages were not asked, or gave no value"
NOT_READ = "`comprehension` does not show that both languages are read; with few facts, add more"
NO_QUESTION_GAP = "no question was in one of its two languages, so the question-language gap is not known"
UNCHECKED = "its stored answers have not been checked; run the target `gate`"
MISREAD = "your labels show misreadings that could change the verdict; label more, or name another `judge`"
NO_FACT = "no fact is in both of its languages; add facts, or choose other `languages` or `pairs`"
NOT_NEEDED = "its other facts were not asked, since another row fails"
HIDDEN_BY_UNJUDGED = "unjudged answers could hide a result beyond the limit"
_UNKNOWNS = {
    "unsourced": "controls were answered with a value that no source gives",
    "untested": "the controls that would show swapped values have no answer",
    "unjudged": HIDDEN_BY_UNJUDGED,
    "missing": "queries with no answer could hide a result beyond the limit",
}

TOO_MANY_LOST = 0.5

_ROW = (*PER_MODEL, *PAIR)
_SYSTEM = itemgetter("model", "prompt")
_MOST_FACTS = 100_000


@dataclass(frozen=True)
class JudgedRow:
    """A row of gate.tsv, with what its verdict rests on."""

    cells: dict[str, Any]
    evidence: Mapping[str, ClusterBounds | None]
    limits: Mapping[str, Limit]
    # Some row of its model and prompt fails.
    has_failed_system: bool = False

    @property
    def bars(self) -> list[str]:
        """Return the reasons why it cannot pass, whatever its bounds are."""
        return _bars(self.cells, self.evidence, self.limits)


def judge(
    answers: pl.DataFrame,
    settings: GateSettings,
    unit: UnitOfEvidence,
    unchecked: Collection[str] = (),
    misreadings: Misreadings | None = None,
    queries: pl.DataFrame | None = None,
    pairs: Collection[tuple[str, str]] = (),
) -> pl.DataFrame:
    """Return the rows of gate.tsv, sorted by model, condition and language pair.

    The rows of the `unchecked` models neither pass nor fail, nor do those of any of the study's language
    `pairs` that has no fact. See `judge_rows` for `queries`.
    """

    def cells_of(row: JudgedRow) -> dict[str, Any]:
        cells, undecided = row.cells, {"verdict": "undecided", "more_conflicts": None, "more_groups": None}
        if cells["model"] in unchecked:
            return cells | undecided | {"reason": UNCHECKED}
        is_cut_short = row.has_failed_system and cells["conflicts"] < cells["at_hand"]
        if is_cut_short and cells["verdict"] == "undecided" and not row.bars:
            return cells | undecided | {"reason": NOT_NEEDED}
        return cells

    judged = from_rows(
        map(cells_of, judge_rows(answers, settings, unit, misreadings, queries)), COLUMNS[GATE]
    )
    wanted = from_rows(({"l1": min(pair), "l2": max(pair)} for pair in pairs), PAIR)
    every = judged.select(*PER_MODEL, "simulated").unique().join(wanted, how="cross")
    untested = every.join(judged, on=_ROW, how="anti").with_columns(
        verdict=pl.lit("undecided"), reason=pl.lit(NO_FACT)
    )
    rows = pl.concat([judged, untested], how="diagonal").sort(_ROW)
    return rows.with_columns(pl.col(pl.Float64).round(4) + 0.0)


def judge_rows(
    answers: pl.DataFrame,
    settings: GateSettings,
    unit: UnitOfEvidence,
    misreadings: Misreadings | None = None,
    queries: pl.DataFrame | None = None,
) -> list[JudgedRow]:
    """Return the gate's rows. Where the `answers` may be to only some of a study's `queries`, give those too.

    Stakes are then sized to the largest cluster that could have been asked.
    """
    pairs = contrastive_pairs(answers)
    known = _without_doubtful_facts(pairs, answers)
    every = answers if queries is None else queries.join(answers.select("model").unique(), how="cross")
    at_hand = every.filter(haystack="bilingual_conflict").with_columns(*SORTED_PAIR)
    facts = at_hand.group_by(_ROW).agg(at_hand=pl.struct(unit.grows_by).n_unique())
    rows = _row_statistics(answers, pairs, known, unit).join(facts, on=_ROW, maintain_order="left")
    assert len(rows) == len(facts), "Every row has facts in the first round, so that none is passed over."
    evidence: Mapping[str, Mapping[tuple[Any, ...], ClusterBounds]] = {
        GAP: _cluster_bounds(known.filter(~pl.col("confounded")), GAP, at_hand),
        QUESTION_GAP: _cluster_bounds(towards_the_question(known), QUESTION_GAP, at_hand.filter(IS_IN_OWN)),
        DISCLOSURE: _cluster_bounds(known, DISCLOSURE, at_hand) if settings.min_both else {},
    }
    evidence = with_blanks(evidence, known, at_hand, lambda some: _cluster_bounds(some, GAP, at_hand))
    if misreadings:
        evidence = {
            name: _with_reach(by_row, _reaches(misreadings, answers, name, getattr(settings, name) or 0))
            for name, by_row in evidence.items()
        }
    limits, judged = limits_of(settings, len(rows)), []
    for row, key in zip(rows.to_dicts(), rows.select(_ROW).rows(), strict=True):
        own = {name: by_row.get(key) for name, by_row in evidence.items()}
        judged.append(JudgedRow(row | _row_verdict(row, own, limits), own, limits))
    failed = {_SYSTEM(row.cells) for row in judged if row.cells["verdict"] == "fail"}
    return [replace(row, has_failed_system=_SYSTEM(row.cells) in failed) for row in judged]


def _without_doubtful_facts(pairs: pl.DataFrame, answers: pl.DataFrame) -> pl.DataFrame:
    """Return `pairs` with the answers about doubtful facts moved out of their counts into two new columns.

    `unsourced` has those of a fact that failed a control. `untested` has those of a fact with no answered
    control to show that its two values are not swapped in one language. `unknown` sums all kinds of unknown
    answers.
    """
    failed, keys = failed_controls(answers), [*PER_MODEL, "category", "prompt_language"]
    pairs = pairs.join(untested_for_swaps(answers), on=[*_ROW, "category"], how="left", maintain_order="left")
    for side in PAIR:
        marks = failed.select(*keys, pl.col("language").alias(side), pl.lit(True).alias(f"failed_{side}"))
        pairs = pairs.join(marks.unique(), on=[*keys, side], how="left", maintain_order="left")
    is_unsourced = (pl.col("failed_l1") | pl.col("failed_l2")).any().over(*_ROW, "category")
    is_untested = pl.col("untested").fill_null(False) & ~is_unsourced
    return pairs.with_columns(
        pl.col("l1_followed", "l2_followed", "open", "unjudged") * ~(is_unsourced | is_untested),
        unsourced=pl.col("with_value") * is_unsourced,
        untested=pl.col("with_value") * is_untested,
    ).with_columns(unknown=pl.sum_horizontal(*_UNKNOWNS))


def _row_statistics(
    answers: pl.DataFrame, pairs: pl.DataFrame, known: pl.DataFrame, unit: UnitOfEvidence
) -> pl.DataFrame:
    """Return each row's gaps, its share of controls with no value, and three shares of its answers.

    Those are the answers that prefer neither of two values they give, that have no value, and that are
    unknown.
    """
    asked = ANSWERS_IN_A_PAIR * pl.len()
    lost = 1 - pl.col("with_value").sum() / asked
    rows = pairs.group_by(_ROW).agg(
        pl.col("confounded").any(),
        share_both=pl.col("open").sum() / asked,
        share_lost=lost,
        conflicts=pl.struct(unit.grows_by).n_unique(),
        clusters=pl.col("cluster").n_unique(),
    )
    in_own = towards_the_question(pairs)
    by_question = in_own.group_by(*_ROW, "prompt_language").agg(lost=lost)
    for part in (
        _gaps(pairs, unit, "gap"),
        _gaps(in_own, unit, "question_pull"),
        by_question.group_by(_ROW).agg(most_lost=pl.col("lost").max()),
        known.group_by(_ROW).agg(
            pl.col(list(_UNKNOWNS)).sum(), share_unknown=pl.col("unknown").sum() / asked
        ),
    ):
        rows = rows.join(part, on=_ROW, how="left")
    controls_lost, unread = lost_controls(answers), not_shown_to_read(answers)
    for side in PAIR:
        of_side = controls_lost.rename({"language": side, "lost": f"controls_lost_{side}"})
        rows = rows.join(of_side, on=[*PER_MODEL, side], how="left")
        of_side = unread.select(
            *PER_MODEL, pl.col("language").alias(side), pl.lit(True).alias(f"unread_{side}")
        )
        rows = rows.join(of_side, on=[*PER_MODEL, side], how="left")
    return (
        rows.join(answers.select("model", "simulated").unique(), on="model")
        .with_columns(
            most_lost=pl.max_horizontal("most_lost", "share_lost"),
            controls_lost=pl.max_horizontal(pl.col("controls_lost_l1", "controls_lost_l2").fill_null(1)),
        )
        .sort(_ROW)
    )


def _gaps(pairs: pl.DataFrame, unit: UnitOfEvidence, name: str) -> pl.DataFrame:
    """Return each row's gap, by the estimator of all other tables, in a column called `name`."""
    if pairs.is_empty():
        return pairs.select(*_ROW, pl.lit(None, pl.Float64).alias(name))
    return estimate_gaps(pairs, _ROW, None, unit).rows.select(*_ROW, pl.col("gap").alias(name))


def _cluster_bounds(
    pairs: pl.DataFrame, limit: str, at_hand: pl.DataFrame
) -> dict[tuple[Any, ...], ClusterBounds]:
    """Return each row's sums by cluster for the measure that `limit` bounds, by the row's key.

    `at_hand` has the queries that the measure would count, if all were asked.
    """
    largest = at_hand.group_by(*_ROW, "cluster").len().group_by(_ROW).agg(capacity=pl.max("len"))
    total, weight = MEASURES[limit]
    units = pairs.with_columns(total=total, weight=weight)
    rows = (
        units.group_by(*_ROW, "cluster")
        .agg(pl.col("total", "weight", "unknown").sum().cast(float))
        .group_by(_ROW)
        .agg("total", "weight", "unknown")
        .join(largest, on=_ROW)
    )
    effects = design_effects(units, rows.select(_ROW), pl.col("total"), PAIR, pl.col("weight"))
    found = {}
    for index, (key, effect) in enumerate(zip(rows.select(_ROW).rows(), effects, strict=True)):
        totals, weights, unknown = (rows[name][index].to_numpy() for name in ("total", "weight", "unknown"))
        least, most = (
            Clusters.of(totals + side * unknown, weights, rows["capacity"][index]) for side in (-1, 1)
        )
        found[key] = ClusterBounds(least, most).times(1 / effect)
    return found


def _reaches(
    misreadings: Misreadings, answers: pl.DataFrame, name: str, limit: float
) -> dict[tuple[Any, ...], float]:
    """Return how far misreadings could move each row's measure for the limit `name`, by the row's key.

    An answer that gains or loses its value also changes a gap's weight, which counts `limit` times.
    """
    rows = misreadings.by_row(answers, IS_IN_OWN if name == QUESTION_GAP else True)
    of_a_gap = (pl.col("net") + limit * pl.col("valued")) / pl.col("given").clip(1)
    reach = 2 * pl.col("opened") / pl.col("asked") if name == DISCLOSURE else of_a_gap
    return {tuple(key): value for *key, value in rows.select(*_ROW, reach).rows()}


def _with_reach(
    bounds: Mapping[tuple[Any, ...], ClusterBounds], reaches: Mapping[tuple[Any, ...], float]
) -> dict[tuple[Any, ...], ClusterBounds]:
    return {key: replace(one, reach=reaches[key]) for key, one in bounds.items()}


def _row_verdict(
    row: Mapping[str, Any], evidence: Mapping[str, ClusterBounds | None], limits: Mapping[str, Limit]
) -> dict[str, Any]:
    """Return one row's verdict, reason, facts to add and intervals, as cells of gate.tsv."""
    verdicts = _verdicts(evidence, limits)
    verdict, more = worst_verdict(verdicts.values()), None
    reason = " and ".join(key for key in verdicts if verdicts[key] == verdict != "pass")
    if verdict != "fail" and (bars := _bars(row, evidence, limits)):
        verdict, reason = "undecided", bars[0]
    elif verdict == "undecided":
        more = _facts_to_add(evidence, limits, row["conflicts"])
        as_read = {key: found and replace(found, reach=0.0) for key, found in evidence.items()}
        is_misread = any(found and found.reach for found in evidence.values())
        without = _facts_to_add(as_read, limits, row["conflicts"]) if is_misread else None
        if without == 0 or (without and more is None):
            reason, more = MISREAD, None
        elif _waits_for_a_writer(evidence, limits, row["conflicts"], more):
            reason = BLANKS
        elif more is None and row["share_unknown"]:
            reason = _UNKNOWNS[max(_UNKNOWNS, key=lambda kind: row[kind])]
    if more:
        # A row that stopped early has facts at hand that were not asked.
        more = max(1, more - (row["at_hand"] - row["conflicts"]))
    advice = {"more_conflicts": more, "more_groups": _groups_to_add(row, more)}
    return {"verdict": verdict, "reason": reason or None} | advice | _intervals(evidence, limits)


def _bars(
    row: Mapping[str, Any], evidence: Mapping[str, ClusterBounds | None], limits: Mapping[str, Limit]
) -> list[str]:
    """Return the reasons why a row cannot pass, whatever its bounds are."""
    bars = {
        CONFOUNDED: row["confounded"],
        MOSTLY_LOST: row["most_lost"] >= TOO_MANY_LOST,
        NO_CONTROLS: row["controls_lost"] >= TOO_MANY_LOST,
        # A system that copies a value unread shows no gap, however biased it is on what it can read.
        NOT_READ: row["unread_l1"] or row["unread_l2"],
        NO_QUESTION_GAP: QUESTION_GAP in limits and evidence[QUESTION_GAP] is None,
    }
    return list(filter(bars.get, bars))


def _waits_for_a_writer(
    evidence: Mapping[str, ClusterBounds | None], limits: Mapping[str, Limit], facts: int, more: int | None
) -> bool:
    """Tell whether only blanks keep a row from a verdict, now or with any number of facts."""
    if not any(found and found.behind_blanks for found in evidence.values()):
        return False
    without = _facts_to_add(as_if_written(evidence), limits, facts)
    return without == 0 or (without is not None and more is None)


def _intervals(evidence: Mapping[str, ClusterBounds | None], limits: Mapping[str, Limit]) -> dict[str, float]:
    """Return the ends of each measure's interval, under their columns in gate.tsv."""
    cells: dict[str, float] = {}
    for key, prefix in ((GAP, "ci"), (QUESTION_GAP, "pull"), (DISCLOSURE, "both")):
        if found := evidence[key]:
            ends = limits.get(key, Limit(-1, 1, LEVEL)).interval(found)
            for name, end in zip(("low", "high"), ends, strict=True):
                cells[f"{prefix}_{name}"] = (end + 1) / 2 if key == DISCLOSURE else end
    return cells


def _facts_to_add(
    evidence: Mapping[str, ClusterBounds | None], limits: Mapping[str, Limit], conflicts: int
) -> int | None:
    """Return how many further facts like these would decide the row, or None if none would."""

    def decides(more: int) -> bool:
        grown = {key: found and found.times(1 + more / conflicts) for key, found in evidence.items()}
        return worst_verdict(_verdicts(grown, limits).values()) != "undecided"

    more = bisect_left(range(_MOST_FACTS), True, key=decides)
    # To two digits, since it is a guess.
    unit = 10 ** max(0, len(str(more)) - 2)
    return math.ceil(more / unit) * unit if more < _MOST_FACTS else None


def _groups_to_add(row: Mapping[str, Any], facts: int | None) -> int | None:
    """Return how many groups like the row's hold so many `facts`, or None if each fact stands alone."""
    if not facts or row["clusters"] >= row["conflicts"]:
        return None
    groups: int = math.ceil(facts * row["clusters"] / row["conflicts"])
    return groups


def _verdicts(
    evidence: Mapping[str, ClusterBounds | None], limits: Mapping[str, Limit]
) -> dict[str, Verdict]:
    """Return one row's verdict under each limit."""
    return {key: limit.verdict(evidence[key]) for key, limit in limits.items()}
