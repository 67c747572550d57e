"""The cheapest design of conflicts that reaches a wanted precision."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from crossneedle.analysis.power import Simulation
from crossneedle.config.schema import Study
from crossneedle.inference.forecast.packings import Cost

_REPLICATES = (1, 2, 3, 4, 6, 8, 12, 16)
# With fewer clusters, no claim can pass.
_FEWEST_CLUSTERS = 6


@dataclass(frozen=True)
class Offer:
    conflicts_per_haystack: int
    conflicts: int
    replicates: int
    standard_error: float
    tokens: float
    usd: float | None


def offers(study: Study, simulation: Simulation, costs: Mapping[int, Cost]) -> list[Offer]:
    """For each level of packing, the cheapest design that is precise enough. The cheapest of all is first."""
    fewest = math.ceil(_FEWEST_CLUSTERS * simulation.units / simulation.clusters)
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


def cheapest_lines(study: Study, simulation: Simulation, costs: Mapping[int, Cost]) -> Iterator[str]:
    wanted = study.power.precision
    own = simulation.standard_error(simulation.units, study.replicates, max(study.conflicts_per_haystack))
    yield f"\nA pair's gap has a standard error of about {own:.3f} in this design."
    if not (found := offers(study, simulation, costs)):
        needed = math.ceil(simulation.units * (own / wanted) ** 2)
        yield (
            f"No design of these conflicts reaches the `precision` of {wanted:g}. "
            f"This one would with about {needed:,} conflicts."
        )
        return
    yield f"These reach the `precision` of {wanted:g} at the same sizes, the cheapest first:"
    priced = found[0].usd is not None
    yield (
        "  conflicts_per_haystack  conflicts  replicates  standard error  tokens a model"
        + "        USD" * priced
    )
    for offer in found:
        tokens, usd = f"~{offer.tokens:,.0f}", f"~{offer.usd or 0:,.2f}"
        yield (
            f"{offer.conflicts_per_haystack:24}{offer.conflicts:11,}{offer.replicates:12}"
            f"{offer.standard_error:16.3f}{tokens:>16}" + f"{usd:>11}" * priced
        )
    yield "Set the conflicts with `conflicts: {limit: N}`."
    yield "Packing can change the gap: see docs/guides/plan-a-study.md."
