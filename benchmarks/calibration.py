"""On simulated readers: false claims with no bias, and how often the 95% intervals cover a planted one."""

import argparse
import sys
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
from support.calibration import HABITS, coverage, false_findings, summary_findings

_MEASURES = {
    "claims": false_findings,
    "summaries": partial(summary_findings, threads=1),
    "intervals": partial(coverage, threads=1, papers=True),
}


def show(habit: str, studies: list[dict[str, Any]]) -> None:
    """Standard errors are from the spread between studies, since one study's intervals move together."""
    shares = defaultdict(list)
    for study in studies:
        for name, found in study.items():
            shares[name].append(np.mean(found))
    cells = (
        f"{name} {100 * np.mean(values):.1f}% ± {100 * np.std(values, ddof=1) / len(values) ** 0.5:.1f}"
        for name, values in shares.items()
    )
    print(f"{habit} ({len(studies)} studies): {', '.join(cells)}", flush=True)


def measure(one_study: Callable[[str, int], dict[str, Any]], studies: int, processes: int) -> None:
    every = []
    with ProcessPoolExecutor(processes, get_context("spawn")) as pool:
        for habit in HABITS:
            found = list(pool.map(partial(one_study, habit), range(studies)))
            show(habit, found)
            every += found
    show("All readers", every)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=_MEASURES)
    parser.add_argument("--studies", type=int, default=200, help="for each reader")
    parser.add_argument("--models", type=int, default=1)
    parser.add_argument("--processes", type=int, default=2)
    chosen = parser.parse_args()
    measure(partial(_MEASURES[chosen.what], models=chosen.models), chosen.studies, chosen.processes)


if __name__ == "__main__":
    main()
