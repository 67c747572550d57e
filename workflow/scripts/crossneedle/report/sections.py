"""What stands on the page, and where: the answer first, then each topic that has something to show."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from crossneedle.domain.factors import Condition
from crossneedle.report.blocks import Block, Picture, Warnings
from crossneedle.report.cautions import Caution
from crossneedle.report.contents import QUESTIONS, TOPICS, Answers, blocks_of, main_topic
from crossneedle.report.reading import Reading
from crossneedle.report.topic import Answer, Topic
from crossneedle.report.topics import leads

_MAIN = ("bias", "consistency")


@dataclass(frozen=True)
class Opening(Block):
    finding: Answer
    # The headlines of other findings.
    besides: Sequence[str]
    figures: Sequence[Block]
    cautions: Sequence[Caution]


@dataclass(frozen=True)
class Part:
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Section:
    topic: Topic
    # By the number of their condition, from 1. A section for the whole study has one part, under 0.
    parts: Mapping[int, Part]


def sections_of(reading: Reading, findings: Answers) -> Iterator[Section]:
    views = {condition: _View(reading, condition, found) for condition, found in findings.items()}
    for _, group in groupby(TOPICS, lambda topic: topic.id):
        topics = list(group)
        shown = (
            enumerate(views.values(), 1) if topics[0].by_condition else [(0, views[reading.evidence.lead])]
        )
        if parts := {number: part for number, view in shown if (part := view.part(topics)).blocks}:
            yield Section(topics[0], parts)


class _View:
    """The page under one condition, from the top down."""

    def __init__(self, reading: Reading, condition: Condition, findings: Mapping[str, Answer]) -> None:
        self._reading, self._condition, self._findings = reading, condition, findings
        self._told: list[Caution] = []

    def part(self, topics: Sequence[Topic]) -> Part:
        blocks = [block for topic in topics for block in blocks_of(topic, self._reading, self._condition)]
        if topics[0] is leads.TOPIC:
            return Part("", [self._opening(blocks)])
        topic, finding = topics[0], self._findings.get(topics[0].id)
        answers = [finding] if finding and finding.applies else []
        if topic.id == main_topic(self._findings):
            # The opening has given the details.
            answers = [replace(one, finding=None, details={}) for one in answers]
        if (answers or blocks) and (cautions := self._untold(topic.id)):
            figure = next((at for at, block in enumerate(blocks) if isinstance(block, Picture)), -1)
            blocks.insert(figure + 1, Warnings(cautions))
        return Part(QUESTIONS[topic.id].text if answers else topic.title, [*answers, *blocks])

    def _opening(self, figures: Sequence[Block]) -> Opening:
        # Its figure shows single and pooled models, so it has the caveats of both.
        cautions = [one for topic in _MAIN for one in self._untold(topic)]
        besides = [
            one.headline for topic, one in self._findings.items() if one.headline and topic not in _MAIN
        ]
        return Opening(self._findings[main_topic(self._findings)], besides, figures, cautions)

    def _untold(self, topic: str) -> list[Caution]:
        """A caveat stands once."""
        cautions = [one for one in self._reading.cautions_on(topic, self._condition) if one not in self._told]
        self._told += cautions
        return cautions
