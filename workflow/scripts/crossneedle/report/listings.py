"""Build the cells, rows and matrices that the tables of several topics share."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import polars as pl

from crossneedle.analysis.findings import Finding
from crossneedle.report.blocks import Cell, TableRow
from crossneedle.report.phrases import flags_of
from crossneedle.report.results import ResultTables
from crossneedle.report.words import gap_interval, interval, number, per_hundred, percent

Record = Mapping[str, Any]

NO_VALUE = "–"
INTERVAL_COLUMNS = ("Median>", "95% interval>")
ESTIMATE_COLUMNS = (*INTERVAL_COLUMNS, "P(> 0)>", "Wins>", "Models")
GAP_COLUMNS = ("Gap, in points>", "95% interval>")
PAPERS_MARKS = "The marks are the paper's, and are no claims of this study."
PAPERS_TEST = (
    "Gray: no significant difference (exact binomial test, Bonferroni-corrected p < 0.05). "
    f"The test treats all contrastive pairs as independent. {PAPERS_MARKS}"
)


def gap_cells(finding: Finding) -> list[str]:
    """Return the cells of `GAP_COLUMNS`."""
    if not finding.has_value:
        return ["", ""]
    return [per_hundred(finding.value), gap_interval(finding.ci_low, finding.ci_high)]


def interval_cells(finding: Finding) -> list[str]:
    """Return the cells of `INTERVAL_COLUMNS`, in log-odds."""
    if not finding.has_value:
        return [finding.row["estimate"].replace("_", " "), ""]
    return [number(finding.value, 2), interval(finding.ci_low, finding.ci_high, 2)]


def share_with_interval(row: Record) -> str:
    """Return a row's `share`, as in "48% (41% to 55%)"."""
    # A study that stopped early has no intervals.
    ends = "" if row["ci_low"] is None else f" ({percent(row['ci_low'])} to {percent(row['ci_high'])})"
    return percent(row["share"]) + ends


def score(wins: int, losses: int) -> str:
    """Return two counts as in "30 to 2"."""
    return f"{wins:,} to {losses:,}"


def notes_on(results: ResultTables, finding: Finding) -> list[str]:
    """Return a row's short warnings, such as "confounded".

    They include "simulated" in a study that also has real models, for a row that does not name its model.
    """
    is_marked = results.is_mixed and finding.row["simulated"]
    return ["simulated", *flags_of(finding)] if is_marked else flags_of(finding)


def estimate_row(
    results: ResultTables, finding: Finding, models: Sequence[str], first: Sequence[str]
) -> TableRow:
    """Return a row with the `first` cells and then `ESTIMATE_COLUMNS`.

    `models` are those that the estimate could be based on. The last cell names any that it lacks.
    """
    probability = ""
    if finding.has_value:
        # A few thousand draws cannot show that anything is certain.
        shown = min(max(finding.p_positive, 0.001), 0.999)
        bound = "" if shown == finding.p_positive else "<" if shown < 0.5 else ">"
        probability = f"{bound}{shown:.3f}"
    behind = results.label(models[0]) if len(models) == 1 else f"all {len(models)}"
    if absent := [model for model in models if f", {model}, " not in f", {finding.row['models']}, "]:
        count = finding.row["model_count"]
        behind = f"{count}: not {results.labels(absent)}" if count else "none"
    cells = [*first, *interval_cells(finding), probability, score(*finding.of_sides("wins")), behind]
    return TableRow(cells, notes_on(results, finding), models=models, languages=(finding.l1, finding.l2))


def matrix_by_model(
    results: ResultTables,
    rows: pl.DataFrame,
    axes: tuple[str, str],
    cell: Callable[[Record], str | Cell],
    *,
    corner: str = "Language",
    across: Sequence[str] | None = None,
    last: tuple[str, Callable[[Sequence[Record]], str]] | None = None,
) -> tuple[list[str], list[TableRow]]:
    """Return the columns and rows of a table that has one matrix for each model.

    The values of the two columns in `axes` run down and across. `last` is the heading of a further column,
    with the function that sums up a line of the matrix for it.
    """
    across = across or sorted(rows[axes[1]].unique())
    columns = ["Model", corner, *(f"{heading}>" for heading in across)]
    lines = []
    for model in results.models_in(rows):
        for (name,), own in rows.filter(model=model).sort(axes[0]).group_by(axes[0], maintain_order=True):
            line = {row[axes[1]]: row for row in own.to_dicts()}
            cells = [cell(line[heading]) if heading in line else NO_VALUE for heading in across]
            if last:
                cells.append(last[1](list(line.values())))
            lines.append(TableRow([results.label(model), name, *cells]))
    return ([*columns, f"{last[0]}>"] if last else columns), lines
