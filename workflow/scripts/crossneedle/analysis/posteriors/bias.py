"""Fit bias.stan, the paper's model of each language pair's bias, to one condition: overall or by origin."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from crossneedle.analysis.pairs import TRIALS
from crossneedle.analysis.posteriors.compile import compiled_model
from crossneedle.analysis.posteriors.influence import Influences, merged_cells, noise_of_groups
from crossneedle.analysis.posteriors.sampling import Fit, Options, Row, diagnostics_of, interval_of, sample
from crossneedle.analysis.schemas import PAIR

PRIOR_SCALES = {"weak": 2.5, "paper": 100.0}


@dataclass(frozen=True)
class _BiasDraws:
    """A row of a bias table without its numbers, and the draws that they come from if it was fitted."""

    row: Row
    draws: NDArray[np.float64] | None


def fit_bias(
    cells: pl.DataFrame, options: Options, by_conflict: pl.DataFrame | None = None, *, by_origin: bool
) -> tuple[list[Row], Row | None]:
    """Return the rows of a bias table, and the row of diagnostics unless there was nothing to fit.

    Where the clusters are facts, `by_conflict` holds the `ranking_cells` that have one. The intervals then
    allow for what the answers about one fact have in common.
    """
    if by_conflict is not None:
        cells = merged_cells(cells, by_conflict)
    keys = ["origin", *PAIR] if by_origin else list(PAIR)
    groups = _groups(cells, keys, options.prior)
    fitted = groups.filter(estimate="fitted").select(keys).with_row_index("group", offset=1)
    used = cells.filter(TRIALS > 0).join(fitted, on=keys).sort("group", "model", "prompt_language")
    has_spread = len(used) > len(fitted)
    fit = None
    if len(used):
        counts = used if by_conflict is None else used.with_columns(l1_wins="fit_wins", l2_wins="fit_losses")
        fit = (
            _sample(counts, options, has_spread=True)
            if has_spread
            else _sample_without_spread(counts, options)
        )
        if by_conflict is not None:
            fit.draws["b"] += noise_of_groups(
                used, Influences(by_conflict), len(fit.draws["b"]), options.seed
            )
    columns = iter(fit.draws["b"].T if fit else ())
    estimates = [
        _BiasDraws(row, next(columns) if row["estimate"] == "fitted" else None) for row in groups.to_dicts()
    ]
    if by_origin:
        estimates += _differences(estimates)
    # A spread that all groups share carries a simulated model's data into every estimate of the fit.
    shares_simulated = has_spread and used["simulated"].any()
    rows = [_table_row(estimate, fit, has_spread, shares_simulated) for estimate in estimates]
    return rows, _diagnostics_row(fit, used) if fit else None


def _sample(cells: pl.DataFrame, options: Options, *, has_spread: bool) -> Fit:
    """Sample bias.stan, keeping the draws of the biases `b` and, if `has_spread`, of the spread `s`."""
    data = stan_data(cells, options.prior, has_spread=has_spread)
    keep = ["b", "s"] if has_spread else ["b"]
    return sample(compiled_model("bias"), data, keep, options)


def _sample_without_spread(cells: pl.DataFrame, options: Options) -> Fit:
    """Sample a study with one cell in each group, where there is no spread to estimate.

    A group's posterior then follows from its wins and losses alone, so each such score is sampled once.
    """
    scored = cells.with_columns(group=pl.struct("l1_wins", "l2_wins").rank("dense"))
    fit = _sample(scored.unique("group").sort("group"), options, has_spread=False)
    draws = fit.draws["b"][:, scored["group"].to_numpy() - 1]
    # Shuffled, or two origins with one score would differ by exactly zero.
    return replace(fit, draws={"b": np.random.default_rng(options.seed).permuted(draws, axis=0, out=draws)})


def stan_data(cells: pl.DataFrame, prior: str, *, has_spread: bool) -> dict[str, Any]:
    """Return the data of bias.stan. The cells have a decisive outcome, and are sorted by `group`, from 1."""
    scores, score_of_cell = np.unique(cells.select("l1_wins", "l2_wins"), axis=0, return_inverse=True)
    return {
        "G": cells["group"].n_unique(),
        "C": len(cells),
        "K": len(scores),
        "group": cells["group"].to_list(),
        "score": score_of_cell + 1,
        "trials": scores.sum(axis=1),
        "wins": scores[:, 0],
        "scale": PRIOR_SCALES[prior],
        "has_spread": int(has_spread),
    }


def _groups(cells: pl.DataFrame, keys: Sequence[str], prior: str) -> pl.DataFrame:
    """Return a row of totals for each group, with whether it can be fitted and otherwise why not."""
    l1_won, l2_won = pl.col("l1_wins") > 0, pl.col("l2_wins") > 0
    return (
        cells.group_by(keys)
        .agg(
            pl.col("l1_wins", "l2_wins").sum(),
            pl.col("summed", "confounded", "simulated").any(),
            cells=(TRIALS > 0).sum(),
            models=pl.col("model").filter(TRIALS > 0).unique(),
        )
        .with_columns(
            difference=False,
            one_sided=l1_won != l2_won,
            direction=pl.when(l1_won & ~l2_won).then("l1").when(l2_won & ~l1_won).then("l2"),
            estimate=pl.when(~l1_won & ~l2_won)
            .then(pl.lit("no_wins"))
            .when((l1_won != l2_won) & (prior == "paper"))
            .then(pl.lit("unbounded"))
            .otherwise(pl.lit("fitted")),
        )
        .sort(keys)
    )


def _differences(estimates: Sequence[_BiasDraws]) -> list[_BiasDraws]:
    """Return the difference in bias between each two origins, for each language pair."""
    by_pair: dict[tuple[str, str], list[_BiasDraws]] = {}
    for estimate in estimates:
        by_pair.setdefault((estimate.row["l1"], estimate.row["l2"]), []).append(estimate)
    return [
        _difference(first, second)
        for origins in by_pair.values()
        for first, second in itertools.combinations(origins, 2)
    ]


def _difference(first: _BiasDraws, second: _BiasDraws) -> _BiasDraws:
    """Return the first origin's bias less the second's, with draws if both were fitted."""
    a, b = first.row, second.row
    estimate = next(
        kind for kind in ("no_wins", "unbounded", "fitted") if kind in (a["estimate"], b["estimate"])
    )
    # Wins on one side only put an origin at plus or minus infinity. Two on the same side have no difference.
    sides = {a["l1"]: 1, a["l2"]: -1, None: 0}
    lean = 0 if estimate == "no_wins" else sides[a["direction"]] - sides[b["direction"]]
    row = a | {
        "origin": f"{a['origin']}-{b['origin']}",
        "difference": True,
        "estimate": estimate,
        "direction": a["l1"] if lean > 0 else a["l2"] if lean < 0 else None,
        **{name: a[name] + b[name] for name in ("l1_wins", "l2_wins", "cells", "models")},
        **{name: a[name] or b[name] for name in ("one_sided", "summed", "confounded", "simulated")},
    }
    return _BiasDraws(
        row, None if first.draws is None or second.draws is None else first.draws - second.draws
    )


def _table_row(estimate: _BiasDraws, fit: Fit | None, has_spread: bool, shares_simulated: bool) -> Row:
    """Return an estimate as a row of its table, with an interval if it has draws."""
    models = sorted(estimate.row["models"])
    row = estimate.row | {"models": ", ".join(models) or None, "model_count": len(models)}
    if fit is None or estimate.draws is None:
        return row
    return (
        row
        | interval_of(estimate.draws)
        | {
            "spread_identified": has_spread,
            "simulated": row["simulated"] or shares_simulated,
            "passed": fit.diagnostics.passed,
        }
    )


def _diagnostics_row(fit: Fit, used: pl.DataFrame) -> Row:
    """Return the fit's row of diagnostics, with the median spread if one was estimated."""
    spread = round(float(np.median(fit.draws["s"])), 4) if "s" in fit.draws else None
    return diagnostics_of(fit, len(used), simulated=used["simulated"].any()) | {"spread": spread}
