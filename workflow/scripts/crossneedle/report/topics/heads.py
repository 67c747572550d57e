"""Show which attention heads look at the winning value, and whether the answer needs them."""

from collections.abc import Iterator

import polars as pl

from crossneedle.analysis.schemas import HEADS, KNOCKOUTS
from crossneedle.domain.factors import Condition
from crossneedle.report.blocks import Block, Paragraph, Table, TableRow
from crossneedle.report.drawing.canvas import MARGIN, SMALL, WIDTH, Canvas, shortened
from crossneedle.report.drawing.grid import Grid, Square, colour_key
from crossneedle.report.drawing.style import LOSING_TO_WINNING, MUTED, Mark
from crossneedle.report.reading import Reading
from crossneedle.report.results import ResultTables
from crossneedle.report.topic import Chart, Topic
from crossneedle.report.words import counted, number, percent

_HIDDEN_FROM = {"none": "No head", "chosen": "The chosen heads", "random": "As many random heads"}
_LARGEST_SQUARE = 12
_CHOSEN = Mark("Chosen for the knock-out", shape="+")
_LIMITS = (
    "This shows where the model takes its answer from, and not why it prefers one source: these heads may "
    "only copy a value that was chosen earlier. The value is hidden only while the answer is written."
)


def _blocks(reading: Reading, condition: Condition) -> Iterator[Block]:
    """Yield sentences and a table on how many answers change when that value is hidden from some heads."""
    results = reading.results
    rows = results.table(KNOCKOUTS, condition)
    for model in results.models_in(rows):
        arms = {row["hidden_from"]: row for row in rows.filter(model=model).to_dicts()}
        if "chosen" in arms:
            chosen, random = arms["chosen"], arms["random"]
            yield Paragraph(
                f"With the winning value hidden from {counted(chosen['heads'], 'head')} of "
                f"{results.label(model)}, chosen on other facts, {chosen['changed']:,} of "
                f"{chosen['answers']:,} answers changed, {chosen['switched']:,} of them to the rival value. "
                f"With as many random heads, {random['changed']:,} changed."
            )
        if unlike := arms["none"]["changed"]:
            yield Paragraph(
                f"With nothing hidden, {unlike:,} of {arms['none']['answers']:,} answers did not come "
                "again word for word, and are left out. Rounding does that: float32 has less of it.",
                small=True,
            )
    if len(rows):
        yield Paragraph(_LIMITS, small=True)
    lines = [
        TableRow(
            [
                results.label(row["model"]),
                _HIDDEN_FROM[row["hidden_from"]],
                *(f"{row[name]:,}" for name in ("answers", "changed", "switched")),
                f"{percent(row['changed'], row['answers'])} "
                f"({percent(row['ci_low'])} to {percent(row['ci_high'])})",
            ]
        )
        for row in rows.to_dicts()
    ]
    columns = ["Model", "Hidden from", "Answers>", "Changed>", "To the rival>", "Share changed>"]
    explanation = "A changed answer no longer gives the winning value alone. The 95% interval is over facts."
    yield Table("Hiding the winning value", columns, lines, explanation, KNOCKOUTS)


def _draw_heads(results: ResultTables, condition: Condition) -> Canvas | None:
    """Draw a grid of each model's heads, coloured by how much more they look at the winning value."""
    rows = results.table(HEADS, condition).with_columns(lead=pl.col("to_winner") - pl.col("to_loser"))
    if rows.is_empty():
        return None
    models, most = results.models_in(rows), float(rows.select(pl.col("lead").abs().max()).item()) or 1.0
    canvas = Canvas(
        "Which heads look at the winning value", results.group(models), results.describe(condition)
    )
    label = "Attention to the winning value, less that to the losing one"
    colour_key(canvas, LOSING_TO_WINNING, label, number(-most, 2), number(most, 2))
    for model in models:
        own = rows.filter(model=model)
        layers, heads = own["layer"].n_unique(), own["head"].n_unique()
        step = min(_LARGEST_SQUARE, (WIDTH - 2 * MARGIN - 20) / layers)
        grid = Grid([*map(str, range(heads))], [*map(str, range(layers))], step, step)
        note = f"{shortened(results.label(model))}: layers across, heads down."
        canvas.paragraph(note, SMALL, MUTED)
        squares = {
            (head, layer): Square(LOSING_TO_WINNING(0.5 + lead / most / 2), mark=_CHOSEN if chosen else None)
            for layer, head, lead, chosen in own.select("layer", "head", "lead", "chosen").rows()
        }
        grid.draw(canvas, MARGIN + grid.label_width, canvas.y, squares)
        canvas.y += grid.height + 8
    return canvas


_CAPTION = (
    "For each attention head, the share of its attention that goes to the winning value less the share that "
    "goes to the losing one, where the answer comes to a value. "
    "It is the mean over all answers that name one."
)
TOPIC = Topic("why", charts=[Chart("heads", _CAPTION, _draw_heads)], blocks=_blocks)
