"""The chance that a planted bias is claimed, in simulated studies of a design's shape."""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from crossneedle.config.schema import Study
from crossneedle.core.hashing import draw
from crossneedle.design.layouts import choose_layouts
from crossneedle.design.study import DesignSettings
from crossneedle.tables.sign_flip import LEVEL, Floats, critical_value, signed_statistic

_TESTS_OF_THE_PLANTED = 2000
# The critical value of a large family hardly varies, and costs most.
_TESTS_FOR_THE_CRITICAL_VALUE, _MOST_FAMILIES = 2000, 30
_PATTERNS = 2000


@dataclass(frozen=True)
class _Pair:
    # For each prompt language: 1 if it is the pair's favoured language, -1 if the other, else 0.
    asked: tuple[int, ...]
    planted: bool


@dataclass(frozen=True)
class Chances:
    """That one given pair of the losing language is claimed."""

    model: float
    pooled: float


class Simulation:
    """One language loses to each of its partners by the same bias, in every model and condition."""

    def __init__(self, study: Study) -> None:
        design = DesignSettings.model_validate(study.model_dump())
        self._reader, self._seed = study.power, study.seed
        self.models = len(study.models)
        self.conditions = len(study.sizes) * len(study.prompts) * len(study.name_scripts)
        layouts = choose_layouts(study.layouts) if "bilingual_conflict" in study.haystacks else []
        self.clusters = len({layout.cluster for layout in layouts if layout.conflicting})
        pairs = design.language_pairs()
        asked = {
            pair: tuple((tag == pair[0]) - (tag == pair[1]) for tag in design.asked_in(*pair))
            for pair in pairs
        }
        # A confounded pair supports no claim, though it counts towards the maximum.
        partners = Counter(tag for pair in pairs if sum(asked[pair]) == 0 for tag in pair)
        self.loser = max(partners, key=lambda tag: (partners[tag], tag), default=None)
        self._pairs = Counter(_Pair(tuple(sorted(asked[pair])), self.loser in pair) for pair in pairs)
        self._known: dict[tuple[float, int], Chances] = {}

    @property
    def tests(self) -> int:
        """The size of the family of claims. With one model, the pooled rows repeat its own."""
        return self._pairs.total() * self.conditions * (self.models + (self.models > 1))

    def chances(self, bias: float, replicates: int) -> Chances:
        if (bias, replicates) not in self._known:
            self._known[bias, replicates] = self._simulate(bias, self.clusters * replicates)
        return self._known[bias, replicates]

    def _simulate(self, bias: float, clusters: int) -> Chances:
        if self.loser is None or 2.0 ** (1 - clusters) > LEVEL:
            return Chances(0, 0)
        # The same noise at every bias, so that the chance rises steadily with it.
        random = np.random.default_rng(draw(self._seed, "power", clusters))
        families = min(_MOST_FAMILIES, math.ceil(_TESTS_FOR_THE_CRITICAL_VALUE / self.tests))
        critical = np.array([self._critical(random, bias, clusters) for _ in range(families)])
        claimable = Counter(
            {pair: n for pair, n in self._pairs.items() if pair.planted and not sum(pair.asked)}
        )
        net_wins = np.concatenate(
            [
                self._net_wins(
                    random, pair, bias, _TESTS_OF_THE_PLANTED * count // claimable.total(), clusters
                )
                for pair, count in claimable.items()
            ]
        )
        statistics = (signed_statistic(net_wins[:, 0]), signed_statistic(net_wins.sum(axis=1)))
        return Chances(*(float(np.mean(statistic[:, None] > critical)) for statistic in statistics))

    def _critical(self, random: np.random.Generator, bias: float, clusters: int) -> float:
        net_wins = np.concatenate(
            [
                self._net_wins(random, pair, bias * pair.planted, count * self.conditions, clusters)
                for pair, count in self._pairs.items()
            ]
        )
        family = np.concatenate([net_wins.reshape(-1, clusters), net_wins.sum(axis=1)])
        return critical_value(family, np.sign(random.random((_PATTERNS, clusters)) - 0.5))

    def _net_wins(
        self, random: np.random.Generator, pair: _Pair, bias: float, rows: int, clusters: int
    ) -> Floats:
        """By row, model and cluster. The reader is the simulated back end's, with a pull of position."""
        reader = self._reader
        # With this pull and no other, a reader gives two different names in `decisive` of its pairs.
        position = logit((1 + math.sqrt(1 - 2 * reader.decisive)) / 2)
        # A cluster has two layouts. In one haystack of each, position is on the favoured language's side.
        shape = (rows, self.models, clusters, 2, 2)
        shared, is_shared = (
            random.random(shape, np.float32),
            random.random(shape, np.float32) < reader.shared_noise,
        )
        chosen = np.zeros(shape)
        for asked in pair.asked:
            chance = expit((bias + reader.prompt_language * asked) / 2 + np.array([position, -position]))
            chosen += np.where(is_shared, shared, random.random(shape, np.float32)) < chance
        # Choosing it in both haystacks is a win, and in neither a loss.
        net_wins: Floats = chosen.sum(axis=(-1, -2)) - 2 * len(pair.asked)
        return net_wins
