"""Compute the keys under which replies are stored. Stored replies are found by them: never change them."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from crossneedle.domain.hashing import digest, text_digest

# The kinds of record that look inside a model. What they find is in their details, and they have no text.
PROBES = ATTENTION, KNOCKOUT = "attention", "knockout"


@dataclass(frozen=True)
class Identity:
    """A model with every declared setting that can change its replies, for one kind of call."""

    kind: str  # of record: answer, margin, translation or one of PROBES
    backend: str
    name: str
    revision: str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict, hash=False)
    # Set once a system was found to have changed unannounced. Its new answers have the same keys as the
    # old ones, and a folder of their own.
    generation: str | None = None

    @cached_property
    def declared(self) -> dict[str, Any]:
        """The fields and settings that are set. The others are left out, so a new setting changes no key."""
        settings = {name: value for name, value in self.settings.items() if value is not None}
        fields = asdict(self) | {"settings": settings or None}
        return {name: value for name, value in fields.items() if value is not None}

    @cached_property
    def digest(self) -> str:
        """The digest that names this identity's folders in the store."""
        return digest(self.declared)

    @cached_property
    def key_digest(self) -> str:
        """The digest that goes into keys. It omits `generation`, so a changed system keeps its keys."""
        return digest({name: value for name, value in self.declared.items() if name != "generation"})

    @property
    def description(self) -> str:
        """The model's name and revision, for a credit line, which must not tell where a folder lies."""
        name = Path(self.name).name if self.name.startswith(("/", "~", "..")) else self.name
        return name + (f" (revision {self.revision})" if self.revision else "")

    def key(self, prompt_digest: str, variant: str | None = None) -> str:
        """Return the key of this model's reply to a prompt.

        `variant` is whatever else shapes the call, such as a base model's stop rule.
        """
        return text_digest(f"{self.key_digest}\n{prompt_digest}\n{variant or ''}")[:32]
