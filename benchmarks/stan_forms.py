"""Compare the shipped bias model with the paper's Bernoulli form and with the plain binomial forms.

    python benchmarks/stan_forms.py speed    effective samples a second, on 600 simulated cells
    python benchmarks/stan_forms.py gate     which forms pass the gate, on studies where it is hard

Seconds are processor time of all chains, warm-up included, so other work on the machine matters little.
"""

import argparse
import resource
import sys
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from cmdstanpy import CmdStanModel
from cmdstanpy.utils import get_logger
from scipy.special import expit

from crossneedle.analysis.posteriors.bias import PRIOR_SCALES, stan_data
from crossneedle.analysis.posteriors.compile import compiled_model, compiled_source
from crossneedle.analysis.posteriors.sampling import ATTEMPTS, CHAINS, Options, sample

SHIPPED, PAPERS = "shipped", "Bernoulli, centred"
PLAIN_FORMS = {
    PAPERS: {"one_by_one": 1, "centred": 1},
    "binomial, centred": {"one_by_one": 0, "centred": 1},
    "binomial, non-centred": {"one_by_one": 0, "centred": 0},
}
TARGET_RATIO = 3
TOLERANCE = 0.1
# About the middles of the intervals in the paper's Table 4.
BIASES = (0.8, 0.6, 3.4, 0.4, 0.1, 2.6, -0.1, 2.8, -0.3, -3.3)


def simulated_cells(cells_per_pair: int, spread: float) -> pl.DataFrame:
    """Ten language pairs. In a cell, language decides about 40% of 24 contrastive pairs, as in the paper."""
    random = np.random.default_rng(1)
    group = np.repeat(np.arange(len(BIASES)), cells_per_pair)
    trials = np.maximum(1, random.binomial(24, 0.4, len(group)))
    wins = random.binomial(trials, expit(random.normal(np.take(BIASES, group), spread)))
    return pl.DataFrame({"group": group + 1, "l1_wins": wins, "l2_wins": trials - wins})


def program(form: str, cells: pl.DataFrame, prior: str) -> tuple[CmdStanModel, dict[str, Any]]:
    data = stan_data(cells, prior, has_spread=True)
    if form == SHIPPED:
        return compiled_model("bias"), data
    by_cell = {"wins": cells["l1_wins"].to_list(), "trials": (cells["l1_wins"] + cells["l2_wins"]).to_list()}
    plain = compiled_source(Path(__file__).parent / "stan" / "plain_bias.stan")
    return plain, data | by_cell | PLAIN_FORMS[form]


def processor_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def speed() -> bool:
    cells = simulated_cells(cells_per_pair=60, spread=2)
    rates, quantiles = {}, {}
    print("form\tseconds\tleast bulk ESS of b and s\tESS a second\tlargest gap to shipped")
    for form in (SHIPPED, *PLAIN_FORMS):
        model, data = program(form, cells, "paper")
        start = processor_seconds()
        chains = model.sample(data, chains=CHAINS, seed=1, show_progress=False, **vars(ATTEMPTS[0]))
        seconds = processor_seconds() - start
        effective = chains.summary().filter(regex=r"^(b|s)(\[|$)", axis=0)["ESS_bulk"].min()
        rates[form] = effective / seconds
        quantiles[form] = np.quantile(chains.stan_variable("b"), [0.025, 0.5, 0.975], axis=0)
        gap = np.abs(quantiles[form] - quantiles[SHIPPED]).max()
        print(f"{form}\t{seconds:.1f}\t{effective:.0f}\t{rates[form]:.0f}\t{gap:.3f}", flush=True)
    ratio = rates[SHIPPED] / rates[PAPERS]
    print(f"Shipped over the paper's form: {ratio:.1f} times. The target is {TARGET_RATIO}.")
    return bool(ratio >= TARGET_RATIO and np.abs(quantiles[PAPERS] - quantiles[SHIPPED]).max() < TOLERANCE)


def gate() -> bool:
    studies = {
        "50 cells, no spread": simulated_cells(5, spread=0),
        "20 cells, spread 2": simulated_cells(2, spread=2),
        "2 cells": pl.DataFrame({"group": [1, 1], "l1_wins": [3, 2], "l2_wins": [1, 2]}),
        "3 cells, 2 one-sided": pl.DataFrame({"group": [1] * 3, "l1_wins": [12, 9, 1], "l2_wins": [0, 1, 0]}),
    }
    forms = (SHIPPED, "binomial, centred", "binomial, non-centred")
    print("study", "prior", *forms, sep="\t")
    shipped_passes = True
    for name, cells in studies.items():
        for prior in PRIOR_SCALES:
            fits = [sample(*program(form, cells, prior), [], Options(prior, 1, CHAINS)) for form in forms]
            verdicts = (f"attempt {fit.attempts}" if fit.diagnostics.passed else "fails" for fit in fits)
            print(name, prior, *verdicts, sep="\t", flush=True)
            shipped_passes &= fits[0].diagnostics.passed
    return shipped_passes


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=["speed", "gate"], nargs="?", default="speed")
    get_logger().setLevel("ERROR")
    sys.exit(0 if {"speed": speed, "gate": gate}[parser.parse_args().part]() else 1)
