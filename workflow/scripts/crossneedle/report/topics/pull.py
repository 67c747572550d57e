"""Beyond the paper's four: whether the language of the question decides which source is believed."""

from collections.abc import Iterator, Sequence
from statistics import fmean

import polars as pl

from crossneedle.analysis.sign_flip import LEVEL
from crossneedle.report.blocks import Block, Row, Table, picture
from crossneedle.report.conditions import Condition
from crossneedle.report.drawing.canvas import Canvas
from crossneedle.report.drawing.forest import draw_points
from crossneedle.report.drawing.grid import Grid, Square, grid_figure
from crossneedle.report.drawing.style import LOSING_TO_WINNING, series_marks
from crossneedle.report.estimates import Estimate
from crossneedle.report.evidence import Evidence
from crossneedle.report.latex import tex
from crossneedle.report.latex.layout import Cells, Float
from crossneedle.report.listings import GAP_COLUMNS, gap_cells
from crossneedle.report.phrases import gap_of, gap_within, surety
from crossneedle.report.reading import Reading
from crossneedle.report.results import Results
from crossneedle.report.topic import Finding, Question, Topic, not_measured
from crossneedle.report.words import INTERVALS_HOLD, language_name, p_value, per_hundred, percent

_FILE = "tables/question_pull.tsv"
_LIMITS = ("This counts the pairs that were asked in both of their own languages, where a bias cancels.",)
_MEANS = (
    "Of the answers that give a value, the gap is the share that follow the source in the question's "
    f"language less the share that follow the other. {INTERVALS_HOLD} "
    "A win is a pair whose answers both follow the question's language."
)
_OWN = pl.col("language") == pl.col("prompt_language")
# An aggregation over `_weighted_rows`.
_SHARE = ((pl.col("percent") * pl.col("weight")).sum() / pl.col("weight").sum() / 100).alias("share")
_IN_ITSELF, _IN_ANOTHER = series_marks(["A language, when asked in it", "When asked in another"])


def _answer(evidence: Evidence, condition: Condition) -> Finding:
    results = evidence.results
    rows = results.table(_FILE, condition)
    if rows.is_empty():
        count = _counted_pull(results, condition)
        if count is None:
            return not_measured("No pair was asked in both of its own languages.")
        return Finding("Counted, not tested.", count, "")
    models, claimed = results.models_in(rows), rows.filter("claimed").sort(-pl.col("gap").abs(), "model")
    group, tag = results.group(models), results.tag(models)
    if claimed.is_empty():
        reach = max([*rows["ci_high"], *-rows["ci_low"]])
        certainty = f"That does not show that there is none: {gap_within(reach)} could have been missed{tag}."
        sentence = f"For {group}, no pull of the question's language passes the test."
        return Finding("None shown." if reach < 1 else "Not known.", sentence, "", [certainty], _LIMITS)
    # The strongest in each direction.
    sentences = [_pull(results, way) for _, way in claimed.group_by(pl.col("gap") > 0, maintain_order=True)]
    verdict = "Yes."
    if len(sentences) > 1:
        verdict = "The models disagree."
    elif len(models) > 1:
        how_many = "all" if len(claimed) == len(models) else f"at least {len(claimed)} of"
        verdict = f"Yes, in {how_many} {group}."
    headline = ""
    if (claimed["gap"] > 0).all():
        lead = " to ".join(dict.fromkeys(per_hundred(claimed["gap"][end]) for end in (-1, 0)))
        headline = (
            f"The language of the question matters: for {results.group(results.models_in(claimed))}, "
            f"the source in that language leads by {lead} points."
        )
    sure = surety(claimed, tag, "models and conditions")
    return Finding(verdict, " ".join(sentences), "", [sure], _LIMITS, headline=headline)


def _pull(results: Results, claimed: pl.DataFrame) -> str:
    row = claimed.row(0, named=True)
    towards = Estimate("in", "not in", row["gap"], row["ci_low"], row["ci_high"]).favoured_first()
    return (
        f"For {results.group([row['model']])}{', where it is strongest' * (len(claimed) > 1)}, "
        f"the source that was {towards.l1} the question's language was followed more often, with "
        f"a gap of {gap_of(towards)}."
    )


def _weighted_rows(results: Results, condition: Condition) -> pl.DataFrame:
    """Each row with a `weight`: its decided pairs, or 1 throughout if any row gives a percentage alone."""
    rows = results.table("tables/win_percent_by_prompt.tsv", condition).drop_nulls("percent")
    decided = pl.col("wins") + pl.col("losses")
    return rows.with_columns(weight=pl.when(decided.is_not_null().all()).then(decided).otherwise(1))


def _counted_pull(results: Results, condition: Condition) -> str | None:
    """The paper's way to put it, which imported counts allow too."""
    rows = _weighted_rows(results, condition)
    # Only a language that was asked about in both ways says anything about the question's pull.
    rows = rows.filter(_OWN.any().over("model", "language") & (~_OWN).any().over("model", "language"))
    if rows.is_empty():
        return None
    own, other = (percent(rows.filter(which).select(_SHARE).item()) for which in (_OWN, ~_OWN))
    return (
        f"For {results.group(results.models_in(rows))}, a language took {own} of the wins in its pairs when "
        f"the question was in that language, and {other} otherwise."
    )


def _blocks(reading: Reading, condition: Condition) -> Iterator[Block]:
    results = reading.results
    if _counted_pull(results, condition):
        yield from picture(reading, "prompt_language", condition)
    rows = []
    for row in results.table(_FILE, condition).to_dicts():
        counts = [f"{row['wins']:,} to {row['losses']:,}", f"{row['pairs']:,}"]
        cells = [results.label(row["model"]), *counts, *gap_cells(row), p_value(row["p_adjusted"])]
        rows.append(Row(cells, ["claimed"] * row["claimed"], row["claimed"]))
    if rows:
        columns = ["Model", "Wins>", "Pairs>", *GAP_COLUMNS, "Adjusted p>"]
        yield Table("The gap of the question's language", columns, rows, _MEANS, _FILE)


def _figure(results: Results, condition: Condition) -> Canvas | None:
    if (rows := _weighted_rows(results, condition)).is_empty():
        return None
    languages, asked = (sorted(set(rows[column])) for column in ("language", "prompt_language"))
    step = max(6.5, min(56, 410 / len(asked)))
    grid = Grid(list(map(language_name, languages)), list(map(language_name, asked)), step, min(step, 15))
    squares = {
        (languages.index(language), asked.index(question)): Square(
            LOSING_TO_WINNING(won), f"{100 * won:.0f}", bold=language == question
        )
        for language, question, won in rows.group_by("language", "prompt_language").agg(_SHARE).rows()
    }
    models = results.models_in(rows)
    scope = f"{results.group(models)} · {results.describe(condition)}"
    key = ("Share of wins", "0%", "100%")
    canvas = grid_figure("Share of wins by language of the question", scope, grid, squares, key)
    canvas.note(
        "Rows: the language of a source. Columns: the language of the question. Bold: they are the same."
    )
    canvas.note("Imported counts give only percentages, so this is their mean." * rows["wins"].has_nulls())
    if len(models) > 1 and len(asked) > 1 and len(rows.filter(_OWN)):
        canvas.y += 12
        shares = rows.group_by("model", own=_OWN).agg(_SHARE).sort(~pl.col("own"))
        points = [
            (
                results.label(model),
                [
                    (won, _IN_ITSELF if own else _IN_ANOTHER)
                    for _, own, won in shares.filter(model=model).rows()
                ],
            )
            for model in models
        ]
        draw_points(canvas, points, "Share of wins", neutral=0.5)
    return canvas


@tex.for_each_condition
def _latex(rows: pl.DataFrame) -> Iterator[Float]:
    def line(row: tex.Record) -> Cells:
        name = tex.bold(tex.model_name(row)) if row["claimed"] else tex.model_name(row)
        return [name, f"{row['wins']}:{row['losses']}", *tex.gap_cells(row)]

    caption = (
        f"The pull of the question's language. Bold: the study claims one. {_MEANS}{tex.TESTS['sign_flip']}"
    )
    sheet = tex.plain_sheet(["Model", *tex.GAP_COLUMNS], map(line, rows.to_dicts()))
    yield Float(("question-pull",), caption, [sheet])


@tex.for_each_condition
def _papers_latex(rows: pl.DataFrame) -> Iterator[Float]:
    def cell(row: tex.Record) -> str:
        if row["percent"] is None:
            return tex.NO_VALUE
        text = f"{row['percent']:.0f}"
        text = tex.bold(text) if row["language"] == row["prompt_language"] else text
        return tex.gray(text) if row["p_adjusted"] is not None and row["p_adjusted"] >= LEVEL else text

    def mean(line: Sequence[tex.Record]) -> str:
        percents = [row["percent"] for row in line if row["percent"] is not None]
        return f"{fmean(percents):.0f}" if percents else tex.NO_VALUE

    untested = rows["p_adjusted"].is_null()
    caption = (
        "Percentage of its decisive contrastive pairs that the row's language won, when the question "
        "was in the column's language. Bold: the two are the same."
    )
    if not untested.all():
        caption += f" {tex.PAPERS_TEST}"
    if untested.any():
        caption += " Percentages that were imported without their counts are not tested."
    sheet = tex.matrix_by_model(rows, ("language", "prompt_language"), cell, margin=("Mean", mean))
    yield Float(("win-percent-by-prompt",), caption, [sheet], "12")


TOPIC = Topic(
    "pull",
    "The language of the question",
    "Question",
    _blocks,
    question=Question(
        "Question's language", "Does the language of the question decide what is believed?", _answer
    ),
    figures={"prompt_language": _figure},
    latex=[(_FILE, _latex), ("tables/win_percent_by_prompt.tsv", _papers_latex)],
)
