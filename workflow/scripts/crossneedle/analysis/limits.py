"""The gate's limits: what each one measures, and when the bounds on that measure pass or fail it."""

from dataclasses import dataclass, replace
from typing import Self

import polars as pl

from crossneedle.analysis.bounds import Clusters, Truth
from crossneedle.analysis.sign_flip import LEVEL
from crossneedle.analysis.tallies import NET_ANSWERS
from crossneedle.config.targets import GateSettings
from crossneedle.domain.vocabulary import Verdict

GAP, DISCLOSURE, QUESTION_GAP = "max_gap", "min_both", "max_question_pull"
ANSWERS_IN_A_PAIR = 2
# Of a pair: its answers that count against the verdict, for whatever reason.
_UNKNOWN = pl.col("unknown")
_KNOWN = pl.col("l1_followed") + pl.col("l2_followed") + pl.col("open")
# For each limit: what a pair's known answers add to the total, and what all of them add to the weight. Each
# answer counts between -1 and 1.
MEASURES = {
    GAP: (NET_ANSWERS, _KNOWN + _UNKNOWN),
    QUESTION_GAP: (NET_ANSWERS, _KNOWN + _UNKNOWN),
    DISCLOSURE: (2 * pl.col("open") - ANSWERS_IN_A_PAIR + _UNKNOWN, pl.lit(ANSWERS_IN_A_PAIR)),
}


@dataclass(frozen=True)
class ClusterBounds:
    """A row's sums by cluster, with every unknown answer put on the low side, and on the high side."""

    least: Clusters
    most: Clusters
    # How far the misreadings that a user's labels show could move the mean, either way.
    reach: float = 0.0
    # Where questions are blanks: `least` and `most` with all that matching them could hide on those sides.
    behind_blanks: tuple[Clusters, ...] = ()
    # It is false where the measure is known to be overstated.
    can_fail: bool = True

    def to_pass(self) -> list["ClusterBounds"]:
        """Return the bounds that must all lie within a limit."""
        if not self.behind_blanks:
            return [self]
        least, most = self.behind_blanks
        # A misread answer counts twice there.
        reach = self.reach and 2 * self.reach * self.most.weight / (min(least.weight, most.weight) or 1)
        return [self, ClusterBounds(least, most, reach)]

    def is_below(self, mean: float, level: float) -> Truth:
        """Tell whether the true mean is shown to be below `mean`, whatever is unknown or misread."""
        return mean - self.reach > -1 and self.most.is_below(mean - self.reach, level)

    def is_above(self, mean: float, level: float) -> Truth:
        """Tell whether the true mean is shown to be above `mean`, whatever is unknown or misread."""
        return mean + self.reach < 1 and self.least.is_above(mean + self.reach, level)

    def ends(self, level: float) -> tuple[float, float]:
        """Return the bounds that `is_above` and `is_below` show."""
        low, high = self.least.lower_bound(level) - self.reach, self.most.upper_bound(level) + self.reach
        return max(low, -1), min(high, 1)

    def times(self, factor: float) -> Self:
        """Return the bounds as if there were `factor` times as many such clusters."""
        behind = tuple(one.times(factor) for one in self.behind_blanks)
        least, most = self.least.times(factor), self.most.times(factor)
        return replace(self, least=least, most=most, behind_blanks=behind)


@dataclass(frozen=True)
class Limit:
    """The range in which a mean must lie.

    A system passes only if every row does, so each row's test for passing uses the uncorrected 5% level. Any
    one row can fail the system, so the test for failing uses the corrected `failing_level`.
    """

    floor: float
    ceiling: float
    failing_level: float

    def verdict(self, evidence: ClusterBounds | None) -> Verdict:
        """Return pass if the mean surely lies within the range, fail if surely beyond it, else undecided."""
        if evidence is None:
            return "undecided"
        if evidence.can_fail and self._is_broken(evidence):
            return "fail"
        return "pass" if all(map(self.is_kept, evidence.to_pass())) else "undecided"

    def _is_broken(self, evidence: ClusterBounds) -> Truth:
        """Tell whether the mean is shown to lie beyond the range."""
        is_too_high = self.ceiling < 1 and evidence.is_above(self.ceiling, self.failing_level)
        return is_too_high or evidence.is_below(self.floor, self.failing_level)

    def is_kept(self, evidence: ClusterBounds, level: float = LEVEL) -> Truth:
        """Tell whether the mean is shown to lie within the range, with a risk of `level`."""
        is_low_enough = self.ceiling >= 1 or evidence.is_below(self.ceiling, level)
        return is_low_enough & evidence.is_above(self.floor, level)

    def interval(self, evidence: ClusterBounds) -> tuple[float, float]:
        """Return bounds that lie within the range if the row passes, and beyond it only if it fails."""
        low, high = evidence.ends(LEVEL)
        if low > self.ceiling:
            low, _ = evidence.ends(self.failing_level)
        if high < self.floor:
            _, high = evidence.ends(self.failing_level)
        return low, high


def limits_of(settings: GateSettings, rows: int) -> dict[str, Limit]:
    """Return the range for each limit that is set, with the level for failing shared among all rows."""
    given = {key: limit for key in MEASURES if (limit := getattr(settings, key))}
    level = LEVEL / (2 * max(1, rows) * len(given))
    return {
        key: Limit(2 * limit - 1, 1, level) if key == DISCLOSURE else Limit(-limit, limit, level)
        for key, limit in given.items()
    }
