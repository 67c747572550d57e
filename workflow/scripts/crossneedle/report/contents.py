"""The one list of topics, in the order of report.html, and what they answer and show."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from importlib import import_module

from crossneedle.analysis.early_stop import WHY_WITHHELD
from crossneedle.domain.factors import Condition
from crossneedle.report.blocks import Block, Table, TableRow, picture
from crossneedle.report.reading import Reading
from crossneedle.report.topic import Answer, Topic, not_measured
from crossneedle.report.topics.gate import bias_by_the_gate

# The modules of topics/. Each has a `TOPIC`, or several `TOPICS`.
# Imports by name: report/topics/*.py
_MODULES = (
    "leads",
    "models",
    "cures",
    "gate",
    "pages",
    "examples",
    "noticing",
    "dismissals",
    "bias",
    "sizes",
    "wins",
    "consistency",
    "origin",
    "kinds",
    "question_language",
    "ranking",
    "explained",
    "truth",
    "losses",
    "pulls",
    "heads",
    "margin",
    "levels",
    "explorer",
    "extremes",
    "agreement",
    "unmatched",
    "posterior",
    "checks",
    "methods",
)
TOPICS: tuple[Topic, ...] = tuple(
    topic
    for module in (import_module(f"crossneedle.report.topics.{name}") for name in _MODULES)
    for topic in getattr(module, "TOPICS", None) or [module.TOPIC]
)
_ASKED = [(topic.id, topic.question) for topic in TOPICS if topic.question]
# By the id of their topic, the main ones first.
QUESTIONS = dict(sorted(_ASKED, key=lambda asked: not asked[1].main))

# The topics that a manager asks about first. The first screen and the summary answer them too.
DECISIONS = ("models", "cures")

Answers = dict[Condition, dict[str, Answer]]


@lru_cache(maxsize=1)
def answers_of(reading: Reading) -> Answers:
    """Return the answer to each question under each condition. The page and the summary share them."""
    return {
        condition: {topic: _answer(topic, reading, condition) for topic in QUESTIONS}
        for condition in reading.results.conditions
    }


def _answer(asked: str, reading: Reading, condition: Condition) -> Answer:
    """Return the answer to one question. In a stopped study, the gate's bounds answer the one on bias."""
    if any(topic.id == asked and topic.question and topic.suits(reading.results) for topic in TOPICS):
        return QUESTIONS[asked].answer(reading, condition)
    return bias_by_the_gate(reading, condition) if asked == "bias" else not_measured(WHY_WITHHELD)


def main_topic(answers: Mapping[str, Answer]) -> str:
    """Return the id of the topic that opens the page: what all models share, or else what each does."""
    return "consistency" if answers["consistency"].headline else "bias"


def blocks_of(topic: Topic, reading: Reading, condition: Condition) -> Iterator[Block]:
    """Yield what a topic shows on the page below its answer: its charts, its own blocks and its tables."""
    for chart in topic.charts:
        if chart.placed:
            yield from picture(reading, chart.name, condition, folded=chart.folded)

    def with_cautions(row: TableRow) -> TableRow:
        return replace(row, notes=[*row.notes, *reading.labels_for(condition, row.models, row.languages)])

    tables = (table for build in topic.tables for table in build(reading.results, condition))
    for block in (*topic.blocks(reading, condition), *tables):
        if not isinstance(block, Table):
            yield block
        elif block.on_page and block.rows:
            yield replace(block, rows=[with_cautions(row) for row in block.rows])
