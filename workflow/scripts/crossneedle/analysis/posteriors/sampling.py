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
_NEAR_ZERO = 0.5

Row = dict[str, Any]
Draws = NDArray[np.float64]


@dataclass(frozen=True)
class Attempt:
    """The sampler's settings for one try at a fit, under CmdStan's names."""

    iter_warmup: int
    iter_sampling: int
    adapt_delta: float
    max_treedepth: int


ATTEMPTS = (Attempt(300, 1200, 0.85, 10), Attempt(1000, 2500, 0.98, 12), Attempt(2000, 5000, 0.999, 14))


@dataclass(frozen=True)
class Diagnostics:
    """The worst convergence diagnostics over all parameters of a fit."""

    rhat: float
    ess_bulk: float
    ess_tail: float
    divergences: int

    @property
    def passed(self) -> bool:
        """Tell whether the fit converged. A NaN, as from a chain that never moved, means that it did not."""
        enough = self.ess_bulk >= MIN_EFFECTIVE_SAMPLES and self.ess_tail >= MIN_EFFECTIVE_SAMPLES
        return self.rhat <= MAX_RHAT and enough and self.divergences == 0


@dataclass(frozen=True)
class Fit:
    """The draws that were kept from a Stan program, with their diagnostics and the number of tries."""

    draws: dict[str, NDArray[np.float64]]
    diagnostics: Diagnostics
    attempts: int


@dataclass(frozen=True)
class Options:
    """The settings that every fit of a study shares."""

    prior: str
    seed: int
    threads: int = 1
    attempts: Sequence[Attempt] = ATTEMPTS
    # Whether the clusters are a sample of facts, from the study's unit of evidence.
    by_conflict: bool = False

    def seeded(self, fit: str, condition: Row) -> "Options":
        """Return these options with a seed for one fit.

        The seed follows from the fit's own labels, so another size or factor changes none of its numbers.
        """
        return replace(self, seed=draw(self.seed, fit, Condition(condition).in_ids))


def sample(
    model: CmdStanModel,
    data: Mapping[str, Any],
    keep: Sequence[str],
    options: Options,
    variances: Draws | None = None,
) -> Fit:
    """Sample with ever stricter settings until the fit converges or the attempts run out.

    Return the last attempt, with the draws of the variables in `keep`. `variances` is a guess at the
    posterior variance of each unconstrained parameter, which shortens the warm-up.
    """
    watched = sys.stderr.isatty() and data.get("C", 0) > _CELLS_OF_A_SLOW_FIT
    start: dict[str, Any] = {} if variances is None else {"inv_metric": variances, "inits": _NEAR_ZERO}
    for number, attempt in enumerate(options.attempts, start=1):
        with tempfile.TemporaryDirectory(prefix="crossneedle-fit-") as folder:
            chains = model.sample(
                data=data,
                seed=(options.seed + number) % 2**31,
                chains=CHAINS,
                parallel_chains=min(options.threads, CHAINS),
                output_dir=folder,
                show_progress=watched,
                **start,
                **vars(attempt),
            )
            diagnostics = diagnose(chains)
            if diagnostics.passed or number == len(options.attempts):
                return Fit({name: chains.stan_variable(name).copy() for name in keep}, diagnostics, number)
    raise ValueError("there must be at least one attempt")


def diagnose(chains: CmdStanMCMC) -> Diagnostics:
    """Return the worst R-hat and effective sample sizes over all variables, and the number of divergences.

    A variable named `mirrored_...` is left out. Its sign means nothing, so chains may differ in it, and its
    program writes out a variable that depends on its size.
    """
    summary = chains.summary()
    summary = summary[~summary.index.str.startswith("mirrored_")]
    return Diagnostics(
        rhat=float(np.max(summary["R_hat"].to_numpy())),
        ess_bulk=float(np.min(summary["ESS_bulk"].to_numpy())),
        ess_tail=float(np.min(summary["ESS_tail"].to_numpy())),
        divergences=int(chains.method_variables()["divergent__"].sum()),
    )


def interval_of(draws: Draws) -> Row:
    """Return the median, the central 95% interval and the probability of being positive, as columns."""
    median, low, high = np.quantile(draws, [0.5, 0.025, 0.975]).round(4).tolist()
    return {"median": median, "ci_low": low, "ci_high": high, "p_positive": share_of(draws > 0)}


def share_of(holds: NDArray[np.bool_]) -> float:
    """Return the rounded share of draws for which something holds."""
    return round(float(np.mean(holds)), 4)


def diagnostics_of(fit: Fit, cells: int, *, simulated: bool) -> Row:
    """Return a fit's row of posteriors/diagnostics.tsv, without its labels."""
    return vars(fit.diagnostics) | {
        "passed": fit.diagnostics.passed,
        "attempts": fit.attempts,
        "draws": len(next(iter(fit.draws.values()))),
        "cells": cells,
        "simulated": simulated,
    }
