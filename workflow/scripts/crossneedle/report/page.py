"""Lay out report.html, with the answer first and then each topic that has something to show."""

import base64
import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from markupsafe import Markup

from crossneedle.domain.factors import FACTORS, Condition
from crossneedle.io.files import write_text
from crossneedle.report.blocks import Block, Picture, Warnings
from crossneedle.report.cautions import Caution
from crossneedle.report.contents import (
    DECISIONS,
    QUESTIONS,
    TOPICS,
    Answers,
    answers_of,
    blocks_of,
    main_topic,
)
from crossneedle.report.evidence import Evidence
from crossneedle.report.reading import Reading
from crossneedle.report.summary import summary_text
from crossneedle.report.templating import TEMPLATES, template
from crossneedle.report.topic import NO_CLAIM_MEANS, Answer, Topic
from crossneedle.report.topics import leads
from crossneedle.report.topics.gate import gate_outcome
from crossneedle.report.words import describe

_MAIN = ("bias", "consistency")


@dataclass(frozen=True)
class Opening(Block):
    """The first screen: the main answer with its figure and cautions, and the other answers in brief."""

    question: str
    answer: Answer
    # The answers on models and cures, each with its topic's id and its question.
    decisions: Sequence[tuple[str, str, Answer]]
    # The headlines of other topics.
    besides: Sequence[str]
    figures: Sequence[Block]
    cautions: Sequence[Caution]


@dataclass(frozen=True)
class SectionPart:
    """What a section shows under one condition."""

    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Section:
    """A topic's place on the page, with a part for each condition under which it has something to show."""

    topic: Topic
    # By the number of their condition, from 1. A section for the whole study has one part, under 0.
    parts: Mapping[int, SectionPart]


def write_report(evidence: Evidence, report_out: Path, summary_out: Path) -> None:
    """Write report.html and summary.txt."""
    reading = Reading(evidence)
    write_text(report_out, report_html(reading))
    write_text(summary_out, summary_text(reading))


def report_html(reading: Reading) -> str:
    """Return the whole page, with its styles, script and figures inside it."""
    answers, conditions = answers_of(reading), reading.results.conditions
    sections = list(_sections(reading, answers))
    scripts = ["navigation.js", *("explorer.js" for section in sections if section.topic.id == "explorer")]
    script = "".join((TEMPLATES / name).read_text(encoding="utf-8") for name in scripts)
    varied = [factor for factor in FACTORS if len({each[factor.name] for each in conditions}) > 1]
    return template("report.html").render(
        reading=reading,
        evidence=reading.evidence,
        results=reading.results,
        answers=answers,
        gate=gate_outcome(reading.evidence),
        switch=[(each.slug, describe(each, varied)) for each in conditions],
        compared={
            topic: question
            for topic, question in QUESTIONS.items()
            if question.main and any(found[topic].applies for found in answers.values())
        },
        sections=sections,
        no_claim_means=NO_CLAIM_MEANS,
        script=Markup(script),
        # The page lets no other script run, whatever a model's answer holds.
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _sections(reading: Reading, answers: Answers) -> Iterator[Section]:
    """Yield the sections that have something to show, in the order of the topics."""
    views = {condition: _ConditionView(reading, condition, found) for condition, found in answers.items()}
    for _, group in groupby((one for one in TOPICS if one.suits(reading.results)), lambda topic: topic.id):
        topics = list(group)
        shown = (
            enumerate(views.values(), 1) if topics[0].by_condition else [(0, views[reading.evidence.lead])]
        )
        if parts := {number: part for number, view in shown if (part := view.part(topics)).blocks}:
            yield Section(topics[0], parts)


class _ConditionView:
    """A builder of the page under one condition. It goes from the top down, and shows a caution once."""

    def __init__(self, reading: Reading, condition: Condition, answers: Mapping[str, Answer]) -> None:
        self._reading, self._condition, self._answers = reading, condition, answers
        self._shown: list[Caution] = []

    def part(self, topics: Sequence[Topic]) -> SectionPart:
        """Return the title and the blocks of the section that `topics` share."""
        blocks = [block for topic in topics for block in blocks_of(topic, self._reading, self._condition)]
        if topics[0] is leads.TOPIC:
            return SectionPart("", [self._opening(blocks)])
        topic, answer = topics[0], self._answers.get(topics[0].id)
        answers = [answer] if answer and answer.applies else []
        if topic.id == main_topic(self._answers):
            # The opening has given the details.
            answers = [replace(one, finding=None, details={}) for one in answers]
        if (answers or blocks) and (cautions := self._new_cautions(topic.id)):
            figure = next((at for at, block in enumerate(blocks) if isinstance(block, Picture)), -1)
            blocks.insert(figure + 1, Warnings(cautions))
        title = (answers[0].question or QUESTIONS[topic.id].text) if answers else topic.title
        return SectionPart(title, [*answers, *blocks])

    def _opening(self, figures: Sequence[Block]) -> Opening:
        """Return the first screen of the page, with `figures` in it."""
        # Its figure shows single and pooled models, so it has the caveats of both.
        cautions = [one for topic in _MAIN for one in self._new_cautions(topic)]
        besides = [
            one.headline for topic, one in self._answers.items() if one.headline and topic not in _MAIN
        ]
        decisions = [
            (topic, answer.question or QUESTIONS[topic].text, answer)
            for topic in DECISIONS
            if (answer := self._answers[topic]).applies
        ]
        main = main_topic(self._answers)
        return Opening(QUESTIONS[main].text, self._answers[main], decisions, besides, figures, cautions)

    def _new_cautions(self, topic: str) -> list[Caution]:
        """Return the topic's cautions that are not yet on the page, and record them as shown."""
        cautions = [
            one for one in self._reading.cautions_on(topic, self._condition) if one not in self._shown
        ]
        self._shown += cautions
        return cautions
