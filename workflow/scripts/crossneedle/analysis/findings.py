"""Read the rows of result tables as findings, and decide what they allow a study to say.

This is the one ladder of verdicts. `state_of` gives a row its state, and `conclude` gives several findings
the first of their states in the order of `State`. The report only puts the outcome into words.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, Literal, Self

import polars as pl

Shift = Literal["narrows", "widens", "reverses", "may reverse"]

# A bias cannot be ruled out where at least this share of the answers is unjudged.
MANY_UNJUDGED = 0.1
# A row's estimate is in the first of these columns that it has.
_VALUE_COLUMNS = ("gap", "difference_in_mean", "median")
# A gap that ends on the other side of zero has reversed, unless one end is slight: smaller than this share
# of the other end, and also smaller than this gap.
_SLIGHT_SHARE, _SLIGHT_GAP = 1 / 3, 0.2


class State(StrEnum):
    """A verdict on what the evidence allows a study to say. Among several findings, the earlier state
    prevails.
    """

    # The fit did not converge, so none of its numbers may be quoted.
    FAILED = "failed fit"
    # A test shows it, and another model contradicts it.
    DISPUTED = "disputed"
    # A test shows it, allowing for all comparisons. The tables call this `claimed`.
    SHOWN = "shown"
    # No test covers it, and its estimate stands clear of zero.
    SUGGESTED = "suggested"
    # All wins are on one side, so that the fit gives a direction and no size.
    UNBOUNDED = "unbounded"
    # It is not shown, and so many answers are unjudged that they could hide it.
    UNJUDGED = "unjudged"
    NOT_SHOWN = "not shown"
    # It is only counted or described.
    UNTESTED = "untested"
    NO_ESTIMATE = "no estimate"
    # Something else, such as the language of the question, could be the cause.
    CONFOUNDED = "confounded"
    NOT_MEASURED = "not measured"


@dataclass(frozen=True)
class Estimate:
    """A number with its 95% interval. A positive one favours l1, against l2 or else all other languages."""

    l1: str
    l2: str
    value: float = math.nan
    ci_low: float = math.nan
    ci_high: float = math.nan
    # The language that an estimate without a number favours, if any.
    direction: str | None = None
    # It comes from a fit that did not converge.
    failed: bool = False

    @property
    def pair(self) -> frozenset[str]:
        """Return the two languages, in no order."""
        return frozenset((self.l1, self.l2))

    @property
    def has_value(self) -> bool:
        """Tell whether there is a number at all."""
        return not math.isnan(self.value)

    @property
    def reach(self) -> float:
        """Return the largest size, in either direction, that the interval leaves room for."""
        return max(self.ci_high, -self.ci_low)

    def flipped(self) -> Self:
        """Return the same estimate as seen from the other side."""
        return replace(
            self, l1=self.l2, l2=self.l1, value=-self.value, ci_low=-self.ci_high, ci_high=-self.ci_low
        )

    def facing(self, language: str) -> Self:
        """Return the same estimate with `language` as l1."""
        return self if language == self.l1 else self.flipped()

    def favoured_first(self) -> Self:
        """Return the same estimate with the side that it favours as l1."""
        favours_l2 = self.value < 0 if self.has_value else self.direction == self.l2
        return self.flipped() if favours_l2 else self

    def as_share(self) -> Self:
        """Return an estimate that is in log-odds as a share from 0 to 1."""
        value, low, high = map(win_share, (self.value, self.ci_low, self.ci_high))
        return replace(self, value=value, ci_low=low, ci_high=high)


@dataclass(frozen=True, kw_only=True)
class Finding(Estimate):
    """An estimate with its own test and its state, read from one row of a result table."""

    state: State
    # Adjusted for all comparisons of its table. It is None where nothing was tested.
    p: float | None = None
    model: str = ""
    # All columns of the row, as the table has them.
    row: Mapping[str, Any] = field(default_factory=dict)
    # Its l1 is the row's l2. `of_sides` allows for that.
    is_flipped: bool = False

    @property
    def is_claimed(self) -> bool:
        """Tell whether its test is significant after correction, even if another model contradicts it."""
        return self.state in (State.SHOWN, State.DISPUTED)

    @property
    def p_positive(self) -> float:
        """Return the posterior probability that it favours l1."""
        return float(1 - self.row["p_positive"] if self.is_flipped else self.row["p_positive"])

    def of_sides(self, count: str) -> tuple[int, int]:
        """Return the row's values of `count`, such as "wins" or "followed", for l1 and for l2."""
        first, second = self.row[f"l1_{count}"] or 0, self.row[f"l2_{count}"] or 0
        return (second, first) if self.is_flipped else (first, second)

    def flipped(self) -> Self:
        """Return the same finding as seen from the other side."""
        return replace(super().flipped(), is_flipped=not self.is_flipped)


@dataclass(frozen=True)
class Conclusion:
    """A question's state, with the findings that bear on it."""

    state: State
    findings: tuple[Finding, ...]

    def having(self, *states: State) -> list[Finding]:
        """Return the findings that are in any of these states."""
        return [finding for finding in self.findings if finding.state in states]

    @property
    def claimed(self) -> list[Finding]:
        """Return the findings that their tests show, the disputed ones too."""
        return self.having(State.SHOWN, State.DISPUTED)

    @property
    def unclaimed(self) -> list[Finding]:
        """Return the findings that were tested or estimated, and were not significant."""
        return self.having(State.NOT_SHOWN, State.UNJUDGED)

    @property
    def reach(self) -> float | None:
        """Return the largest size that the intervals of the `unclaimed` findings leave room for."""
        return max((finding.reach for finding in self.unclaimed if finding.has_value), default=None)

    @property
    def allows_any_gap(self) -> bool:
        """Tell whether the intervals of the `unclaimed` findings leave room for a gap of any size."""
        return (self.reach or 0) >= 1


def findings_in(rows: pl.DataFrame) -> list[Finding]:
    """Return a finding for each row of a result table."""
    return [finding_of(row) for row in rows.to_dicts()]


def finding_of(row: Mapping[str, Any]) -> Finding:
    """Return the finding in one row of a result table."""
    value = next((row[column] for column in _VALUE_COLUMNS if column in row), None)
    numbers = (value, row.get("ci_low"), row.get("ci_high"))
    value, low, high = (math.nan if number is None else number for number in numbers)
    # Imported counts have wins and no gap.
    net_wins = row.get("net_wins")
    leader = row["l1" if net_wins > 0 else "l2"] if net_wins else None
    return Finding(
        l1=row.get("l1") or row.get("language") or "",
        l2=row.get("l2") or "",
        value=value,
        ci_low=low,
        ci_high=high,
        direction=row.get("direction", leader),
        failed=row.get("passed") is False,
        state=state_of(row),
        p=row.get("p_adjusted"),
        model=row.get("model") or "",
        row=row,
    )


def state_of(row: Mapping[str, Any]) -> State:
    """Return a row's state, from whether its fit converged, it is confounded, and its test shows it.

    A row of a posterior is suggested if its interval leaves out zero. A stricter rule can take the place of
    that one, as a column `stands_out`.
    """
    if row.get("passed") is False:
        return State.FAILED
    if row.get("confounded"):
        return State.CONFOUNDED
    if row.get("claimed"):
        return State.DISPUTED if row.get("disputed") else State.SHOWN
    if row.get("p_adjusted") is not None:
        return State.UNJUDGED if unjudged_share(row) >= MANY_UNJUDGED else State.NOT_SHOWN
    if "median" not in row:
        return State.UNTESTED
    if row["median"] is None:
        is_unbounded = row.get("estimate") == "unbounded" and row.get("direction")
        return State.UNBOUNDED if is_unbounded else State.NO_ESTIMATE
    stands_out = row.get("stands_out", row["ci_low"] > 0 or row["ci_high"] < 0)
    return State.SUGGESTED if stands_out else State.NOT_SHOWN


def conclude(findings: Iterable[Finding]) -> Conclusion:
    """Return what these findings say together. With none, the question was not measured."""
    findings = tuple(findings)
    present = {finding.state for finding in findings}
    return Conclusion(next((state for state in State if state in present), State.NOT_MEASURED), findings)


def dispute_opposites(findings: Iterable[Finding], *subject: str) -> list[Finding]:
    """Return the findings, with a claim marked as disputed where another model has the opposite one.

    Two claims are about the same thing if their rows agree in the columns named in `subject`.
    """
    findings = list(findings)

    def key(finding: Finding, sign: int) -> tuple[object, ...]:
        return (*(finding.row[column] for column in subject), sign * finding.value > 0)

    claims = {key(finding, 1) for finding in findings if finding.is_claimed}
    return [
        replace(finding, state=State.DISPUTED)
        if finding.is_claimed and key(finding, -1) in claims
        else finding
        for finding in findings
    ]


def strongest_first(findings: Iterable[Finding]) -> list[Finding]:
    """Return the findings from the largest to the smallest, each with the side that it favours as l1.

    One that is unbounded comes before all others, and one without an estimate after them.
    """

    def size(finding: Finding) -> float:
        return finding.value if finding.has_value else math.inf if finding.direction else -1

    return sorted((finding.favoured_first() for finding in findings), key=size, reverse=True)


def unjudged_share(row: Mapping[str, Any]) -> float:
    """Return the share of a row's answers whose choice between the two values scoring could not read.

    They could move the row's estimate by as much.
    """
    return row["unjudged"] / row["with_value"] if row.get("unjudged") else 0.0


def shift(row: Mapping[str, Any]) -> Shift:
    """Tell whether one language's lead over another narrowed, widened or changed sides.

    The row is of cures.tsv or contrasts.tsv, and has the lead before and after a change of prompt or model.
    """
    before, after = row["baseline_mean"], row["mean"]
    smaller, larger = sorted((abs(before), abs(after)))
    if before * after < 0 and smaller >= min(_SLIGHT_SHARE * larger, _SLIGHT_GAP):
        return "reverses"
    if abs(after) >= abs(before):
        return "widens"
    # Unjudged answers can leave room for a gap as large as before, on the other side.
    farthest = before + (row["ci_low"] if before > 0 else row["ci_high"])
    return "may reverse" if abs(farthest) >= abs(before) else "narrows"


def win_share(log_odds: float) -> float:
    """Return the share of wins, from 0 to 1, that goes with these log-odds."""
    return (1 + math.tanh(log_odds / 2)) / 2


def winners_and_losers(findings: Iterable[Finding]) -> list[tuple[str, str]]:
    """Return the language that each finding favours, with the other one."""
    favoured = (finding.favoured_first() for finding in findings)
    return [(finding.l1, finding.l2) for finding in favoured]
