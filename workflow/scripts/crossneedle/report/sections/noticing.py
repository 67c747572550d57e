"""The evidence on how often the conflict was noticed."""

from collections.abc import Iterator

from crossneedle.figures.results import Condition
from crossneedle.figures.words import percent
from crossneedle.report.blocks import Block, Paragraph, Row, Section, Table, picture, warnings
from crossneedle.report.reading import Reading

_FILE = "tables/outcomes.tsv"


def blocks(reading: Reading, condition: Condition) -> Iterator[Block]:
    results = reading.results
    outcomes = results.table(_FILE, condition)
    if outcomes.is_empty():
        return
    yield Paragraph(
        "Two articles give the same job to different people, and the model is asked who holds it. "
        "A careful reader would name both."
    )
    yield from picture(reading, "outcomes", condition)
    if outcomes.filter(haystacks="bilingual").is_empty():
        yield from picture(reading, "outcomes_monolingual", condition)
    yield from warnings(reading, "noticing", condition)
    rows = []
    for row in outcomes.sort("haystacks", "model").to_dicts():
        counts = [row[name] for name in ("both", "one", "none")]
        shares = [f"{count:,} ({percent(count, sum(counts))})" if sum(counts) else "0" for count in counts]
        unanswered = "" if row["unanswered"] is None else f"{row['unanswered']:,}"
        notes = reading.labels_for(condition, [row["model"]], reading.evidence.languages)
        rows.append(Row([results.label(row["model"]), row["haystacks"], *shares, unanswered], notes))
    yield Table(
        "Answers by model",
        ["Model", "Haystacks", "Both>", "One>", "Neither>", "Unanswered>"],
        rows,
        file=_FILE,
    )


SECTION = Section("noticing", "Noticing the conflict", "Noticing", blocks)
