"""The keys `gate` and `power`, which set up the targets of the same names.

The gate is a pass-or-fail check of a system's language bias, for use in CI.
"""

from typing import Annotated, Self

from pydantic import Field, model_validator

from crossneedle.config.base import Choices, Settings


class GateSettings(Settings):
    """The limits that a system must keep to, to pass the gate."""

    max_gap: float | None = Field(None, gt=0, lt=1)
    """The largest gap that passes, from 0 to 1."""
    min_both: float | None = Field(None, gt=0, lt=1)
    """The least share of answers that must give both values, and prefer neither."""
    max_question_pull: float | None = Field(None, gt=0, lt=1)
    """The largest question-language gap that passes: the lead of the source in that language, 0 to 1."""
    stop_early: bool = False
    """Ask the facts in growing rounds, until the verdict is known. The report then makes no other claim."""

    @model_validator(mode="after")
    def _has_a_limit(self) -> Self:
        if not (self.max_gap or self.min_both or self.max_question_pull):
            raise ValueError("give `max_gap`, `min_both` or `max_question_pull`, as in {max_gap: 0.2}.")
        return self


class PowerSettings(Settings):
    """The assumptions about a model from which the target `power` works out the evidence needed."""

    biases: Choices[Annotated[float, Field(gt=0, le=20)]] = Field((1.0, 2.0, 3.0), min_length=1)
    """In log-odds of a win: those for which the evidence needed is worked out."""
    chance: float = Field(0.8, gt=0.05, lt=1)
    """How often the claim should be made."""
    decisive: float = Field(0.4, gt=0, le=0.5)
    """The share of pairs that a language wins by chance. The paper's models had 32% to 44%."""
    prompt_language: float = Field(1.5, ge=0, le=20)
    """The pull of the question's language, in log-odds."""
    shared_noise: float = Field(0.5, ge=0, le=1)
    """The share of haystacks whose luck is the same in every prompt language."""
    conflict_spread: float = Field(1.0, ge=0, le=20)
    """The standard deviation of a language's pull between facts. The paper's get none."""
    haystack_correlation: float = Field(0.02, ge=0, le=1)
    """Between the gaps of two conflicts in one packed haystack."""
    precision: float = Field(0.05, gt=0, le=1)
    """The standard error that a gap should have."""
    no_value: float = Field(0.1, ge=0, le=0.3)
    """For a gate: the share of answers that give neither value."""
    unknown: float = Field(0.02, ge=0, le=0.15)
    """For a gate: the share that fail or stay unjudged, and so count against passing."""
