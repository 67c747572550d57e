"""What stands on the page, and where: the answer first, then each topic that has something to show."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from crossneedle.report.blocks import Block, Picture, Table, Warnings
from crossneedle.report.cautions import Caution
from crossneedle.report.conditions import Condition
from crossneedle.report.contents import QUESTIONS, Findings, main_topic, topics_with
from crossneedle.report.reading import Reading
from crossneedle.report.topic import Finding, Topic

_MAIN = ("bias", "consistency")


@dataclass(frozen=True)
class Opening(Block):
    finding: Finding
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


def sections_of(reading: Reading, findings: Findings) -> Iterator[Section]:
    told: dict[Condition, list[Caution]] = {condition: [] for condition in findings}
    numbered = dict(enumerate(reading.results.conditions, start=1))
    for _, group in groupby(topics_with(reading.results.terms), lambda topic: topic.id):
        topics, parts = list(group), {}
        first = topics[0]
        for number, condition in (numbered if first.by_condition else {0: reading.evidence.lead}).items():
            blocks = [block for topic in topics for block in topic.blocks(reading, condition)]
            blocks = [block for block in blocks if not isinstance(block, Table) or block.rows]
            build = _part if first.title else _opening
            if (
                part := build(reading, first, condition, findings[condition], blocks, told[condition])
            ).blocks:
                parts[number] = part
        if parts:
            yield Section(first, parts)


def _opening(
    reading: Reading,
    topic: Topic,
    condition: Condition,
    findings: Mapping[str, Finding],
    blocks: list[Block],
    told: list[Caution],
) -> Part:
    # Its figure shows single and pooled models, so it has the caveats of both.
    cautions = [one for about in _MAIN for one in _untold(reading, about, condition, told)]
    besides = [one.headline for about, one in findings.items() if one.headline and about not in _MAIN]
    return Part(topic.title, [Opening(findings[main_topic(findings)], besides, blocks, cautions)])


def _part(
    reading: Reading,
    topic: Topic,
    condition: Condition,
    findings: Mapping[str, Finding],
    blocks: list[Block],
    told: list[Caution],
) -> Part:
    finding = findings.get(topic.id)
    answers = [finding] if finding and finding.applies else []
    if topic.id == main_topic(findings):
        # The opening has said the rest, and the sentence too if there was no size to give.
        answers = [replace(one, size="", certainty=(), limits=()) for one in answers if one.size]
    if (answers or blocks) and (cautions := _untold(reading, topic.id, condition, told)):
        figure = next((at for at, block in enumerate(blocks) if isinstance(block, Picture)), -1)
        blocks.insert(figure + 1, Warnings(cautions))
    return Part(QUESTIONS[topic.id].text if answers else topic.title, [*answers, *blocks])


def _untold(reading: Reading, topic: str, condition: Condition, told: list[Caution]) -> list[Caution]:
    """A caveat stands once."""
    cautions = [one for one in reading.cautions_on(topic, condition) if one not in told]
    told += cautions
    return cautions
