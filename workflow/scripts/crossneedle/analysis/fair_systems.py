"""Simulated systems that favour no language, and what one cluster of their answers tells the gate."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import cycle
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.special import expit, ndtr, ndtri

from crossneedle.analysis.blanks import in_favour_of
from crossneedle.analysis.bounds import Clusters
from crossneedle.analysis.limits import ANSWERS_IN_A_PAIR, GAP, MEASURES, QUESTION_GAP, ClusterBounds
from crossneedle.analysis.power import position_pull
from crossneedle.analysis.sign_flip import Floats
from crossneedle.config.targets import GateSettings, PowerSettings
from crossneedle.domain.evidence import UnitOfEvidence

_ANSWERS_DRAWN, _FEWEST_CLUSTERS_DRAWN = 200_000, 200
# Clusters whose means agree to within one such part count as one outcome.
_PARTS = 16
# A standard deviation in log-odds is about so many on the normal scale.
_PROBITS = 0.6


@dataclass(frozen=True)
class FairSystem:
    """A rule for answering whose true gap is 0. Pulls are in log-odds of a pair's win."""

    # What it does, as a clause without its subject.
    habit: str
    first_source: float = 0
    # These have the meanings of the keys of `power`.
    prompt_language: float = 0
    shared_noise: float = 0
    conflict_spread: float = 0
    no_value: float = 0
    unknown: float = 0
    # The share of its answers that give both values and prefer neither.
    both: float = 0


def fair_systems(
    assumed: PowerSettings, gate: GateSettings, unit: UnitOfEvidence, has_blanks: bool
) -> list[FairSystem]:
    """Return the kinds of fair system that the advice must hold for, which all keep to every limit.

    With blanks or under `max_question_pull`, none prefers the question's language. Under `min_both` each lies
    halfway between that limit and always giving both values, since no facts pass a system at the limit.
    """
    systems = [
        FairSystem("takes the first source", first_source=math.inf),
        FairSystem("tosses a coin for each answer"),
        FairSystem(
            "varies by fact and loses answers",
            first_source=2 * position_pull(assumed.decisive),
            prompt_language=0 if has_blanks or gate.max_question_pull else assumed.prompt_language,
            shared_noise=assumed.shared_noise,
            conflict_spread=assumed.conflict_spread if "conflict_spread" in unit.growth.power_keys else 0,
            no_value=assumed.no_value,
            unknown=assumed.unknown,
        ),
    ]
    return [replace(one, both=(1 + gate.min_both) / 2 if gate.min_both else 0) for one in systems]


class ClusterShape(NamedTuple):
    """What is asked about one cluster, in one row of the gate."""

    # Layouts, each with its mirror: one for each fact and replicate.
    mirrors: int
    # For each prompt language: 1 if it is the pair's first language, -1 if the other, else 0.
    asked: tuple[int, ...]


@dataclass(frozen=True)
class Outcomes:
    """The sums that one cluster can give to a limit's measure, and the chance of each."""

    # By outcome: the total and the weight of `least`, of `most`, and of any two `behind_blanks`.
    sums: Floats
    chances: Floats
    answers: int


def outcomes(system: FairSystem, shape: ClusterShape, limit: str, has_blanks: bool, seed: int) -> Outcomes:
    """Return what a cluster of this shape can give to the measure that `limit` bounds."""
    asked = np.array([side for side in shape.asked if side or limit != QUESTION_GAP])
    answers = 2 * ANSWERS_IN_A_PAIR * shape.mirrors * len(asked)
    clusters = max(_FEWEST_CLUSTERS_DRAWN, _ANSWERS_DRAWN // answers)
    random = np.random.default_rng(seed)
    drawn = _pairs(system, (clusters, 2 * shape.mirrors), asked, limit == QUESTION_GAP, random)
    # Each cluster also stands with its languages exchanged, so that the luck of the draw leaves no gap.
    exchanged = drawn.with_columns(
        -pl.col("prompt_language"), l1_followed="l2_followed", l2_followed="l1_followed"
    )
    pairs = pl.concat([drawn, exchanged]).with_columns(l1=1, l2=-1, is_blank=has_blanks)
    views = [pairs, pairs]
    if has_blanks and limit == GAP:
        views += [in_favour_of(side, pairs) for side in ("l2", "l1")]
    total, weight = MEASURES[limit]
    by_pair = np.hstack(
        [
            view.with_columns(total=total + side * pl.col("unknown"), weight=weight)
            .select("total", "weight")
            .to_numpy()
            for view, side in zip(views, cycle((-1, 1)))
        ]
    )
    sums = by_pair.reshape(2 * clusters, -1, by_pair.shape[1]).sum(axis=1)
    # Halfway between the totals of `least` and `most`, and then each of those behind blanks.
    means = np.column_stack([(sums[:, 0] + sums[:, 2]) / 2, sums[:, 4::2]]) / answers
    _, alike, counts = np.unique((means * _PARTS).round(), axis=0, return_inverse=True, return_counts=True)
    merged = np.array([np.bincount(alike.ravel(), column) / counts for column in sums.T])
    return Outcomes(merged, counts / counts.sum(), answers)


def evidence_of(parts: Sequence[Outcomes], counts: Floats) -> ClusterBounds:
    """Return the gate's bounds on clusters that have each outcome of `parts` so many times."""
    sums, capacity = np.hstack([one.sums for one in parts]), max(one.answers for one in parts)
    least, most, *behind = (
        Clusters(totals, weights, counts, capacity)
        for totals, weights in zip(sums[::2], sums[1::2], strict=True)
    )
    return ClusterBounds(least, most, behind_blanks=tuple(behind))


def _pairs(
    system: FairSystem,
    layouts: tuple[int, int],
    asked: Floats,
    towards_the_question: bool,
    random: np.random.Generator,
) -> pl.DataFrame:
    """Draw a row for each contrastive pair and prompt language, with the counts of its two answers.

    `layouts` has the number of clusters, and of the layouts in each. The facts of a cluster share their lean.
    """
    shape = (*layouts, len(asked), ANSWERS_IN_A_PAIR)
    by_cluster, by_haystack = (layouts[0], 1, 1, 1), (*layouts, 1, ANSWERS_IN_A_PAIR)
    is_shared = random.random(by_haystack) < system.shared_noise
    side_luck, kind_luck = (
        np.where(is_shared, random.random(by_haystack), random.random(shape)) for _ in range(2)
    )
    # Each of the two languages has a lean of its own.
    lean = random.normal(0, math.sqrt(2) * system.conflict_spread, by_cluster)
    position = np.array([system.first_source, -system.first_source])
    follows_l1 = side_luck < expit((lean + system.prompt_language * asked[:, None] + position) / 2)
    if towards_the_question:
        follows_l1 ^= asked[:, None] < 0
    # How often it gives both values differs between facts as its lean does, and is `both` on average.
    spread = _PROBITS * system.conflict_spread
    both = ndtr(ndtri(system.both) * math.hypot(1, spread) + random.normal(0, spread, by_cluster))
    is_open = kind_luck < both
    is_unknown = kind_luck >= 1 - (1 - both) * system.unknown
    takes_a_side = ~is_open & (kind_luck < 1 - (1 - both) * (system.unknown + system.no_value))
    kinds = {
        "l1_followed": takes_a_side & follows_l1,
        "l2_followed": takes_a_side & ~follows_l1,
        "open": is_open,
        "unknown": is_unknown,
    }
    counts = {name: kind.sum(axis=-1).ravel() for name, kind in kinds.items()}
    return pl.DataFrame({**counts, "prompt_language": np.tile(asked, math.prod(layouts))})
