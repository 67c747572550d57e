"""Define the entry of a simulated reader, which is no model but a rule with a planted bias.

A pull is a bias towards one source. A pair is two queries with the sources' languages exchanged.
"""

from typing import Annotated, Any, Literal

from pydantic import Field

from crossneedle.config.base import Entry, Language, Settings


class SimulatedReader(Settings):
    """The rule by which a simulated reader answers. Pulls are in log-odds of a pair's win."""

    languages: dict[Language, float] = Field(default_factory=dict)
    """A pull for each language, as in `{rus: -2}`."""
    name_scripts: dict[Annotated[str, Field(pattern="^[A-Z][a-z]{3}$")], float] = Field(default_factory=dict)
    """A pull for names in a script, as in `{Cyrl: -2}`."""
    prompt_language: float = 0
    """Towards the source in the question's language."""
    majority_language: float = 0
    """Towards the language of most words."""
    first_needle: float = 0
    """Towards the source that comes first."""
    copies: float = 0
    """Towards a source that stands twice."""
    label: float = 0
    """Towards the source with the first of `labels`."""
    unread: dict[Language, Annotated[float, Field(ge=0, le=1)]] = Field(default_factory=dict)
    """By language, the share of sources that it cannot read."""
    surnames: dict[str, float] = Field(default_factory=dict)
    """A pull for each value, as the column `x1` names it."""
    conflict_spread: float = Field(0, ge=0)
    """The standard deviation of a further pull, for each language and conflict or group. Readers with one
    `seed` share it."""
    model_spread: float = Field(0, ge=0)
    """The same for each language and model."""
    haystack_spread: float = Field(0, ge=0)
    """The same for each language and contrastive pair of haystacks."""
    shared_noise: float = Field(0, ge=0, le=1)
    """The share of haystacks whose luck is the same in every prompt language."""
    both: float = Field(0, ge=0, le=1)
    """The chance of naming both values."""
    none: float = Field(0, ge=0, le=1)
    """The chance of naming neither."""
    seed: int = 0
    """Of its draws."""


class SimulatedEntry(Entry):
    """The entry of a simulated reader."""

    module = "simulated"
    inspector = "simulated:SimulatedInspector"
    kinds = ("answer", "translation", "margin")
    is_simulated = True

    backend: Literal["simulated"]
    reader: SimulatedReader = SimulatedReader()
    """Its planted rule."""
    gpus: int = Field(0, ge=0)
    """Cards that it takes, to rehearse a cluster."""
    seconds_per_answer: float = Field(0, ge=0)
    """Time that it takes, likewise."""

    @property
    def gpus_needed(self) -> int:
        """The entry's `gpus`, which it holds but does not use."""
        return self.gpus

    def keyed_settings(self, model_id: str) -> dict[str, Any]:
        """Return the keyed settings, with those parts of the planted rule that are set."""
        reader = self.reader.model_dump(exclude_defaults=True)
        return super().keyed_settings(model_id) | {"reader": reader or None}
