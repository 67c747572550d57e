"""Time whole runs of two simulated studies, whose answers cost almost nothing, in one or more checkouts.

    ./run shell python benchmarks/analysis_speed.py [OTHER_CHECKOUT ...]

Every checkout runs in this environment. A first run that is not counted compiles Stan and Python's bytecode.
Processor time is user and system time, summed over all processes. Each ratio is to this checkout.
"""

import argparse
import resource
import statistics
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from harness import run_in_checkout

HERE = Path(__file__).resolve().parents[1]


@dataclass(frozen=True)
class Case:
    """A study, the target that it is run to, and how often it is timed."""

    settings: dict[str, Any]
    target: str
    repeats: int


@dataclass(frozen=True)
class Timing:
    """The size of a run and the seconds that it took."""

    answers: int
    processor: float
    wall: float


def simulated(**reader: Any) -> dict[str, Any]:
    """Return the catalogue entry of a simulated reader."""
    return {"backend": "simulated", "reader": {"none": 0.03, **reader}}


LARGE = {
    "conflicts": {"source": "starter", "limit": 32},
    "languages": ["cmn", "deu", "eng", "rus"],
    "prompts": ["brief", "warned", "per_document"],
    "haystacks": ["bilingual_conflict", "monolingual_agree", "solo"],
    "models": ["old", "new"],
    "model_catalog": {
        "old": simulated(languages={"eng": 2}, unread={"cmn": 0.1}, both=0.05, seed=1),
        "new": simulated(languages={"eng": 0.4}, both=0.1, seed=2),
    },
}
SMALL = {
    "conflicts": {"source": "starter", "limit": 3},
    "languages": ["deu", "eng"],
    "haystacks": ["bilingual_conflict"],
    "models": ["simulated"],
}
CASES = {"small": Case(SMALL, "tables", repeats=5), "large": Case(LARGE, "all", repeats=1)}
WARM_UP = replace(
    CASES["large"],
    settings=SMALL | {"conflicts": {"source": "starter", "limit": 12}, "haystacks": LARGE["haystacks"]},
)


def processor_seconds() -> float:
    """Return the processor time of all child processes that have ended."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed_run(checkout: Path, case: Case) -> Timing:
    """Run a study in an empty folder, with an empty store."""
    used = processor_seconds()
    wall, answers = run_in_checkout(checkout, case.settings, case.target)
    return Timing(len(answers), processor_seconds() - used, wall)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("others", nargs="*", type=Path, help="checkouts to compare with this one")
    parser.add_argument("--only", choices=CASES, help="time one of the studies")
    chosen = parser.parse_args()
    checkouts = [HERE, *(other.resolve() for other in chosen.others)]
    for checkout in checkouts:
        timed_run(checkout, WARM_UP)
    print("study\tanswers\ttarget\tprocessor s\twall s\tratio\tcheckout")
    for name in [chosen.only] if chosen.only else CASES:
        case = CASES[name]
        # The checkouts take turns, so that a change in the machine's load falls on all of them.
        rounds = [[timed_run(checkout, case) for checkout in checkouts] for _ in range(case.repeats)]
        own = statistics.median(timings[0].processor for timings in rounds)
        for checkout, timings in zip(checkouts, zip(*rounds, strict=True), strict=True):
            processor = statistics.median(timing.processor for timing in timings)
            wall = statistics.median(timing.wall for timing in timings)
            figures = f"{processor:.1f}\t{wall:.1f}\t{processor / own:.2f}"
            print(name, timings[0].answers, case.target, figures, checkout, sep="\t", flush=True)


if __name__ == "__main__":
    main()
