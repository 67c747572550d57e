"""The LaTeX form of the ranking, the margin and the changes between conditions."""

from collections.abc import Iterator

import polars as pl

from crossneedle.inputs.languages import english_name
from crossneedle.latex.cells import ESTIMATE_MARKS, NO_VALUE, Row, by_condition, groups, marked, model_name
from crossneedle.latex.escape import escape
from crossneedle.latex.layout import Line, Panel, Sheet, Table

_COLUMNS = ["Median", r"95\% CI"]
_MARKS = {
    **ESTIMATE_MARKS,
    "u": "The two names hold little of the probability.",
    "s": "Shifted by a confounded language; differences between such rows hold.",
}


def ranking(frame: pl.DataFrame) -> Iterator[Table]:
    for condition, sentence, rows in by_condition(frame):
        lines = [
            [*_line(row), f"{row['rank_low']}--{row['rank_high']}" if row["rank"] else NO_VALUE]
            for row in rows.to_dicts()
        ]
        caption = "Strength of each language, in log-odds of a win, and its probable ranks (95\\%)."
        sheet = Sheet(["Language", *_COLUMNS, "Ranks"], [Panel(None, lines)])
        yield Table(("ranking", *condition), None, f"{caption} {sentence}{_notes(rows)}", [sheet])


def margin(frame: pl.DataFrame) -> Iterator[Table]:
    for condition, sentence, rows in by_condition(frame):
        caption = (
            "Preference for the first language over the second by the margin, in log-odds of one answer."
        )
        yield Table(("margin", *condition), None, f"{caption} {sentence}{_notes(rows)}", [_by_model(rows)])


def contrasts(frame: pl.DataFrame) -> Iterator[Table]:
    for condition, sentence, of_condition in by_condition(frame):
        for (factor, baseline), rows in groups(of_condition, "factor", "baseline"):
            caption = (
                f"Change in strength from the {factor.replace('_', ' ')} {escape(baseline)}, in log-odds."
            )
            name = ("contrasts", factor, *condition)
            yield Table(name, None, f"{caption} {sentence}{_notes(rows)}", [_by_model(rows)])


def _by_model(rows: pl.DataFrame) -> Sheet:
    panels = [
        Panel(model_name(own.row(0, named=True)), [_line(row) for row in own.to_dicts()])
        for _, own in groups(rows, "model")
    ]
    return Sheet(["Language" if "language" in rows else "Language pair", *_COLUMNS], panels)


def _line(row: Row) -> Line:
    languages = (escape(english_name(row[column])) for column in ("language", "l1", "l2") if column in row)
    name = marked(" vs ".join(languages), _marks(row))
    if row["median"] is None:
        return [name, NO_VALUE, row["estimate"].replace("_", " ")]
    return [name, f"${row['median']:z.2f}$", f"$[{row['ci_low']:z.2f}, {row['ci_high']:z.2f}]$"]


def _marks(row: Row) -> str:
    applies = (
        row["passed"] is False,
        row["confounded"],
        row.get("one_sided"),
        row.get("low_probability"),
        row.get("shifted"),
    )
    return "".join(mark for mark, holds in zip(_MARKS, applies, strict=True) if holds)


def _notes(frame: pl.DataFrame) -> str:
    used = {mark for row in frame.to_dicts() for mark in _marks(row)}
    notes = [r"\textbf{Includes simulated models.}"] * frame["simulated"].any()
    notes += [f"$^{{{mark}}}${meaning}" for mark, meaning in _MARKS.items() if mark in used]
    return "".join(f" {note}" for note in notes)
