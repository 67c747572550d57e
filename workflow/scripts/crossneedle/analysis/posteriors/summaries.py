"""What every fit takes, and how its draws and diagnostics become rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crossneedle.analysis.posteriors.sampling import ATTEMPTS, Attempt, Fit
from crossneedle.domain.factors import Condition
from crossneedle.domain.hashing import draw

Row = dict[str, Any]
Draws = NDArray[np.float64]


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
