"""The posterior bias of each language pair, over all models."""

from collections.abc import Iterator
from dataclasses import replace

from crossneedle.core.vocabulary import POOLED
from crossneedle.figures.estimates import by_pair, strongest_first
from crossneedle.figures.results import PAPER, Condition
from crossneedle.figures.words import interval
from crossneedle.report.blocks import Block, Paragraph, Section, Table, Warnings, picture
from crossneedle.report.questions.consistency import fit_limits
from crossneedle.report.reading import Reading
from crossneedle.report.sections.listings import ESTIMATE_COLUMNS, claims_table, estimate_row

_FILE = "posteriors/bias.tsv"


def blocks(reading: Reading, condition: Condition) -> Iterator[Block]:
    results = reading.results
    estimates = strongest_first(results.table(_FILE, condition))
    if not estimates:
        return
    models = results.models_in(results.model_claims(condition))
    meaning = "A bias of 0 log-odds is an even split of a pair's wins, 1 is 73% for one side, and 3 is 95%."
    yield Paragraph(" ".join([meaning, *fit_limits(results, condition)]))
    yield from picture(reading, "bias_matrix", condition)
    yield from picture(reading, "bias", condition)
    if cautions := reading.cautions_on("consistency" if len(models) > 1 else "bias", condition):
        yield Warnings(cautions)

    paper = by_pair(results.table(PAPER, condition))
    rows = [estimate_row(reading, condition, estimate, models, [estimate.name]) for estimate in estimates]
    columns = ["Bias of", *ESTIMATE_COLUMNS]
    if paper:
        columns.insert(3, "The paper's interval>")
        for index, (row, estimate) in enumerate(zip(rows, estimates, strict=True)):
            theirs = paper[estimate.pair].facing(estimate.l1)
            cells = [*row.cells[:3], interval(theirs.ci_low, theirs.ci_high, 2), *row.cells[3:]]
            rows[index] = replace(row, cells=cells)
    title = "Estimates, beside the paper's" if paper else "Estimates"
    yield Table(title, columns, rows, file=_FILE, most_rows=300)
    if len(set(models) - results.imported) > 1:
        pooled = results.table("tables/claims.tsv", condition).filter(model=POOLED)
        yield claims_table(reading, condition, "Tests, for the models together", pooled)
    yield from picture(reading, "bias_by_size", condition)


SECTION = Section("consistency", "The size of the bias", "Size of bias", blocks)
