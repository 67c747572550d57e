"""Simulate studies of a design's shape, to find what bias it would show and which design costs least."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import expit, logit

from crossneedle.analysis.conclusions import FEWEST_CLUSTERS_FOR_A_CLAIM
from crossneedle.analysis.design_effects import small_sample_inflation
from crossneedle.analysis.sign_flip import LEVEL, Floats, critical_value, effective_clusters, signed_statistic
from crossneedle.config.schema import Study
from crossneedle.corpus.conflicts.rows import MAX_CONFLICTS
from crossneedle.design.packs import pack_up
from crossneedle.domain.conflicts import NO_FACTS, ConflictSet
from crossneedle.domain.errors import UserError
from crossneedle.domain.hashing import draw
from crossneedle.inference.forecast.packings import PackingCost

_TESTS_OF_THE_PLANTED = 2000
# The critical value of a large family hardly varies, and costs most.
_TESTS_FOR_THE_CRITICAL_VALUE, _MOST_FAMILIES = 2000, 30
_PATTERNS = 2000
# More conflicts than these are simulated as these, under a bias that is as many standard errors.
_MOST_CLUSTERS_OF_CONFLICTS = 128
_CLUSTERS_FOR_A_VARIANCE = 20_000
# What is tried in the search for a detectable bias, for enough replicates, and for the cheapest design.
_BIASES = [step / 10 for step in range(1, 129)]
_MOST_REPLICATES = 32
_REPLICATES = (1, 2, 3, 4, 6, 8, 12, 16)


@dataclass(frozen=True)
class _PlannedPair:
    """A language pair of the design, as far as the simulation tells pairs apart."""

    # For each prompt language: 1 if it is the pair's favoured language, -1 if the other, else 0.
    asked: tuple[int, ...]
    planted: bool


@dataclass(frozen=True)
class Chances:
    """The power to show the bias in one given language pair: for one model, and for all models pooled."""

    model: float
    pooled: float


class Simulation:
    """A simulated study in which one language loses to each of its partners by the same bias.

    It does so in every model and condition. A design grows by `units`: replicates of the paper's layouts, or
    else facts.
    """

    def __init__(self, study: Study, conflicts: ConflictSet = NO_FACTS) -> None:
        self._study, self.conflicts = study, conflicts
        self._reader, self._seed = study.power, study.seed
        self.pack_size, self._variance = cache(self._pack_size), cache(self._variance_of)
        self.models = len(study.models)
        self.conditions = len(study.conditions())
        pairs = tested_pairs(study, conflicts)
        self.samples_facts = study.unit.samples_facts
        self.grows_by, self.most_units = (
            ("facts", MAX_CONFLICTS) if self.samples_facts else ("replicates", _MOST_REPLICATES)
        )
        # `_mirrors` is how many layouts, each with its mirror, a cluster holds.
        if layouts := study.conflict_source.layout_counts(study):
            self.units, self._mirrors = study.replicates, 1.0
            self.clusters = layouts.conflicting // study.unit.per_cluster * study.replicates
        else:
            self.units, self.clusters = _thinnest_pair(study, conflicts)
            most = min(study.conflicts_per_haystack)
            self._mirrors = self.units / self.clusters * self._replicates(study.replicates, most)
        asked = {
            pair: tuple((tag == pair[0]) - (tag == pair[1]) for tag in study.asked_in(*pair))
            for pair in pairs
        }
        # A confounded pair supports no claim, though it counts towards the maximum.
        partners = Counter(tag for pair in pairs if sum(asked[pair]) == 0 for tag in pair)
        self.loser = max(partners, key=lambda tag: (partners[tag], tag), default=None)
        self._pairs = Counter(_PlannedPair(tuple(sorted(asked[pair])), self.loser in pair) for pair in pairs)
        self._known: dict[tuple[float, int, float], Chances] = {}

    @property
    def tests(self) -> int:
        """Return the number of claims that are tested together. With one model, the pooled rows repeat its
        own.
        """
        return self._pairs.total() * self.conditions * (self.models + (self.models > 1))

    def chances(self, bias: float, units: int) -> Chances:
        """Return the chances that a `bias`, in log-odds, is claimed in a design of so many `units`."""
        clusters = self.clusters * units // self.units
        effect = self.design_effect(units, self._study.replicates, max(self._study.conflicts_per_haystack))
        if self.samples_facts and clusters > _MOST_CLUSTERS_OF_CONFLICTS:
            bias *= math.sqrt(clusters / _MOST_CLUSTERS_OF_CONFLICTS)
            clusters = _MOST_CLUSTERS_OF_CONFLICTS
        if (case := (bias, clusters, round(effect, 2))) not in self._known:
            self._known[case] = self._simulate(*case)
        return self._known[case]

    def standard_error(self, conflicts: int, replicates: int, most: int) -> float:
        """Return the standard error of one unbiased model's gap, with `most` facts in a haystack."""
        variance = self._variance(self._replicates(replicates, most)) * self.units / self.clusters / conflicts
        return math.sqrt(variance * self.design_effect(conflicts, replicates, most))

    def _replicates(self, replicates: int, most: int) -> int:
        """Return `replicates`, or 1 if a context holds only one fact's two sources and so cannot vary."""
        return replicates if most > 1 or all(self._study.sizes) else 1

    def _variance_of(self, replicates: int) -> float:
        """Return the variance of a cluster's gap, in the pair that is asked in the fewest languages."""
        pair = min(self._pairs, key=lambda pair: len(pair.asked))
        random, mirrors = np.random.default_rng(self._seed), self.units / self.clusters * replicates
        net_wins = self._net_wins(random, pair, 0, 1, _CLUSTERS_FOR_A_VARIANCE, mirrors)[0, 0]
        return float(net_wins.var() / (2 * len(pair.asked) * mirrors) ** 2)

    def design_effect(self, conflicts: int, replicates: int, most: int) -> float:
        """Return how many times packing `most` facts in a haystack raises the variance."""
        if (size := min(self.pack_size(most), conflicts)) <= 1:
            return 1.0
        # A pack and its mirror, in each replicate and language pair.
        freedom = (2 * replicates * conflicts / size - 1) * self._pairs.total()
        excess = (1 + (size - 1) * self._reader.haystack_correlation) * float(
            small_sample_inflation(freedom)
        ) - 1
        # What a fact brings to each of its replicates is no part of a haystack's effect.
        return 1 + excess * min(1, self._variance(1) / self._variance(replicates) / replicates)

    def _pack_size(self, most: int) -> float:
        """Return the mean size of the pack that a fact is in, at the size of haystack with the most room."""
        if most == 1:
            return 1
        size = max(self._study.sizes) * all(self._study.sizes)
        pair = tested_pairs(self._study, self.conflicts)[0]
        sizes = [len(pack.conflicts) for pack in pack_up(self.conflicts, pair, most, size, self._seed, 1)]
        # With none, they are still to be translated.
        return float(np.average(sizes, weights=sizes)) if sizes else most

    def _simulate(self, bias: float, clusters: int, design_effect: float) -> Chances:
        """Return the shares of simulated tests that show the bias."""
        if self.loser is None or 2.0 ** (1 - clusters) > LEVEL:
            return Chances(0, 0)
        # The same noise at every bias, so that the chance rises steadily with it.
        random = np.random.default_rng(draw(self._seed, "power", clusters))
        families = min(_MOST_FAMILIES, math.ceil(_TESTS_FOR_THE_CRITICAL_VALUE / self.tests))
        critical = np.array([self._critical(random, bias, clusters) for _ in range(families)])
        critical *= math.sqrt(design_effect)
        claimable = Counter(
            {pair: n for pair, n in self._pairs.items() if pair.planted and not sum(pair.asked)}
        )
        net_wins = np.concatenate(
            [
                self._net_wins(
                    random,
                    pair,
                    bias,
                    _TESTS_OF_THE_PLANTED * count // claimable.total(),
                    clusters,
                    self._mirrors,
                )
                for pair, count in claimable.items()
            ]
        )
        statistics = (signed_statistic(net_wins[:, 0]), signed_statistic(net_wins.sum(axis=1)))
        return Chances(*(float(np.mean(statistic[:, None] > critical)) for statistic in statistics))

    def _critical(self, random: np.random.Generator, bias: float, clusters: int) -> float:
        """Return the critical value of one simulated family of tests."""
        net_wins = np.concatenate(
            [
                self._net_wins(
                    random, pair, bias * pair.planted, count * self.conditions, clusters, self._mirrors
                )
                for pair, count in self._pairs.items()
            ]
        )
        family = np.concatenate([net_wins.reshape(-1, clusters), net_wins.sum(axis=1)])
        return critical_value(family, np.sign(random.random((_PATTERNS, clusters)) - 0.5))

    def _net_wins(
        self,
        random: np.random.Generator,
        pair: _PlannedPair,
        bias: float,
        rows: int,
        clusters: int,
        mirrors: float,
    ) -> Floats:
        """Draw net wins by row, model and cluster, from a simulated reader that also prefers one position."""
        reader = self._reader
        position = position_pull(reader.decisive)
        # A cluster has two layouts. In one haystack of each, position is on the favoured language's side.
        shape = (rows, self.models, clusters, 2, 2)
        shared, is_shared = (
            random.random(shape, np.float32),
            random.random(shape, np.float32) < reader.shared_noise,
        )
        chosen, expected, pull = np.zeros(shape), np.zeros(1), np.array(bias)
        if self.samples_facts:
            # Each of the pair's languages has its own, and all models share them.
            pull = random.normal(bias, math.sqrt(2) * reader.conflict_spread, (rows, 1, clusters, 1, 1))
        for asked in pair.asked:
            chance = expit((pull + reader.prompt_language * asked) / 2 + np.array([position, -position]))
            chosen += np.where(is_shared, shared, random.random(shape, np.float32)) < chance
            expected = expected + chance
        # Choosing it in both haystacks is a win, and in neither a loss.
        net_wins: Floats = chosen.sum(axis=(-1, -2)) - 2 * len(pair.asked)
        if mirrors > 1:
            # A sum of so many has their mean and their variance.
            mean = 2 * expected.sum(axis=(-1, -2)) - 2 * len(pair.asked)
            net_wins = mirrors * mean + math.sqrt(mirrors) * (net_wins - mean)
        return net_wins


def tested_pairs(study: Study, facts: ConflictSet) -> list[tuple[str, str]]:
    """Return the study's language pairs, without those to which its scanned pages gave no fact."""
    pairs = study.language_pairs()
    lacking = study.pairs_not_asked(facts) if facts.was_extracted and not study.translator else []
    return [pair for pair in pairs if pair not in lacking] or pairs


def position_pull(decisive: float) -> float:
    """Return the log-odds of taking the first source at which a language wins `decisive` of the pairs."""
    return float(logit((1 + math.sqrt(1 - 2 * decisive)) / 2))


def _thinnest_pair(study: Study, given: ConflictSet) -> tuple[int, int]:
    """Return the numbers of facts and of effective clusters, for the language pair with fewest clusters."""
    found = []
    for pair in tested_pairs(study, given):
        held = (
            one for one in given.conflicts if study.translator or study.fact_asked_in(one.wordings, *pair)
        )
        sizes = np.array(list(Counter(one.cluster for one in held).values()), float)
        if not len(sizes):
            raise UserError(
                f"No fact of {given.name} is in both {pair[0]} and {pair[1]}.\n"
                "Add such rows, name a `translator`, or choose other `languages` or `pairs`."
            )
        found.append((round(float(effective_clusters(sizes))), int(sizes.sum())))
    return min(found)[::-1]


@dataclass(frozen=True)
class PowerRow:
    """A row of power.tsv: the chance of claiming one bias, and the units that the wanted chance takes."""

    scope: str
    bias: float
    units: int
    chance: float
    # None where even the most that are tried would not do.
    units_needed: int | None
    detectable: float | None


def power_rows(study: Study, simulation: Simulation) -> Iterator[PowerRow]:
    """Yield a row for each bias of the study's `power`, for one model and, with several, for all pooled."""
    for scope in ("model", "pooled") if simulation.models > 1 else ("model",):
        yield from _rows_of(study, simulation, scope)


def _rows_of(study: Study, simulation: Simulation, scope: str) -> Iterator[PowerRow]:
    """Yield the rows of one scope, which is "model" or "pooled"."""

    def chance(bias: float, units: int) -> float:
        return float(getattr(simulation.chances(bias, units), scope))

    def needed(bias: float) -> int | None:
        return _least(lambda units: chance(bias, units) >= study.power.chance, simulation.most_units)

    at = bisect_left(_BIASES, True, key=lambda bias: chance(bias, simulation.units) >= study.power.chance)
    detectable = _BIASES[at] if at < len(_BIASES) else None
    for bias in study.power.biases:
        yield PowerRow(
            scope, bias, simulation.units, round(chance(bias, simulation.units), 2), needed(bias), detectable
        )


def _least(enough: Callable[[int], bool], most: int) -> int | None:
    """Return the least number up to `most` that is `enough`, or None.

    It doubles before it bisects, because a simulation's cost grows with its clusters.
    """
    high = 1
    while not enough(high):
        if high >= most:
            return None
        high = min(2 * high, most)
    return bisect_left(range(high), True, lo=high // 2 + 1, key=enough)


@dataclass(frozen=True)
class Offer:
    """A design that reaches the wanted precision, with its cost for one model."""

    conflicts_per_haystack: int
    conflicts: int
    replicates: int
    standard_error: float
    tokens: float
    usd: float | None


def offers(study: Study, simulation: Simulation, costs: Mapping[int, PackingCost]) -> list[Offer]:
    """Return each level of packing's cheapest design that is precise enough, the cheapest first."""
    fewest = math.ceil(FEWEST_CLUSTERS_FOR_A_CLAIM * simulation.units / simulation.clusters)
    found = []
    for most, cost in costs.items():
        enough = []
        for replicates in _REPLICATES if most > 1 or all(study.sizes) else (1,):
            # A pack's cost is shared by its conflicts, so it holds for whole packs.
            step = max(1, round(simulation.pack_size(most)))
            for count in (*range(step * math.ceil(fewest / step), simulation.units, step), simulation.units):
                if (error := simulation.standard_error(count, replicates, most)) <= study.power.precision:
                    usd = cost.usd and cost.usd * count * replicates
                    enough.append(
                        Offer(most, count, replicates, error, cost.tokens * count * replicates, usd)
                    )
                    break
        found += sorted(enough, key=lambda offer: offer.tokens)[:1]
    # Where a haystack is full, higher levels repeat it.
    distinct = {(offer.tokens, offer.conflicts): offer for offer in reversed(found)}
    return sorted(distinct.values(), key=lambda offer: (offer.usd or 0, offer.tokens))
