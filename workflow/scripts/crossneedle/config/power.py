"""The key `power`: what the target of that name assumes of a model."""

from typing import Annotated

from pydantic import Field

from crossneedle.config.base import Choices, Settings


class PowerSettings(Settings):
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
    """The standard deviation of a language's pull between conflicts. The paper's get none."""
    haystack_correlation: float = Field(0.02, ge=0, le=1)
    """Between the gaps of two conflicts in one packed haystack."""
    precision: float = Field(0.05, gt=0, le=1)
    """The standard error that a gap should have."""
