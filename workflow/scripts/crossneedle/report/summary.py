"""The few plain lines that end a run."""

from collections.abc import Iterator, Sequence

from crossneedle.figures.results import Condition, Results
from crossneedle.figures.words import listed, one_line
from crossneedle.report.cautions import Caution
from crossneedle.report.reading import QUESTIONS, Reading


def summary_text(reading: Reading) -> str:
    evidence = reading.evidence
    folder = one_line(str(evidence.folder))
    paragraphs = [
        [
            f"{evidence.name}: {', '.join(evidence.scope())}.",
            *(f"{notice.fact} {notice.advice}" for notice in reading.notices),
        ],
        list(_answers(reading)),
        list(_other_conditions(reading)),
        list(_warnings(reading)),
        [f"Read {folder}/report.html. Tables, posteriors and figures are beside it."],
    ]
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines) + "\n"


def _answers(reading: Reading) -> Iterator[str]:
    lead = reading.evidence.lead
    if len(reading.findings) > 1:
        yield f"At {reading.results.describe(lead)}:"
    for question in QUESTIONS:
        finding = reading.findings[lead][question.topic]
        if finding.applies:
            yield " ".join([f"{question.label}:", finding.verdict, finding.sentence, *finding.certainty])


def _other_conditions(reading: Reading) -> Iterator[str]:
    for condition, findings in reading.findings.items():
        gists = [
            f"{each.label}: {findings[each.topic].gist}."
            for each in QUESTIONS
            if findings[each.topic].applies
        ]
        if gists and condition != reading.evidence.lead:
            yield f"At {reading.results.describe(condition)}. {' '.join(gists)}"


def _warnings(reading: Reading) -> Iterator[str]:
    """Each kind once, in full for one condition, with the others that have it."""
    lead = reading.evidence.lead
    kinds: dict[str, dict[Condition, Caution]] = {}
    for condition, cautions in reading.cautions.items():
        for caution in cautions:
            kinds.setdefault(caution.label, {})[condition] = caution
    for found in kinds.values():
        shown = lead if lead in found else next(iter(found))
        caution = found[shown]
        if len(found) == len(reading.cautions) and len({each.fact for each in found.values()}) == 1:
            yield f"Warning: {caution.fact} {caution.advice}"
        else:
            also = _also(reading.results, [condition for condition in found if condition != shown])
            yield f"Warning, at {reading.results.describe(shown)}{also}: {caution.fact} {caution.advice}"


def _also(results: Results, conditions: Sequence[Condition]) -> str:
    return f" (and likewise at {listed(map(results.describe, conditions), 6)})" if conditions else ""
