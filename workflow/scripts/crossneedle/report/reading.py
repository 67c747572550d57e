"""Every answer and warning of a study, by condition. The summary and the report both quote from here."""

from collections.abc import Iterable

from crossneedle.figures.results import Condition
from crossneedle.report.cautions import Caution, cautions_at, study_notices
from crossneedle.report.evidence import Evidence
from crossneedle.report.questions import bias, consistency, noticing, origin

QUESTIONS = (noticing.QUESTION, bias.QUESTION, consistency.QUESTION, origin.QUESTION)


class Reading:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self.results = evidence.results
        conditions = self.results.conditions
        self.notices = list(study_notices(evidence))
        self.cautions = {condition: cautions_at(evidence, condition) for condition in conditions}
        self.findings = {
            condition: {question.topic: question.answer(evidence, condition) for question in QUESTIONS}
            for condition in conditions
        }

    def cautions_on(self, topic: str, condition: Condition) -> list[Caution]:
        return [caution for caution in self.cautions[condition] if topic in caution.topics]

    def labels_for(self, condition: Condition, models: Iterable[str], languages: Iterable[str]) -> list[str]:
        """The warnings on a row about these models and languages."""
        languages = list(languages)
        subjects = [(model, language) for model in models for language in languages]
        return [
            each.label for each in self.cautions[condition] if any(one in each.affects for one in subjects)
        ]
