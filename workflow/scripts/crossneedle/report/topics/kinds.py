"""The bias by kind of value. No test compares kinds, so this counts and claims nothing."""

from collections.abc import Iterator

import polars as pl

from crossneedle.report.blocks import Block, Row, Table, picture
from crossneedle.report.conditions import Condition
from crossneedle.report.drawing.canvas import Canvas
from crossneedle.report.drawing.forest import Line, draw_forest, pairs_canvas
from crossneedle.report.drawing.style import series_marks
from crossneedle.report.estimates import Estimate, as_estimates, estimates_in
from crossneedle.report.evidence import Evidence
from crossneedle.report.latex import tex
from crossneedle.report.latex.layout import Cells, Float
from crossneedle.report.listings import GAP_COLUMNS, gap_cells
from crossneedle.report.reading import Reading
from crossneedle.report.results import Results, claimed_wins, for_all_models
from crossneedle.report.topic import Finding, Question, Topic, not_measured
from crossneedle.report.words import GAP_IS, counted, language_name, listed, per_hundred

_FILE, _CLAIMS = "tables/wins_by_kind.tsv", "tables/claims.tsv"
_KINDS = {"name": "names", "number": "numbers", "date": "dates", "text": "other words"}
_UNTESTED = (
    "No test compares the kinds, and each has only a part of the conflicts, so they may differ by chance."
)
_MEANS = f"{GAP_IS} Each interval is for its row alone, so about 1 in 20 misses the true gap."
_MOST_PAIRS = 12


def _of_several_kinds(rows: pl.DataFrame) -> pl.DataFrame:
    in_order = rows.sort("l1", "l2", pl.col("kind").cast(pl.Enum(list(_KINDS))), maintain_order=True)
    return in_order if rows["kind"].n_unique() > 1 else rows.clear()


def _by_pair(rows: pl.DataFrame, claims: pl.DataFrame) -> list[list[Estimate]]:
    """Each pair's gaps for all models, facing the language that leads. The largest lead is first."""
    leads = claims.select("model", "l1", "l2", lead="gap")
    gaps = as_estimates(for_all_models(rows)).join(
        leads, on=["model", "l1", "l2"], how="left", maintain_order="left"
    )
    gaps = gaps.with_columns(leader=pl.when(pl.col("lead") < 0).then("l2").otherwise("l1"))
    largest_first = gaps.sort(-pl.col("lead").abs(), nulls_last=True, maintain_order=True)
    return [
        [one.facing(one.row["leader"]) for one in estimates_in(own)]
        for _, own in largest_first.group_by("l1", "l2", maintain_order=True)
    ]


def _answer(evidence: Evidence, condition: Condition) -> Finding:
    results = evidence.results
    rows = _of_several_kinds(results.table(_FILE, condition))
    wins = claimed_wins(results.agreed_claims(condition))
    pairs = _by_pair(rows, results.table(_CLAIMS, condition))
    claimed = [gaps for gaps in pairs if len(gaps) > 1 and (gaps[0].l1, gaps[0].l2) in wins]
    if not claimed:
        return not_measured("This takes a claim, and two or more kinds of value.")
    group = results.group(results.models_in(rows))
    each = listed(
        f"{per_hundred(one.median)} for {_KINDS[one.row['kind']]} ({counted(one.row['pairs'], 'pair')})"
        for one in claimed[0]
    )
    sentence = f"For {group}, the gap of {claimed[0][0].name}, in points, is {each}."
    alike = sum(all(one.median > 0 for one in gaps) for gaps in claimed)
    leaning = f"Every kind leans the claimed way in {alike} of {len(claimed)} claimed pairs."
    return Finding("Counted, not tested.", sentence, "", [*[leaning] * (len(claimed) > 1), _UNTESTED])


def _blocks(reading: Reading, condition: Condition) -> Iterator[Block]:
    results = reading.results
    if (rows := _of_several_kinds(results.table(_FILE, condition))).is_empty():
        return
    yield from picture(reading, "kinds", condition)
    models, lines = results.models_in(rows), []
    for row in for_all_models(rows).to_dicts():
        pair = f"{language_name(row['l1'])} against {language_name(row['l2'])}"
        counts = [f"{row['l1_wins']:,} to {row['l2_wins']:,}", f"{row['pairs']:,}", f"{row['clusters']:,}"]
        notes = ["confounded"] * row["confounded"] + reading.labels_for(
            condition, models, (row["l1"], row["l2"])
        )
        lines.append(Row([pair, _KINDS[row["kind"]], *counts, *gap_cells(row)], notes))
    columns = ["Languages", "Kind", "Wins>", "Pairs>", "Clusters>", *GAP_COLUMNS]
    yield Table(f"The gap by kind, for {results.group(models)}", columns, lines, _MEANS, _FILE)


def _figure(results: Results, condition: Condition) -> Canvas | None:
    rows = _of_several_kinds(results.table(_FILE, condition))
    if not (pairs := _by_pair(rows, results.table(_CLAIMS, condition))):
        return None
    scope = results.group(results.models_in(rows)), results.describe(condition)
    canvas = pairs_canvas("Gap by kind of value", *scope, pairs=len(pairs), most=_MOST_PAIRS)
    marks = dict(zip(_KINDS, series_marks(map(str.capitalize, _KINDS.values())), strict=True))
    lines = [
        Line(gaps[0].name, [(one, marks[one.row["kind"]]) for one in gaps]) for gaps in pairs[:_MOST_PAIRS]
    ]
    draw_forest(canvas, lines, "", ("Gap, in points", per_hundred))
    return canvas


@tex.for_each_condition
def _latex(frame: pl.DataFrame) -> Iterator[Float]:
    def line(row: tex.Record) -> Cells:
        name = tex.marked(f"{row['l1']} vs {row['l2']}", row) + f", {_KINDS[row['kind']]}"
        return [name, f"{row['l1_wins']}:{row['l2_wins']}", *tex.gap_interval_cells(row)]

    if len(rows := _of_several_kinds(frame)):
        caption = f"The gap by kind of value. {_MEANS} {_UNTESTED}"
        header = ["Languages and kind", *tex.GAP_COLUMNS[:-1]]
        sheet = tex.sheet_by_model(header, rows, lambda own: map(line, own.to_dicts()))
        yield Float(("wins-by-kind",), caption, [sheet], notes=tex.notes_on(rows))


TOPIC = Topic(
    "kinds",
    "The bias by kind of value",
    "Kinds",
    _blocks,
    question=Question("By kind", "How large is the bias for each kind of value?", _answer),
    figures={"kinds": _figure},
    latex=[(_FILE, _latex)],
)
