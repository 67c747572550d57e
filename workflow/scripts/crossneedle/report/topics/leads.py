"""Draw the main figure: for each two languages, the share of answers that followed either."""

from collections.abc import Iterator, Mapping
from typing import Any

import polars as pl

from crossneedle.analysis.findings import State, state_of
from crossneedle.domain.factors import Condition
from crossneedle.domain.vocabulary import POOLED
from crossneedle.report.drawing.canvas import MARGIN, SMALL, Canvas, shortened, text_width, widest
from crossneedle.report.drawing.style import (
    BLUE,
    CLAIMED_AREA,
    CONFOUNDED,
    INK,
    MUTED,
    NEITHER,
    ORANGE,
    UNJUDGED,
    Mark,
)
from crossneedle.report.results import ResultTables, turned
from crossneedle.report.topic import Chart, Topic
from crossneedle.report.words import language_name, per_hundred, short_percent

# So many fit on the report's first screen, and in one column of a paper.
_MOST_BARS = 10
_WIDTH, _SHORTEST_BAR, _STEP, _HEIGHT = 330, 120, 16, 11
_GAP_WIDTH = 24
_LEFT = Mark("Language on the left", BLUE, "area")
_RIGHT = Mark("Language on the right", ORANGE, "area")
_NEITHER = Mark("Neither", NEITHER, "area")
_UNJUDGED = Mark("Unjudged: may follow either", UNJUDGED, "area")
# A bar counts the answers behind the gap. Imported counts have only wins, so theirs counts pairs.
_COUNTS = {
    "left": pl.coalesce("l1_followed", "l1_wins"),
    "right": pl.coalesce("l2_followed", "l2_wins"),
    "total": pl.coalesce("with_value", "pairs", pl.col("l1_wins") + pl.col("l2_wins")),
}
# For the order of the bars.
_LEAD = pl.coalesce("gap", ((_COUNTS["left"] - _COUNTS["right"]) / _COUNTS["total"]).fill_nan(0))
_REACH = pl.max_horizontal(pl.col("ci_low", "ci_high").abs())
# A model with no claim, such as a cured one, has an interval that falls short of another's claimed gap.
_ONE_FALLS_SHORT = _REACH.filter(~pl.col("claimed")).min() < pl.col("gap").abs().filter("claimed").max()


def _rows(results: ResultTables, condition: Condition) -> Iterator[pl.DataFrame]:
    """Yield the rows that get a bar. Models that were run and imported ones are summed apart."""
    by_model = results.with_pairs(condition, results.model_claims(condition))
    by_model = by_model.with_columns(whose=pl.col("model").map_elements(results.label, pl.String))
    is_imported = pl.col("model").is_in(list(results.imported))
    kinds = {" run here": by_model.filter(~is_imported), " imported": by_model.filter(is_imported)}
    kinds = {kind: own for kind, own in kinds.items() if len(own)}
    for kind, own in kinds.items():
        models = results.models_in(own)
        if len(models) == 1:
            yield own
            continue
        # A gate may have stopped the models at different facts, which must not be summed.
        split = pl.col("disputed").any().over("l1", "l2") | (results.stop is not None)
        if results.not_imported(models):
            pooled = results.table("tables/claims.tsv", condition).filter(model=POOLED)
            together = results.with_pairs(condition, pooled)
            flags = pooled.select("l1", "l2", shared="claimed", doubted="disputed")
            own = own.join(flags, on=["l1", "l2"], how="left")
            split |= pl.col("doubted") | (pl.col("claimed").any().over("l1", "l2") & ~pl.col("shared"))
            split |= _ONE_FALLS_SHORT.over("l1", "l2")
        else:
            pairs = pl.when(pl.col("pairs").is_not_null().all()).then(pl.col("pairs").sum())
            sums = pl.col("l1_wins", "l2_wins").sum(), pl.col("confounded").any()
            together = own.group_by("l1", "l2").agg(*sums, pairs=pairs).with_columns(claimed=False)
            against_the_sum = pl.col("net_wins") * pl.col("net_wins").sum() <= 0
            split |= (pl.col("claimed") & against_the_sum).any().over("l1", "l2")
        # Where a sum would hide a difference, the two models that are farthest apart stand for it.
        apart = own.filter(split).sort(_LEAD, "model")
        place = pl.int_range(pl.len()).over("l1", "l2")
        yield apart.filter((place == 0) | (place == pl.len().over("l1", "l2") - 1))
        whose = pl.lit(f"All {results.group(models)}" + (kind if len(kinds) > 1 else ""))
        yield together.join(apart, on=["l1", "l2"], how="anti").with_columns(whose=whose)


def _draw_leads(results: ResultTables, condition: Condition) -> Canvas | None:
    """Draw the bars of as many language pairs as fit: significant ones first, then by size of lead."""
    if not (parts := list(_rows(results, condition))):
        return None
    # A language pair's bars stay together.
    first = (
        pl.col("claimed").any().over("l1", "l2"),
        ~pl.col("confounded").all().over("l1", "l2"),
        _LEAD.abs().max().over("l1", "l2"),
    )
    rows = pl.concat(parts, how="diagonal_relaxed").sort("l1", "l2", results.model_order, "whose")
    rows = rows.sort(first, descending=True, maintain_order=True)
    shown = rows.with_row_index().filter(pl.col("index").max().over("l1", "l2") < _MOST_BARS)
    bars = turned(shown, _LEAD.sum().over("l1", "l2") < 0).with_columns(**_COUNTS).to_dicts()
    if not any(bar["total"] for bar in bars):
        return None
    whose = [shortened(bar["whose"]) if rows["whose"].n_unique() > 1 else "" for bar in bars]
    names = [[language_name(bar[side]) for bar in bars] for side in ("l1", "l2")]
    has_gaps = shown["gap"].count() > 0
    share_width = text_width("99.9%") + 8
    left = MARGIN + widest(whose, SMALL) + 8 * any(whose) + widest(names[0]) + share_width
    after = share_width + widest(names[1]) + (_GAP_WIDTH if has_gaps else 0) + MARGIN
    width = max(_SHORTEST_BAR, _WIDTH - left - after)
    scope = results.group(results.models_at(condition)), results.describe(condition)
    canvas = Canvas("Which language the answer followed", *scope, width=left + width + after)
    canvas.explain(_LEFT, _RIGHT)
    if has_gaps:
        canvas.text(canvas.right, canvas.y + 2, "Gap", SMALL, MUTED, align="right")
        canvas.y += 7
    for bar, label, winner, loser in zip(bars, whose, *names, strict=True):
        y = canvas.y + _STEP / 2
        canvas.text(MARGIN, y, label, SMALL, MUTED)
        canvas.text(left - share_width, y, winner, align="right")
        canvas.text(left + width + share_width, y, loser)
        canvas.text(canvas.right, y, _gap(bar), align="right")
        _bar(canvas, bar, left, y, width)
        canvas.y += _STEP
    if "?" in map(_gap, bars):
        canvas.note("?: no claim, and unjudged answers could move the gap far.")
    if len(rows) > len(bars):
        canvas.note(f"The {len(bars)} clearest of {len(rows):,} comparisons.")
    if len(imported := shown.filter(pl.col("with_value").is_null())):
        counted = "those alone" if imported["pairs"].has_nulls() else "pairs, and not answers"
        canvas.note(f"Imported counts give only the wins, so their bars count {counted}.")
    return canvas


def _gap(bar: Mapping[str, Any]) -> str:
    """Return the gap to print beside a bar, or "?" if unjudged answers could move it far."""
    if bar["gap"] is None:
        return ""
    return "?" if state_of(bar) is State.UNJUDGED else per_hundred(bar["gap"])


def _bar(canvas: Canvas, bar: Mapping[str, Any], x: float, y: float, width: float) -> None:
    """Draw one comparison as a stacked bar, with each language's share at its end."""
    total, top = bar["total"], y - _HEIGHT / 2
    if not total:
        canvas.text(x + width / 2, y, "nothing to count", SMALL, MUTED, align="center")
        return
    left, right, unjudged = bar["left"], bar["right"], bar["unjudged"] or 0
    counts = {_LEFT: left, _NEITHER: total - left - right - unjudged, _UNJUDGED: unjudged, _RIGHT: right}
    boxes, start = [], x
    for count in counts.values():
        boxes.append((start, top, width * count / total, _HEIGHT))
        start += width * count / total
    canvas.boxes(boxes, [mark.colour for mark in counts])
    canvas.explain(*(mark for mark, count in counts.items() if count))
    for count, at, align in ((left, x - 4, "right"), (right, x + width + 4, "left")):
        canvas.text(at, y, short_percent(count, total), align=align)
    if bar["claimed"]:
        canvas.outlines([boxes[0 if left > right else -1]])
        canvas.explain(CLAIMED_AREA)
    if bar["confounded"]:
        canvas.lines([[(x, top + _HEIGHT), (x + width, top)]], INK, 0.6)
        canvas.explain(CONFOUNDED)


_CAPTION = (
    "Of the answers that give a value, the share that follow each language. The gap is the left share less "
    "the right one. With no bias, the two would be about equal."
)
TOPIC = Topic("answer", charts=[Chart("leads", _CAPTION, _draw_leads)], survives_a_stop=True)
