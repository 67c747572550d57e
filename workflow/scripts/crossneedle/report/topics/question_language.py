"""Answer whether the language of the question decides which source is believed."""

from collections.abc import Iterator, Sequence
from statistics import fmean

import polars as pl

from crossneedle.analysis.conclusions import is_significant_as_in_paper
from crossneedle.analysis.findings import Conclusion, Finding, State, conclude, dispute_opposites, findings_in
from crossneedle.domain.factors import Condition
from crossneedle.report.blocks import Cell, LatexFile, Table, TableRow, picture
from crossneedle.report.drawing.canvas import Canvas
from crossneedle.report.drawing.forest import draw_points
from crossneedle.report.drawing.grid import Grid, Square, grid_figure
from crossneedle.report.drawing.style import LOSING_TO_WINNING, series_marks
from crossneedle.report.listings import (
    GAP_COLUMNS,
    NO_VALUE,
    PAPERS_TEST,
    Record,
    gap_cells,
    matrix_by_model,
    score,
)
from crossneedle.report.phrases import gap_within
from crossneedle.report.reading import Reading
from crossneedle.report.results import ResultTables
from crossneedle.report.topic import Answer, Chart, Topic, TopicQuestion, not_measured
from crossneedle.report.words import INTERVALS_HOLD, in_points, language_name, p_value, per_hundred, percent

_FILE, _PERCENTS = "tables/question_pull.tsv", "tables/win_percent_by_prompt.tsv"
_COUNTED = {"Counted": "the pairs that were asked in both of their own languages, where a bias cancels"}
_OWN = pl.col("language") == pl.col("prompt_language")
# An aggregation over `_weighted_rows`.
_SHARE = ((pl.col("percent") * pl.col("weight")).sum() / pl.col("weight").sum() / 100).alias("share")
_IN_ITSELF, _IN_ANOTHER = series_marks(["A language, when asked in it", "When asked in another"])


def _answer(reading: Reading, condition: Condition) -> Answer:
    """Answer from the test of the question-language gap, or from shares of wins where there is none."""
    results = reading.results
    rows = results.table(_FILE, condition)
    if rows.is_empty():
        return _counted_answer(results, condition)
    conclusion, models = conclude(dispute_opposites(findings_in(rows))), results.models_in(rows)
    if (reach := conclusion.reach) is not None and not conclusion.claimed:
        sentence = results.sentence_about(models, "the test shows no question-language gap")
        details = {"Could be missed": gap_within(reach), **_COUNTED}
        return Answer(
            conclusion, sentence, None, details, word="Not known." if conclusion.allows_any_gap else ""
        )
    claimed = sorted(conclusion.claimed, key=lambda gap: gap.value)
    if conclusion.state is State.DISPUTED:
        most, least = (f"{_lead(gap)} in {results.label(gap.model)}" for gap in (claimed[-1], claimed[0]))
        return Answer(
            conclusion, f"The source in the question's language {most}, and {least}.", None, _COUNTED
        )
    top, word, headline = max(claimed, key=lambda gap: abs(gap.value)), "", ""
    if len(models) > 1:
        word = f"Yes, in {results.how_many_of([gap.model for gap in claimed], models)}."
    if top.value > 0:
        lead = " to ".join(dict.fromkeys(per_hundred(claimed[end].value) for end in (0, -1)))
        whom = results.group(gap.model for gap in claimed)
        headline = f"For {whom}, the source in the question's language leads by {lead} points."
    sentence = results.sentence_about([top.model], f"the source in the question's language {_lead(top)}")
    subject = f"the question-language gap of {results.label(top.model)}"
    return Answer(
        conclusion, sentence, top.favoured_first(), _COUNTED, headline=headline, word=word, subject=subject
    )


def _lead(gap: Finding) -> str:
    """Return a gap as in "leads by 12 points" or "trails by 12 points"."""
    return f"{'leads' if gap.value > 0 else 'trails'} by {in_points(abs(gap.value))}"


def _counted_answer(results: ResultTables, condition: Condition) -> Answer:
    """Answer with shares of wins, as the paper does. Imported counts allow no more."""
    if (rows := _asked_both_ways(results, condition)).is_empty():
        return not_measured("No pair was asked in both of its own languages.")
    own, other = (percent(rows.filter(which).select(_SHARE).item()) for which in (_OWN, ~_OWN))
    clause = f"a language wins {own} of its decided pairs when the question is in it, and {other} otherwise"
    return Answer(Conclusion(State.UNTESTED, ()), results.sentence_about(results.models_in(rows), clause))


def _weighted_rows(results: ResultTables, condition: Condition) -> pl.DataFrame:
    """Return the shares of wins, each with a `weight`: its decided pairs, or 1 if any row lacks counts."""
    rows = results.table(_PERCENTS, condition).drop_nulls("percent")
    decided = pl.col("wins") + pl.col("losses")
    return rows.with_columns(weight=pl.when(decided.is_not_null().all()).then(decided).otherwise(1))


def _asked_both_ways(results: ResultTables, condition: Condition) -> pl.DataFrame:
    """Return the `_weighted_rows` of languages tested with questions in their own language and another."""
    is_both_ways = (_OWN.any() & (~_OWN).any()).over("model", "language")
    return _weighted_rows(results, condition).filter(is_both_ways)


def _table(results: ResultTables, condition: Condition) -> Iterator[Table]:
    """Yield each model's question-language gap with its test."""
    rows = []
    for gap in findings_in(results.table(_FILE, condition)):
        counts = [score(gap.row["wins"], gap.row["losses"]), f"{gap.row['pairs']:,}"]
        cells = [results.label(gap.model), *counts, *gap_cells(gap), p_value(gap.p)]
        rows.append(TableRow([*cells, "yes" if gap.is_claimed else "no"], strong=gap.is_claimed))
    columns = ["Model", "Wins>", "Pairs>", *GAP_COLUMNS, "Adjusted p>", "Claimed"]
    explanation = (
        "Of the answers that give a value, the gap is the share that follow the source in the question's "
        "language less the share that follow the other. "
        f"{INTERVALS_HOLD} The test is a max-statistic sign-flip "
        "test. A win is a pair whose answers both follow the question's language."
    )
    yield Table(
        "The question-language gap", columns, rows, explanation, _FILE, latex=LatexFile("question-pull")
    )


def _papers_matrix(results: ResultTables, condition: Condition) -> Iterator[Table]:
    """Yield the paper's table 12: each language's share of wins under each language of the question."""

    def cell(row: Record) -> Cell:
        if row["percent"] is None:
            return Cell(NO_VALUE)
        text, is_own = f"{row['percent']:.0f}", row["language"] == row["prompt_language"]
        if is_significant_as_in_paper(row) is False:
            return Cell(text, "bold gray" if is_own else "gray")
        return Cell(text, "bold" if is_own else "plain")

    def mean(line: Sequence[Record]) -> str:
        percents = [row["percent"] for row in line if row["percent"] is not None]
        return f"{fmean(percents):.0f}" if percents else NO_VALUE

    rows = results.table(_PERCENTS, condition)
    explanation = (
        "The percentage of its decisive contrastive pairs that the row's language won, when the question "
        "was in the column's language. Bold: the two are the same."
    )
    if rows["p_adjusted"].count():
        explanation += f" {PAPERS_TEST}"
    if rows["p_adjusted"].has_nulls():
        explanation += " Percentages that were imported without their counts are not tested."
    matrix = matrix_by_model(results, rows, ("language", "prompt_language"), cell, last=("Mean", mean))
    latex = LatexFile("win-percent-by-prompt", paper_tables="12")
    yield Table(
        "Wins by language of the question", *matrix, explanation, _PERCENTS, latex=latex, on_page=False
    )


def _draw_shares(results: ResultTables, condition: Condition) -> Canvas | None:
    """Draw each language's share of wins under each language of the question, and each model's means."""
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
    if rows["wins"].has_nulls():
        canvas.note("Imported counts give only percentages, so this is their mean.")
    if len(models) > 1 and len(asked) > 1 and len(rows.filter(_OWN)):
        canvas.y += 12
        shares = rows.group_by("model", own=_OWN).agg(_SHARE).sort(~pl.col("own"))
        points = []
        for model in models:
            own = shares.filter(model=model).rows()
            points.append(
                (
                    results.label(model),
                    [(won, _IN_ITSELF if is_own else _IN_ANOTHER) for _, is_own, won in own],
                )
            )
        draw_points(canvas, points, "Share of wins", neutral=0.5)
    return canvas


_CAPTION = (
    "In percent. A bold square that is bluer than the rest of its row shows a preference for the question's "
    "language."
)
TOPIC = Topic(
    "question",
    "The language of the question",
    "Question",
    TopicQuestion(
        "Question's language", "Does the language of the question decide what is believed?", _answer
    ),
    charts=[Chart("prompt_language", _CAPTION, _draw_shares, placed=False)],
    blocks=lambda reading, condition: (
        picture(reading, "prompt_language", condition)
        if len(_asked_both_ways(reading.results, condition))
        else ()
    ),
    tables=[_table, _papers_matrix],
)
