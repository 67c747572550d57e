"""The least bias that a design would detect, and the replicates or conflicts that a given bias needs."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

import polars as pl

from crossneedle.analysis.findings import win_share
from crossneedle.analysis.power import Simulation
from crossneedle.config.schema import Study
from crossneedle.corpus.conflicts.rows import MAX_CONFLICTS
from crossneedle.domain.conflicts import ConflictSet
from crossneedle.domain.errors import UserError
from crossneedle.inference.forecast.packings import Cost
from crossneedle.io.tsv import write_tsv
from crossneedle.report.cheapest import cheapest_lines
from crossneedle.report.words import counted, language_name, percent

_BIASES = [step / 10 for step in range(1, 129)]
# What a design grows by, and the most that are tried.
_MOST = {"replicates": 32, "conflicts": MAX_CONFLICTS}
_SCOPES = {"model": "one model", "pooled": "all models pooled"}


@dataclass(frozen=True)
class Row:
    scope: str
    bias: float
    units: int
    chance: float
    # None where even the most that are tried would not do.
    units_needed: int | None
    detectable: float | None


def power_rows(study: Study, simulation: Simulation) -> Iterator[Row]:
    for scope in list(_SCOPES)[: 1 + (simulation.models > 1)]:
        yield from _rows_of(study, simulation, scope)


def _rows_of(study: Study, simulation: Simulation, scope: str) -> Iterator[Row]:
    def chance(bias: float, units: int) -> float:
        return float(getattr(simulation.chances(bias, units), scope))

    def needed(bias: float) -> int | None:
        return _least(lambda units: chance(bias, units) >= study.power.chance, _MOST[_units(simulation)])

    at = bisect_left(_BIASES, True, key=lambda bias: chance(bias, simulation.units) >= study.power.chance)
    detectable = _BIASES[at] if at < len(_BIASES) else None
    for bias in study.power.biases:
        yield Row(
            scope, bias, simulation.units, round(chance(bias, simulation.units), 2), needed(bias), detectable
        )


def _units(simulation: Simulation) -> str:
    return "conflicts" if simulation.by_conflict else "replicates"


def _least(enough: Callable[[int], bool], most: int) -> int | None:
    """Doubles before it bisects, because a simulation's cost grows with its clusters."""
    high = 1
    while not enough(high):
        if high >= most:
            return None
        high = min(2 * high, most)
    return bisect_left(range(high), True, lo=high // 2 + 1, key=enough)


def report_power(
    study: Study,
    power_out: Path,
    conflicts: ConflictSet | None = None,
    costs: Mapping[int, Cost] | None = None,
) -> str:
    """Writes power.tsv, and returns it as a few lines."""
    if not study.models:
        raise UserError(
            "`power` simulates the design of a study's `models`, and this one names none. Add one."
        )
    if "bilingual_conflict" not in study.haystacks:
        raise UserError("This design has no contrastive pair. Add bilingual_conflict to `haystacks`.")
    simulation = Simulation(study, conflicts)
    units = _units(simulation)
    if simulation.loser is None:
        raise UserError(
            f"Every language pair is confounded, so no bias could be claimed with any number of {units}.\n"
            "List both languages of a pair in `prompt_languages`, or set `prompt_languages: pair`."
        )
    rows = list(power_rows(study, simulation))
    table = pl.DataFrame([asdict(row) for row in rows]).with_columns(simulated=True)
    write_tsv(power_out, table.rename({"units": units, "units_needed": f"{units}_needed"}))
    cheapest = cheapest_lines(study, simulation, costs) if costs else ()
    return "\n".join([*_lines(study, simulation, rows), *cheapest, "", f"Saved as {power_out}"])


def _lines(study: Study, simulation: Simulation, rows: list[Row]) -> Iterator[str]:
    assert simulation.loser is not None
    assumed, wanted = study.power, percent(study.power.chance)
    yield f"\nPower of the study {study.study}, by simulation. No model was called."
    units, clusters = _units(simulation), counted(simulation.clusters, "cluster")
    tests, spread = counted(simulation.tests, "test"), ""
    if simulation.by_conflict:
        conflicts = counted(simulation.units, "conflict")
        yield f"It has {tests}, and in its thinnest language pair {conflicts}, worth {clusters}."
        spread = f", conflict_spread {assumed.conflict_spread:g}"
        spread += f", haystack_correlation {assumed.haystack_correlation:g}"
    else:
        yield f"It has {clusters} and {tests}."
    yield f"One language ({language_name(simulation.loser)} here) loses to all its partners, in every model."
    yield (
        f"It assumes one {'value' if simulation.by_conflict else 'name'} in every answer, "
        f"and the keys of `power`: decisive {assumed.decisive:g}, "
        f"prompt_language {assumed.prompt_language:g}, shared_noise {assumed.shared_noise:g}{spread}."
    )
    for scope, whom in _SCOPES.items():
        if not (own := [row for row in rows if row.scope == scope]):
            continue
        least = "no bias" if own[0].detectable is None else f"a bias of {_sized(own[0].detectable)} or more"
        yield f"\nFor {whom}, a pair is claimed {wanted} of the time at {least}."
        for row in own:
            needed = f"{row.units_needed:,}" if row.units_needed else f"more than {_MOST[units]:,}"
            now = f"claimed {row.chance:.0%} of the time"
            yield f"  At {_sized(row.bias)}: {now}. {units.capitalize()} for {wanted}: {needed}."


def _sized(bias: float) -> str:
    return f"{bias:g} log-odds ({percent(win_share(bias))} of wins)"
