"""The few plain lines that end a run."""

from collections.abc import Iterator

from crossneedle.domain.factors import Condition
from crossneedle.report.cautions import Caution
from crossneedle.report.contents import QUESTIONS, Answers, answers_of, main_topic
from crossneedle.report.reading import Reading
from crossneedle.report.topic import NO_CLAIM, NO_CLAIM_MEANS
from crossneedle.report.words import listed, one_line


def summary_text(reading: Reading) -> str:
    evidence, findings = reading.evidence, answers_of(reading)
    lead = findings[evidence.lead]
    paragraphs = [
        [
            f"{evidence.name}: {', '.join(evidence.scope())}.",
            *(f"{notice.fact} {notice.advice}" for notice in reading.notices),
        ],
        list(filter(None, [lead[main_topic(lead)].headline])),
        list(_answers(reading, findings)),
        _other_conditions(reading, findings),
        list(_warnings(reading)),
        [f"Read {one_line(str(evidence.folder))}/report.html. Tables, posteriors and figures are beside it."],
    ]
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines) + "\n"


def _answers(reading: Reading, findings: Answers) -> Iterator[str]:
    lead = reading.evidence.lead
    reach = reading.results.terms.beside_a_claim
    if len(findings) > 1:
        yield f"At {reading.results.describe(lead)}:"
    for topic, finding in findings[lead].items():
        # The study's main question is answered even when the answer is that it was not measured.
        if finding.applies or topic == "bias":
            parts = [f"{QUESTIONS[topic].label}:", finding.verdict, finding.sentence]
            parts += (f"{label}: {text.rstrip('.')}." for label, text in finding.rows)
            if finding.claims and reach:
                parts, reach = [*parts, reach], ""
            yield " ".join(filter(None, parts))


def _other_conditions(reading: Reading, findings: Answers) -> list[str]:
    lines = []
    for condition, found in findings.items():
        gists = dict.fromkeys(each.gist for each in found.values() if each.applies and each.gist)
        if gists and condition != reading.evidence.lead:
            lines.append(f"At {reading.results.describe(condition)}: {' | '.join(gists)}.")
    claiming = [
        condition for condition in findings if any(one.claims for one in findings[condition].values())
    ]
    if claiming and reading.evidence.lead not in claiming:
        lines += filter(None, [reading.results.terms.beside_a_claim])
    return [*lines, NO_CLAIM_MEANS] if any(NO_CLAIM in line for line in lines) else lines


def _warnings(reading: Reading) -> Iterator[str]:
    """Each kind once, in full for one condition, with the others that have it."""
    lead, describe = reading.evidence.lead, reading.results.describe
    kinds: dict[str, dict[Condition, Caution]] = {}
    for condition, cautions in reading.cautions.items():
        for caution in cautions:
            kinds.setdefault(caution.label, {})[condition] = caution
    for found in kinds.values():
        shown = lead if lead in found else next(iter(found))
        where = ""
        if len(found) < len(reading.cautions) or len({each.fact for each in found.values()}) > 1:
            others = listed((describe(condition) for condition in found if condition != shown), 6)
            where = f", at {describe(shown)}" + (f" (and others of its kind at {others})" if others else "")
        yield f"Warning{where}: {found[shown].fact} {found[shown].advice}"
