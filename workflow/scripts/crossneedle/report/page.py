"""Write report.html and the summary."""

import re
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import jinja2
from markupsafe import Markup, escape

from crossneedle.io.files import write_text
from crossneedle.report.blocks import Block, Table
from crossneedle.report.contents import QUESTIONS, findings_of, topics_with
from crossneedle.report.evidence import Evidence
from crossneedle.report.reading import Reading
from crossneedle.report.summary import summary_text
from crossneedle.report.topic import NO_CLAIM_MEANS, Topic

TEMPLATES = Path(__file__).with_name("templates")


def write_report(evidence: Evidence, report_out: Path, summary_out: Path) -> None:
    reading = Reading(evidence)
    write_text(report_out, report_html(reading))
    write_text(summary_out, summary_text(reading))


def report_html(reading: Reading) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"code": _with_code, "macro_name": lambda block: type(block).__name__.lower()}
    grouped = [
        list(topics) for _, topics in groupby(topics_with(reading.results.terms), lambda topic: topic.id)
    ]
    sections = [(topics[0], parts) for topics in grouped if any(parts := _parts(reading, topics))]
    return environment.get_template("report.html").render(
        reading=reading,
        evidence=reading.evidence,
        results=reading.results,
        questions=QUESTIONS,
        findings=findings_of(reading.evidence),
        sections=sections,
        no_claim_means=NO_CLAIM_MEANS,
    )


def _parts(reading: Reading, topics: Sequence[Topic]) -> list[list[Block]]:
    """A section's blocks for each condition, or once for the study."""
    conditions = reading.results.conditions if topics[0].by_condition else [reading.evidence.lead]
    parts = ([block for topic in topics for block in topic.blocks(reading, each)] for each in conditions)
    return [[block for block in part if not isinstance(block, Table) or block.rows] for part in parts]


def _with_code(text: str) -> Markup:
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(text))))
