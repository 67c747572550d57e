"""The preference of each language pair by the margin."""

from collections.abc import Iterator

import polars as pl

from crossneedle.core.vocabulary import POOLED
from crossneedle.figures.estimates import estimates_in
from crossneedle.figures.results import Condition
from crossneedle.figures.words import percent
from crossneedle.report.blocks import Block, Paragraph, Row, Section, Table, picture, warnings
from crossneedle.report.reading import Reading
from crossneedle.report.sections.listings import INTERVAL_COLUMNS, interval_cells, notes_on

_FILE = "posteriors/margin.tsv"


def blocks(reading: Reading, condition: Condition) -> Iterator[Block]:
    results = reading.results
    margins = results.table(_FILE, condition)
    if margins.is_empty():
        return
    yield Paragraph(
        "The margin is how much likelier one person's name is than the other's, as the start of the answer. "
        "Swapping the two languages moves it even where the answer stays the same, so every pair informs. "
        "It stands beside the wins, on which the claims of a bias rest."
    )
    yield from picture(reading, "margin", condition)
    yield from warnings(reading, "margin", condition)
    margins = margins.sort(
        pl.col("model") != POOLED, "model", -pl.col("median").abs(), "l1", "l2", nulls_last=True
    )
    rows = []
    for estimate, row in zip(estimates_in(margins), margins.to_dicts(), strict=True):
        facing = estimate.favoured_first()
        behind = [f"{row['clusters']:,}", percent(row["name_probability"])]
        rows.append(
            Row([results.whose(row), facing.name, *interval_cells(facing), *behind], notes_on(facing))
        )
    columns = ["Model", "Preference for", *INTERVAL_COLUMNS, "Clusters>", "The names hold>"]
    explanation = "“The names hold” is the mean probability that the answer starts with one of the two."
    yield Table("Estimates by the margin", columns, rows, explanation, _FILE)


SECTION = Section("margin", "Preference by the margin", "Margin", blocks)
