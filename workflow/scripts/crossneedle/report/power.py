"""Report the least bias that a design would detect, and the replicates or facts that a given bias needs."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import Path

import polars as pl

from crossneedle.analysis.findings import win_share
from crossneedle.analysis.power import PowerRow, Simulation, offers, power_rows
from crossneedle.config.schema import Study
from crossneedle.domain.conflicts import NO_FACTS, ConflictSet
from crossneedle.domain.errors import UserError
from crossneedle.inference.forecast.packings import PackingCost
from crossneedle.inference.forecast.totals import StudyBill
from crossneedle.io.tsv import write_tsv
from crossneedle.report.gate_power import GateAdvice
from crossneedle.report.words import counted, language_name, percent

_SCOPES = {"model": "one model", "pooled": "all models pooled"}


def report_power(
    study: Study,
    power_out: Path,
    conflicts: ConflictSet = NO_FACTS,
    costs: Mapping[int, PackingCost] | None = None,
    bill: StudyBill | None = None,
) -> str:
    """Write power.tsv, and return it in words for the terminal.

    With `costs`, add the cheapest designs. With a `bill`, add the cost to what is said of a gate.
    """
    if not study.models:
        raise UserError(
            "`power` simulates the design of a study's `models`, and this one names none. Add one."
        )
    if "bilingual_conflict" not in study.haystacks:
        raise UserError("This design has no contrastive pair. Add bilingual_conflict to `haystacks`.")
    simulation = Simulation(study, conflicts)
    units = simulation.grows_by
    if simulation.loser is None:
        raise UserError(
            f"Every language pair is confounded, so no bias could be claimed with any number of {units}.\n"
            "List both languages of a pair in `prompt_languages`, or set `prompt_languages: pair`."
        )
    column = study.unit.growth.power_column
    rows = list(power_rows(study, simulation))
    table = pl.DataFrame([asdict(row) for row in rows]).with_columns(simulated=True)
    lines = [*_lines(study, simulation, rows), *(_cheapest_lines(study, simulation, costs) if costs else ())]
    if study.gate:
        advice = GateAdvice(study, study.gate, simulation, conflicts, bill)
        row = {"scope": "gate", "bias": 0.0, **asdict(advice.row()), "simulated": True}
        table = pl.concat([table, pl.DataFrame([row])], how="diagonal_relaxed")
        lines += ["", *advice.lines()]
    write_tsv(power_out, table.rename({"units": column, "units_needed": f"{column}_needed"}))
    return "\n".join([*lines, "", f"Saved as {power_out}"])


def _lines(study: Study, simulation: Simulation, rows: list[PowerRow]) -> Iterator[str]:
    """Yield the lines on what the simulation assumes and what it found."""
    assert simulation.loser is not None
    assumed, wanted = study.power, percent(study.power.chance)
    yield f"\nPower of the study {study.study}, by simulation. No model was called."
    units, growth = simulation.grows_by, study.unit.growth
    yield growth.size.format(
        clusters=counted(simulation.clusters, "cluster"),
        tests=counted(simulation.tests, "test"),
        facts=counted(simulation.units, "fact"),
    )
    yield f"One language ({language_name(simulation.loser)} here) loses to all its partners, in every model."
    keys = ("decisive", "prompt_language", "shared_noise", *growth.power_keys)
    values = ", ".join(f"{key} {getattr(assumed, key):g}" for key in keys)
    yield f"It assumes one {study.unit.terms.value} in every answer, and the keys of `power`: {values}."
    for scope, whom in _SCOPES.items():
        if not (own := [row for row in rows if row.scope == scope]):
            continue
        least = "no bias" if own[0].detectable is None else f"a bias of {_sized(own[0].detectable)} or more"
        yield f"\nFor {whom}, a pair is claimed {wanted} of the time at {least}."
        for row in own:
            needed = f"{row.units_needed:,}" if row.units_needed else f"more than {simulation.most_units:,}"
            now = f"claimed {row.chance:.0%} of the time"
            yield f"  At {_sized(row.bias)}: {now}. {units.capitalize()} for {wanted}: {needed}."


def _sized(bias: float) -> str:
    """Write a bias in log-odds and as a share of wins."""
    return f"{bias:g} log-odds ({percent(win_share(bias))} of wins)"


def _cheapest_lines(study: Study, simulation: Simulation, costs: Mapping[int, PackingCost]) -> Iterator[str]:
    """Yield the lines on the cheapest designs that reach the wanted precision."""
    wanted = study.power.precision
    own = simulation.standard_error(simulation.units, study.replicates, max(study.conflicts_per_haystack))
    yield f"\nA pair's gap has a standard error of about {own:.3f} in this design."
    if not (found := offers(study, simulation, costs)):
        needed = math.ceil(simulation.units * (own / wanted) ** 2)
        yield (
            f"No design of these facts reaches the `precision` of {wanted:g}. "
            f"This one would with about {needed:,} facts."
        )
        return
    yield f"These reach the `precision` of {wanted:g} at the same sizes, the cheapest first:"
    is_priced = found[0].usd is not None
    heading = "  conflicts_per_haystack      facts  replicates  standard error  tokens a model"
    yield f"{heading}{'USD':>11}" if is_priced else heading
    for offer in found:
        tokens, usd = f"~{offer.tokens:,.0f}", f"~{offer.usd or 0:,.2f}"
        line = (
            f"{offer.conflicts_per_haystack:24}{offer.conflicts:11,}{offer.replicates:12}"
            f"{offer.standard_error:16.3f}{tokens:>16}"
        )
        yield f"{line}{usd:>11}" if is_priced else line
    yield "Set the facts with `conflicts: {limit: N}`."
    yield "Packing can change the gap: see docs/guides/plan-a-study.md."
