"""Decide what a cure or a newer model gains and what it harms, from the changes that were measured.

A cure is a prompt that is meant to lessen the bias. A gap is one language's lead over another.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import polars as pl

from crossneedle.analysis.findings import (
    MANY_UNJUDGED,
    Finding,
    finding_of,
    findings_in,
    shift,
    unjudged_share,
)

Record = Mapping[str, Any]
# What a change amounts to. It is empty where none is shown.
Effect = Literal["better", "worse", "reversed", "may be reversed", "may be due to lost answers", ""]

_OF_A_SHIFT: dict[str, Effect] = {
    "narrows": "better",
    "widens": "worse",
    "reverses": "reversed",
    "may reverse": "may be reversed",
}
_HARMS: tuple[Effect, ...] = ("worse", "reversed", "may be reversed")


@dataclass(frozen=True)
class MeasuredChange:
    """One row of cures.tsv or model_changes.tsv: a measure before and after, and what its change means."""

    finding: Finding
    before: float
    after: float
    effect: Effect

    @property
    def measure(self) -> str:
        """Return the name of what was measured, such as "gap" or "lost"."""
        return str(self.finding.row["measure"])

    @property
    def size(self) -> float:
        """Return how far the measure moved, in either direction."""
        return abs(self.after - self.before)

    def facing(self, language: str) -> Self:
        """Return the same change with `language` as l1. A measure other than the gap has no sides."""
        if self.measure != "gap" or language == self.finding.l1:
            return self
        return replace(self, finding=self.finding.flipped(), before=-self.before, after=-self.after)

    def leader_first(self) -> Self:
        """Return the same change with the leading language as l1.

        That is the leader after the change if the gap grew without reversing, and else the leader before it.
        """
        grew = abs(self.after) > abs(self.before) and self.effect != "reversed"
        return self.facing(self.finding.l2) if (self.after if grew else self.before) < 0 else self


@dataclass(frozen=True)
class Tradeoff:
    """The measured changes from a baseline prompt or model, for one model under one prompt."""

    model: str
    prompt: str
    baseline: str
    changes: tuple[MeasuredChange, ...] = ()
    # The language pairs of which nothing can be said, since too many answers are lost or unjudged.
    unknown_pairs: tuple[tuple[str, str], ...] = ()

    def of(self, measure: str, *effects: Effect) -> list[MeasuredChange]:
        """Return the changes of `measure`, the largest first. If `effects` are given, only those count."""
        own = (one for one in self.changes if one.measure == measure)
        chosen = (one.leader_first() for one in own if one.effect in effects or not effects)
        return sorted(chosen, key=lambda change: -change.size)

    @property
    def harmed_gaps(self) -> list[MeasuredChange]:
        """Return the gaps that widen, reverse or may reverse, the largest change first."""
        return self.of("gap", *_HARMS)

    @property
    def pair_count(self) -> int:
        """Return how many language pairs were compared, with those that have no gap on one side."""
        return len({one.finding.pair for one in self.of("gap")} | set(map(frozenset, self.unknown_pairs)))

    @property
    def gain(self) -> tuple[float, float]:
        """Return how much the gaps narrow in all, and how much more is disclosed, as far as it is shown."""
        narrowed = sum(abs(one.before) - abs(one.after) for one in self.of("gap", "better"))
        return narrowed, sum(one.size for one in self.of("disclosed", "better"))


def tradeoffs(rows: pl.DataFrame, claims: pl.DataFrame, factor: str) -> list[Tradeoff]:
    """Group one condition's rows of model_changes.tsv, or one baseline's of cures.tsv, keeping their order.

    `factor` is what differs from the baseline: "model" or "prompt". `claims` has the rows of claims.tsv for
    both sides, which count the answers behind each gap. Confounded language pairs are left out.
    """
    counts: dict[tuple[str, str], dict[tuple[str, str], Record]] = {}
    for row in claims.filter(~pl.col("confounded")).to_dicts():
        counts.setdefault((row["model"], row["prompt"]), {})[row["l1"], row["l2"]] = row
    groups = rows.filter(~pl.col("confounded")).group_by("model", "prompt", "baseline", maintain_order=True)
    found = []
    for (model, prompt, baseline), own in groups:
        before = counts.get((baseline, prompt) if factor == "model" else (model, baseline), {})
        after = counts.get((model, prompt), {})
        shown = own.filter("claimed")
        loses_more = set(shown.filter(measure="lost").select("l1", "l2").rows())
        changes = (
            MeasuredChange(
                finding_of(row), row["baseline_mean"], row["mean"], _effect(row, before, after, loses_more)
            )
            for row in own.to_dicts()
        )
        changed = set(shown.filter(measure="gap").select("l1", "l2").rows())
        unknown = (
            pair
            for pair in before
            if pair in after and pair not in changed and _has_too_few_judged(before[pair], after[pair])
        )
        found.append(Tradeoff(str(model), str(prompt), str(baseline), tuple(changes), tuple(unknown)))
    return found


def grown_question_gap(rows: pl.DataFrame, old: str, new: str) -> Finding | None:
    """Return model `new`'s gap towards the question's language, if it is clearly larger than `old`'s.

    `rows` are of question_pull.tsv. Clearly larger means that the two intervals, in absolute value, do not
    overlap. A model that trades a favourite language for whichever the question is in has no gap between
    languages, and still chooses by language.
    """
    by_model = {finding.model: finding for finding in findings_in(rows)}
    if old not in by_model or new not in by_model:
        return None
    is_larger = by_model[new].favoured_first().ci_low > by_model[old].reach
    return by_model[new] if is_larger else None


def helpful_cures(tried: Iterable[Tradeoff]) -> list[Tradeoff]:
    """Return each prompt that helps some model and harms no model's gap, with the model that it helps most.

    A prompt helps if it narrows a gap or discloses more. The best comes first: it narrows the gaps most over
    all models, or else discloses most, or else takes the fewest tokens.
    """
    by_prompt: dict[str, list[Tradeoff]] = {}
    for one in tried:
        by_prompt.setdefault(one.prompt, []).append(one)

    def merit(own: list[Tradeoff]) -> tuple[float, ...]:
        tokens = sum(change.after for one in own for change in one.of("tokens"))
        return (*map(sum, zip(*(one.gain for one in own), strict=True)), -tokens)

    helpful = (
        own
        for own in by_prompt.values()
        if any(any(one.gain) for one in own) and not any(one.harmed_gaps for one in own)
    )
    return [max(own, key=lambda one: one.gain) for own in sorted(helpful, key=merit, reverse=True)]


def _effect(
    row: Record,
    before: Mapping[tuple[str, str], Record],
    after: Mapping[tuple[str, str], Record],
    loses_more: Collection[tuple[Any, ...]],
) -> Effect:
    """Return what a row's change amounts to.

    `before` and `after` have the rows of claims.tsv by language pair. `loses_more` has the pairs in which a
    change in lost answers is shown, and (None, None) if one is shown for all pairs together.
    """
    if not row["claimed"]:
        return ""
    if row["measure"] != "gap":
        rose = row["mean"] > row["baseline_mean"]
        return "better" if rose == (row["measure"] == "disclosed") else "worse"
    effect, pair = _OF_A_SHIFT[shift(row)], (row["l1"], row["l2"])
    # From this pair's own answers. A share of all queries would be thinned by controls and by other pairs.
    further = 1 - after[pair]["with_value"] / before[pair]["with_value"]
    if effect == "better" and _losses_explain(row, further, pair in loses_more or (None, None) in loses_more):
        return "may be due to lost answers"
    return effect


def _losses_explain(gap: Record, further: float, is_shown: bool) -> bool:
    """Tell whether a gap's fall could vanish if the further lost answers had all followed the old leader.

    `further` is their share of the baseline's answers with a value. Where the rise in lost answers
    `is_shown`, it need only explain the smallest fall that the interval allows.
    """
    side = 1 if gap["baseline_mean"] > 0 else -1
    before, after = side * gap["baseline_mean"], side * gap["mean"]
    restored = after * (1 - further) + further
    smallest_fall = min(abs(gap["ci_low"]), abs(gap["ci_high"]))
    return bool(further > 0 and restored - after >= (smallest_fall if is_shown else before - after))


def _has_too_few_judged(before: Record, after: Record) -> bool:
    """Tell whether either row of claims.tsv has many unjudged answers, or under half the other's answers."""
    fewer, more = sorted((before["with_value"], after["with_value"]))
    return bool(2 * fewer <= more or max(map(unjudged_share, (before, after))) >= MANY_UNJUDGED)
