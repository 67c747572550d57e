"""A condition is a level of each factor. Ids, tables, fits and the report all follow the list here.

To add a factor, declare it here, give it a key in `config/design.py`, and use its level in `design`.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from crossneedle.domain.hashing import text_digest

Level = int | str


@dataclass(frozen=True)
class Factor:
    """A setting whose levels a study can vary, such as the size or the prompt."""

    name: str  # of its column
    setting: str  # the key that lists its levels
    phrase: str  # a level in a sentence
    # The level that the others are compared with, on the same pairs. None where levels are not compared.
    usual: Level | None = None
    # Otherwise the usual level stays out of query ids, so that declaring the factor changes none.
    always_in_ids: bool = False

    @property
    def type(self) -> type:
        """Return the Python type of its levels."""
        return str if isinstance(self.usual, str) else int


SIZE = Factor("size", "sizes", "{:,} words", always_in_ids=True)
PROMPT = Factor("prompt", "prompts", "the prompt {}", "name_only", always_in_ids=True)
NAME_SCRIPT = Factor("name_script", "name_scripts", "{} names", "latin", always_in_ids=True)
PACKING = Factor("conflicts_per_haystack", "conflicts_per_haystack", "packs of {}", 1)
FACTORS = (SIZE, PROMPT, NAME_SCRIPT, PACKING)
CONDITION = tuple(factor.name for factor in FACTORS)


class Condition(Mapping[str, Any]):
    """A level for each factor, by the factor's name."""

    def __init__(self, levels: Mapping[str, Any]) -> None:
        """Take the levels from `levels`, which may be a table's row. Missing ones are the usual ones."""
        self._levels = {factor.name: levels.get(factor.name, factor.usual) for factor in FACTORS}

    @property
    def in_ids(self) -> dict[str, Level]:
        """Return the levels that go into query ids and seeds."""
        return {
            one.name: self[one.name] for one in FACTORS if one.always_in_ids or self[one.name] != one.usual
        }

    @property
    def size(self) -> int:
        """Return the size of its haystacks in words. It is 0 for the sources alone."""
        return int(self[SIZE.name])

    @property
    def unusual(self) -> tuple[bool, ...]:
        """Tell, for each factor but the size, whether its level differs from the usual one."""
        return tuple(self[factor.name] != factor.usual for factor in FACTORS if factor is not SIZE)

    @property
    def named(self) -> list[Factor]:
        """Return the factors, besides the size, that appear in this condition's file names.

        A new factor at its usual level is left out, so declaring one renames no file.
        """
        return [factor for factor in FACTORS if factor is not SIZE and factor.name in self.in_ids]

    @property
    def series(self) -> tuple[str, ...]:
        """Return its levels other than the size, as text. Conditions that differ only in size share them."""
        return tuple(
            str(self[one.name]) if one.always_in_ids else f"{one.name}_{self[one.name]}" for one in self.named
        )

    @property
    def series_slug(self) -> str:
        """Return `series` as text that is safe in a file name. Imported counts may call a level anything."""
        safe = [re.sub(r"[^a-z0-9_]", "_", part)[:40] for part in self.series]
        return "-".join(safe if tuple(safe) == self.series else [*safe, text_digest(repr(self.series))[:8]])

    @property
    def slug(self) -> str:
        """Return its part of a file's name, as in "1000-name_only-latin"."""
        return f"{self.size}-{self.series_slug}"

    def __getitem__(self, name: str) -> Any:
        return self._levels[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._levels)

    def __len__(self) -> int:
        return len(self._levels)

    def __hash__(self) -> int:
        return hash(tuple(self._levels.values()))

    def __repr__(self) -> str:
        return f"Condition({self._levels})"
