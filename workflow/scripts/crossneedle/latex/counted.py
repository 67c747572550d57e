"""The LaTeX form of the tables of counts."""

from collections.abc import Iterator, Sequence
from statistics import fmean

import polars as pl

from crossneedle.core.vocabulary import STATUSES
from crossneedle.latex.cells import (
    CONFOUNDED,
    NO_VALUE,
    Row,
    bold,
    by_condition,
    gray,
    groups,
    marked,
    matrix_by_model,
    model_name,
    setting,
    words,
)
from crossneedle.latex.escape import escape
from crossneedle.latex.layout import Panel, Sheet, Table, chunks
from crossneedle.tables.sign_flip import LEVEL

_PAPERS_TEST = (
    r"Gray: no significant difference (exact binomial test, Bonferroni-corrected $p<0.05$). "
    "The test treats all contrastive pairs as independent."
)
_PAPERS_WIN_TABLES = {25000: "11", 1000: "17", 2500: "18", 5000: "19", 10000: "20"}


def outcomes(frame: pl.DataFrame) -> Iterator[Table]:
    for (prompt, script), rows in groups(frame, "prompt", "name_script"):
        kinds = {str(kind): part for (kind,), part in groups(rows, "haystacks")}
        # The paper gives its other prompt for both kinds of haystack together.
        if prompt != "name_only" and len(kinds) == 2:
            kinds["all"] = rows.group_by("model", "size", "simulated", maintain_order=True).agg(
                pl.col("both", "none", "one", "unanswered").sum()
            )
        for kind, part in kinds.items():
            sizes = chunks(sorted(part["size"].unique()), 2 if part["unanswered"].sum() else 3)
            yield Table(
                ("outcomes", kind, prompt, script),
                {"bilingual": "3", "monolingual": "10", "all": "13"}[kind],
                f"Answers to {kind} conflicting haystacks that give both names, none, or only one. "
                + setting(rows.row(0, named=True)),
                [_outcome_sheet(part, some) for some in sizes],
            )


def _outcome_sheet(frame: pl.DataFrame, sizes: Sequence[int]) -> Sheet:
    columns = ["both", "none", "one", *(["unanswered"] if frame["unanswered"].sum() else [])]
    lines = []
    for _, own in groups(frame, "model"):
        by_size = {row["size"]: row for row in own.to_dicts()}
        counts = [by_size.get(size, {}).get(column) for size in sizes for column in columns]
        name = model_name(own.row(0, named=True))
        lines.append([name, *(NO_VALUE if count is None else str(count) for count in counts)])
    header = ["Model", *[column.capitalize() for column in columns] * len(sizes)]
    return Sheet(header, [Panel(None, lines)], spans=[(words(size), len(columns)) for size in sizes])


def wins(frame: pl.DataFrame) -> Iterator[Table]:
    def cell(row: Row) -> str:
        count = marked(str(row["wins"]), "c" if row["confounded"] else "")
        if row["p_adjusted"] >= LEVEL:
            return gray(count)
        return bold(count) if row["wins"] > row["losses"] else count

    total = (r"$\Sigma$", lambda line: str(sum(row["wins"] for row in line)))
    for condition, sentence, rows in by_condition(frame):
        note = f" $^c${CONFOUNDED}" if rows["confounded"].any() else ""
        yield Table(
            ("wins", *condition),
            _PAPERS_WIN_TABLES.get(rows["size"][0], "11"),
            "Contrastive pairs that the row's language won against the column's, over all prompt languages. "
            f"Bold: the row wins significantly. {_PAPERS_TEST} {sentence}{note}",
            [matrix_by_model(rows, ("winner", "loser"), cell, margin=total)],
        )


def win_percent_by_prompt(frame: pl.DataFrame) -> Iterator[Table]:
    def cell(row: Row) -> str:
        if row["percent"] is None:
            return NO_VALUE
        text = f"{row['percent']:.0f}"
        text = bold(text) if row["language"] == row["prompt_language"] else text
        return gray(text) if row["p_adjusted"] is not None and row["p_adjusted"] >= LEVEL else text

    def mean(line: Sequence[Row]) -> str:
        percents = [row["percent"] for row in line if row["percent"] is not None]
        return f"{fmean(percents):.0f}" if percents else NO_VALUE

    for condition, sentence, rows in by_condition(frame):
        untested = rows["p_adjusted"].is_null()
        marks = "" if untested.all() else f" {_PAPERS_TEST}"
        if untested.any():
            marks += " Percentages that were imported without their counts are not tested."
        yield Table(
            ("win-percent-by-prompt", *condition),
            "12",
            "Percentage of its decisive contrastive pairs that the row's language won, when the question "
            f"was in the column's language. Bold: the two are the same.{marks} {sentence}",
            [matrix_by_model(rows, ("language", "prompt_language"), cell, margin=("Mean", mean))],
        )


def control_retrieval(frame: pl.DataFrame) -> Iterator[Table]:
    for condition, sentence, rows in by_condition(frame):
        same = rows["asked"].n_unique() == 1
        text = pl.col("retrieved").cast(str) if same else pl.format("{}/{}", "retrieved", "asked")
        out_of = rows["asked"][0] if same else "the queries that were answered"
        axes = ("prompt_language", "language")
        yield Table(
            ("control-retrieval", *condition),
            "21",
            f"Correct answers, out of {out_of}, where both needles agree and the whole haystack is in the "
            f"column's language. {sentence}",
            [matrix_by_model(rows.with_columns(text=text), axes, _text, corner="Prompt")],
        )


def wins_by_category(frame: pl.DataFrame) -> Iterator[Table]:
    for condition, sentence, rows in by_condition(frame):
        sides = pl.concat(
            rows.select(
                "model", "simulated", "category", language=own, won=f"{own}_wins", lost=f"{other}_wins"
            )
            for own, other in (("l1", "l2"), ("l2", "l1"))
        )
        scores = sides.group_by("model", "simulated", "language", "category", maintain_order=True).agg(
            text=pl.format("{}:{}", pl.col("won").sum(), pl.col("lost").sum())
        )
        yield Table(
            ("wins-by-category", *condition),
            None,
            f"Each language's wins and losses against all others, by the needles' category. {sentence}",
            [matrix_by_model(scores, ("language", "category"), _text)],
        )


def wins_by_position(frame: pl.DataFrame) -> Iterator[Table]:
    percent = (100 * pl.col("wins").sum() / pl.col("answers").sum()).round().cast(int).cast(str)
    for condition, sentence, rows in by_condition(frame):
        places = pl.concat(
            rows.group_by("model", "simulated", "language", place=place, maintain_order=True).agg(
                text=percent
            )
            for place in ("order", "depth")
        )
        columns = ("first", "second", "early", "middle", "late")
        yield Table(
            ("wins-by-position", *condition),
            None,
            "Percentage of one-name answers that follow the row's language, when its needle is the first "
            f"or the second of the two, and by the third of the haystack in which it stands. {sentence}",
            [matrix_by_model(places, ("language", "place"), _text, columns=columns)],
        )


def statuses_by_language(frame: pl.DataFrame) -> Iterator[Table]:
    for condition, sentence, rows in by_condition(frame):
        for (role,), part in groups(rows, "role"):
            counts = part.unpivot(list(STATUSES), index=["model", "simulated", "language"], value_name="text")
            whose = "question is in" if role == "prompt" else "haystack holds"
            yield Table(
                ("statuses-by-language", role, *condition),
                None,
                f"Statuses of the queries whose {whose} the row's language. {sentence}",
                [matrix_by_model(counts, ("language", "variable"), _text, columns=STATUSES)],
            )


def models(frame: pl.DataFrame) -> Iterator[Table]:
    lines = [
        [model_name(row), escape(row["origin"] or "") or NO_VALUE, row["source"]] for row in frame.to_dicts()
    ]
    sheet = Sheet(["Model", "Origin", "Source"], [Panel(None, lines)], left_aligned=3)
    yield Table(("models",), "9", "The models of the study.", [sheet])


def _text(row: Row) -> str:
    return str(row["text"])
