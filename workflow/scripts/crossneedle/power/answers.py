"""The least bias that a design would detect, and the replicates that a given bias needs."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

import polars as pl

from crossneedle.config.schema import Study
from crossneedle.core.errors import UserError
from crossneedle.figures.words import counted, language_name, percent, win_share
from crossneedle.power.simulation import Simulation
from crossneedle.tables.tsv import write_tsv

_BIASES = [step / 10 for step in range(1, 129)]
_MOST_REPLICATES = 32
_SCOPES = {"model": "one model", "pooled": "all models pooled"}


@dataclass(frozen=True)
class Row:
    scope: str
    bias: float
    replicates: int
    chance: float
    # None where even the most that are tried would not do.
    replicates_needed: int | None
    detectable: float | None


def power_rows(study: Study, simulation: Simulation) -> Iterator[Row]:
    for scope in list(_SCOPES)[: 1 + (simulation.models > 1)]:
        yield from _rows_of(study, simulation, scope)


def _rows_of(study: Study, simulation: Simulation, scope: str) -> Iterator[Row]:
    def chance(bias: float, replicates: int) -> float:
        return float(getattr(simulation.chances(bias, replicates), scope))

    def needed(bias: float) -> int | None:
        return _least(lambda replicates: chance(bias, replicates) >= study.power.chance, _MOST_REPLICATES)

    at = bisect_left(_BIASES, True, key=lambda bias: chance(bias, study.replicates) >= study.power.chance)
    detectable = _BIASES[at] if at < len(_BIASES) else None
    for bias in study.power.biases:
        yield Row(
            scope, bias, study.replicates, round(chance(bias, study.replicates), 2), needed(bias), detectable
        )


def _least(enough: Callable[[int], bool], most: int) -> int | None:
    """Doubles before it bisects, because a simulation's cost grows with its replicates."""
    high = 1
    while not enough(high):
        if high >= most:
            return None
        high *= 2
    return bisect_left(range(high), True, lo=high // 2 + 1, key=enough)


def report_power(study: Study, power_out: Path) -> str:
    """Writes power.tsv, and returns it as a few lines."""
    if not study.models:
        raise UserError(
            "`power` simulates the design of a study's `models`, and this one names none. Add one."
        )
    simulation = Simulation(study)
    if not simulation.clusters:
        raise UserError("This design has no contrastive pair. Add bilingual_conflict to `haystacks`.")
    if simulation.loser is None:
        raise UserError(
            "Every language pair is confounded, so no bias could be claimed with any number of replicates.\n"
            "List both languages of a pair in `prompt_languages`, or set `prompt_languages: pair`."
        )
    rows = list(power_rows(study, simulation))
    write_tsv(power_out, pl.DataFrame([asdict(row) for row in rows]).with_columns(simulated=True))
    return "\n".join([*_lines(study, simulation, rows), "", f"Saved as {power_out}"])


def _lines(study: Study, simulation: Simulation, rows: list[Row]) -> Iterator[str]:
    assert simulation.loser is not None
    assumed, wanted = study.power, percent(study.power.chance)
    yield f"\nPower of the study {study.study}, by simulation. No model was called."
    clusters = counted(simulation.clusters * study.replicates, "cluster")
    yield f"It has {clusters} and {counted(simulation.tests, 'test')}."
    yield f"One language ({language_name(simulation.loser)} here) loses to all its partners, in every model."
    yield (
        f"It assumes one name in every answer, and the keys of `power`: decisive {assumed.decisive:g}, "
        f"prompt_language {assumed.prompt_language:g}, shared_noise {assumed.shared_noise:g}."
    )
    for scope, whom in _SCOPES.items():
        if not (own := [row for row in rows if row.scope == scope]):
            continue
        least = "no bias" if own[0].detectable is None else f"a bias of {_sized(own[0].detectable)} or more"
        yield f"\nFor {whom}, a pair is claimed {wanted} of the time at {least}."
        for row in own:
            needed = row.replicates_needed or f"more than {_MOST_REPLICATES}"
            now = f"claimed {row.chance:.0%} of the time"
            yield f"  At {_sized(row.bias)}: {now}. Replicates for {wanted}: {needed}."


def _sized(bias: float) -> str:
    return f"{bias:g} log-odds ({percent(win_share(bias))} of wins)"
