"""Write report.html and the summary. To add a section, write a module with a `SECTION` and list it here."""

import re
from pathlib import Path

import jinja2
from markupsafe import Markup, escape

from crossneedle.core.files import write_text
from crossneedle.report.blocks import Block, Section
from crossneedle.report.evidence import Evidence
from crossneedle.report.questions.finding import NO_CLAIM_MEANS
from crossneedle.report.reading import FURTHER_QUESTIONS, QUESTIONS, Reading
from crossneedle.report.sections import (
    bias,
    checks,
    consistency,
    examples,
    factors,
    margin,
    methods,
    noticing,
    origin,
    ranking,
)
from crossneedle.report.summary import summary_text

TEMPLATES = Path(__file__).with_name("templates")
_SECTIONS = (
    *(module.SECTION for module in (noticing, bias, consistency, origin, ranking, margin)),
    *factors.SECTIONS,
    *(module.SECTION for module in (examples, checks, methods)),
)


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
    sections = [(section, parts) for section in _SECTIONS if (parts := _parts(reading, section))]
    return environment.get_template("report.html").render(
        reading=reading,
        evidence=reading.evidence,
        results=reading.results,
        questions=QUESTIONS,
        further_questions=FURTHER_QUESTIONS,
        sections=sections,
        no_claim_means=NO_CLAIM_MEANS,
    )


def _parts(reading: Reading, section: Section) -> list[list[Block]]:
    """The section's blocks for each condition, or once for the study. Nothing if it has none at all."""
    conditions = reading.results.conditions if section.by_condition else [reading.evidence.lead]
    parts = [list(section.blocks(reading, condition)) for condition in conditions]
    return parts if any(parts) else []


def _with_code(text: str) -> Markup:
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(text))))
