"""A study with its warnings, by condition. The summary and the report both quote from here."""

from collections.abc import Iterable
from dataclasses import replace

from crossneedle.report.cautions import Caution, cautions_at, study_notices
from crossneedle.report.conditions import COMPARED, Condition, level_name
from crossneedle.report.evidence import Evidence


class Reading:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self.results = evidence.results
        self.notices = list(study_notices(evidence))
        self.cautions = {condition: cautions_at(evidence, condition) for condition in self.results.conditions}

    def cautions_on(self, topic: str, condition: Condition) -> list[Caution]:
        """A comparison has those of each of its levels, with the level named where they differ."""
        factor = next((one for one in COMPARED if one.setting == topic), None)
        if factor is None or not (levels := self.results.levels(factor, condition)):
            return [caution for caution in self.cautions[condition] if topic in caution.topics]
        found = {
            level: [caution for caution in self.cautions[level] if topic in caution.topics]
            for level in levels
        }
        everywhere = [one for one in found[condition] if all(one in others for others in found.values())]
        return everywhere + [
            _at_level(one, level_name(factor, level[factor.name]))
            for level, cautions in found.items()
            for one in cautions
            if one not in everywhere
        ]

    def labels_for(self, condition: Condition, models: Iterable[str], languages: Iterable[str]) -> list[str]:
        """The warnings on a row about these models and languages."""
        languages = list(languages)
        subjects = [(model, language) for model in models for language in languages]
        return [
            each.label for each in self.cautions[condition] if any(one in each.affects for one in subjects)
        ]


def _at_level(caution: Caution, level: str) -> Caution:
    return replace(caution, label=f"{caution.label}, with {level}", fact=f"With {level}: {caution.fact}")
