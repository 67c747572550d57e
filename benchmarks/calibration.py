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
from unittest.mock import patch

import numpy as np

from crossneedle.analysis.posteriors import sampling

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
from support import causes, decisions, explanations, gate_advice, gate_studies
from support import conflict_calibration as conflicts
from support.calibration import (
    GAP_CASES,
    HABITS,
    claims_by_wording,
    coverage,
    false_findings,
    gap_coverage,
    summary_findings,
)

_MEASURES = {
    "claims": false_findings,
    "summaries": partial(summary_findings, threads=1),
    "intervals": partial(coverage, threads=1, papers=True),
}


def with_one_short_chain(study: Callable[..., dict[str, Any]], case: Any, seed: int) -> dict[str, Any]:
    """Thousands of fits would take hours with four chains and the gate."""
    unchecked = sampling.Diagnostics(np.nan, np.nan, np.nan, 0)
    with patch.multiple(sampling, CHAINS=1, diagnose=lambda chains: unchecked):
        return study(case, seed, attempts=[sampling.Attempt(150, 400, 0.85, 10)])


_WORDINGS = {"the paper's preset, by wording": conflicts.HABITS | {"conflict_spread": 1}}
# What one study finds, and the cases that it is given.
_BY_CASE = {
    "conflict-claims": (conflicts.findings, conflicts.CLAIM_CASES),
    "packed-claims": (conflicts.findings, conflicts.PACKED_CASES),
    "conflict-intervals": (partial(with_one_short_chain, conflicts.intervals), conflicts.POSTERIOR_CASES),
    "gate": (decisions.gate_errors, decisions.GATE_CASES),
    "changes": (decisions.false_changes, decisions.CHANGE_CASES),
    "pulls": (causes.covered, causes.PULL_CASES),
    "explained": (partial(with_one_short_chain, explanations.findings), explanations.CASES),
    "wording": (claims_by_wording, _WORDINGS),
}
# What all studies find at once, and the systems that they are of.
_GATE_STUDIES = {
    "gate-advice": (gate_studies.following_the_advice, gate_studies.JUST_BEYOND),
    "gate-rounds": (gate_studies.stopping_early, gate_studies.WITH_400_FACTS),
    "gate-rounds-added": (gate_studies.stopping_early_as_facts_are_added, gate_studies.ADDING_FACTS),
    "gate-fair": (gate_studies.fair_verdicts, gate_studies.FAIR),
    "gate-blanks": (gate_studies.verdicts_on_blanks, gate_studies.WITH_BLANKS),
    "gate-power": (gate_advice.at_the_advised_size, gate_advice.CASES),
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
    parser.add_argument("what", choices=[*_MEASURES, *_BY_CASE, *_GATE_STUDIES, "gaps"])
    parser.add_argument("--studies", type=int, default=200, help="for each reader")
    parser.add_argument("--models", type=int, default=1)
    parser.add_argument("--processes", type=int, default=2)
    chosen = parser.parse_args()
    if chosen.what == "gaps":
        for name, (reader, small) in GAP_CASES.items():
            show(name, gap_coverage(reader, chosen.studies, small))
    elif chosen.what in _GATE_STUDIES:
        all_studies, systems = _GATE_STUDIES[chosen.what]
        for name, system in systems.items():
            show(name, all_studies(system, chosen.studies))
    elif chosen.what in _BY_CASE:
        one_study, cases = _BY_CASE[chosen.what]
        with ProcessPoolExecutor(chosen.processes, get_context("spawn")) as pool:
            for name, case in cases.items():
                show(name, list(pool.map(partial(one_study, case), range(chosen.studies))))
    else:
        measure(partial(_MEASURES[chosen.what], models=chosen.models), chosen.studies, chosen.processes)


if __name__ == "__main__":
    main()
