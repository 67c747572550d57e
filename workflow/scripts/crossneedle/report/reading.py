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
        """A comparison also has those of its other levels, with the level named."""
        own = [caution for caution in self.cautions[condition] if topic in caution.topics]
        return own + [
            replace(one, fact=f"With {level_name(factor, level[factor.name])}: {one.fact}")
            for factor in COMPARED
            if factor.setting == topic
            for level in self.results.levels(factor, condition)
            for one in self.cautions[level]
            if topic in one.topics and one not in own
        ]

    def labels_for(self, condition: Condition, models: Iterable[str], languages: Iterable[str]) -> list[str]:
        """The warnings on a row about these models and languages."""
        languages = list(languages)
        subjects = [(model, language) for model in models for language in languages]
        return [
            each.label for each in self.cautions[condition] if any(one in each.affects for one in subjects)
        ]
