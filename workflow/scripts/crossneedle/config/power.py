"""The key `power`: what the target of that name assumes of a model."""

from typing import Annotated

from pydantic import Field

from crossneedle.config.base import Choices, Settings


class PowerSettings(Settings):
    # In log-odds of a win: the biases for which the replicates are worked out.
    biases: Choices[Annotated[float, Field(gt=0, le=20)]] = Field((1.0, 2.0, 3.0), min_length=1)
    chance: float = Field(0.8, gt=0.05, lt=1)
    # The next two defaults are near what the paper's models did.
    decisive: float = Field(0.4, gt=0, le=0.5)
    prompt_language: float = Field(1.5, ge=0, le=20)
    shared_noise: float = Field(0.5, ge=0, le=1)
    # Of a language's pull from conflict to conflict. The paper's preset is simulated without it.
    conflict_spread: float = Field(1.0, ge=0, le=20)
    # Between the net wins of two conflicts in one packed haystack.
    haystack_correlation: float = Field(0.02, ge=0, le=1)
    # The standard error of a gap, for which the cheapest design of conflicts is sought.
    precision: float = Field(0.05, gt=0, le=1)
