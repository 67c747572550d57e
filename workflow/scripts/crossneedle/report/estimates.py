"""A row of a posterior table, which can be turned to face either language."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

import polars as pl

from crossneedle.report.words import language_name, share_of, win_share


@dataclass(frozen=True)
class Estimate:
    """Positive favours l1, against l2 or, where that is empty, against all other languages.

    The numbers are NaN unless `estimate` is "fitted".
    """

    l1: str
    l2: str
    median: float = math.nan
    ci_low: float = math.nan
    ci_high: float = math.nan
    p_positive: float = math.nan
    estimate: str = "fitted"
    direction: str | None = None
    one_sided: bool = False
    confounded: bool = False
    simulated: bool = False
    passed: bool = True
    l1_wins: int = 0
    l2_wins: int = 0
    origin: str = ""
    difference: bool = False
    low_probability: bool = False
    shifted: bool = False
    # All of its table's columns, which `facing` does not turn.
    row: Mapping[str, Any] = field(default_factory=dict)

    @property
    def pair(self) -> frozenset[str]:
        return frozenset((self.l1, self.l2))

    @property
    def name(self) -> str:
        return " over ".join(language_name(tag) for tag in (self.l1, self.l2) if tag)

    @property
    def fitted(self) -> bool:
        return self.estimate == "fitted"

    @property
    def failed(self) -> bool:
        return not self.passed

    @property
    def quotable(self) -> bool:
        return self.fitted and not self.failed and not self.confounded

    @property
    def unbounded_one_way(self) -> bool:
        """The strongest result there is, though it has no interval."""
        return self.estimate == "unbounded" and self.direction is not None and not self.confounded

    @property
    def excludes_zero(self) -> bool:
        return self.ci_low > 0 or self.ci_high < 0

    @property
    def reach(self) -> float:
        return max(self.ci_high, -self.ci_low)

    @property
    def strength(self) -> float:
        """For sorting: unbounded estimates are the strongest, and missing ones the weakest."""
        return abs(self.median) if self.fitted else float("inf") if self.direction else -1

    @property
    def flags(self) -> list[str]:
        raised = {
            "failed fit": self.failed,
            "confounded": self.confounded,
            "all shifted alike": self.shifted,
            "one-sided": self.fitted and self.one_sided,
            "low probability": self.low_probability,
        }
        return [flag for flag, holds in raised.items() if holds]

    def facing(self, language: str) -> "Estimate":
        """The same estimate, with `language` as l1."""
        if language == self.l1:
            return self
        return replace(
            self,
            l1=self.l2,
            l2=self.l1,
            l1_wins=self.l2_wins,
            l2_wins=self.l1_wins,
            median=-self.median,
            ci_low=-self.ci_high,
            ci_high=-self.ci_low,
            p_positive=1 - self.p_positive,
        )

    def as_share(self) -> "Estimate":
        median, low, high = map(win_share, (self.median, self.ci_low, self.ci_high))
        return replace(self, median=median, ci_low=low, ci_high=high)

    @property
    def in_shares(self) -> str:
        """As in "88% (73% to 95%)"."""
        if not self.fitted:
            return self.estimate.replace("_", " ")
        return f"{share_of(self.median)} ({share_of(self.ci_low)} to {share_of(self.ci_high)})"

    def favoured_first(self) -> "Estimate":
        return self.facing(
            self.l2 if self.median < 0 else self.l1 if self.fitted else self.direction or self.l1
        )


_COLUMNS = [each.name for each in fields(Estimate)]


def estimates_in(rows: pl.DataFrame) -> list[Estimate]:
    def estimate(row: dict[str, Any]) -> Estimate:
        known = {name: row[name] for name in _COLUMNS if row.get(name) is not None}
        return Estimate(**{"l1": row.get("language"), "l2": "", **known, "row": row})

    return list(map(estimate, rows.to_dicts()))


def by_language(rows: pl.DataFrame) -> dict[str, Estimate]:
    return {each.l1: each for each in estimates_in(rows)}


def as_estimates(claims: pl.DataFrame) -> pl.DataFrame:
    """Rows of claims.tsv that have a gap, in the form of a posterior's, with the gap as `median`."""
    return claims.drop_nulls("gap").with_columns(median="gap")


def strongest_first(rows: pl.DataFrame) -> list[Estimate]:
    return sorted((each.favoured_first() for each in estimates_in(rows)), key=lambda each: -each.strength)


def by_pair(rows: pl.DataFrame) -> dict[frozenset[str], Estimate]:
    return {each.pair: each for each in estimates_in(rows)}
