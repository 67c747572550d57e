"""Simulated studies of conflicts, and what is true of their readers over all possible conflicts."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import polars as pl
from scipy.special import expit

from crossneedle.analysis.claims import sign_flip_claims
from crossneedle.analysis.pairs import NET_WIN, contrastive_pairs
from crossneedle.analysis.posteriors.sampling import Options
from crossneedle.analysis.posteriors.study import fit_posteriors
from crossneedle.config.simulated import SimulatedReader
from crossneedle.domain.evidence import FACTS
from crossneedle.inference.backends.simulated import language_pull
from support.made_up_conflicts import THREE, design_with, packable
from support.readers import SimulatedStudy
from support.scales import tables_of

HABITS = {"first_needle": 1.5, "prompt_language": 1.5, "shared_noise": 0.5}
PLANTED = dict(zip(THREE, (-1.0, 0.25, 0.75), strict=True))
_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(31)
_WEIGHTS /= _WEIGHTS.sum()


@dataclass(frozen=True)
class Case:
    conflict_spread: float = 0
    model_spread: float = 0
    haystack_spread: float = 0
    conflicts_per_haystack: int = 1
    # The share of answers that give no value.
    none: float = 0
    # For each model, a further pull towards English.
    models: tuple[float, ...] = (0,)
    # The conflicts in each cluster.
    clusters: tuple[int, ...] = (1,) * 24
    # Otherwise each model has a seed of its own, and so its own pull in each conflict.
    one_seed: bool = True
    prompts: tuple[str, ...] = ("brief",)
    origins: tuple[str | None, ...] = (None, None, None)

    def readers(self, seed, planted):
        return {
            f"model {number}": HABITS
            | {
                "languages": planted | {"eng": planted.get("eng", 0) + english},
                "conflict_spread": self.conflict_spread,
                "model_spread": self.model_spread,
                "haystack_spread": self.haystack_spread,
                "none": self.none,
                "seed": seed * len(self.models) + (0 if self.one_seed else number),
            }
            for number, english in enumerate(self.models)
        }

    def answers(self, readers):
        study = _study(self.clusters, self.prompts, self.conflicts_per_haystack)
        return pl.concat(
            study.answers(name, origin, **reader)
            for (name, reader), origin in zip(readers.items(), self.origins, strict=False)
        )


_ALIKE = (0, 0, 0)
_GROUPS = (1,) * 12 + (2, 2, 3, 3, 6, 8)
_TWO_PROMPTS = ("brief", "open")
CLAIM_CASES = {
    "by conflict": Case(conflict_spread=2),
    "by conflict, with lost answers": Case(conflict_spread=2, none=0.3),
    "by group": Case(conflict_spread=2, clusters=_GROUPS),
    "three models, by conflict": Case(conflict_spread=2, models=_ALIKE),
    "three models, each by conflict": Case(conflict_spread=2, models=_ALIKE, one_seed=False),
    "three models, by model": Case(model_spread=1, models=_ALIKE),
    "three opposed models, by conflict": Case(conflict_spread=2, models=(-2, 0, 2)),
}
PACKED_CASES = {
    f"{count} conflicts in packs of {most}, haystack_spread {spread}": Case(
        conflict_spread=1, haystack_spread=spread, conflicts_per_haystack=most, clusters=(1,) * count
    )
    for count, most, spreads in ((48, 6, (0, 0.9, 1.4, 1.7, 5)), (72, 24, (0.9, 1.4)))
    for spread in spreads
}
POSTERIOR_CASES = {
    "by conflict": Case(conflict_spread=2, prompts=_TWO_PROMPTS),
    "three models, by conflict": Case(conflict_spread=2, models=_ALIKE),
    "three models, by model": Case(model_spread=1, models=_ALIKE, origins=("east", "west", "west")),
    "three models, two prompts": Case(conflict_spread=2, models=_ALIKE, prompts=_TWO_PROMPTS),
}


@cache
def _study(clusters, prompts, conflicts_per_haystack):
    groups = [f"group {at}" for at, size in enumerate(clusters) for _ in range(size)]
    conflicts = [packable(number, group=group) for number, group in enumerate(groups)]
    return SimulatedStudy(
        design_with(conflicts, prompts=prompts, conflicts_per_haystack=conflicts_per_haystack)
    )


def pack_sums(pairs):
    """For each pack: its conflicts, their gaps' sum, and the sum of those gaps' squares."""
    gap = pl.col("gap")
    gaps = pairs.group_by("l1", "l2", "pack", "cluster").agg(gap=NET_WIN.mean())
    centred = gaps.with_columns(gap - gap.mean().over("l1", "l2"))
    sums = centred.group_by("pack").agg(pl.len(), gap.sum(), squares=(gap**2).sum())
    return sums.sort("pack").drop("pack").to_numpy()


def shared_correlation(sums):
    """Between the gaps of two conflicts in one haystack, by analysis of variance, from `pack_sums`."""
    counts, totals, squares = sums.T
    packs, count, explained = len(counts), counts.sum(), (totals**2 / counts).sum()
    between = (explained - totals.sum() ** 2 / count) / (packs - 1)
    within = (squares.sum() - explained) / (count - packs)
    usual = (count - (counts**2).sum() / count) / (packs - 1)
    return (between - within) / (between + (usual - 1) * within)


def expected(lead, conflict_spread):
    """The gap and the log-odds of a win, where l1's pull is `lead` more than l2's on average."""
    asked = HABITS["prompt_language"] * np.array([[1], [-1]])
    half, first = (lead + asked + np.sqrt(2) * conflict_spread * _NODES) / 2, HABITS["first_needle"] / 2
    wins, losses = (expit(side + first) * expit(side - first) @ _WEIGHTS for side in (half, -half))
    return np.mean(wins - losses), np.mean(np.log(wins / losses))


class Truth:
    """A model's is that of its own pulls, and the pooled one is the mean of the study's models."""

    def __init__(self, case, readers):
        self._case, self._spread = case, np.hypot(case.conflict_spread, case.haystack_spread)
        self._readers = {name: SimulatedReader(**reader) for name, reader in readers.items()}

    def _mean(self, measure, l1, l2, model):
        names = self._readers if model in (None, "pooled") else [model]
        pulls = ([language_pull(self._readers[name], name, tag) for tag in (l1, l2)] for name in names)
        return round(np.mean([measure(first - second) for first, second in pulls]), 9)

    def gap(self, l1, l2, model=None, **_):
        return self._mean(lambda lead: expected(lead, self._spread)[0], l1, l2, model)

    def margin(self, l1, l2, model=None, **_):
        return self._mean(lambda lead: lead / 2, l1, l2, model)

    def strength(self, language, model=None, **_):
        def log_odds(lead):
            return expected(lead, self._spread)[1]

        return np.mean([self._mean(log_odds, language, other, model) for other in THREE])

    def bias(self, l1, l2, difference=False, **_):
        """The paper's model speaks of all the models that could have been drawn."""
        planted = next(iter(self._readers.values())).languages
        leads = planted[l1] - planted[l2] + np.sqrt(2) * self._case.model_spread * _NODES
        mean = _WEIGHTS @ [expected(lead, self._spread)[1] for lead in leads]
        return 0 if difference else mean


def _covers(table, truth):
    fitted = table.drop_nulls("ci_low").to_dicts()
    return [row["ci_low"] <= truth(**row) <= row["ci_high"] for row in fitted]


def findings(case, seed):
    """With no planted bias. A claim is false unless the true gap lies on its side of zero."""
    readers = case.readers(seed, {})
    truth, pairs = Truth(case, readers), contrastive_pairs(case.answers(readers))
    claims = sign_flip_claims(pairs, seed, FACTS)
    packed = {"correlation": shared_correlation(pack_sums(pairs))} if case.conflicts_per_haystack > 1 else {}
    return packed | {
        "false claim": any(row["gap"] * truth.gap(**row) <= 0 for row in claims.filter("claimed").to_dicts()),
        "all gaps": all(_covers(claims, truth.gap)),
    }


def intervals(case, seed, **options):
    """With a planted bias: for each kind of interval, whether each one covers the truth."""
    readers = case.readers(seed, PLANTED)
    truth, tables = Truth(case, readers), tables_of(case.answers(readers), seed=seed, unit=FACTS)
    tables |= fit_posteriors(tables, Options("weak", seed, **options), FACTS)
    truths = {
        "tables/wins_by_kind.tsv": truth.gap,
        "posteriors/bias.tsv": truth.bias,
        "posteriors/bias_by_origin.tsv": truth.bias,
        "posteriors/ranking.tsv": truth.strength,
        "posteriors/ranking_by_model.tsv": truth.strength,
        "posteriors/margin.tsv": truth.margin,
        # The readers do not heed the prompt.
        "tables/contrasts.tsv": lambda **_: 0,
        "posteriors/contrasts.tsv": lambda **_: 0,
    }
    tables["tables/contrasts.tsv"] = tables["tables/contrasts.tsv"].filter(measure="net_wins")
    found = {table: _covers(tables[table], true) for table, true in truths.items()}
    all_gaps = all(_covers(tables["tables/claims.tsv"], truth.gap))
    return {"all gaps": all_gaps} | {table: covers for table, covers in found.items() if covers}
