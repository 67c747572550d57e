"""A row of a posterior table, which can be turned to face either language."""

from dataclasses import dataclass, fields, replace

import polars as pl

from crossneedle.figures.words import language_name


@dataclass(frozen=True)
class Estimate:
    """Positive favours l1. The three numbers are NaN unless `estimate` is "fitted"."""

    l1: str
    l2: str
    median: float
    ci_low: float
    ci_high: float
    p_positive: float
    estimate: str = "fitted"
    direction: str | None = None
    one_sided: bool = False
    confounded: bool = False
    simulated: bool = False
    passed: bool | None = True
    l1_wins: int = 0
    l2_wins: int = 0
    model_count: int = 0
    models: str | None = None
    origin: str | None = None
    difference: bool = False
    low_probability: bool = False
    shifted: bool = False

    @property
    def pair(self) -> frozenset[str]:
        return frozenset((self.l1, self.l2))

    @property
    def name(self) -> str:
        return f"{language_name(self.l1)} over {language_name(self.l2)}"

    @property
    def fitted(self) -> bool:
        return self.estimate == "fitted"

    @property
    def failed(self) -> bool:
        return self.passed is False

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
    def strength(self) -> float:
        """For sorting: unbounded estimates are the strongest, and missing ones the weakest."""
        return abs(self.median) if self.fitted else float("inf") if self.direction else -1

    @property
    def flags(self) -> list[str]:
        raised = {
            "failed fit": self.failed,
            "confounded": self.confounded,
            "shifted": self.shifted,
            "one-sided": self.fitted and self.one_sided,
            "unlikely names": self.low_probability,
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

    def favoured_first(self) -> "Estimate":
        return self.facing(
            self.l2 if self.median < 0 else self.l1 if self.fitted else self.direction or self.l1
        )


def estimates_in(rows: pl.DataFrame) -> list[Estimate]:
    numbers = ("median", "ci_low", "ci_high", "p_positive")
    rows = rows.with_columns(pl.lit(None, pl.Float64).alias(name) for name in numbers if name not in rows)
    known = [field.name for field in fields(Estimate) if field.name in rows]
    filled = rows.select(known).with_columns(pl.col(numbers).fill_null(float("nan")))
    return [Estimate(**row) for row in filled.to_dicts()]


def by_language(rows: pl.DataFrame) -> dict[str, Estimate]:
    """Of a table with a row for each language, whose estimate is against all the others."""
    return {each.l1: each for each in estimates_in(rows.with_columns(l1="language", l2=pl.lit("")))}


def strongest_first(rows: pl.DataFrame) -> list[Estimate]:
    return sorted((each.favoured_first() for each in estimates_in(rows)), key=lambda each: -each.strength)


def by_pair(rows: pl.DataFrame) -> dict[frozenset[str], Estimate]:
    return {each.pair: each for each in estimates_in(rows)}
