"""The one list of topics, in the order of report.html, and the answers to their questions."""

from crossneedle.report.conditions import COMPARED, Condition
from crossneedle.report.evidence import Evidence
from crossneedle.report.terms import Terms
from crossneedle.report.topic import Finding, Topic
from crossneedle.report.topics import (
    bias,
    breakdowns,
    checks,
    consistency,
    cures,
    examples,
    extremes,
    heads,
    kinds,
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
    noticing.TOPIC,
    wins.TOPIC,
    bias.TOPIC,
    breakdowns.BY_CATEGORY,
    breakdowns.BY_POSITION,
    kinds.TOPIC,
    extremes.TOPIC,
    pull.TOPIC,
    why.LOSSES_TOPIC,
    why.PULLS_TOPIC,
    heads.TOPIC,
    posterior.TOPIC,
    consistency.TOPIC,
    sizes.TOPIC,
    origin.TOPIC,
    ranking.TOPIC,
    margin.TOPIC,
    *map(levels.topic_of, COMPARED),
    cures.TOPIC,
    models.TOPIC,
    examples.TOPIC,
    unmatched.TOPIC,
    checks.TOPIC,
    methods.TOPIC,
)
_ASKED = [(topic.id, topic.question) for topic in TOPICS if topic.question]
# By the id of their topic, the main ones first.
QUESTIONS = dict(sorted(_ASKED, key=lambda asked: not asked[1].main))

Findings = dict[Condition, dict[str, Finding]]


def topics_with(terms: Terms) -> list[Topic]:
    return [topic for topic in TOPICS if topic.only_with in (None, terms)]


def findings_of(evidence: Evidence) -> Findings:
    return {
        condition: {topic: question.answer(evidence, condition) for topic, question in QUESTIONS.items()}
        for condition in evidence.results.conditions
    }
