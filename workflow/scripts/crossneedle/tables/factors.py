"""Which conditions are compared: those that differ in the prompt alone, or in the name script alone."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from crossneedle.core.vocabulary import USUAL_PROMPT, USUAL_SCRIPT

_USUAL = {"name_script": USUAL_SCRIPT, "prompt": USUAL_PROMPT}
_Conditions = Collection[Mapping[str, Any]]


@dataclass(frozen=True)
class Comparison:
    factor: str
    condition: Mapping[str, Any]
    baseline: Mapping[str, Any]

    @property
    def labels(self) -> dict[str, Any]:
        return {**self.condition, "factor": self.factor, "baseline": self.baseline[self.factor]}


def comparisons(conditions: _Conditions, run: _Conditions = ()) -> Iterator[Comparison]:
    """The baseline is the paper's level, or else the first by name.

    It is chosen among the conditions that were `run`, if they have two levels, so that imported counts
    change no test.
    """
    for factor, usual in _USUAL.items():
        levels = sorted({condition[factor] for condition in run})
        levels = levels if len(levels) > 1 else sorted({condition[factor] for condition in conditions})
        for condition in conditions:
            baseline = {**condition, factor: usual if usual in levels else levels[0]}
            if baseline != condition and baseline in conditions:
                yield Comparison(factor, condition, baseline)
