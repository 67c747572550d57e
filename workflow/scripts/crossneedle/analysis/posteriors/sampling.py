"""Sample a Stan program until it converges, and summarise its draws and diagnostics."""

import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from cmdstanpy import CmdStanMCMC, CmdStanModel
from numpy.typing import NDArray

from crossneedle.domain.factors import Condition
from crossneedle.domain.hashing import draw

MAX_RHAT = 1.01
MIN_EFFECTIVE_SAMPLES = 400
CHAINS = 4
_CELLS_OF_A_SLOW_FIT = 1000
Row = dict[str, Any]
Draws = NDArray[np.float64]


@dataclass(frozen=True)
class Attempt:
    iter_warmup: int
    iter_sampling: int
    adapt_delta: float
    max_treedepth: int


ATTEMPTS = (Attempt(300, 1200, 0.85, 10), Attempt(1000, 2500, 0.98, 12), Attempt(2000, 5000, 0.999, 14))


@dataclass(frozen=True)
class Diagnostics:
    rhat: float
    ess_bulk: float
    ess_tail: float
    divergences: int

    @property
    def passed(self) -> bool:
        """False too where a value is NaN, as for a chain that never moved."""
        enough = self.ess_bulk >= MIN_EFFECTIVE_SAMPLES and self.ess_tail >= MIN_EFFECTIVE_SAMPLES
        return self.rhat <= MAX_RHAT and enough and self.divergences == 0


@dataclass(frozen=True)
class Fit:
    draws: dict[str, NDArray[np.float64]]
    diagnostics: Diagnostics
    attempts: int


def sample(
    model: CmdStanModel,
    data: Mapping[str, Any],
    keep: Sequence[str],
    seed: int,
    threads: int,
    attempts: Sequence[Attempt] = ATTEMPTS,
) -> Fit:
    """The first attempt that passes the gate, or else the last, with the draws of the variables in `keep`."""
    watched = sys.stderr.isatty() and data.get("C", 0) > _CELLS_OF_A_SLOW_FIT
    for number, attempt in enumerate(attempts, start=1):
        with tempfile.TemporaryDirectory(prefix="crossneedle-fit-") as folder:
            chains = model.sample(
                data=data,
                seed=(seed + number) % 2**31,
                chains=CHAINS,
                parallel_chains=min(threads, CHAINS),
                output_dir=folder,
                show_progress=watched,
                **vars(attempt),
            )
            diagnostics = diagnose(chains)
            if diagnostics.passed or number == len(attempts):
                return Fit({name: chains.stan_variable(name).copy() for name in keep}, diagnostics, number)
    raise ValueError("there must be at least one attempt")


def diagnose(chains: CmdStanMCMC) -> Diagnostics:
    """The worst values over all parameters."""
    summary = chains.summary()
    return Diagnostics(
        rhat=float(np.max(summary["R_hat"].to_numpy())),
        ess_bulk=float(np.min(summary["ESS_bulk"].to_numpy())),
        ess_tail=float(np.min(summary["ESS_tail"].to_numpy())),
        divergences=int(chains.method_variables()["divergent__"].sum()),
    )


@dataclass(frozen=True)
class Options:
    prior: str
    seed: int
    threads: int = 1
    attempts: Sequence[Attempt] = ATTEMPTS
    # Whether the clusters are conflicts, and not the paper's layouts.
    by_conflict: bool = False

    def seeded(self, fit: str, condition: Row) -> "Options":
        """A fit's seed follows from its own labels, so another size or factor changes none of its numbers."""
        return replace(self, seed=draw(self.seed, fit, Condition(condition).in_ids))


def interval_of(draws: Draws) -> Row:
    median, low, high = np.quantile(draws, [0.5, 0.025, 0.975]).round(4).tolist()
    return {"median": median, "ci_low": low, "ci_high": high, "p_positive": share_of(draws > 0)}


def share_of(holds: NDArray[np.bool_]) -> float:
    return round(float(np.mean(holds)), 4)


def diagnostics_of(fit: Fit, cells: int, *, simulated: bool) -> Row:
    return vars(fit.diagnostics) | {
        "passed": fit.diagnostics.passed,
        "attempts": fit.attempts,
        "draws": len(next(iter(fit.draws.values()))),
        "cells": cells,
        "simulated": simulated,
    }
