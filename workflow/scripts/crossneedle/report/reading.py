"""Every answer and warning of a study, by condition. The summary and the report both quote from here."""

from collections.abc import Iterable
from dataclasses import replace

from crossneedle.figures.results import Condition
from crossneedle.report.cautions import Caution, cautions_at, study_notices
from crossneedle.report.evidence import Evidence
from crossneedle.report.questions import bias, consistency, factors, margin, noticing, origin, ranking
from crossneedle.tables.schemas import CONDITION

QUESTIONS = (noticing.QUESTION, bias.QUESTION, consistency.QUESTION, origin.QUESTION)
# Beyond the paper's four. Each is shown only where the study can answer it.
FURTHER_QUESTIONS = (ranking.QUESTION, margin.QUESTION, factors.NAME_SCRIPTS, factors.PROMPTS)


class Reading:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self.results = evidence.results
        conditions = self.results.conditions
        self.notices = list(study_notices(evidence))
        self.cautions = {condition: cautions_at(evidence, condition) for condition in conditions}
        self.findings = {
            condition: {
                question.topic: question.answer(evidence, condition)
                for question in QUESTIONS + FURTHER_QUESTIONS
            }
            for condition in conditions
        }

    def cautions_on(self, topic: str, condition: Condition) -> list[Caution]:
        """A comparison has those of each of its levels, with the level named where they differ."""
        factor = topic.removesuffix("s")
        levels = self.results.levels(factor, condition) if factor in CONDITION else []
        found = {
            level: [caution for caution in self.cautions[level] if topic in caution.topics]
            for level in levels or [condition]
        }
        everywhere = [one for one in found[condition] if all(one in others for others in found.values())]
        return everywhere + [
            _at_level(one, factors.level_name(factor, getattr(level, factor)))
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
