"""Find how many facts a fair system needs to pass the gate, by putting simulated studies to its bounds.

A design grows by units: replicates of the paper's layouts, or else facts that have the languages and the
groups of those at hand. Rows and limits are taken to pass independently. They share facts, which only helps.
"""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np

from crossneedle.analysis.fair_systems import ClusterShape, FairSystem, Outcomes, evidence_of, outcomes
from crossneedle.analysis.limits import limits_of
from crossneedle.analysis.power import Simulation, tested_pairs
from crossneedle.analysis.rounds import EARLY_LEVEL, round_sizes
from crossneedle.analysis.sign_flip import LEVEL, Floats
from crossneedle.config.schema import Study
from crossneedle.config.targets import GateSettings
from crossneedle.corpus.blanks import facts_with_blanks
from crossneedle.domain.conflicts import ConflictSet
from crossneedle.domain.factors import PACKING

WANTED_CHANCE = 0.9
# Studies of one kind of row are drawn a batch at a time, until so many have not passed that the share is
# known. The more rows are of that kind, the more a rare miss matters, and the more batches there may be.
_BATCH, _ENOUGH_MISSES, _MOST_BATCHES = 1000, 200, 20
# Of more kinds of language pair, the weakest stand for those after them: the first, second, fifth, and so on.
_MOST_KINDS_OF_PAIR, _STANDS_FOR = 6, 4


@dataclass(frozen=True)
class PairShape:
    """The clusters of one language pair at hand: how many there are of each shape, in one replicate."""

    clusters: tuple[tuple[ClusterShape, int], ...]

    @property
    def facts(self) -> int:
        """Return the number of its facts."""
        return sum(shape.mirrors * count for shape, count in self.clusters)

    @property
    def largest(self) -> int:
        """Return the number of facts in its largest cluster."""
        return max(shape.mirrors for shape, _ in self.clusters)

    @property
    def strength(self) -> float:
        """Return how many clusters of its largest size its facts would fill, by which the gate bets."""
        return self.facts / self.largest


def asks_blanks(study: Study, facts: ConflictSet) -> bool:
    """Tell whether any question will be asked as a blank, which no `writer` replaces."""
    return not study.writer and bool(facts_with_blanks(facts, study.question_languages))


def pair_shapes(study: Study, facts: ConflictSet) -> dict[tuple[str, str], PairShape]:
    """Return the clusters that each of the study's tested language pairs has."""
    found = {}
    for pair in tested_pairs(study, facts):
        asked = tuple(sorted((tag == pair[0]) - (tag == pair[1]) for tag in study.asked_in(*pair)))
        if layouts := study.conflict_source.layout_counts(study):
            shapes = {
                ClusterShape(1, asked): layouts.conflicting // study.unit.per_cluster * study.replicates
            }
        else:
            shapes = dict(Counter(_shapes_of_groups(study, facts, pair)))
        found[pair] = PairShape(tuple(sorted(shapes.items())))
    return found


def _shapes_of_groups(study: Study, facts: ConflictSet, pair: tuple[str, str]) -> Iterator[ClusterShape]:
    """Yield the shape of each group that has a fact in both languages of `pair`."""
    sizes: Counter[str] = Counter()
    languages: dict[str, set[str]] = {}
    for fact in facts.conflicts:
        if asked := study.asked_in(*pair) if study.translator else study.fact_asked_in(fact.wordings, *pair):
            sizes[fact.cluster] += 1
            languages.setdefault(fact.cluster, set()).update(asked)
    for group, size in sizes.items():
        yield ClusterShape(
            size, tuple(sorted((tag == pair[0]) - (tag == pair[1]) for tag in languages[group]))
        )


@dataclass(frozen=True)
class _RowKind:
    """All that the simulation knows of a row of the gate."""

    pair: PairShape
    replicates: int
    conflicts_per_haystack: int


class GateSimulation:
    """The rows of a study's gate, for all its models, as they would be with more or fewer units."""

    def __init__(
        self, study: Study, gate: GateSettings, design: Simulation, pairs: Mapping[PairShape, int], units: int
    ) -> None:
        """Simulate `pairs`, which counts the language pairs of each shape in a design of so many `units`."""
        self.units = units
        self._design, self._seed = design, study.seed
        self._has_blanks = asks_blanks(study, design.conflicts)
        self._outcomes, self.chance = cache(outcomes), cache(self._chance)
        self._rows: Counter[_RowKind] = Counter()
        for pair, count in _weakest_first(pairs):
            for condition in study.conditions():
                most = condition[PACKING.name]
                varies = design.grows_by == "facts" and (most > 1 or condition["size"])
                self._rows[_RowKind(pair, study.replicates if varies else 1, most)] += count * len(
                    study.models
                )
        self.rows = self._rows.total()
        self._limits = limits_of(gate, self.rows)

    def needed(self, system: FairSystem) -> int | None:
        """Return the fewest units, rounded up to two digits, at which `system` passes as often as wanted."""
        most = max(self._design.most_units, self.units)
        tried = {self.units, *(digits * 10**power for digits in range(1, 100) for power in range(5))}
        is_enough = self.chance(system, self.units) >= WANTED_CHANCE
        sizes = sorted(units for units in tried if units <= most and (units <= self.units) == is_enough)
        at = bisect_left(sizes, True, key=lambda units: self.chance(system, units) >= WANTED_CHANCE)
        return sizes[at] if at < len(sizes) else None

    def share_asked(self, system: FairSystem, units: int) -> float:
        """Return the share of a design's queries that `stop_early` is expected to ask of `system`.

        A round is taken to be asked as often as the row would not pass on the facts before it.
        """
        asked = every = 0.0
        for row, count in self._rows.items():
            sizes = round_sizes(math.ceil(row.pair.facts * units / self.units))
            further = (
                (later - earlier)
                * (1 - self._row_chance(system, row, earlier / row.pair.facts, 1, EARLY_LEVEL))
                for earlier, later in pairwise(sizes)
            )
            asked += count * (sizes[0] + sum(further))
            every += count * sizes[-1]
        return asked / every

    def _chance(self, system: FairSystem, units: int) -> float:
        """Return the chance that every row passes, in a design of so many `units`."""
        chance = 1.0
        for row, count in self._rows.items():
            batches = min(1 + count, _MOST_BATCHES)
            chance *= self._row_chance(system, row, units / self.units, batches, LEVEL) ** count
            if not round(chance, 2):
                return 0.0
        return chance

    def _row_chance(
        self, system: FairSystem, row: _RowKind, growth: float, batches: int, level: float
    ) -> float:
        """Return the chance that a row passes at `level`, with `growth` times the clusters that it has."""
        facts = math.ceil(row.pair.facts * growth)
        # Packed facts say as much as so many times fewer would.
        growth /= self._design.design_effect(facts, row.replicates, row.conflicts_per_haystack)
        random, chance = np.random.default_rng(self._seed), 1.0
        shapes = [ClusterShape(one.mirrors * row.replicates, one.asked) for one, _ in row.pair.clusters]
        clusters = [count * growth for _, count in row.pair.clusters]
        for key, limit in self._limits.items():
            parts = [self._outcomes(system, shape, key, self._has_blanks, self._seed) for shape in shapes]
            passed: list[bool] = []
            while len(passed) < batches * _BATCH and len(passed) - sum(passed) < _ENOUGH_MISSES:
                studies = evidence_of(parts, _drawn(parts, clusters, random))
                passed += (
                    np.array([limit.is_kept(one, level) for one in studies.to_pass()]).all(axis=0).tolist()
                )
            chance *= sum(passed) / len(passed)
        return chance


def _drawn(parts: Sequence[Outcomes], clusters: Sequence[float], random: np.random.Generator) -> Floats:
    """Draw a batch of studies with so many `clusters` of each part, as counts by outcome and study."""
    # A fraction of a cluster is there in that share of the studies.
    counts = [
        random.multinomial((count + random.random(_BATCH)).astype(int), part.chances)
        for part, count in zip(parts, clusters, strict=True)
    ]
    return np.hstack(counts).T.astype(float)


def _weakest_first(pairs: Mapping[PairShape, int]) -> Iterator[tuple[PairShape, int]]:
    """Yield a few shapes of language pair, each with the number of pairs, none weaker, that it stands for."""
    shapes, start = sorted(pairs, key=lambda pair: (pair.strength, pair.clusters)), 0
    while start < len(shapes):
        end = start + 1 if len(shapes) <= _MOST_KINDS_OF_PAIR else max(1, _STANDS_FOR * start)
        yield shapes[start], sum(pairs[shape] for shape in shapes[start:end])
        start = end
