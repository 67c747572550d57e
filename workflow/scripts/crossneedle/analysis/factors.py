"""Choose what is compared: conditions that differ in one factor alone, and models under one condition."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from crossneedle.config.conflicts import DEFAULTS
from crossneedle.config.prompts import STEPPED_PROMPTS
from crossneedle.domain.factors import CONDITION, FACTORS, NAME_SCRIPT
from crossneedle.io.languages import is_in_latin_letters

# In a table of contrasts, the factor of the rows that set one model against another.
MODEL = "model"
_COMPARED = [factor for factor in FACTORS if factor.usual is not None]
# What a study needs for a comparison, such as "two levels of `prompts`".
TWO_LEVELS = [f"two levels of `{factor.setting}`" for factor in _COMPARED]
_Conditions = Collection[Mapping[str, Any]]


@dataclass(frozen=True)
class Comparison:
    """A condition and the baseline that it is set against. They differ in `factor` alone, which may be the
    model.
    """

    factor: str
    condition: Mapping[str, Any]
    baseline: Mapping[str, Any]

    @property
    def labels(self) -> dict[str, Any]:
        """Return the columns that name this comparison in a result table."""
        return {**self.condition, "factor": self.factor, "baseline": str(self.baseline[self.factor])}

    def controls(self, languages: Iterable[str]) -> list[str] | None:
        """Return the languages that the factor leaves as they are, or None if it acts on all."""
        return list(filter(is_in_latin_letters, languages)) if self.factor == NAME_SCRIPT.name else None


def conditions_in(table: pl.DataFrame) -> list[dict[str, Any]]:
    """Return the distinct conditions of a table, in order."""
    return table.select(CONDITION).unique().sort(CONDITION).to_dicts()


def model_comparisons(table: pl.DataFrame, baseline: str | None) -> Iterator[Comparison]:
    """Yield a comparison of each model with `baseline`, or else with the first by name."""
    models = sorted(table[MODEL].unique())
    for condition in conditions_in(table):
        first = {**condition, MODEL: baseline or models[0]}
        yield from (Comparison(MODEL, first | {MODEL: one}, first) for one in models if one != first[MODEL])


def comparisons(conditions: _Conditions, run: _Conditions = ()) -> Iterator[Comparison]:
    """Yield a comparison of each condition with its baseline, for each factor in which it has one.

    The baseline level is the factor's usual one, or its default outside the paper's preset, or else the first
    by name, with the built-in prompts against bias last. If the conditions that were `run` have two levels or
    more, it is chosen among those, so that imported counts change no test.
    """
    for factor in reversed(_COMPARED):
        levels = sorted({condition[factor.name] for condition in run})
        levels = levels if len(levels) > 1 else sorted({condition[factor.name] for condition in conditions})
        usual = [level for level in (factor.usual, *DEFAULTS.get(factor.setting, ())) if level in levels]
        plain = [level for level in levels if level not in (*STEPPED_PROMPTS, "summary")]
        for condition in conditions:
            baseline = {**condition, factor.name: (usual or plain or levels)[0]}
            if baseline != condition and baseline in conditions:
                yield Comparison(factor.name, condition, baseline)
