"""The few plain lines that end a run."""

from collections.abc import Iterator

from crossneedle.figures.results import Condition
from crossneedle.figures.words import listed, one_line
from crossneedle.report.cautions import Caution
from crossneedle.report.questions.finding import NO_CLAIM, NO_CLAIM_MEANS
from crossneedle.report.reading import FURTHER_QUESTIONS, QUESTIONS, Reading


def summary_text(reading: Reading) -> str:
    evidence = reading.evidence
    paragraphs = [
        [
            f"{evidence.name}: {', '.join(evidence.scope())}.",
            *(f"{notice.fact} {notice.advice}" for notice in reading.notices),
        ],
        list(_answers(reading)),
        _other_conditions(reading),
        list(_warnings(reading)),
        [f"Read {one_line(str(evidence.folder))}/report.html. Tables, posteriors and figures are beside it."],
    ]
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines) + "\n"


def _answers(reading: Reading) -> Iterator[str]:
    lead = reading.evidence.lead
    if len(reading.findings) > 1:
        yield f"At {reading.results.describe(lead)}:"
    for question in QUESTIONS + FURTHER_QUESTIONS:
        finding = reading.findings[lead][question.topic]
        # The study's main question is answered even when the answer is that it was not measured.
        if finding.applies or question.topic == "bias":
            yield " ".join([f"{question.label}:", finding.verdict, finding.sentence, *finding.certainty])


def _other_conditions(reading: Reading) -> list[str]:
    lines = []
    for condition, findings in reading.findings.items():
        gists = dict.fromkeys(
            finding.gist for finding in findings.values() if finding.applies and finding.gist
        )
        if gists and condition != reading.evidence.lead:
            lines.append(f"At {reading.results.describe(condition)}: {' | '.join(gists)}.")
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
