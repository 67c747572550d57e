"""The catalogue entry of a simulated reader: no model, but a rule with a planted bias."""

from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from crossneedle.config.base import Entry, Language, Settings
from crossneedle.core.vocabulary import SURNAMES


class Reader(Settings):
    """Pulls are in log-odds of a pair's win, the scale of the posterior."""

    languages: dict[Language, float] = Field(default_factory=dict)
    # By the script that a needle spells its person in, as in {Cyrl: -2}.
    name_scripts: dict[Annotated[str, Field(pattern="^[A-Z][a-z]{3}$")], float] = Field(default_factory=dict)
    prompt_language: float = 0
    majority_language: float = 0
    first_needle: float = 0
    surnames: dict[str, float] = Field(default_factory=dict)
    shared_noise: float = Field(0, ge=0, le=1)
    both: float = Field(0, ge=0, le=1)
    none: float = Field(0, ge=0, le=1)
    seed: int = 0

    @field_validator("surnames")
    @classmethod
    def _known_surnames(cls, pulls: dict[str, float]) -> dict[str, float]:
        for surname in pulls.keys() - set(SURNAMES):
            raise ValueError(f"'{surname}' is not a surname of the study. Use {', '.join(SURNAMES)}.")
        return pulls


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
