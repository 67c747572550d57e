"""Show the bias by kind of value, such as names or dates. No test compares kinds, so nothing is claimed."""

from collections.abc import Iterator

import polars as pl

from crossneedle.analysis.findings import Finding, conclude, findings_in
from crossneedle.domain.factors import Condition
from crossneedle.domain.vocabulary import POOLED
from crossneedle.report.blocks import LatexFile, Table, TableRow
from crossneedle.report.drawing.canvas import Canvas
from crossneedle.report.drawing.forest import Line, draw_forest, pairs_canvas
from crossneedle.report.drawing.style import series_marks
from crossneedle.report.listings import GAP_COLUMNS, gap_cells, score
from crossneedle.report.phrases import flags_of, name_of
from crossneedle.report.reading import Reading
from crossneedle.report.results import ResultTables, claimed_wins, for_all_models
from crossneedle.report.topic import Answer, Chart, Topic, TopicQuestion, not_measured
from crossneedle.report.words import GAP_IS, counted, in_points, language_name, per_hundred

_FILE = "tables/wins_by_kind.tsv"
_KINDS = {"name": "names", "number": "numbers", "date": "dates", "text": "other words"}
_UNTESTED = "No test compares the kinds, and each has only a part of the facts, so they may differ by chance."
_MOST_PAIRS = 12


def _rows(results: ResultTables, condition: Condition) -> pl.DataFrame:
    """Return the table's rows in order, or none if the study has one kind of value alone."""
    rows = results.table(_FILE, condition)
    in_order = rows.sort("l1", "l2", pl.col("kind").cast(pl.Enum(list(_KINDS))), maintain_order=True)
    return in_order if rows["kind"].n_unique() > 1 else rows.clear()


def _gaps_by_pair(results: ResultTables, condition: Condition) -> list[list[Finding]]:
    """Return each pair's gaps for all models, facing the language that leads. The largest lead is first."""
    leads = results.table("tables/claims.tsv", condition).select("model", "l1", "l2", lead="gap")
    gaps = for_all_models(_rows(results, condition)).drop_nulls("gap")
    gaps = gaps.join(leads, on=["model", "l1", "l2"], how="left", maintain_order="left")
    gaps = gaps.with_columns(leader=pl.when(pl.col("lead") < 0).then("l2").otherwise("l1"))
    largest_first = gaps.sort(-pl.col("lead").abs(), nulls_last=True, maintain_order=True)
    return [
        [gap.facing(gap.row["leader"]) for gap in findings_in(own)]
        for _, own in largest_first.group_by("l1", "l2", maintain_order=True)
    ]


def _answer(reading: Reading, condition: Condition) -> Answer:
    """Give the largest claimed lead for each kind of value."""
    results = reading.results
    wins = claimed_wins(results.agreed_claims(condition))
    pairs = _gaps_by_pair(results, condition)
    claimed = [gaps for gaps in pairs if len(gaps) > 1 and (gaps[0].l1, gaps[0].l2) in wins]
    if not claimed:
        return not_measured("This takes a claim, and two or more kinds of value.")
    gaps = claimed[0]
    least, most = min(gap.value for gap in gaps), max(gap.value for gap in gaps)
    leader, other = language_name(gaps[0].l1), language_name(gaps[0].l2)
    clause = f"{leader} leads {other} by {per_hundred(least)} to {in_points(most)}, depending on the kind"
    if per_hundred(least) == per_hundred(most):
        clause = f"{leader} leads {other} by {in_points(most)} in every kind"
    details = {
        _KINDS[
            gap.row["kind"]
        ].capitalize(): f"{in_points(gap.value)}, in {counted(gap.row['pairs'], 'pair')}"
        for gap in gaps
    }
    if len(claimed) > 1:
        alike = sum(all(gap.value > 0 for gap in gaps) for gaps in claimed)
        details["Every kind leans one way"] = f"in {alike} of {len(claimed)} claimed language pairs"
    sentence = results.sentence_about(results.models_in(_rows(results, condition)), clause)
    return Answer(conclude(gaps), sentence, None, {**details, "Caution": _UNTESTED})


def _table(results: ResultTables, condition: Condition) -> Iterator[Table]:
    """Yield the gap of each model, language pair and kind of value."""
    by_model, rows = _rows(results, condition), []
    for gap in findings_in(by_model.sort(results.model_order, maintain_order=True)):
        pair = f"{language_name(gap.l1)} against {language_name(gap.l2)}"
        counts = [score(*gap.of_sides("wins")), f"{gap.row['pairs']:,}", f"{gap.row['clusters']:,}"]
        cells = [results.whose(gap.row), pair, _KINDS[gap.row["kind"]], *counts, *gap_cells(gap)]
        models = results.models_in(by_model) if gap.model == POOLED else [gap.model]
        rows.append(TableRow(cells, flags_of(gap), models=models, languages=(gap.l1, gap.l2)))
    columns = ["Model", "Languages", "Kind", "Wins>", "Pairs>", "Clusters>", *GAP_COLUMNS]
    explanation = (
        f"{GAP_IS} Each interval is for its row alone, so about 1 in 20 misses the true gap. {_UNTESTED}"
    )
    yield Table(
        "The gap by kind of value", columns, rows, explanation, _FILE, latex=LatexFile("wins-by-kind")
    )


def _draw_kinds(results: ResultTables, condition: Condition) -> Canvas | None:
    """Draw the gap of each language pair for each kind of value."""
    if not (pairs := _gaps_by_pair(results, condition)):
        return None
    scope = results.group(results.models_in(_rows(results, condition))), results.describe(condition)
    canvas = pairs_canvas("Gap by kind of value", *scope, pairs=len(pairs), most=_MOST_PAIRS)
    marks = dict(zip(_KINDS, series_marks(map(str.capitalize, _KINDS.values())), strict=True))
    lines = [
        Line(name_of(gaps[0]), [(gap, marks[gap.row["kind"]]) for gap in gaps])
        for gaps in pairs[:_MOST_PAIRS]
    ]
    draw_forest(canvas, lines, "", ("Gap, in points", per_hundred))
    return canvas


_CAPTION = f"{GAP_IS} Each interval is for its line alone, so no claim rests on one."
TOPIC = Topic(
    "kinds",
    "The bias by kind of value",
    "Kinds",
    TopicQuestion("By kind", "How large is the bias for each kind of value?", _answer),
    charts=[Chart("kinds", _CAPTION, _draw_kinds)],
    tables=[_table],
)
