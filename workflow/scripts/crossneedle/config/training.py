"""The keys `train`, of a local model's entry, and `fine_tuning`: what a model is taught with, and how."""

from typing import Self

from pydantic import Field, model_validator

from crossneedle.config.base import Choices, Count, Language, Settings
from crossneedle.config.conflicts import ConflictSettings


class ExampleSettings(Settings):
    """The settings that decide the examples on which a model is trained."""

    conflicts: ConflictSettings = Field(default_factory=lambda: ConflictSettings(source="practice"))
    """The facts to train on, as for the study's key."""
    languages: Choices[Language] | None = None
    """Of the examples: two or more. By default all that the facts have."""
    prompt: str = "brief"
    """The prompt that the examples are worded in: one that makes a single call."""
    examples: Count = 3000
    """About how many questions, each with its answer."""
    seed: int = 1
    """Of the examples, and of the adapter's first weights."""

    @model_validator(mode="after")
    def _conflicts_are_facts(self) -> Self:
        if self.conflicts.open().needs_language_files:
            raise ValueError("the paper's conflicts cannot be trained on. Name facts, such as `practice`.")
        return self


class TrainSettings(ExampleSettings):
    """The key `train`: the examples, and the LoRA adapter that is fitted to them."""

    rank: Count = Field(16, le=256)
    """Of the adapter, which changes every linear layer."""
    learning_rate: float = Field(0.0003, gt=0, le=0.1)
    """At its peak. It rises over the first steps, and then falls evenly."""
