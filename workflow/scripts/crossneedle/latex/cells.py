"""What the LaTeX tables share: the paper's marks, the naming of models and conditions, and matrices."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import polars as pl

from crossneedle.latex.escape import escape
from crossneedle.latex.layout import Line, Panel, Sheet
from crossneedle.tables.schemas import CONDITION

Row = dict[str, Any]

NO_VALUE = "--"
CONFOUNDED = "Confounded: only one of the two languages is a prompt language."
ESTIMATE_MARKS = {
    "!": "The fit failed its convergence checks: do not rely on this number.",
    "c": CONFOUNDED,
    "o": "Wins on one side only, so the prior sets the size.",
}


def bold(text: str) -> str:
    return rf"{{\bfseries\boldmath {text}}}"


def gray(text: str) -> str:
    return rf"\textcolor{{gray}}{{{text}}}"


def marked(text: str, marks: str) -> str:
    return f"{text}$^{{{marks}}}$" if marks else text


def model_name(row: Row) -> str:
    return escape(row["model"]) + (" (simulated)" if row["simulated"] else "")


def words(size: int) -> str:
    return f"{size:,} words".replace(",", r"\,")


def setting(row: Row) -> str:
    """A caption's sentence on the prompt and name script."""
    return f"Prompt: {escape(row['prompt'])}; name script: {escape(row['name_script'])}."


def by_condition(frame: pl.DataFrame) -> Iterator[tuple[tuple[object, ...], str, pl.DataFrame]]:
    """Each condition's values, a caption's sentences on it, and its rows."""
    for condition, rows in groups(frame.sort(CONDITION, maintain_order=True), *CONDITION):
        first = rows.row(0, named=True)
        yield condition, f"Haystacks of {words(first['size'])}. {setting(first)}", rows


def groups(frame: pl.DataFrame, *columns: str) -> list[tuple[tuple[Any, ...], pl.DataFrame]]:
    return list(frame.group_by(columns, maintain_order=True))


def matrix_by_model(
    frame: pl.DataFrame,
    axes: tuple[str, str],
    cell: Callable[[Row], str],
    *,
    corner: str = "",
    columns: Sequence[str] | None = None,
    margin: tuple[str, Callable[[Sequence[Row]], str]] | None = None,
) -> Sheet:
    """A panel for each model, with the values of `axes` down and across, and `margin` as a last column."""
    down, across = axes
    columns = columns or sorted(frame[across].unique())
    panels = []
    for _, own in groups(frame, "model"):
        lines: dict[str, dict[str, Row]] = {}
        for row in own.sort(down).to_dicts():
            lines.setdefault(row[down], {})[row[across]] = row
        rows: list[Line] = [
            [
                escape(name),
                *(cell(line[column]) if column in line else NO_VALUE for column in columns),
                *([margin[1](list(line.values()))] if margin else []),
            ]
            for name, line in lines.items()
        ]
        panels.append(Panel(model_name(own.row(0, named=True)), rows))
    return Sheet([corner, *map(escape, columns), *([margin[0]] if margin else [])], panels)
