"""How a condition is put in sentences and in the names of files. All of it follows `FACTORS`."""

import re
from collections.abc import Iterable

from crossneedle.domain import factors
from crossneedle.domain.factors import FACTORS, SIZE, Factor
from crossneedle.domain.hashing import text_digest
from crossneedle.report.words import capitalised, one_line

# Those whose levels are set against each other, in the order of their sections.
COMPARED = tuple(factor for factor in reversed(FACTORS) if factor is not SIZE)


class Condition(factors.Condition):
    @property
    def size(self) -> int:
        return int(self[SIZE.name])

    @property
    def unusual(self) -> tuple[bool, ...]:
        return tuple(self[factor.name] != factor.usual for factor in FACTORS if factor is not SIZE)

    @property
    def named(self) -> list[Factor]:
        """The factors besides the size that its files name, so that declaring a factor renames no file."""
        return [factor for factor in FACTORS if factor is not SIZE and factor.name in self.in_ids]

    @property
    def series(self) -> tuple[str, ...]:
        """What it shares with the same condition at other sizes."""
        return tuple(f"{one.name}_" * (not one.always_in_ids) + str(self[one.name]) for one in self.named)

    @property
    def series_slug(self) -> str:
        """Safe in a file name, since imported counts may call a level anything."""
        safe = [re.sub(r"[^a-z0-9_]", "_", part)[:40] for part in self.series]
        return "-".join(safe if tuple(safe) == self.series else [*safe, text_digest(repr(self.series))[:8]])

    @property
    def slug(self) -> str:
        return f"{self.size}-{self.series_slug}"

    @property
    def setting(self) -> str:
        """Return a sentence on all factors but the size, as in "Prompt: open; name script: latin."."""
        return capitalised("; ".join(f"{noun(factor)}: {self[factor.name]}" for factor in self.named)) + "."

    def describe(self, shown: Iterable[Factor]) -> str:
        """As in "1,000 words, prompt warned, native names"."""
        return ", ".join(level_name(one, self[one.name]).removeprefix("the ") for one in shown)


def level_name(factor: Factor, level: int | str) -> str:
    return "sources alone" if level == 0 else one_line(factor.phrase.format(level))


def noun(factor: Factor) -> str:
    return factor.name.replace("_", " ")
