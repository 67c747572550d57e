"""The main figure: for each two languages, the share of pairs that went to either."""

from collections.abc import Iterator

import polars as pl

from crossneedle.domain.vocabulary import POOLED
from crossneedle.report.blocks import picture
from crossneedle.report.conditions import Condition
from crossneedle.report.drawing.canvas import MARGIN, SMALL, Canvas, shortened, text_width, widest
from crossneedle.report.drawing.marks import CLAIMED_AREA, CONFOUNDED, Mark
from crossneedle.report.drawing.style import BLUE, INK, MUTED, NEITHER, ORANGE
from crossneedle.report.estimates import Estimate, estimates_in
from crossneedle.report.results import Results
from crossneedle.report.topic import Topic
from crossneedle.report.words import language_name, short_percent

# So many fit on the report's first screen, and in one column of a paper.
_MOST_BARS = 10
_WIDTH, _SHORTEST_BAR, _STEP, _HEIGHT = 330, 120, 16, 11
_PARTS = (
    Mark("Language on the left won", BLUE, "area"),
    Mark("Neither won", NEITHER, "area"),
    Mark("Language on the right won", ORANGE, "area"),
)
_COLUMNS = ("l1", "l2", "l1_wins", "l2_wins", "pairs", "claimed", "confounded", "whose")
_LEAD = (pl.col("l1_wins") - pl.col("l2_wins")) / pl.coalesce("pairs", pl.col("l1_wins") + pl.col("l2_wins"))


def _rows(results: Results, condition: Condition) -> Iterator[pl.DataFrame]:
    """Models that were run and imported ones stay apart, since only the first are tested together."""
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
        split = pl.col("disputed").any().over("l1", "l2")
        if results.not_imported(models):
            pooled = results.table("tables/claims.tsv", condition).filter(model=POOLED)
            together = results.with_pairs(condition, pooled)
            flags = pooled.select("l1", "l2", shared="claimed", doubted="disputed")
            own = own.join(flags, on=["l1", "l2"], how="left")
            split |= pl.col("doubted") | (pl.col("claimed").any().over("l1", "l2") & ~pl.col("shared"))
        else:
            pairs = pl.when(pl.col("pairs").is_not_null().all()).then(pl.col("pairs").sum())
            sums = pl.col("l1_wins", "l2_wins").sum(), pl.col("confounded").any()
            together = own.group_by("l1", "l2").agg(*sums, pairs=pairs).with_columns(claimed=False)
            against_the_sum = pl.col("net_wins") * pl.col("net_wins").sum() <= 0
            split |= (pl.col("claimed") & against_the_sum).any().over("l1", "l2")
        # Where a sum would hide a difference, the two models that are farthest apart stand for it.
        apart = own.filter(split).sort(_LEAD.fill_nan(0), "model")
        place = pl.int_range(pl.len()).over("l1", "l2")
        yield apart.filter((place == 0) | (place == pl.len().over("l1", "l2") - 1))
        whose = pl.lit(f"All {results.group(models)}" + kind * (len(kinds) > 1))
        yield together.join(apart, on=["l1", "l2"], how="anti").with_columns(whose=whose)


def _figure(results: Results, condition: Condition) -> Canvas | None:
    if not (parts := [rows.select(_COLUMNS) for rows in _rows(results, condition)]):
        return None
    # A language pair's bars stay together.
    first = (
        pl.col("claimed").any().over("l1", "l2"),
        ~pl.col("confounded").all().over("l1", "l2"),
        _LEAD.fill_nan(0).abs().max().over("l1", "l2"),
    )
    rows = pl.concat(parts).sort("l1", "l2", "whose").sort(first, descending=True, maintain_order=True)
    lead = _LEAD.fill_nan(0).sum().over("l1", "l2")
    last = pl.col("index").max().over("l1", "l2")
    shown = rows.with_row_index().filter(last < _MOST_BARS).with_columns(median=lead)
    bars = [each.favoured_first() for each in estimates_in(shown)]
    whose = [shortened(each.row["whose"]) * (rows["whose"].n_unique() > 1) for each in bars]
    names = [[language_name(each.l1) for each in bars], [language_name(each.l2) for each in bars]]
    share_width = text_width("99.9%") + 8
    left = MARGIN + widest(whose, SMALL) + 8 * any(whose) + widest(names[0]) + share_width
    after = share_width + widest(names[1]) + MARGIN
    width = max(_SHORTEST_BAR, _WIDTH - left - after)
    scope = results.group(results.models_at(condition)), results.describe(condition)
    canvas = Canvas("Which language the answer followed", *scope, width=left + width + after)
    canvas.explain(*(_PARTS if any(each.row["pairs"] for each in bars) else _PARTS[::2]))
    for each, label, winner, loser in zip(bars, whose, *names, strict=True):
        y = canvas.y + _STEP / 2
        canvas.text(MARGIN, y, label, SMALL, MUTED)
        canvas.text(left - share_width, y, winner, align="right")
        canvas.text(left + width + share_width, y, loser)
        _bar(canvas, each, left, y, width)
        canvas.y += _STEP
    canvas.note(f"The {len(bars)} clearest of {len(rows):,} comparisons." * (len(rows) > len(bars)))
    if shown["pairs"].has_nulls():
        canvas.note("Imported counts give only the wins, so a bar adds up those alone.")
    return canvas


def _bar(canvas: Canvas, lead: Estimate, x: float, y: float, width: float) -> None:
    total, top = lead.row["pairs"] or lead.l1_wins + lead.l2_wins, y - _HEIGHT / 2
    if not total:
        canvas.text(x + width / 2, y, "no pair to count", SMALL, MUTED, align="center")
        return
    won, lost = (width * wins / total for wins in (lead.l1_wins, lead.l2_wins))
    boxes = [
        (x, top, won, _HEIGHT),
        (x + won, top, width - won - lost, _HEIGHT),
        (x + width - lost, top, lost, _HEIGHT),
    ]
    canvas.boxes(boxes, [part.colour for part in _PARTS])
    for wins, at, align in ((lead.l1_wins, x - 4, "right"), (lead.l2_wins, x + width + 4, "left")):
        canvas.text(at, y, short_percent(wins, total), align=align)
    if lead.row["claimed"]:
        canvas.outlines([boxes[0 if won > lost else 2]])
        canvas.explain(CLAIMED_AREA)
    if lead.confounded:
        canvas.lines([[(x, top + _HEIGHT), (x + width, top)]], INK, 0.6)
        canvas.explain(CONFOUNDED)


TOPIC = Topic(
    "answer",
    blocks=lambda reading, condition: picture(reading, "leads", condition),
    figures={"leads": _figure},
)
