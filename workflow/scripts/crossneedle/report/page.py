"""Write report.html and the summary."""

import base64
import hashlib
import re
from pathlib import Path

import jinja2
from markupsafe import Markup, escape

from crossneedle.io.files import write_text
from crossneedle.report.contents import QUESTIONS, answers_of
from crossneedle.report.evidence import Evidence
from crossneedle.report.reading import Reading
from crossneedle.report.sections import sections_of
from crossneedle.report.summary import summary_text
from crossneedle.report.topic import NO_CLAIM_MEANS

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
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    findings, script = answers_of(reading), (TEMPLATES / "explorer.js").read_text(encoding="utf-8")
    return environment.get_template("report.html").render(
        reading=reading,
        evidence=reading.evidence,
        results=reading.results,
        findings=findings,
        compared={
            topic: question
            for topic, question in QUESTIONS.items()
            if question.main and any(found[topic].applies for found in findings.values())
        },
        sections=list(sections_of(reading, findings)),
        no_claim_means=NO_CLAIM_MEANS,
        script=Markup(script),
        # The page lets no other script run, whatever a model's answer holds.
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _with_code(text: str) -> Markup:
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(text))))
