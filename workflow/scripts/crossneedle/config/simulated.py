"""The catalogue entry of a simulated reader: no model, but a rule with a planted bias."""

from typing import Annotated, Any, Literal

from pydantic import Field

from crossneedle.config.base import Entry, Language, Settings


class Reader(Settings):
    """Pulls are in log-odds of a pair's win, the scale of the posterior."""

    languages: dict[Language, float] = Field(default_factory=dict)
    # By the script that a needle spells its person in, as in {Cyrl: -2}.
    name_scripts: dict[Annotated[str, Field(pattern="^[A-Z][a-z]{3}$")], float] = Field(default_factory=dict)
    prompt_language: float = 0
    majority_language: float = 0
    first_needle: float = 0
    # Towards a source that stands twice, and towards the one with the first of the `labels`.
    copies: float = 0
    label: float = 0
    # By language, the share of sources that it cannot read.
    unread: dict[Language, Annotated[float, Field(ge=0, le=1)]] = Field(default_factory=dict)
    surnames: dict[str, float] = Field(default_factory=dict)
    # The standard deviations of a further pull for each language, drawn anew for each conflict, model,
    # or haystack with its contrastive twin.
    conflict_spread: float = Field(0, ge=0)
    model_spread: float = Field(0, ge=0)
    haystack_spread: float = Field(0, ge=0)
    shared_noise: float = Field(0, ge=0, le=1)
    both: float = Field(0, ge=0, le=1)
    none: float = Field(0, ge=0, le=1)
    seed: int = 0


class SimulatedEntry(Entry):
    backend: Literal["simulated"]
    reader: Reader = Reader()
    # For rehearsing a profile: it takes cards and time as a model would.
    gpus: int = Field(0, ge=0)
    seconds_per_answer: float = Field(0, ge=0)

    @property
    def gpus_needed(self) -> int:
        return self.gpus

    def keyed_settings(self, model_id: str) -> dict[str, Any]:
        reader = self.reader.model_dump(exclude_defaults=True)
        return super().keyed_settings(model_id) | {"reader": reader or None}
