"""The one list of topics, in the order of report.html, and the answers to their questions."""

from collections.abc import Mapping

from crossneedle.domain.evidence import UnitOfEvidence
from crossneedle.report.conditions import COMPARED, Condition
from crossneedle.report.evidence import Evidence
from crossneedle.report.topic import Finding, Topic
from crossneedle.report.topics import (
    bias,
    breakdowns,
    checks,
    consistency,
    cures,
    examples,
    explorer,
    extremes,
    heads,
    kinds,
    leads,
    levels,
    margin,
    methods,
    models,
    noticing,
    origin,
    posterior,
    pull,
    ranking,
    sizes,
    unmatched,
    why,
    wins,
)

TOPICS = (
    leads.TOPIC,
    examples.TOPIC,
    cures.TOPIC,
    noticing.TOPIC,
    bias.TOPIC,
    sizes.TOPIC,
    wins.TOPIC,
    breakdowns.BY_CATEGORY,
    breakdowns.BY_POSITION,
    consistency.TOPIC,
    origin.TOPIC,
    kinds.TOPIC,
    pull.TOPIC,
    ranking.TOPIC,
    why.LOSSES_TOPIC,
    why.PULLS_TOPIC,
    heads.TOPIC,
    margin.TOPIC,
    *map(levels.topic_of, COMPARED),
    models.TOPIC,
    explorer.TOPIC,
    extremes.TOPIC,
    unmatched.TOPIC,
    posterior.TOPIC,
    checks.TOPIC,
    methods.TOPIC,
)
_ASKED = [(topic.id, topic.question) for topic in TOPICS if topic.question]
# By the id of their topic, the main ones first.
QUESTIONS = dict(sorted(_ASKED, key=lambda asked: not asked[1].main))

Findings = dict[Condition, dict[str, Finding]]


def topics_with(unit: UnitOfEvidence) -> list[Topic]:
    return [topic for topic in TOPICS if topic.only_with in (None, unit)]


def main_topic(findings: Mapping[str, Finding]) -> str:
    """The one that opens the page: what all models share, or else what each does."""
    return "consistency" if findings["consistency"].headline else "bias"


def findings_of(evidence: Evidence) -> Findings:
    return {
        condition: {topic: question.answer(evidence, condition) for topic, question in QUESTIONS.items()}
        for condition in evidence.results.conditions
    }
